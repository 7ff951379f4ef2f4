"""The measured part of the model card, written by each training run."""

from pathlib import Path

import numpy as np
from sklearn.metrics import confusion_matrix
from turns import Turn

CARD = Path(__file__).parent / "README.md"
START, END = "<!-- measured -->", "<!-- /measured -->"
CONFIDENCE_BANDS = ((0.0, 0.6), (0.6, 0.9), (0.9, 1.0))


def refresh(
    training: list[Turn],
    held_out: list[Turn],
    labels: list[str],
    probabilities: np.ndarray,
    agreement: float,
    linking: list[list[str]],
) -> str:
    """Put the figures between the card's markers, and return them."""
    truth = np.array([labels.index(turn.label) for turn in held_out])
    ranked = np.argsort(-probabilities, axis=1)
    right = ranked[:, 0] == truth
    summary = [
        ["training turns", f"{len(training):,} in {len({turn.domain for turn in training})} domains"],
        ["held-out turns", f"{len(held_out):,} in {len({turn.domain for turn in held_out})} domains"],
        ["best label right", f"{right.mean():.1%}"],
        ["best or runner-up right", f"{(right | (ranked[:, 1] == truth)).mean():.1%}"],
        ["same best label as the model before export", f"{agreement:.1%}"],
        *linking,
    ]
    matrix = confusion_matrix(truth, ranked[:, 0], labels=range(len(labels)))
    confusions = [
        [f"**{label}**", *(str(count or "·") for count in row)] for label, row in zip(labels, matrix, strict=True)
    ]
    figures = "\n\n".join(
        [
            _table(["measure", "value"], summary),
            _table(["probability of the best label", "turns", "right"], _bands(probabilities.max(axis=1), right)),
            _table(["written as ↓, read as →", *labels], confusions),
        ]
    )
    before, _, rest = CARD.read_text(encoding="utf-8").partition(START)
    CARD.write_text(f"{before}{START}\n\n{figures}\n\n{END}{rest.partition(END)[2]}", encoding="utf-8")
    return figures


def _bands(confidence: np.ndarray, right: np.ndarray) -> list[list[str]]:
    rows = []
    for low, high in CONFIDENCE_BANDS:
        inside = (confidence > low) & (confidence <= high)
        rows.append([f"{low} to {high}", str(inside.sum()), str(right[inside].sum())])
    return rows


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
