"""A PDF to its lines of text and ruled tables, in reading order. `layout` turns those into blocks."""

import io
import logging
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import pypdfium2

from verus_agent.documents import limits, prose
from verus_agent.documents.blocks import BULLET, Block, Merged, Paragraph, Table
from verus_agent.documents.layout import lay_out
from verus_agent.documents.lines import Cell, Line, without_running_lines
from verus_agent.documents.symbols import UNKNOWN, as_shown
from verus_agent.errors import InputError

Shape = dict[str, Any]
"""A word, character or drawing of pdfplumber, with `x0`, `x1`, `top` and `bottom` in points."""
Page = Any

_PDFIUM = threading.Lock()
"""PDFium crashes when two threads use it at once."""
_EMPHASIS = re.compile(r"bold|black|heavy|semib|cmbx|-medi\b|ital|oblique", re.IGNORECASE)
_UNNAMED = re.compile(r"\(cid:(\d+)\)")
"""What pdfminer gives for a code that the font has no name for."""
_WINDOWS_BULLET = 127
_CELL_GAP = 0.9
"""The narrowest gap between table cells, in font sizes."""
_MIN_COLUMN_LINES = 5
_TOP_OF_PAGE = 0.12

# It logs each flaw of a font or colour, none of which a person can act on.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


def count_characters(data: bytes) -> int:
    """Counted by PDFium, which is some 50 times faster than reading the layout."""
    with _PDFIUM, closing(_open(data)) as document:
        if len(document) > limits.MAX_PAGES:
            raise limits.too_large(f"{limits.MAX_PAGES:,} pages")
        count = 0
        for page in document:
            with closing(page):
                count += page.get_textpage().count_chars()
            if count > limits.MAX_CHARACTERS:
                break
        return count


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE) or b"/Encrypt" in data:
            raise InputError("it is encrypted with a password. Save a copy without one.") from error
        raise


def read_pdf(data: bytes) -> list[Block]:
    import pdfplumber

    pages: list[list[Line | Block]] = []
    scans = 0
    with pdfplumber.open(io.BytesIO(data)) as document:
        for page in document.pages:
            if _is_scan(page):
                scans += 1
                note = f"(Page {page.page_number} is a picture without text, and was not read.)"
                pages.append([Paragraph(note, page=page.page_number)])
            elif page.chars:
                pages.append(_read_page(page))
            page.close()
    if scans * 2 > len(pages):
        raise InputError("it is scanned: its pages are pictures without text. Run text recognition (OCR) on it.")
    if not pages:
        raise InputError("it has no text: it is empty, scanned or only drawn. Run text recognition (OCR) on a scan.")
    return lay_out(without_running_lines(pages))


def _is_scan(page: Page) -> bool:
    """A scanner may stamp a few words on its picture."""
    covered = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    return bool(len(page.chars) < 30 and covered > 0.5) or bool(covered and not page.chars)


def _read_page(page: Page) -> list[Line | Block]:
    for char in page.chars:
        char["text"] = _shown(char["text"], char["fontname"])
    level = page.filter(lambda shape: shape["object_type"] != "char" or not _is_slanted(shape))
    words = (level if level.chars else page).extract_words(x_tolerance_ratio=0.11, return_chars=True)
    if sum(word["text"].count(UNKNOWN) for word in words) > len(words):
        raise InputError(f"the fonts of page {page.page_number} hide its text. Run text recognition (OCR) on it.")
    _mark_unspaced(words, page.chars)
    tables: list[Shape] = []
    for found in page.find_tables():
        inside = [word for word in words if _within(word, found.bbox)]
        rows = _grid(found, inside)
        # One boxed row is a stripe of an unruled table, unless it is what a page break left over.
        left_over = page.page_number > 1 and found.bbox[1] < page.height * _TOP_OF_PAGE
        if (len(rows) > 1 or left_over) and any(len(set(row) - {""}) > 1 for row in rows):
            words = [word for word in words if not _within(word, found.bbox)]
            tables.append(
                dict(zip(("x0", "top", "x1", "bottom"), found.bbox, strict=True), table=Table(rows, page.page_number))
            )
    dots = [dot for dot in page.curves + page.rects if 1.5 < dot["width"] < 7 and abs(dot["width"] - dot["height"]) < 1]
    items: list[Line | Block] = []
    for column, shapes in _columns(words, tables):
        placed: list[tuple[float, Line | Block]] = [(s["top"], s["table"]) for s in shapes if "table" in s]
        for row in _rows(shape for shape in shapes if "table" not in shape):
            placed.append((row[0]["top"], _line(row, dots, page, column)))
        items += [item for _, item in sorted(placed, key=lambda pair: pair[0])]
    return items


