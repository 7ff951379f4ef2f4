"""Printed lines to headings, paragraphs and unruled tables, judged by size, spacing and how full each line is."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from verus_agent.documents import prose
from verus_agent.documents.blocks import BULLET, Block, Heading, Paragraph, Table
from verus_agent.documents.cells import is_number
from verus_agent.documents.lines import Line, body_size
from verus_agent.documents.numbering import Numbering

_INDENT_STEP = 9
"""Points by which a list must be indented to count as nested."""
_NEARLY_FULL = 0.75
_CONTENTS_ENTRY = re.compile(r".*(\. ?){5,}\s*\d+")
_WORD = re.compile(r"[^\W\d]+")
Span = tuple[float, float]


def lay_out(flow: list[Line | Block]) -> list[Block]:
    flow = [item for item in flow if not (isinstance(item, Line) and _CONTENTS_ENTRY.fullmatch(item.text))]
    style = _Style([item for item in flow if isinstance(item, Line)])
    blocks: list[Block] = []
    for _, run in groupby(flow, key=lambda item: isinstance(item, Line)):
        items = list(run)
        blocks += [item for item in items if not isinstance(item, Line)]
        for part in _split_off_tables([item for item in items if isinstance(item, Line)]):
            blocks += [part] if isinstance(part, Table) else style.blocks(part)
    return blocks


class _Style:
    """How this document sets its text: the body size, the line spacing and the margins."""

    def __init__(self, lines: list[Line]) -> None:
        self._size = body_size(lines)
        self._numbering = Numbering()
        self._heading_sizes = sorted({line.size for line in lines if self._is_large(line)}, reverse=True)
        self._small_headings: dict[tuple[float, str], int] = {}
        """The looks of headings that are no larger than the text, ranked by their first use."""
        wraps = [(a, b) for a, b in pairwise(lines) if prose.runs_on(a.text, b.text) and len(a.cells + b.cells) == 2]
        self._pitch = median([pitch for a, b in wraps if (pitch := b.pitch(a) or 0) >= 1] or [1.3])
        self._margins: dict[tuple[int, float], Span] = {}
        for key in {_frame(line) for line in lines}:
            framed = [line for line in lines if _frame(line) == key]
            left, right = min(line.left for line in framed), max(line.right for line in framed)
            ends = sorted(line.right for line, _ in wraps if _frame(line) == key)
            if len(ends) > 10:
                right = ends[len(ends) * 19 // 20]  # A few lines may stick out.
            elif not ends:
                right = max(right, key[1] - left)  # Nothing is wrapped, so the longest line need not be full.
            self._margins[key] = left, right
        inner = (word for line in lines for word in line.text.split()[1:-1])
        self._words = {part.lower() for word in inner for part in _WORD.findall(word)}

    def blocks(self, lines: list[Line]) -> Iterator[Block]:
        groups: list[list[Line]] = []
        for line in lines:
            if groups and self._continues(groups[-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
                self._numbering.note(prose.split_marker(line.text)[0])
        return map(self._block, groups)

    def _block(self, lines: list[Line]) -> Block:
        first = lines[0]
        text = first.text
        for line in lines[1:]:
            text = self._joined(text, line.text)
        if self._is_large(first) and len(lines) <= 3 and not text.endswith("."):
            return Heading(text, 1 + self._heading_sizes.index(first.size), first.page)
        if len(lines) == 1 and first.emphasis and not text.startswith(BULLET) and prose.could_be_heading(text):
            look = self._small_headings.setdefault((first.size, first.emphasis), len(self._small_headings))
            return Heading(text, 1 + len(self._heading_sizes) + look, first.page)
        indent = (first.left - self._margins[_frame(first)][0]) / _INDENT_STEP
        return Paragraph(text, indent=indent, prominent=text.isupper(), page=first.page)

    def _is_large(self, line: Line) -> bool:
        return line.size > self._size * 1.08

    def _continues(self, paragraph: list[Line], line: Line) -> bool:
        last = paragraph[-1]
        pitch = line.pitch(last)
        if abs(line.size - last.size) > 0.6 or line.text.startswith(BULLET):
            return False
        if pitch is not None and pitch > self._pitch + 0.2:
            return False
        left, right = self._margins[_frame(last)]
        full = last.right + line.first_word + line.size * 0.35 > right
        if marker := prose.split_marker(line.text)[0]:
            in_list = prose.split_marker(paragraph[0].text)[0]
            hangs = line.left - paragraph[0].left > _INDENT_STEP
            long = last.right - left > (right - left) * _NEARLY_FULL
            stray = long and line.emphasis == last.emphasis and self._numbering.is_out_of_turn(marker)
            return not prose.starts_item(last.text, line.text) and (stray or (full and (hangs or not in_list)))
        if pitch is None:
            return prose.runs_on(last.text, line.text) or (
                full and not line.emphasis and not prose.ends_sentence(last.text)
            )
        indented = len(paragraph) > 1 and abs(line.left - last.left) > _INDENT_STEP and prose.ends_sentence(last.text)
        return prose.runs_on(last.text, line.text) or (full and not indented)

    def _joined(self, text: str, following: str) -> str:
        if text.endswith("\u00ad"):
            return text + following
        before, after = re.search(r"([^\W\d]+)[-‐]$", text[-50:]), _WORD.match(following)
        if before and after and after[0].islower():
            keep = "@" in following.split()[0] or self._is_compound(before[1], after[0])
            return (text if keep else text[:-1]) + following
        return text + ("" if re.search(r"\S[-‐–—/]$", text[-2:]) else " ") + following

    def _is_compound(self, head: str, tail: str) -> bool:
        """A hyphen at a line's end stays when the document uses a half, but not the whole, as a word."""
        if head.lower() + tail in self._words:
            return False
        return head.isupper() or tail in self._words or (len(head) > 3 and head.lower() in self._words)


