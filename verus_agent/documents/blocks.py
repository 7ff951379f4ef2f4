"""What every format is read into, before it is cut into passages."""

from dataclasses import dataclass

BULLET = "•"
LOWEST_LEVEL = 99
"""The level of a heading that is known only by its looks."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    page: int | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    marker: str | None = None
    """`BULLET` or the number of a list item, where the format keeps it apart from the text."""
    indent: float = 0
    """A difference of 1 or more is another list level."""
    prominent: bool = False
    """Bold or set apart, so it may be a heading."""
    page: int | None = None


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    """With any title rows and the header. A merged cell is repeated in each place that it covers."""
    page: int | None = None
    columns: tuple[str, ...] | None = None
    """Set once the header has been taken out of `rows`."""


Block = Heading | Paragraph | Table
