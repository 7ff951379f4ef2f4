"""Write a sentence transformer as the int8 ONNX graphs that the product runs.

The graphs take one unpadded text, so they need no attention mask.
"""

import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

TRUNK_LAYERS = 2


class MeanOverTokens(torch.nn.Module):
    """The base model's pooling."""

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        """One vector for each text."""
        return hidden.mean(dim=1)


def trunk(body: SentenceTransformer) -> torch.nn.Module:
    """The lower layers, which training leaves alone so that both tops can share them."""
    bert = body[0].auto_model
    return torch.nn.Sequential(bert.embeddings, *bert.encoder.layer[:TRUNK_LAYERS])


def write_trunk(body: SentenceTransformer, folder: Path) -> None:
    """Write the tokenizer and the graph from token ids to hidden states."""
    tokenizer = Tokenizer.from_str(body.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    _write(trunk(body), torch.ones(1, 8, dtype=torch.int64), folder / "trunk.onnx")


def write_top(body: SentenceTransformer, path: Path) -> None:
    """Write the graph from the trunk's hidden states to one vector."""
    bert = body[0].auto_model
    top = torch.nn.Sequential(*bert.encoder.layer[TRUNK_LAYERS:], MeanOverTokens())
    _write(top, torch.ones(1, 8, bert.config.hidden_size), path)


def _write(module: torch.nn.Module, example: torch.Tensor, path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch) / "full.onnx"
        # The tracing exporter: the newer one stores stack traces, with local paths, in the graph.
        torch.onnx.export(
            module.eval(),
            (example,),
            full,
            input_names=["input"],
            dynamic_axes={"input": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        # Seven-bit weights: x86 processors without VNNI overflow on the full eight.
        quantize_dynamic(full, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
