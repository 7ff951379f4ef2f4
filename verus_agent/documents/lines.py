"""The lines of a printed page, and the removal of those that belong to the page rather than to the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from verus_agent.documents.blocks import Block

_PAGE_NUMBER = re.compile(r"(?i)\W*(page\s*)?(\d{1,4}|[ivx]{1,5})(\s*(/|of)\s*\d+)?\W*|.*\bpage \d+( of \d+|$).*")
_MARGIN = 0.13
"""The share of a page's height, at its top and its bottom, in which a header or footer can stand."""
_EDGE = 0.055
"""The share in which small print is a header or footer even if no other page repeats it."""


class Cell(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(frozen=True, eq=False)
class Line:
    """Distances are in points, from the top left corner."""

    cells: tuple[Cell, ...]
    first_word: float
    """Its width."""
    bottom: float
    size: float
    emphasis: str
    """The name of its font, if all of it is bold or italic."""
    page: int
    column: int
    page_width: float
    page_height: float

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right

    def in_margin(self, share: float) -> bool:
        return not share < (self.bottom - self.size / 2) / self.page_height < 1 - share

    def pitch(self, above: "Line") -> float | None:
        """How far below `above` it stands, in font sizes; None after a page or column break."""
        same_column = self.page == above.page and self.bottom > above.bottom
        return (self.bottom - above.bottom) / self.size if same_column else None


def body_size(lines: Iterable[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=lambda size: sizes[size], default=0)


def without_running_lines(pages: list[list[Line | Block]]) -> list[Line | Block]:
    """All pages as one flow, without headers, footers and page numbers."""
    lines = [[item for item in page if isinstance(item, Line)] for page in pages]
    size = body_size(line for page in lines for line in page)
    candidates = [line for page in lines for line in _outermost(page)]
    places: dict[tuple[str, int], set[int]] = defaultdict(set)
    for line in candidates:
        for key in _keys(line, size):
            places[key].add(line.page)
    enough = 2 if len(pages) <= 4 else 3
    running = {
        line
        for line in candidates
        if any(len(places[key]) >= enough for key in _keys(line, size))
        or (line.in_margin(_EDGE) and line.size < size)
        or _PAGE_NUMBER.fullmatch(line.text)
    }
    return [item for page in pages for item in page if not (isinstance(item, Line) and item in running)]


def _outermost(page: list[Line]) -> list[Line]:
    """The lines in the margins that a gap or another size sets apart from the text."""
    ordered = sorted(page, key=lambda line: line.bottom)
    found = []
    for side in (ordered, ordered[::-1]):
        margin = [line for line in side if line.in_margin(_MARGIN) and abs(line.bottom - side[0].bottom) < 100]
        for count in range(len(margin), 0, -1):
            if all(_apart(margin[count - 1], line) for line in side[count : count + 1]):
                found += margin[:count]
                break
    return found


def _apart(line: Line, neighbour: Line) -> bool:
    gap = abs(line.bottom - neighbour.bottom) / line.size
    if len(line.cells) == len(neighbour.cells) > 1:  # Two rows of a table.
        return gap > 3
    return gap > 1.6 or line.size != neighbour.size


def _keys(line: Line, size: float) -> list[tuple[str, int]]:
    """What repeats on other pages: the place and the text, in which one number may keep step with the page."""
    texts = [line.text]
    if line.size <= size:
        for number in re.finditer(r"\d{1,4}", line.text):
            texts.append(f"{line.text[: number.start()]}<{int(number[0]) - line.page}>{line.text[number.end() :]}")
    return [(text, round(line.bottom / 4)) for text in texts]
