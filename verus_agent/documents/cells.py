"""One spelling for the numbers and dates of a table, whatever the country it was saved in.

`1,234` and `01/02/2026` have two readings. The other cells of the column decide, then those of the table.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date

from verus_agent.errors import InputError

_AMOUNT = re.compile(
    r"(?P<before>[-+−(<>≤≥]?\s?(?:[$€£¥₹]|[A-Z]{3} )?\s?[-−]?)"
    r"(?P<digits>\d(?:[\d.,'’ ]*\d)?)"
    r"(?P<after>\s?(?:[%$€£¥₹]|[^\W\d][\w/]{0,5})?\)?)"
)
_WRITTEN_WITH = {
    ".": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?"),
}
_DATE = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})([./-])(\d{1,2})\2(\d{1,2})(?:[ T]00:00(?::00)?)?")

Rows = list[list[str]]
Readings = dict[str, str]
"""A cell's plain spelling under each convention that allows it."""


def is_number(cell: str) -> bool:
    return bool(_number_readings(cell))


def with_decimal_points(rows: Rows) -> Rows:
    """For a table in a text: respelled only if it plainly has decimal commas, since it is quoted as written."""
    if _convention(_number_readings(cell) for row in rows for cell in row) != ",":
        return rows
    return _respell(rows, _number_readings, None, "")


def with_plain_values(rows: Rows, decimal_mark: str | None) -> Rows:
    """For a sheet: `1234.5` and `2026-01-31`. `decimal_mark` is what the file's format implies, if anything."""
    rows = _respell(rows, _number_readings, decimal_mark, "Write it with no thousands mark, or with four decimals.")
    return _respell(rows, _date_readings, None, "Write dates as year-month-day.")


def _respell(rows: Rows, read: Callable[[str], Readings], default: str | None, remedy: str) -> Rows:
    readings = [[read(cell) for cell in row] for row in rows]
    overall = _convention(cell for row in readings for cell in row) or default
    result = [list(row) for row in rows]
    for index, column in enumerate(zip(*readings, strict=True)):
        if any(re.fullmatch(r"\d+(,\d\d?){2,}", row[index]) for row in rows):
            continue  # A column of lists, in which "1,2" is no number.
        convention = _convention(column) or overall
        for line, cell in enumerate(column):
            spellings = list(dict.fromkeys(cell.values()))
            if len(spellings) > 1 and convention is None:
                either = " or ".join(spellings)
                raise InputError(f'row {line + 1} has "{rows[line][index]}", which could be {either}. {remedy}')
            if spellings:
                result[line][index] = cell.get(convention or "", spellings[0])
    return result


def _convention(cells: Iterable[Readings]) -> str | None:
    """The convention that all cells with only one reading agree on."""
    shown = {next(iter(cell)) for cell in cells if len(cell) == 1} - {""}
    return shown.pop() if len(shown) == 1 else None


def _number_readings(cell: str) -> Readings:
    match = _AMOUNT.fullmatch(cell)
    if not match:
        return {}
    return {
        mark: match["before"] + re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".") + match["after"]
        for mark, pattern in _WRITTEN_WITH.items()
        if pattern.fullmatch(match["digits"])
    }


def _date_readings(cell: str) -> Readings:
    if match := _YEAR_FIRST.fullmatch(cell):
        orders = {"": (match[1], match[3], match[4])}
    elif match := _DATE.fullmatch(cell):
        first, separator, second, year = match.groups()
        orders = {"day first": (year, second, first)}
        if separator != ".":
            orders["month first"] = (year, first, second)
    else:
        return {}
    return {order: day for order, parts in orders.items() if (day := _iso_date(*map(int, parts)))}


def _iso_date(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
