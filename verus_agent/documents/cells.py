"""One spelling for the numbers and dates of a table, whatever the country it was saved in.

`1,234` and `01/02/2026` have two readings. The other cells of the column decide, then those of the table.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache

from verus_agent.errors import InputError

_BEFORE = r"[-+−(<>≤≥]?\s?(?:[$€£¥₹]|[A-Z]{3} )?\s?[-−]?"
_DIGITS = r"(\d(?:[\d.,'’ ]*\d)?)"
_AMOUNT = re.compile(rf"{_BEFORE}{_DIGITS}\s?(?:[%$€£¥₹]|[^\W\d][\w/]{{0,5}})?\)?")
_BOUND = (
    r"(?i:[<>]=?|[≤≥]|up to|from|between|over|under|above|below|(?:more|less) than|at (?:least|most)|m(?:ax|in)\.?)"
)
_RANGE = re.compile(
    rf"(?:{_BOUND} ?)?{_AMOUNT.pattern}"
    rf"(?: ?(?:[-–—/…]|\.\.\.?| (?:up to|[^\W\d]{{1,7}}) ) ?(?:{_BOUND} ?)?{_AMOUNT.pattern})?"
    r"(?: ?\+| (?:or|and|per|an?) [^\W\d]+| ?/ ?[^\W\d]+)?"
)
"""Two amounts, or one with a bound or a rate: `1.000 - 2.000`, `up to 2.000`, `2,50 per day`."""
_MAX_RANGE = 80
_CLOSE = 10
"""Numbers less far apart look like a list, as in `3,4`. `3,50` looks like an amount."""
_NO_FIGURE = re.compile(r"(?i)[-–—?]|n/?a|none|nil|free|tb[acd]|yes|no|included|unlimited|varies|on request")
_WRITTEN_WITH = {
    ".": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?"),
}
_DATE = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})([./-])(\d{1,2})\2(\d{1,2})(?:[ T]00:00(?::00)?)?")

Rows = list[list[str]]
Readings = dict[str, str]
"""A cell's plain spelling under each convention that allows it."""
Reader = Callable[[str], Readings]


def is_number(cell: str) -> bool:
    return bool(_number_readings(cell))


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def is_date(cell: str) -> bool:
    return bool(_date_readings(cell))


@lru_cache(maxsize=1024)
def is_value(cell: str) -> bool:
    """What a column of figures may hold, and so is hardly a column's name."""
    return bool(_range_readings(cell) or _NO_FIGURE.fullmatch(cell)) or is_number(cell) or is_date(cell)


def with_decimal_points(rows: Rows) -> Rows:
    """For a table in a text: respelled only if it plainly has decimal commas, since it is quoted as written."""
    columns = _number_columns(rows, None)
    if _convention(_number_readings(row[x]) for row in rows for x in columns) != ",":
        return rows
    return _respell(rows, columns, _number_readings, _range_readings, None, "")


def with_plain_values(rows: Rows, separator: str | None) -> Rows:
    """For a sheet: `1234.5` and `2026-01-31`. The `separator` of a CSV file hints at its decimal mark."""
    default, remedy = "." if separator == "," else None, "Write it with no thousands mark, or with four decimals."
    rows = _respell(rows, _number_columns(rows, separator), _number_readings, _range_readings, default, remedy)
    columns = list(range(len(rows[0]))) if rows else []
    return _respell(rows, columns, _date_readings, lambda _: {}, None, "Write dates as year-month-day.")


def _number_columns(rows: Rows, separator: str | None) -> list[int]:
    """All columns but those in which `1,2` may be a list."""
    columns = list(zip(*rows, strict=True))
    steps = [_list_steps(column) for column in columns]
    firm = {
        x: {mark for cell in map(_number_readings, column) if len(cell) == 1 for mark in cell}
        for x, column in enumerate(columns)
        if not any(re.fullmatch(r"\d+(,\d\d?){2,}|\d+(, \d+)+", cell) for cell in column)
    }

    def may_be_lists(x: int) -> bool:
        if not steps[x]:
            return False
        if len(steps[x]) > 1 and max(steps[x]) == 1:
            return True
        marks = {mark for y in firm if y != x and not 0 < max(steps[y], default=0) < _CLOSE for mark in firm[y]}
        if "," in marks or (not marks and separator == ";"):
            return False
        return max(steps[x]) < _CLOSE or (bool(marks) and separator != ";" and "," in firm[x])

    return [x for x in firm if not may_be_lists(x)]


def _list_steps(column: Iterable[str]) -> list[int]:
    """How far each pair such as `3,4` rises, if every number with a comma in the column is such a pair."""
    pairs = [re.fullmatch(r"([1-9]\d{0,3}),([1-9]\d{0,3})", c) for c in set(column) if "," in c and is_number(c)]
    steps = [int(pair[2]) - int(pair[1]) if pair else 0 for pair in pairs]
    return steps if all(step > 0 for step in steps) else []


def _respell(
    rows: Rows, columns: list[int], read: Reader, read_phrase: Reader, default: str | None, remedy: str
) -> Rows:
    """A phrase follows the plain values around it, and stays as written where they leave it open."""
    readings = {x: [read(row[x]) for row in rows] for x in columns}
    overall = _convention(cell for column in readings.values() for cell in column) or default
    result = [list(row) for row in rows]
    for x, column in readings.items():
        phrases = [{} if cell else read_phrase(row[x]) for cell, row in zip(column, rows, strict=True)]
        convention = _convention(column) or _convention(phrases) or overall
        for line, (cell, phrase) in enumerate(zip(column, phrases, strict=True)):
            spellings = list(dict.fromkeys(cell.values()))
            if len(spellings) > 1 and convention is None:
                either = " or ".join(spellings)
                raise InputError(f'row {line + 1} has "{rows[line][x]}", which could be {either}. {remedy}')
            text = (cell or phrase).get(convention or "", spellings[0] if spellings else rows[line][x])
            result[line][x] = type(rows[line][x])(text)
    return result


def _convention(cells: Iterable[Readings]) -> str | None:
    """The convention that all cells with only one reading agree on."""
    shown = {next(iter(cell)) for cell in cells if len(cell) == 1} - {""}
    return shown.pop() if len(shown) == 1 else None


def _number_readings(cell: str) -> Readings:
    return _readings(_AMOUNT.fullmatch(cell))


def _range_readings(cell: str) -> Readings:
    is_list = re.match(r"\d+,\d\d? (and|or) \d", cell)
    return {} if is_list or len(cell) > _MAX_RANGE else _readings(_RANGE.fullmatch(cell))


def _readings(match: re.Match[str] | None) -> Readings:
    """Each group of `match` is the digits of a number."""
    if not match:
        return {}
    readings = {}
    numbers = [(digits, match.span(group)) for group, digits in enumerate(match.groups(), 1) if digits]
    for mark, pattern in _WRITTEN_WITH.items():
        if all(pattern.fullmatch(digits) for digits, _ in numbers):
            text = match.string
            for digits, (start, end) in reversed(numbers):
                text = text[:start] + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + text[end:]
            readings[mark] = text
    return readings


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
