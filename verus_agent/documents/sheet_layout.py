"""Where the tables of a sheet lie: below one another or side by side, among titles and notes."""

from collections.abc import Iterator
from itertools import groupby

from verus_agent.documents.blocks import Block, Heading, Paragraph
from verus_agent.documents.cells import is_date, is_number, is_value, is_year
from verus_agent.documents.prose import could_be_heading
from verus_agent.documents.tables import Row, joined, padded, squared, table_blocks, width

_TITLE_LEVEL = 0
_MAX_TITLE_ROWS = 6
_COMPARED_ROWS = 100


def sheet_blocks(name: str, rows: list[Row]) -> Iterator[Block]:
    """The tables of a sheet. Its name and the titles above a table become headings; a sentence may be a rule."""
    for group in map(squared, _regions(padded(rows))):
        notes = _take_loose_end(group)
        filled = [row for row in group if any(row)]
        start = _header_position(group)
        above, table = filled[:start], filled[start:]
        if above and width(table[0]) < sum(map(bool, table[0])):
            groups = _filled_rightwards(above.pop())
            table[0] = [joined(list(pair)) for pair in zip(groups, table[0], strict=True)]
        titles = [row for row in above if len(above) <= _MAX_TITLE_ROWS and not _is_sentence(joined(row))]
        yield Heading(" · ".join(filter(None, [name, *map(joined, titles)])) or "Table", _TITLE_LEVEL)
        yield from (Paragraph(joined(row)) for row in above if row not in titles)
        yield from table_blocks(squared(table), None)
        yield from (Paragraph(joined(row)) for row in notes)


def _regions(rows: list[Row]) -> Iterator[list[Row]]:
    for group in _stacked(rows):
        for side in _side_by_side(group):
            yield from _stacked(side)


def _stacked(rows: list[Row]) -> list[list[Row]]:
    """Cut at the empty rows after which another table starts. A title goes with the table below it."""
    tables: list[list[Row]] = [[]]
    above: list[Row] = []
    for run in (list(run) for _, run in groupby(rows, key=any)):
        if _starts_table(above[:_COMPARED_ROWS], run):
            between = _take_loose_end(tables[-1])
            tables.append([])
            tables[-1 if all(could_be_heading(joined(row)) for row in between) else -2] += between
            above = []
        tables[-1] += run
        above += _wide(run)
    return [table for table in tables if any(map(any, table))]


def _take_loose_end(table: list[Row]) -> list[Row]:
    """Removes the lone cells that stand below `table` after an empty row."""
    wide = [index for index, row in enumerate(table) if width(row) > 1]
    end = wide[-1] if len(wide) > 1 else len(table)
    gap = next((index for index in range(end, len(table)) if not any(table[index])), len(table))
    loose, table[gap:] = table[gap:], []
    return loose


def _starts_table(above: list[Row], run: list[Row]) -> bool:
    """Whether `run` has a header of its own, and the rows `above` it are a table rather than titles."""
    rows = _wide(run)
    if len(rows) < 2 or len(above) < 2 or not _could_be_header(rows) or _are_titles(above, rows[0]):
        return False
    if rows[0] in above:
        return width(run[0]) == 1  # The same columns under a new title.
    if joined(rows[0][1:]).islower() and not joined(above[0][1:]).islower():
        return False

    def breaks_column(x: int, name: str) -> bool:
        column = [row[x] for row in above]
        if not any(column):
            return _has_figures(above)
        is_code = any(map(str.isdigit, name)) and " " not in name
        return all(map(is_value, column[1:])) or (is_value(rows[1][x]) and name not in column and not is_code)

    return any(breaks_column(x, name) for x, name in enumerate(rows[0]) if name)


def _could_be_header(rows: list[Row]) -> bool:
    """Whether the first row ends no earlier than the second, and has no values but a series of years."""
    values = list(filter(is_value, rows[0]))
    years = len(values) > 1 and all(map(is_year, values)) and abs(int(values[1]) - int(values[0])) == 1
    last = [max(x for x, cell in enumerate(row) if cell) for row in rows[:2]]
    return (not values or (years and not any(map(is_year, rows[1])))) and last[0] >= last[1]


def _has_figures(rows: list[Row]) -> bool:
    return any(is_number(cell) and not is_year(cell) for row in rows for cell in row)


