"""Sentence vectors from the exported MiniLM: one shared trunk under two tops.

Training for the task makes all questions of one kind alike, whatever they are about, so that
top is of no use for meaning. The `meaning` top is tuned apart, on phrases and the concepts they name.

The training script loads this file alone, so it imports nothing from the package.
"""

from __future__ import annotations

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Top = Literal["task", "meaning"]

DIMENSIONS = 384
MAX_TOKENS = 128
MAX_CHARACTERS = 4000
CACHED_TEXTS = 8192

_loading = threading.Lock()


class Encoder:
    """The tokenizer and the three ONNX graphs of a model folder. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # tokenizers 1.0 encodes only once compiled; the training environment needs an older release.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._graphs = {
            name: onnxruntime.InferenceSession(
                str(folder / f"{name}.onnx"), options, providers=["CPUExecutionProvider"]
            )
            for name in ("trunk", "task", "meaning")
        }

    def encode(self, text: str, top: Top) -> NDArray[np.float32]:
        """The unit vector of a text.

        Texts run one at a time: int8 activations are scaled over the whole batch, so in a batch
        a text's vector would depend on its neighbours.
        """
        ids = np.array([self._token_ids(text)], dtype=np.int64)
        [hidden] = self._graphs["trunk"].run(None, {"input": ids})
        [pooled] = self._graphs[top].run(None, {"input": hidden})
        return np.asarray(pooled[0] / np.linalg.norm(pooled[0]), dtype=np.float32)

    def _token_ids(self, text: str) -> list[int]:
        """A long text loses its middle, because the question comes first or last."""
        if len(text) > MAX_CHARACTERS:
            text = f"{text[: MAX_CHARACTERS // 2]} {text[-MAX_CHARACTERS // 2 :]}"
        # The tokenizer refuses lone surrogates, which is how Python reads undecodable input.
        ids: list[int] = self._tokenizer.encode(text.encode(errors="ignore").decode()).ids
        if len(ids) > MAX_TOKENS:
            return ids[: MAX_TOKENS // 2] + ids[-MAX_TOKENS // 2 :]
        return ids


_encoder = lru_cache(maxsize=None)(Encoder)


@lru_cache(maxsize=CACHED_TEXTS)
def vector(folder: Path, text: str, top: Top) -> NDArray[np.float32]:
    """A text's unit vector, read-only since it is cached. The model loads on first use."""
    with _loading:
        encoder = _encoder(folder)
    result = encoder.encode(text, top)
    result.setflags(write=False)
    return result
