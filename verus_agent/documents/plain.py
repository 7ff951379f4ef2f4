"""Plain text to blocks: tells wrapped lines from separate ones, and finds headings and tables by their looks."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from verus_agent.documents import prose
from verus_agent.documents.blocks import Block, Heading, Paragraph, Table
from verus_agent.documents.markdown import read_markdown
from verus_agent.documents.numbering import Numbering

_MARKDOWN = re.compile(r"^#{1,6} +\S|\*\*\w[^*\n]*\*\*|\A---\n\w+:", re.MULTILINE)
_RULE = re.compile(r"[-=_*~+|:\s]{3,}")
_PAGE_NUMBER = re.compile(r"(?i)\s*page \d+( of \d+)?\s*")
_CELL_GAP = re.compile(r"\s*\|\s*| *\t *|(?<![.:!?]) {2,}| {3,}")
_NARROWEST_WRAP = 30


def read_plain(text: str) -> list[Block]:
    if _MARKDOWN.search(text):
        return read_markdown(text)
    lines = [line.rstrip() for line in text.replace("\f", "\n").split("\n") if not _PAGE_NUMBER.fullmatch(line)]
    width, numbering = _wrap_width(lines), Numbering()
    runs = (list(run) for filled, run in groupby(lines, key=bool) if filled)
    return [block for run in runs for block in _blocks(run, width, numbering)]


def _wrap_width(lines: list[str]) -> int | None:
    """The column at which the text is wrapped; None when each line stands alone."""
    wrapped = [
        len(line)
        for line, following in pairwise(lines)
        if len(line) >= _NARROWEST_WRAP and prose.runs_on(line, following.strip()) and len(_cells(line)) == 1
    ]
    return max(wrapped, default=None)


def _blocks(lines: list[str], width: int | None, numbering: Numbering) -> Iterator[Block]:
    """The blocks of lines that have no empty line between them."""
    if len(lines) > 1 and re.fullmatch(r"\s*(={3,}|-{3,})", lines[1]) and len(_cells(lines[0])) == 1:
        yield Heading(lines[0], 1 if "=" in lines[1] else 2)
        lines = lines[2:]
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    for tabular, group in groupby(lines, key=lambda line: len(_cells(line)) > 1):
        run = list(group)
        rows = [_cells(line) for line in run]
        if tabular and len(run) > 1 and (len(set(map(len, rows))) == 1 or re.search(r"[\t|]", run[0])):
            yield Table(rows)
        else:
            yield from _paragraphs(run, width, numbering)


def _cells(line: str) -> list[str]:
    line = line.strip(" ")
    if prose.split_marker(line.strip())[0] or (line.startswith("\t") and "\t" not in line.strip()):
        return [line]
    return _CELL_GAP.split(line.removeprefix("|").removesuffix("|").strip(" "))


def _paragraphs(lines: list[str], width: int | None, numbering: Numbering) -> Iterator[Paragraph]:
    groups: list[list[str]] = []
    for line in lines:
        if groups and _continues(groups[-1], line.strip(), width, numbering):
            groups[-1].append(line)
        else:
            groups.append([line])
            numbering.note(prose.split_marker(line.strip())[0])
    for group in groups:
        first = group[0].expandtabs(4)
        text = re.sub(r"(?<=\w[-–])\n(?=\w)", "", "\n".join(map(str.strip, group)))
        alone = len(lines) == 1 or text.isupper() or (group is groups[0] and prose.ends_sentence(lines[-1]))
        yield Paragraph(text, indent=(len(first) - len(first.lstrip())) / 2, prominent=alone and len(group) == 1)


def _continues(paragraph: list[str], line: str, width: int | None, numbering: Numbering) -> bool:
    last = paragraph[-1]
    full = width is not None and len(last) + 1 + len(line.split()[0]) > width
    if marker := prose.split_marker(line)[0]:
        in_list = prose.split_marker(paragraph[0].strip())[0]
        return full and not prose.starts_item(last, line) and (not in_list or numbering.is_out_of_turn(marker))
    return full or prose.runs_on(last, line)