def _shown(text: str, font: str) -> str:
    """pdfminer reads the two built-in symbol fonts as if they held letters, so their codes are looked up again."""
    unnamed = _UNNAMED.fullmatch(text)
    if font in ("Symbol", "ZapfDingbats"):
        code = int(unnamed[1]) if unnamed else _standard_codes().get(text)
        if code:
            return as_shown(chr(code), font)
    if unnamed:
        return BULLET if int(unnamed[1]) == _WINDOWS_BULLET and "+" not in font else UNKNOWN
    # An embedded Symbol font names its signs rightly, unless it gives private-use codes.
    return as_shown(text, font) if text >= "\uf000" or "dings" in font else text


@cache
def _standard_codes() -> dict[str, int]:
    from pdfminer.encodingdb import EncodingDB

    return {text: code for code, text in EncodingDB.std2unicode.items()}


def _mark_unspaced(words: list[Shape], chars: list[Shape]) -> None:
    """Where spaces are printed as characters, a gap without one lies between two cells, however narrow it is."""
    spaced = {id(char) for char, following in pairwise(chars) if following["text"].isspace()}
    for word in words:
        word["unspaced"] = len(spaced) > len(words) / 3 and id(word["chars"][-1]) not in spaced


def _is_slanted(char: Shape) -> bool:
    """Watermarks run across the page, and stamps up its side."""
    across, up = char["matrix"][:2]
    return bool(abs(up) > abs(across) / 10)


def _within(shape: Shape, box: tuple[float, ...]) -> bool:
    return bool(box[0] <= (shape["x0"] + shape["x1"]) / 2 < box[2] and box[1] <= _middle(shape) < box[3])


def _middle(shape: Shape) -> float:
    return float(shape["top"] + shape["bottom"]) / 2


def _grid(table: Any, words: list[Shape]) -> list[list[str]]:
    """The text at each crossing of a row and a column, so that a merged cell fills all that it covers."""
    texts = {
        box: " ".join(_text(row) for row in _rows(word for word in words if _within(word, box))) for box in table.cells
    }
    # Shading and padding are drawn as further, empty cells.
    boxes = [box for box, text in texts.items() if text]
    lefts, tops = (sorted({box[side] for box in boxes}) for side in (0, 1))
    texts |= {box: Merged(texts[box]) for box in boxes if sum(box[0] <= x < box[2] for x in lefts) > 1}
    rows = [[box for box in boxes if box[1] <= y < box[3]] for y in tops]
    return [[next((texts[box] for box in row if box[0] <= x < box[2]), "") for x in lefts] for row in rows]


def _rows(words: Iterable[Shape]) -> list[list[Shape]]:
    rows: list[list[Shape]] = []
    for word in sorted(words, key=_middle):
        if rows and _middle(word) - _middle(rows[-1][0]) < max(word["height"], rows[-1][0]["height"]) / 2:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word["x0"]) for row in rows]


def _columns(words: list[Shape], tables: list[Shape]) -> Iterator[tuple[int, list[Shape]]]:
    """The page's regions in reading order: 0 for the full width, 1 and 2 for the columns of a two-column layout."""
    rows = _rows(words)
    gutter = _gutter(rows)
    if gutter is None:
        yield 0, words + tables
        return
    bands = sorted([*rows, *([table] for table in tables)], key=lambda band: band[0]["top"])
    for spans, run in groupby(bands, key=lambda band: _crosses(band, gutter)):
        shapes = [shape for band in run for shape in band]
        if spans:
            yield 0, shapes
        else:
            yield 1, [shape for shape in shapes if shape["x0"] < gutter]
            yield 2, [shape for shape in shapes if shape["x0"] >= gutter]


