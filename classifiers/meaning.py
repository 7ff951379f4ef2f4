"""Tune the sentence model so that a person's everyday words lie near the concept that a document names formally."""

import csv
import random
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import export
import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn.functional import cross_entropy, normalize

DATA = Path(__file__).parent / "data" / "concepts.tsv"
HELD_OUT_EVERY = 6
EPOCHS = 4
LEARNING_RATE = 5e-5
TEMPERATURE = 0.05
# The readers compare cosines with fixed thresholds, so the vectors are held near the base model's.
ANCHOR = 10.0


class Concept(NamedTuple):
    """One row of the data."""

    domain: str
    name: str
    description: str
    phrases: list[str]


Domain = list[Concept]


def split() -> tuple[list[Domain], list[Domain]]:
    """The domains to train on, and those held out."""
    with DATA.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    concepts = [Concept(**row | {"phrases": row["phrases"].split(" | ")}) for row in rows]
    domains = [list(group) for _, group in groupby(concepts, key=lambda concept: concept.domain)]
    held_out = domains[::HELD_OUT_EVERY]
    return [domain for domain in domains if domain not in held_out], held_out


def tune(body: SentenceTransformer, domains: list[Domain], rng: random.Random) -> None:
    """Each step pairs a phrase with each concept of two domains; the other concepts are its negatives."""
    export.trunk(body).requires_grad_(False)
    texts = [text for domain in domains for each in domain for text in (each.name, each.description, *each.phrases)]
    base = dict(zip(texts, torch.tensor(body.encode(texts, normalize_embeddings=True)), strict=True))
    optimizer = torch.optim.AdamW([w for w in body.parameters() if w.requires_grad], lr=LEARNING_RATE, fused=True)
    for _ in range(EPOCHS * len(domains)):
        concepts = [concept for domain in rng.sample(domains, 2) for concept in domain]
        field = rng.choice(("name", "description"))
        pairs = {getattr(concept, field): rng.choice(concept.phrases) for concept in concepts}
        meant, said = (_vectors(body, list(side)) for side in (pairs, pairs.values()))
        anchors = torch.stack([base[text] for text in (*pairs, *pairs.values())])
        drift = 1 - (torch.cat([meant, said]) * anchors).sum(dim=1).mean()
        loss = cross_entropy(said @ meant.T / TEMPERATURE, torch.arange(len(pairs))) + ANCHOR * drift
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()


def linked(body: SentenceTransformer, domains: list[Domain]) -> float:
    """The share of phrases that lie nearest to their own concept's description, among those of its domain."""
    right = []
    for domain in domains:
        meant = body.encode([concept.description for concept in domain], normalize_embeddings=True)
        for index, concept in enumerate(domain):
            right += list((body.encode(concept.phrases) @ meant.T).argmax(axis=1) == index)
    return float(np.mean(right))


def _vectors(body: SentenceTransformer, texts: list[str]) -> torch.Tensor:
    tokens = dict(body.tokenizer(texts, padding=True, return_tensors="pt"))
    return normalize(body(tokens)["sentence_embedding"])
