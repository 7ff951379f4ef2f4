"""CSV, TSV and XLSX to blocks."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from verus_agent.documents.blocks import Block, Merged
from verus_agent.documents.cells import with_plain_values
from verus_agent.documents.limits import check_cells, check_characters
from verus_agent.documents.sheet_layout import sheet_blocks
from verus_agent.documents.symbols import as_shown
from verus_agent.documents.tables import Row, padded
from verus_agent.errors import InputError

_SEPARATORS = "\t;|,"
"""On a tie the first wins: a comma in every row may be a decimal comma."""
_SNIFFED_ROWS = 200


# It warns of each feature that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", module="openpyxl")


def read_csv(text: str) -> list[Block]:
    text = re.sub(r"(?m)^```\w*$", "", text)
    if declared := re.match(r'"?sep=(.)"?[^\n]*\n', text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    if not _fit(text, separator):
        separator = "\t"
    try:
        rows = padded(list(_rows(text, separator)))
    except csv.Error as error:
        raise InputError(f"it is not valid CSV ({error}). Look for a quotation mark that is not closed.") from error
    return list(sheet_blocks("", with_plain_values(rows, separator)))


def _rows(text: str, separator: str) -> Iterator[Row]:
    text = re.sub(rf'(?m)(?<=") +(?={re.escape(separator)}|$)', "", text)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=separator != "\t")


def _fit(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells, if it cuts most of them."""
    rows = list(islice(filter(None, _lenient_rows(text, separator)), _SNIFFED_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) if widths.total() >= min(len(rows) / 2, 2) else 0


def _lenient_rows(text: str, separator: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=separator, skipinitialspace=True)


def read_xlsx(data: bytes) -> list[Block]:
    sheets = _visible_sheets(data, results=True)
    if any(cell.value is None for sheet in sheets for cell in sheet._cells.values()):
        for sheet, formulas in zip(sheets, _visible_sheets(data, results=False), strict=True):
            _check_results(sheet, formulas)
    return [block for sheet in sheets for block in sheet_blocks(sheet.title, _sheet_rows(sheet))]


def _visible_sheets(data: bytes, *, results: bool) -> list[Any]:
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(data), data_only=results, keep_links=False)
    return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _check_results(sheet: Any, formulas: Any) -> None:
    for cell in formulas._cells.values():
        result = sheet[cell.coordinate]
        if cell.data_type == "f" and result.value is None and result.data_type == "n":
            where = f'cell {cell.coordinate} of "{sheet.title}"'
            raise InputError(f"{where} has a formula with no saved result. Open the file and save it again.")


def _sheet_rows(sheet: Any) -> list[Row]:
    # Not `iter_rows`: one stray formatted cell far away would have it make millions of empty ones.
    cells = {place: cell for place, cell in sheet._cells.items() if cell.value is not None}
    texts = {place: _shown(cell) for place, cell in cells.items()}
    for merged in sheet.merged_cells.ranges:
        if (corner := (merged.min_row, merged.min_col)) in texts:
            texts |= dict.fromkeys(merged.cells, Merged(texts[corner]) if merged.max_col > corner[1] else texts[corner])
    check_characters(sum(map(len, texts.values())))
    height = max((y for y, _ in texts), default=0)
    columns = sorted({x + step for _, x in texts for step in (0, 1)})  # An empty column may part two tables.
    check_cells(height * len(columns))
    typed = {place for place, cell in cells.items() if cell.data_type == "n"}

    def grid(*, numbers: bool) -> list[Row]:
        return [
            [texts.get((y, x), "") if ((y, x) in typed) == numbers else "" for x in columns]
            for y in range(1, height + 1)
        ]

    # Only numbers that were stored as text can be in a local spelling.
    respelled = with_plain_values(padded(grid(numbers=False)), None)
    return [list(map(max, *pair)) for pair in zip(respelled, grid(numbers=True), strict=True)]


def _shown(cell: Any) -> str:
    """A cell's full value, with the percent sign or unit that its format adds."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, int | float):
        return _formatted(Decimal(f"{value:.15g}"), cell.number_format.split(";")[0])
    return as_shown(str(value), cell.font.name or "")


def _formatted(number: Decimal, pattern: str) -> str:
    pattern = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', pattern)
    pattern = re.sub(r"\[[^\]]*\]|[_*].|\\", "", pattern)
    parts = re.fullmatch(r'((?:"[^"]*"|[^"#0])*)([#0,]+)(?:\.(0*)#*)?((?:"[^"]*"|[^"#0?E])*)', pattern)
    if not parts:
        return f"{number.normalize():f}"
    before, whole, decimals, after = parts.groups("")
    if "%" in re.sub(r'"[^"]*"', "", after):
        number *= 100
    digits, _, fraction = f"{number.normalize():f}".partition(".")
    fraction = fraction.ljust(len(decimals), "0")
    return (before + digits.zfill(whole.count("0")) + (f".{fraction}" if fraction else "") + after).replace('"', "")
