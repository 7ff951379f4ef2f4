"""Finds the data folders: inside the package in a wheel, beside it in a checkout."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent


def folder(name: str) -> Path:
    """The data folder `prompts`, `kb_store`, `classifiers` or `.chainlit`."""
    packaged = _PACKAGE / "_data"
    return (packaged if packaged.is_dir() else _PACKAGE.parent) / name


@cache
def prompt(name: str) -> str:
    """The text of `prompts/NAME.txt`."""
    return (folder("prompts") / f"{name}.txt").read_text(encoding="utf-8")
