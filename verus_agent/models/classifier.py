"""What kind of turn a text is, and what a phrase means. `classifiers/README.md` is the card."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from verus_agent import resources
from verus_agent.models.encoder import DIMENSIONS, vector

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from numpy.typing import NDArray


def classify(text: str) -> list[tuple[str, float]]:
    """Every label with its calibrated probability, best first."""
    labels, weights, bias = _head()
    logits = weights @ vector(_folder(), text, "task") + bias
    odds = np.exp(logits - logits.max())
    probabilities: list[float] = (odds / odds.sum()).tolist()
    return sorted(zip(labels, probabilities, strict=True), key=lambda pair: -pair[1])


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """One unit row for each text; the dot product of two rows says how alike they are in meaning."""
    rows = [vector(_folder(), text, "meaning") for text in texts]
    return np.array(rows, dtype=np.float32).reshape(len(rows), DIMENSIONS)


@cache
def _folder() -> Path:
    return resources.folder("classifiers") / "model"


@cache
def _head() -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    with np.load(_folder() / "head.npz", allow_pickle=False) as head:
        return head["labels"].tolist(), head["weights"], head["bias"]
