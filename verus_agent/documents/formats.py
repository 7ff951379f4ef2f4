"""What a file really is and how much text it holds, both found without parsing it."""

import io
import re
import zipfile
from pathlib import PurePath

from verus_agent.documents import limits
from verus_agent.documents.encoding import decode
from verus_agent.errors import InputError
from verus_agent.logic import Upload

FORMATS = {
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".html": "HTML",
    ".htm": "HTML",
    ".md": "Markdown",
    ".markdown": "Markdown",
    ".txt": "text",
    ".csv": "CSV",
    ".tsv": "CSV",
    ".xlsx": "XLSX",
}
_BINARY = ("PDF", "DOCX", "XLSX")
_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP": "an image. Run text recognition (OCR) on it",
    rb"\{\\rtf": "an RTF file. Save it as DOCX or PDF",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a": "a compressed archive. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "an old Office file (.doc or .xls). Save it as DOCX or XLSX",
}
_TEXT_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml|xl/(sharedStrings|worksheets/[^/]+)\.xml")
_XML_TEXT = re.compile(rb">([^<]+)</(?:w:t|t|v)>")
_HTML_MARKUP = re.compile(r"<(script|style|svg)\b.*?(?:</\1>|\Z)|<[^<>]*>|\s{2,}", re.DOTALL | re.IGNORECASE)
_CHUNK = 1 << 20
_MAX_CHARACTER_BYTES = 4


def format_of(upload: Upload) -> str:
    """The format that the name gives, once the content agrees with it."""
    suffix = PurePath(upload.name).suffix.lower()
    named = FORMATS.get(suffix) if suffix else "text"
    actual = binary_format(upload.data)
    if named is None:
        raise InputError(f"{suffix} files cannot be read. Use one of {', '.join(FORMATS)}.")
    if actual is None and named in (*_BINARY, "text", "CSV"):
        is_page = re.match(r"\s*<(!doctype html|html)", decode(upload.data)[:1000], re.IGNORECASE)
        actual = "HTML" if is_page else "text" if named in _BINARY else None
    if actual and actual != named:
        ending = next(ending for ending, kind in FORMATS.items() if kind == actual)
        raise InputError(f"its name says {named}, but it holds {actual}. Rename it to end in {ending}.")
    return named


def binary_format(data: bytes) -> str | None:
    """PDF, DOCX or XLSX; None for what may be text. Refuses what is known to be neither."""
    if not data.strip():
        raise InputError("it is empty.")
    if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError("it is encrypted with a password. Save a copy without one.")
    for signature, description in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"it is {description}.")
    if re.search(rb"(?:\A|[\r\n\xbf])\s*%PDF-\d", data[:1024]):
        return "PDF"
    if not data.startswith(b"PK\x03\x04"):
        return None
    names = zipfile.ZipFile(io.BytesIO(data)).namelist()
    if any(name.startswith("word/document") for name in names):
        return "DOCX"
    if "xl/workbook.xml" in names:
        return "XLSX"
    raise InputError("it is a ZIP archive or another program's document. Unpack it, or save it as DOCX, XLSX or PDF.")


def count_characters(data: bytes, kind: str) -> int:
    """About how much text there is. Counting may stop once it is past the limit."""
    if kind == "PDF":
        from verus_agent.documents import pdf

        return pdf.count_characters(data)
    if kind in _BINARY:
        return _count_packed(data)
    text = decode(data)
    if kind == "HTML":
        if text.count("<") > limits.MAX_TAGS:
            raise limits.too_large(f"{limits.MAX_TAGS:,} HTML tags")
        return len(_HTML_MARKUP.sub("", text))
    return len(text)


def _count_packed(data: bytes) -> int:
    archive = zipfile.ZipFile(io.BytesIO(data))
    # `zipfile` never unpacks more than a member's stated size, so these sizes can be trusted.
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
        raise limits.too_large(f"{limits.MAX_UNPACKED_BYTES >> 20} MB once unpacked")
    count = 0
    for name in filter(_TEXT_PARTS.fullmatch, archive.namelist()):
        with archive.open(name) as part:
            rest = b""
            while count <= limits.MAX_CHARACTERS and (chunk := part.read(_CHUNK)):
                xml = rest + chunk
                # A text that the chunk cuts short is counted with the next one.
                cut = max(xml.rfind(b">"), 0)
                count += len(b" ".join(_XML_TEXT.findall(xml, 0, cut + 1)).decode(errors="ignore"))
                rest = xml[cut:]
                limits.check_characters(len(rest) // _MAX_CHARACTER_BYTES)
                for merged in re.findall(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml):
                    limits.check_cells(_area(merged.decode()))
    return count


def _area(cells: str) -> int:
    """Opening a workbook makes an object for each cell of a merged range."""
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(cells)
    return int((right - left + 1) * (bottom - top + 1))
