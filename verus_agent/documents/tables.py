"""A grid of cells to a table: finds the header among title rows, and rejoins what a page break cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, zip_longest

from verus_agent.documents.blocks import Block, Heading, Paragraph, Table
from verus_agent.documents.cells import is_number, with_decimal_points
from verus_agent.documents.limits import check_cells
from verus_agent.documents.prose import clean

_TITLE_LEVEL = 0
_MAX_TITLE_ROWS = 6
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
        for part in _continued(last, rows, block.page) or _parts(rows, block.page):
            last = part if isinstance(part, Table) else None
            yield part


def sheet_blocks(name: str, rows: list[Row]) -> Iterator[Block]:
    """The tables of a sheet. Its name and the titles above a table become headings; a sentence may be a rule."""
    for group in _separate_tables(squared(rows)):
        filled = [row for row in squared(group) if any(row)]
        start = _header_position(squared(group))
        above, table = filled[:start], filled[start:]
        if above and len(set(filter(None, table[0]))) < sum(map(bool, table[0])):
            groups = _filled_rightwards(above.pop())
            table[0] = [_joined(list(pair)) for pair in zip(groups, table[0], strict=True)]
        titles = [row for row in above if len(above) <= _MAX_TITLE_ROWS and not _is_sentence(_joined(row))]
        yield Heading(" · ".join(filter(None, [name, *map(_joined, titles)])) or "Table", _TITLE_LEVEL)
        yield from (Paragraph(_joined(row)) for row in above if row not in titles)
        yield from _parts(squared(table), None)


def squared(rows: list[Row]) -> list[Row]:
    """Clean cells in rows of one length, without empty columns. `|` is kept for joining the cells."""
    check_cells(len(rows) * max(map(len, rows), default=0))
    columns = [[clean(cell).replace("|", "¦") for cell in column] for column in zip_longest(*rows, fillvalue="")]
    return [list(row) for row in zip(*filter(any, columns), strict=True)]


def _continued(last: Table | None, rows: list[Row], page: int | None) -> list[Block]:
    """The rows as the rest of the table that ended the page before, if they are that."""
    if not (last and last.page and rows and len(rows[0]) == len(last.rows[0])):
        return []
    if page != last.page + 1 and not (page == last.page and len(last.rows) == 1):
        return []
    return list(_body(rows, Table([], page, last.columns)))


def _separate_tables(rows: list[Row]) -> list[list[Row]]:
    """After an empty row, words above a column of numbers are the header of another table."""
    tables: list[list[Row]] = []
    for _, run in groupby(rows, key=any):
        group = list(run)
        wide = [row for row in group if _width(row) > 1]
        if not tables or (_heads_numbers(wide) and _has_data(tables[-1]) and wide[0] not in tables[-1]):
            tables.append([])
        tables[-1] += group
    return [table for table in tables if any(map(any, table))]


def _has_data(rows: list[Row]) -> bool:
    return sum(any(map(is_number, row)) and _width(row) > 1 for row in rows) > 1


def _heads_numbers(rows: list[Row]) -> bool:
    return len(rows) > 1 and not any(map(is_number, rows[0])) and any(map(is_number, rows[1]))


def _header_position(rows: list[Row]) -> int:
    """How many filled rows stand above the header: those much narrower than the table, or narrower and set apart."""
    widths = [_cell_count(row) for row in rows]
    widest = max(widths, default=0)
    position = 0
    for index, width in enumerate(widths):
        if not width:
            continue
        later = widths[index + 1 : index + 1 + _MAX_TITLE_ROWS]
        apart = 0 in later and all(other < widest for other in later[: later.index(0)])
        corner = width == widest - 1 and not rows[index][0]
        above_data = bool(later) and later[0] > widest / 2 and any(map(is_number, rows[index + 1]))
        if width == widest or corner or not (apart or width == 1 or (width <= widest / 2 and not above_data)):
            break
        position += 1
    return position


def _parts(rows: list[Row], page: int | None) -> Iterator[Block]:
    rows = [row for row in rows if any(row)]
    while rows and _is_note(rows[0]) and rows[0][0]:
        yield Paragraph(_joined(rows.pop(0)), page=page)
    if len(rows) > 1 and len(rows[0]) > 1 and _has_header(rows):
        columns, rows = _header(rows)
        yield from _body(rows, Table([], page, columns))
    else:
        yield from _body(rows, Table([], page, ()))


def _header(rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """The column names and the rest. A header may have a second line: units, or the parts of a merged cell."""
    first, second = rows[:2]
    if len(rows) > 2 and not second[0] and all(map(_UNIT.fullmatch, second)):
        units = [unit.strip("-–—()[]") for unit in second]
        return tuple(
            n if u in n and not u.isalpha() else f"{n} ({u})" for n, u in zip(first, units, strict=True)
        ), rows[2:]
    merged = len(set(first)) < len(first) and all(first)
    if len(rows) > 2 and merged and (first[0] == second[0] or _heads_numbers(rows[1:])):
        return tuple(_joined(list(pair)) for pair in zip(first, second, strict=True)), rows[2:]
    return tuple(first), rows[1:]


def _has_header(rows: list[Row]) -> bool:
    """A first row with numbers is data, unless they label the columns: years, or a rising series."""
    numbers = [cell for cell in rows[0] if is_number(cell)]
    if not numbers or not rows[0][0] or all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers):
        return True
    whole = [int(cell) for cell in numbers if cell.isdecimal()]
    return len(whole) == len(numbers) > 2 and whole == sorted(set(whole))


def _body(rows: list[Row], empty: Table) -> Iterator[Block]:
    data = [row for row in rows if any(row) and tuple(row) != empty.columns]
    for spans, run in groupby(data, key=lambda row: len(row) == 1 or _is_banner(row)):
        if spans:
            yield from (Paragraph(_joined(row), page=empty.page) for row in run)
        else:
            yield replace(empty, rows=list(run))


def _is_banner(row: Row) -> bool:
    """A row that is one merged cell, or one sentence: a remark rather than data."""
    return _is_note(row) and (len(row[0].split()) > 4 or (all(row) and len(row) > 2 and not is_number(row[0])))


def _filled_rightwards(row: Row) -> Row:
    """CSV keeps a merged cell only in its first place."""
    filled: Row = []
    for cell in row:
        filled.append(cell or "".join(filled[-1:]))
    return filled


def _is_sentence(text: str) -> bool:
    return text.endswith(".") and len(text.split()) > 4


def _is_note(row: Row) -> bool:
    return len(row) > 1 and _width(row) == 1


def _cell_count(row: Row) -> int:
    """Equal neighbours are one merged cell, except in a row of figures."""
    if _width(row) > 1 and any(map(is_number, row)):
        return sum(map(bool, row))
    return sum(bool(cell) for cell, _ in groupby(row))


def _width(row: Row) -> int:
    return len(set(row) - {""})


def _joined(row: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, row)))
