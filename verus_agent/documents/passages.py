"""Blocks to passages: each gets its headings, number, lead-in and id, in the same way for every format."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from verus_agent.documents import prose
from verus_agent.documents.blocks import BULLET, LOWEST_LEVEL, Block, Heading, Paragraph, Table
from verus_agent.documents.limits import MAX_PASSAGE
from verus_agent.documents.tables import tidy_tables
from verus_agent.logic import Passage


def passage_id(text: str) -> str:
    """An id that depends only on the words."""
    return "p" + hashlib.sha256(prose.clean(text).encode(errors="replace")).hexdigest()[:7]


def passage_line(passage: Passage) -> str:
    """A passage as one line that stands alone: with its number, its lead-in and its column names."""
    number = f"§{passage.number} " if passage.number else ""
    return number + _in_context(passage)


def _in_context(passage: Passage) -> str:
    text = passage.text
    if passage.columns:
        cells = zip(passage.columns, map(str.strip, text.split("|")), strict=False)
        text = " | ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell)
    return f"{passage.lead_in} {BULLET} {text}" if passage.lead_in else text


def with_ids(passages: Sequence[Passage]) -> tuple[Passage, ...]:
    """Ids cover the lead-in and column names, which change what a text means. Headings tell equal texts apart."""
    texts = [_in_context(passage) for passage in passages]
    copies = Counter(texts)
    seen: Counter[str] = Counter()
    result = []
    for passage, text in zip(passages, texts, strict=True):
        base = passage_id(text if copies[text] == 1 else " ".join((*passage.headings, text)))
        seen[base] += 1
        result.append(passage.model_copy(update={"id": base if seen[base] == 1 else f"{base}_{seen[base]}"}))
    return tuple(result)


def cut_passages(blocks: Iterable[Block], source: str) -> Iterator[Passage]:
    """The passages of one file, still without ids."""
    outline = _Outline(source)
    for block in _settle_headings(list(_cleaned(tidy_tables(blocks)))):
        if isinstance(block, Heading):
            outline.open_section(block)
        elif isinstance(block, Table):
            yield from outline.rows(block)
        else:
            yield from outline.paragraphs(block)


def _cleaned(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Table):
            yield block
        elif any(map(str.isalnum, block.text)):
            yield replace(block, text=prose.clean(block.text))


def _settle_headings(blocks: list[Block]) -> Iterator[Block]:
    """Promote what looks like a heading. Demote a heading with nothing under it, or its words would be lost."""
    promoted: list[Block] = []
    in_list = False
    for block in blocks:
        marker = prose.split_marker(block.text)[0] if isinstance(block, Paragraph) else None
        listed = marker == BULLET or bool(marker and in_list)
        promoted.append(block if listed else _promoted(block))
        in_list = isinstance(block, Paragraph) and (
            block.text.endswith(":") or (listed and not prose.ends_sentence(block.text))
        )
    for index, block in enumerate(promoted):
        following = promoted[index + 1] if index + 1 < len(promoted) else Heading("", -1)
        if isinstance(block, Heading) and isinstance(following, Heading) and following.level <= block.level:
            yield Paragraph(block.text, page=block.page)
        else:
            yield block


def _promoted(block: Block) -> Block:
    if isinstance(block, Paragraph) and block.prominent and not block.marker and prose.could_be_heading(block.text):
        number = prose.heading_number(block.text)
        return Heading(block.text, LOWEST_LEVEL - 9 + number.count(".") if number else LOWEST_LEVEL, block.page)
    return block


class _Clause(NamedTuple):
    """A paragraph or item under which further items may come."""

    indent: float
    marker: str | None
    style: str | None
    number: str | None
    lead_in: str | None
    text: str

    def lead_in_below(self, *, nested: bool = False) -> str | None:
        if not (nested or prose.introduces(self.text)):
            return self.lead_in
        whole = f"{self.lead_in} {BULLET} {self.text}" if self.lead_in else self.text
        return whole if len(whole) <= MAX_PASSAGE else self.text


class _Outline:
    """Where the reading stands: the open headings, and the open clauses under the last of them."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._headings: list[Heading] = []
        self._clauses: list[_Clause] = []

    def open_section(self, heading: Heading) -> None:
        self._headings = [*(above for above in self._headings if above.level < heading.level), heading]
        self._clauses = []

    def rows(self, table: Table) -> Iterator[Passage]:
        last = self._clauses[-1] if self._clauses else None
        lead_in = last.text if last and last.text.endswith(":") else None
        number = last.number if last and lead_in else self._section_number()
        if not table.rows:
            yield self._passage(table.band, number, None, table.page)
        lead_in = f" {BULLET} ".join(filter(None, (lead_in, table.band))) or None
        for row in table.rows:
            passage = self._passage(" | ".join(row).strip(), number, lead_in, table.page)
            yield passage.model_copy(update={"kind": "row", "columns": table.columns or ()})

    def paragraphs(self, block: Paragraph) -> Iterator[Passage]:
        marker, text, indent = block.marker, block.text, block.indent
        if marker is None:
            marker, text = prose.split_marker(text)
            indent += marker is not None
        style = self._style(marker)
        self._close_clauses(indent, style)
        parent = self._clauses[-1] if self._clauses else None
        nested = bool(parent and parent.marker and indent - parent.indent >= 1)
        lead_in = parent.lead_in_below(nested=nested) if parent and marker else None
        number = _number(parent.number if parent else self._section_number(), marker)
        pieces = prose.split_long(text)
        self._clauses.append(_Clause(indent, marker, style, number, lead_in, pieces[-1]))
        for piece in pieces:
            passage = self._passage(piece, number, lead_in, block.page)
            yield passage.model_copy(update={"kind": "item"}) if marker else passage

    def _close_clauses(self, indent: float, style: str | None) -> None:
        """Leave open only what a clause of this indent and style of numbering is part of."""
        self._clauses = [
            clause for clause in self._clauses if clause.indent - indent < 1 and (style or clause.style is not None)
        ]
        for position, clause in enumerate(self._clauses):
            if clause.style == style and abs(clause.indent - indent) < 1:
                del self._clauses[position:]
                break

    def _style(self, marker: str | None) -> str | None:
        """What the markers of one list have in common. `i` is a letter after `h`, and otherwise a numeral."""
        if marker is None or not marker.isalpha():
            return marker and re.sub(r"\d+", "1", marker)
        follows_letter = any(c.marker == chr(ord(marker[0]) - 1) for c in self._clauses) and len(marker) == 1
        style = "i" if re.fullmatch("[ivx]+", marker.lower()) and not follows_letter else "a"
        return style if marker.islower() else style.upper()

    def _section_number(self) -> str | None:
        return next(filter(None, (prose.heading_number(h.text) for h in reversed(self._headings) if h.level)), None)

    def _passage(self, text: str, number: str | None, lead_in: str | None, page: int | None) -> Passage:
        headings = tuple(heading.text for heading in self._headings)
        return Passage(
            id="", text=text, headings=headings, number=number, lead_in=lead_in, page=page, source=self._source
        )


def _number(above: str | None, marker: str | None) -> str | None:
    if marker in (None, BULLET):
        return above
    if marker and "." in marker:
        return marker
    return f"{above}({marker})" if above else marker
