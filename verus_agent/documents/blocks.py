"""What every format is read into, before it is cut into passages."""

from dataclasses import dataclass

BULLET = "•"
PICTURE = "(picture)"
"""Stands for a picture without a description that fills a table cell."""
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


class Merged(str):
    """The text of a cell that covers several columns, as opposed to neighbours that happen to be equal."""


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    """With any title rows and the header. A merged cell is repeated in each place that it covers."""
    page: int | None = None
    columns: tuple[str, ...] | None = None
    """Set once the header has been taken out of `rows`."""
    band: str = ""
    """The row across the table that says what `rows` are about."""


Block = Heading | Paragraph | Table
