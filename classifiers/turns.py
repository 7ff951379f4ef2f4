"""The written turns, their split by domain, and the noisy variants that training adds."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data" / "turns.tsv"
HELD_OUT_DOMAINS = frozenset({"building permits", "court bookings", "pet boarding", "phone plans", "student loans"})

# A stated fact would turn these into `tell`.
TAKE_NO_FACTS = frozenset({"social", "off_topic"})
OPENERS = ("Hi, ", "Hello! ", "ok ", "So ", "Thanks. ", "Quick one: ", "hmm, ", "Right. ", "Sorry, ", "Also, ")
CLOSERS = (" Thanks!", " please", " thx", " Thank you.")


class Turn(NamedTuple):
    """One row of the data."""

    label: str
    domain: str
    text: str


def split() -> tuple[list[Turn], list[Turn]]:
    """The turns to train on, and those of the held-out domains."""
    with DATA.open(encoding="utf-8", newline="") as file:
        turns = [Turn(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
    return (
        [turn for turn in turns if turn.domain not in HELD_OUT_DOMAINS],
        [turn for turn in turns if turn.domain in HELD_OUT_DOMAINS],
    )


def variants(turns: list[Turn], rng: random.Random) -> Iterator[Turn]:
    """Each turn once, at random with facts of its domain around it, courtesies, a typo or no punctuation."""
    facts = defaultdict(list)
    for turn in turns:
        if turn.label == "tell":
            facts[turn.domain].append(turn.text)
    for turn in turns:
        text = turn.text
        if turn.label not in TAKE_NO_FACTS and rng.random() < 0.35:
            text = _with_facts(text, facts[turn.domain], rng)
        if rng.random() < 0.1:
            text = rng.choice(OPENERS) + text if rng.random() < 0.7 else text + rng.choice(CLOSERS)
        if rng.random() < 0.2:
            text = _with_typo(text, rng)
        if rng.random() < 0.25:
            text = re.sub(r"[.,?!](?=\s|$)|'", "", text)
        yield turn._replace(text=text)


def _with_facts(text: str, facts: list[str], rng: random.Random) -> str:
    stated = " ".join(fact.rstrip(".") + "." for fact in rng.sample(facts, rng.choice((1, 1, 2))))
    return f"{stated} {text}" if rng.random() < 0.8 else f"{text} {stated}"


def _with_typo(text: str, rng: random.Random) -> str:
    """Swap, drop or double a letter inside a word."""
    places = [match.start() for match in re.finditer(r"(?<=[a-z])[a-z](?=[a-z])", text)]
    if not places:
        return text
    at = rng.choice(places)
    first, second = text[at : at + 2]
    return text[:at] + rng.choice((second + first, second, first * 2 + second)) + text[at + 2 :]
