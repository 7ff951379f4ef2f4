"""A grid of cells to a table: finds its header, bands and remarks, and rejoins what a page break cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from verus_agent.documents.blocks import BULLET, Block, Merged, Paragraph, Table
from verus_agent.documents.cells import is_date, is_number, is_year, with_decimal_points
from verus_agent.documents.limits import check_cells
from verus_agent.documents.prose import clean, ends_sentence, introduces

_UNIT = re.compile(r"[-–—]?|[(\[].{1,15}[)\]]|[%$€£¥]|°[CF]|EUR|USD|GBP|[ckm]?m[²³]?|[km]?g|hours|days|months|years")
Row = list[str]


def tidy_tables(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with every table's `columns` set and only its data in `rows`."""
    last: Table | None = None
    for block in blocks:
        if not isinstance(block, Table) or block.columns is not None:
            last = None
            yield block
            continue
        rows = with_decimal_points(squared(block.rows))
        for part in _continued(last, rows, block.page) or table_blocks(rows, block.page):
            last = part if isinstance(part, Table) else None
            yield part


def padded(rows: list[Row]) -> list[Row]:
    """Clean cells in rows of one length. `|` is kept for joining the cells."""
    length = max(map(len, rows), default=0)
    check_cells(len(rows) * length)
    return [[type(cell)(clean(cell).replace("|", "¦")) for cell in row] + [""] * (length - len(row)) for row in rows]


def squared(rows: list[Row]) -> list[Row]:
    """`padded`, and without empty columns."""
    return [list(row) for row in zip(*filter(any, zip(*padded(rows), strict=True)), strict=True)]


def _continued(last: Table | None, rows: list[Row], page: int | None) -> list[Block]:
    """The rows as the rest of the table that ended the page before, if they are that."""
    if not (last and last.page and rows and len(rows[0]) == len(last.rows[0] if last.rows else last.columns or ())):
        return []
    if page != last.page + 1 and not (page == last.page and len(last.rows) == 1):
        return []
    return list(_body(rows, replace(last, page=page)))


def _heads_numbers(rows: list[Row]) -> bool:
    return len(rows) > 1 and not any(map(is_number, rows[0])) and any(map(is_number, rows[1]))


def table_blocks(rows: list[Row], page: int | None) -> Iterator[Block]:
    """One table, with its title rows and remarks as paragraphs."""
    rows = [row for row in rows if any(row)]
    titles = list(takewhile(lambda row: _is_note(row) and row[0], rows))
    rows = rows[len(titles) :]
    # Where each band has the header under it, the first stands above the table.
    repeats = any(_spans(row) and following == rows[0] for row, following in pairwise(rows))
    band = titles.pop()[0] if titles and repeats else ""
    yield from (Paragraph(joined(row), page=page) for row in titles)
    columns, rows = _header(rows) if len(rows) > 1 and len(rows[0]) > 1 and _has_header(rows) else ((), rows)
    yield from _body(rows, Table([], page, columns, band))


def _header(rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """The column names and the rest. A header may have a second line: units, or the parts of a merged cell."""
    first, second = rows[:2]
    if len(rows) > 2 and not second[0] and all(map(_UNIT.fullmatch, second)):
        units = [unit.strip("-–—()[]") for unit in second]
        return tuple(
            n if u in n and not u.isalpha() else f"{n} ({u})" for n, u in zip(first, units, strict=True)
        ), rows[2:]
    merged = len(set(first)) < len(first) and all(first) and not _spans(second)
    if len(rows) > 2 and merged and (first[0] == second[0] or _heads_numbers(rows[1:])):
        return tuple(joined(list(pair)) for pair in zip(first, second, strict=True)), rows[2:]
    return tuple(first), rows[1:]


def _has_header(rows: list[Row]) -> bool:
    """A first row with numbers is data, unless they label the columns: years, or a rising series."""
    dated = is_date(rows[0][1]) and not all(is_number(row[1]) for row in rows[1:])
    if len(rows[0]) == 2 and (dated or all(row[0].endswith(":") for row in rows)):
        return False
    numbers = [cell for cell in rows[0] if is_number(cell)]
    if not numbers or not rows[0][0] or all(map(is_year, numbers)):
        return True
    whole = [int(cell) for cell in numbers if cell.isdecimal()]
    return len(whole) == len(numbers) > 2 and whole == sorted(set(whole))


def _body(rows: list[Row], table: Table) -> Iterator[Block]:
    """The rows under their bands. `table` has the columns, and the band that the page before left open."""
    data = [row for row in rows if any(row) and tuple(row) != table.columns]
    lone_bands = _has_lone_bands(data)

    def kind(row: Row) -> str:
        if (_spans(row) or (lone_bands and _is_lone(row))) and introduces(row[0]):
            return "band"
        return "remark" if len(row) == 1 or _spans(row) or _is_remark(row) else "data"

    runs = [(name, list(run)) for name, run in groupby(data, key=kind)]
    for index, (name, run) in enumerate(runs):
        if name == "data":
            yield replace(table, rows=run)
        elif name == "remark":
            yield from (Paragraph(joined(row), page=table.page) for row in run)
        else:
            table = replace(table, rows=[], band=f" {BULLET} ".join(row[0] for row in run))
            if index + 1 == len(runs) or runs[index + 1][0] != "data":
                yield table


def _spans(row: Row) -> bool:
    """Whether the row is one cell across the table."""
    return _is_note(row) and all(row) and (isinstance(row[0], Merged) or (len(row) > 2 and not is_number(row[0])))


def _has_lone_bands(rows: list[Row]) -> bool:
    """A first cell alone may be a row without values. It is a band if it tells apart rows of the same name."""
    sections = [[row[0] for row in run] for lone, run in groupby(rows, key=_is_lone) if not lone]
    names = [name for section in sections for name in section]
    return bool(rows) and _is_lone(rows[0]) and len(set(names)) < len(names) == sum(len(set(s)) for s in sections)


def _is_lone(row: Row) -> bool:
    return len(row) > 1 and not any(row[1:])


def _is_remark(row: Row) -> bool:
    return _is_note(row) and len(row[0].split()) > (2 if ends_sentence(row[0]) else 4)


def _is_note(row: Row) -> bool:
    return len(row) > 1 and width(row) == 1


def width(row: Row) -> int:
    """How many different texts the row has."""
    return len(set(row) - {""})


def joined(row: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, row)))