def _frame(line: Line) -> tuple[int, float]:
    return line.column, line.page_width


def _split_off_tables(lines: list[Line]) -> Iterator[Table | list[Line]]:
    start = position = 0
    while position < len(lines):
        rows, columns = _aligned(lines, position)
        if sum(len(line.cells) > 1 for line in rows) < 2:
            position += 1
            continue
        if start < position:
            yield lines[start:position]
        for page, part in groupby(rows, key=lambda line: line.page):
            yield Table(_grid(list(part), columns), page)
        start = position = position + len(rows)
    if start < len(lines):
        yield lines[start:]


def _aligned(lines: list[Line], start: int) -> tuple[list[Line], list[Span]]:
    """The lines from `start` on whose cells keep to the same columns, and those columns."""
    if len(lines[start].cells) < 2:
        return [], []
    rows, columns = [lines[start]], _merged([], lines[start])
    for index in range(start + 1, len(lines)):
        line, last = lines[index], rows[-1]
        widened = _merged(columns, line)
        pitch = line.pitch(last) or 0
        in_first = 0 < pitch < 1.6 and line.right < columns[1][0]
        wrapped_cell = line.size == last.size and (in_first or line.left > columns[0][1])
        if len(widened) < len(columns) or pitch > 3.5 or not (len(line.cells) > 1 or wrapped_cell):
            break
        rows.append(line)
        columns = widened
    return rows, columns


def _merged(columns: list[Span], line: Line) -> list[Span]:
    spans: list[Span] = []
    for left, right in sorted([*columns, *((cell.left, cell.right) for cell in line.cells)]):
        if spans and left <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((left, right))
    return spans


def _grid(lines: list[Line], columns: list[Span]) -> list[list[str]]:
    """A line is the rest of the row above when it is set closer than the rows are, and reads like a rest."""
    pitches = [0.0, *(below.pitch(above) or 0.0 for above, below in pairwise(lines))]
    rows: list[list[str]] = []
    for line, pitch in zip(lines, pitches, strict=True):
        row = [" ".join(c.text for c in line.cells if left <= c.left <= right) for left, right in columns]
        close = pitch < min(1.6, max(pitches) - 0.15)
        lone = len(line.cells) == 1 and pitch < min(filter(None, pitches), default=0) + 0.15
        if rows and (close or lone) and _completes(rows[-1], row):
            rows[-1] = [f"{above} {cell}".strip() for above, cell in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    return rows


def _completes(above: list[str], row: list[str]) -> bool:
    if any(is_number(upper) and is_number(lower) for upper, lower in zip(above, row, strict=True)):
        return False
    return not (above[0] and all(row)) or row[0][0].islower()