def _gutter(rows: list[list[Shape]]) -> float | None:
    """An empty strip near the middle with full lines of text on both sides; a table's cells are shorter."""
    if not rows:
        return None
    left, right = min(row[0]["x0"] for row in rows), max(row[-1]["x1"] for row in rows)

    def score(x: float) -> int:
        clear = [row for row in rows if not _crosses(row, x)]
        sides = ([w for w in row if (w["x0"] < x) == side] for side in (True, False) for row in clear)
        full = [len(part) > 3 and part[-1]["x1"] - part[0]["x0"] > (right - left) * 0.36 for part in sides]
        fewest = min(sum(full[: len(clear)]), sum(full[len(clear) :]))
        return fewest if len(clear) * 2 > len(rows) else 0

    best = max((left + (right - left) * share / 100 for share in range(44, 57)), key=score)
    return float(best) if score(best) >= _MIN_COLUMN_LINES else None


def _crosses(shapes: list[Shape], x: float) -> bool:
    return any(shape["x0"] - 4 < x < shape["x1"] + 4 for shape in shapes)


def _line(words: list[Shape], dots: list[Shape], page: Page, column: int) -> Line:
    chars = [char for word in words for char in word["chars"]]
    size = Counter(round(char["size"], 1) for char in chars).most_common(1)[0][0]
    first = words[0]
    cells = _cells(words, size)
    # Browsers draw a bullet rather than print it.
    drawn = [d for d in dots if first["top"] < _middle(d) < first["bottom"] and 0 < first["x0"] - d["x1"] < 2 * size]
    if drawn:
        cells = [Cell(f"{BULLET} {_text(words)}", drawn[0]["x0"], words[-1]["x1"])]
    bottom = median(char["bottom"] for char in chars) - page.bbox[1]
    fonts = {char["fontname"].rpartition("+")[2] for char in chars if char["text"].isalpha()}
    return Line(
        cells=tuple(cells),
        first_word=first["x1"] - first["x0"],
        bottom=bottom,
        size=size,
        emphasis=min(fonts, default="") if all(map(_EMPHASIS.search, fonts)) else "",
        page=page.page_number,
        column=column,
        page_width=page.width,
        page_height=page.height,
    )


def _cells(words: list[Shape], size: float) -> list[Cell]:
    """The parts of a line that stand apart. The even gaps of justified text, and that after a marker, do not count."""
    gaps = [after["x0"] - before["x1"] for before, after in pairwise(words)]
    justified = len(gaps) > 2 and max(gaps) - min(gaps) < 0.5 and max(gaps) < 2 * size
    groups = [[words[0]]]
    for index, gap in enumerate(gaps):
        after_marker = index == 0 and gap < 4 * size and prose.split_marker(_text(words))[0]
        wide = gap > _CELL_GAP * size and not justified
        if (wide or (words[index]["unspaced"] and gap > size / 10)) and not after_marker:
            groups.append([])
        groups[-1].append(words[index + 1])
    if len(groups) > 1 and _text(groups[0]) == "o":  # Word's second bullet is this letter.
        return [Cell(f"{BULLET} {_text(words[1:])}", words[0]["x0"], words[-1]["x1"])]
    return [Cell(_text(group), group[0]["x0"], group[-1]["x1"]) for group in groups]


def _text(words: list[Shape]) -> str:
    base = max(
        (char for word in words for char in word["chars"]), key=lambda char: (char["text"].isalnum(), char["size"])
    )

    def is_raised(char: Shape) -> bool:
        return bool(char["size"] < base["size"] * 0.9 and base["bottom"] - char["bottom"] > base["size"] / 5)

    chars = [(is_raised(char), char["text"]) for char in words[0]["chars"]]
    for before, word in pairwise(words):
        chars += [(False, " ")] * (word["x0"] - before["x1"] > base["size"] / 10)
        chars += [(is_raised(char), char["text"]) for char in word["chars"]]
    text = ""
    for up, run in groupby(chars, key=lambda char: char[0]):
        part = "".join(letter for _, letter in run)
        # A word of its own only seems raised, beside a large initial or number.
        text += prose.raised(part) if up and (text[-1:].strip() or not any(map(str.isalpha, part))) else part
    return text
