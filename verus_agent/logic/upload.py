"""A file as a person hands it over."""

from typing import NamedTuple


class Upload(NamedTuple):
    name: str
    data: bytes
