"""Train the turn classifier, export it to `model/`, check the export and refresh the card's figures.

SetFit (Tunstall et al., 2022) has two phases: tune a sentence transformer so that texts with
one label lie close together, then fit a logistic head on its vectors.
"""

import importlib.util
import json
import random
import shutil
import tempfile
from itertools import groupby
from pathlib import Path

import card
import export
import meaning
import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sentence_transformers import SentenceTransformer
from setfit import SetFitModel
from setfit.losses import SupConLoss
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from transformers import get_linear_schedule_with_warmup
from turns import Turn, split, variants

HERE = Path(__file__).parent
ENCODER = HERE.parent / "verus_agent" / "models" / "encoder.py"
BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SEED = 0
EPOCHS = 8
PAIRS_PER_BATCH = 16
LEARNING_RATE = 2e-4
# Rounding to int8 flips a few near ties; a broken export falls far below this.
MIN_AGREEMENT = 0.97
FIXTURE_TURNS = 60
# Emulated, it is several times slower than full precision.
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def batches(turns: list[Turn], rng: random.Random) -> list[list[Turn]]:
    """Batches of same-label pairs, since the loss needs a match for every text.

    SetFit's own trainer mixes all lengths in a batch and so spends most of its time on padding.
    """
    ordered = sorted(turns, key=lambda turn: (turn.label, len(turn.text) * rng.uniform(0.6, 1.4)))
    pairs: list[tuple[Turn, Turn]] = []
    for _, group in groupby(ordered, key=lambda turn: turn.label):
        alike = list(group)
        pairs += zip(alike[::2], alike[1::2], strict=False)
    pairs.sort(key=lambda pair: max(len(turn.text) for turn in pair) * rng.uniform(0.7, 1.3))
    result = [
        [turn for pair in pairs[start : start + PAIRS_PER_BATCH] for turn in pair]
        for start in range(0, len(pairs), PAIRS_PER_BATCH)
    ]
    rng.shuffle(result)
    return result


def tune(body: SentenceTransformer, turns: list[Turn], rng: random.Random) -> None:
    """The contrastive phase, on the layers above the trunk."""
    export.trunk(body).requires_grad_(False)
    labels = sorted({turn.label for turn in turns})
    steps = [batch for _ in range(EPOCHS) for batch in batches(list(variants(turns, rng)), rng)]
    weights = [weight for weight in body.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
    contrast = SupConLoss(body, temperature=0.1)
    body.train()
    for step, batch in enumerate(steps):
        tokens = dict(body.tokenizer([turn.text for turn in batch], padding=True, return_tensors="pt"))
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=HAS_BFLOAT16):
            loss = contrast([tokens], torch.tensor([labels.index(turn.label) for turn in batch]))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            print(f"step {step} of {len(steps)}: loss {loss.item():.3f}", flush=True)
    body.eval()


def calibrate(model: SetFitModel, turns: list[Turn]) -> None:
    """Temperature scaling (Guo et al., 2017), folded into the head. It changes no prediction."""
    head = model.model_head
    logits = head.decision_function(model.encode([turn.text for turn in turns]))
    truth = [turn.label for turn in turns]
    scale = minimize_scalar(
        lambda factor: log_loss(truth, softmax(logits * factor, axis=1), labels=head.classes_), bounds=(0.1, 10)
    ).x
    head.coef_ *= scale
    head.intercept_ *= scale


def train(training: list[Turn], held_out: list[Turn], body: SentenceTransformer) -> SetFitModel:
    """Both phases, then calibration on domains that neither saw."""
    rng = random.Random(SEED)
    torch.manual_seed(SEED)
    tune(body, training, rng)
    model = SetFitModel(model_body=body, model_head=LogisticRegression(max_iter=1000))
    noisy = list(variants(training, rng))
    model.model_head.fit(model.encode([turn.text for turn in noisy]), [turn.label for turn in noisy])
    calibrate(model, held_out)
    return model


def exported_probabilities(folder: Path, head: LogisticRegression, texts: list[str]) -> np.ndarray:
    """What the product's own encoder makes of the exported files."""
    # Loaded by path: its package needs the product's dependencies, which cannot be installed beside torch.
    spec = importlib.util.spec_from_file_location("encoder", ENCODER)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    encoder = module.Encoder(folder)
    return head.predict_proba(np.array([encoder.encode(text, "task") for text in texts]))


def write_fixture(texts: list[str], trained: np.ndarray, labels: list[str]) -> None:
    """Record a sample of the trained model's answers, for the test that replays them without torch."""
    with (HERE / "agreement.jsonl").open("w", encoding="utf-8") as file:
        for row in sorted(random.Random(SEED).sample(range(len(texts)), FIXTURE_TURNS)):
            label, probability = labels[trained[row].argmax()], round(float(trained[row].max()), 3)
            print(json.dumps({"text": texts[row], "label": label, "probability": probability}), file=file)


def base_model() -> SentenceTransformer:
    """A fresh copy."""
    return SentenceTransformer(BASE_MODEL, device="cpu", model_kwargs={"attn_implementation": "eager"})


def write_meaning(folder: Path) -> list[list[str]]:
    """Tune and export the top that `embed` uses, and give its rows of the card."""
    training, held_out = meaning.split()
    body = base_model()
    before = meaning.linked(body, held_out)
    meaning.tune(body, training, random.Random(SEED))
    export.write_top(body, folder / "meaning.onnx")
    return [
        ["`embed`: held-out phrases nearest to their own concept", f"{meaning.linked(body, held_out):.1%}"],
        ["the same before tuning", f"{before:.1%}"],
    ]


def main() -> None:
    """Replace `model/` only when the export agrees with the trained model."""
    torch.set_num_threads(1)
    training, held_out = split()
    texts = [turn.text for turn in held_out]
    body = base_model()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export.write_trunk(body, folder)
        linking = write_meaning(folder)
        model = train(training, held_out, body)
        head, labels = model.model_head, model.model_head.classes_.tolist()
        export.write_top(body, folder / "task.onnx")
        np.savez(folder / "head.npz", labels=labels, weights=head.coef_, bias=head.intercept_)

        trained = model.predict_proba(texts, as_numpy=True)
        exported = exported_probabilities(folder, head, texts)
        agreement = float(np.mean(trained.argmax(axis=1) == exported.argmax(axis=1)))
        if agreement < MIN_AGREEMENT:
            raise SystemExit(f"The export agrees with the trained model on only {agreement:.1%} of held-out turns.")
        (HERE / "model").mkdir(exist_ok=True)
        for file in folder.iterdir():
            shutil.copyfile(file, HERE / "model" / file.name)
    write_fixture(texts, trained, labels)
    print(card.refresh(training, held_out, labels, exported, agreement, linking))


if __name__ == "__main__":
    main()