def _are_titles(rows: list[Row], header: Row) -> bool:
    """A few pairs such as "Printed, 2026-01-31" above `header`, with one figure at most."""
    if len(rows) > _MAX_TITLE_ROWS or sum(_has_figures([row]) for row in rows) > 1:
        return False
    if len(rows) == 1 or all(map(_is_labelled, rows)) or any(map(is_value, rows[0])):
        return True
    dated = any(is_date(cell) or is_year(cell) for row in rows for cell in row)
    return all(width(row) == 2 for row in rows) and not _has_figures(rows) and (dated or width(header) > 2)


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Cut at the empty columns that have a table of its own on each side. Others only space out one table."""
    wide = _wide(rows)
    used = [any(column) for column in zip(*wide, strict=True)]
    cuts = [0]
    for x in range(1, len(used)):
        if used[x] and not used[x - 1]:
            end = next((end for end in range(x, len(used)) if not used[end]), len(used))
            if _are_apart(*(squared([row[a:b] for row in wide]) for a, b in ((cuts[-1], x), (x, end)))):
                cuts.append(x)
    return [[row[start:end] for row in rows] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _are_apart(left: list[Row], right: list[Row]) -> bool:
    """Each side names its rows. They also differ in length, have the same header, or list only figures."""
    sides = [_wide(left), _wide(right)]
    if not all(len(rows) > 1 and len({row[0] for row in rows} - {""}) == len(rows) for rows in sides):
        return False
    if sides[0][0] == sides[1][0]:
        return True
    if any(is_number(row[0]) or is_date(row[0]) for row in sides[1]):
        return False
    figures = [all(is_value(cell) for row in rows[1:] for cell in row[1:]) for rows in sides]
    return all(figures) or len(sides[1]) > len(sides[0]) or (figures[1] and len(sides[1]) < len(sides[0]))


def _header_position(rows: list[Row]) -> int:
    """How many filled rows stand above the header: labelled, much narrower than the table, or narrower and apart."""
    widths = [_cell_count(row) for row in rows]
    widest = max(widths, default=0)
    start = _after_pairs(rows) if widest == 2 else 0
    position = sum(map(bool, widths[:start]))
    for index, count in enumerate(widths[start:], start):
        if not count:
            continue
        later = widths[index + 1 : index + 1 + _MAX_TITLE_ROWS]
        apart = 0 in later and all(other < widest for other in later[: later.index(0)])
        corner = count == widest - 1 and not rows[index][0]
        above_data = bool(later) and later[0] > widest / 2 and any(map(is_number, rows[index + 1]))
        narrow = count == 1 or _is_labelled(rows[index]) or (count <= widest / 2 and not above_data)
        if count == widest or (corner and not _is_labelled(rows[index])) or not (apart or narrow):
            break
        position += 1
    return position


def _after_pairs(rows: list[Row]) -> int:
    """Where a table of two columns starts below titles that are as wide as it is; 0 if there are none."""
    for index, row in enumerate(rows[: 2 * _MAX_TITLE_ROWS]):
        above, table = _wide(rows[:index]), _wide(rows[index:])
        if not above or len(table) < 2 or width(row) < 2 or _is_labelled(row) or not _could_be_header(table):
            continue
        apart, labelled = not any(rows[index - 1]), all(map(_is_labelled, above))
        heads = any(map(is_value, table[1])) and not joined(row[1:]).islower()
        if (labelled and (apart or heads)) or (apart and heads and _are_titles(above, row)):
            return index
    return 0


def _is_labelled(row: Row) -> bool:
    cells = list(filter(None, row))
    return len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":")


def _wide(rows: list[Row]) -> list[Row]:
    return [row for row in rows if width(row) > 1]


def _filled_rightwards(row: Row) -> Row:
    """CSV keeps a merged cell only in its first place."""
    filled: Row = []
    for cell in row:
        filled.append(cell or "".join(filled[-1:]))
    return filled


def _is_sentence(text: str) -> bool:
    return text.endswith(".") and len(text.split()) > 4


def _cell_count(row: Row) -> int:
    """Equal neighbours are one merged cell, except in a row of figures."""
    if width(row) > 1 and any(map(is_number, row)):
        return sum(map(bool, row))
    return sum(bool(cell) for cell, _ in groupby(row))
