"""Bytes to text, whatever the encoding and the line ends."""

import codecs
import re

from verus_agent.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 65_536
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLAIN = {"\r": "\n", "\x85": "\n", "\u2028": "\n", "\u2029": "\n", "\u00a0": " ", "\ufeff": "", "\x00": ""}
_DECLARED = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
# In order of likelihood. General detectors confuse these on short texts, and turn "€" or "é" into other letters.
_WESTERN = ("cp1252", "mac_roman", "cp850", "cp1250")
_IMPLAUSIBLE = re.compile(
    r"[\ufffd\u2500-\u25ffƒ†‡ˆ‰‹›˜¤¦¨¬¯¸ÿŸ]|[a-z][À-ÖØ-ÞŠŽŒ]|[^\W\d_][‚„…“”•¡-©«-´¶-¿][^\W\d_]|[À-ÿ]\d|\d[À-ÖØ-öø-ÿ]"
)


def decode(data: bytes) -> str:
    """The text, with `\\n` as its line end."""
    text = _decode_unicode(data)
    if _is_binary(text or data[:_SAMPLE].decode("latin-1")):
        raise InputError("it is a binary file, not text. Save it as text, PDF, DOCX or XLSX.")
    if text is None:
        text = data.decode(_legacy_encoding(data[:_SAMPLE]), errors="replace")
    text = _TERMINAL_COLOUR.sub("", text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
    for odd, plain in _PLAIN.items():
        text = text.replace(odd, plain)
    return text.rstrip("\x1a")


def _decode_unicode(data: bytes) -> str | None:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None:
        even, odd = data[:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
        wide = abs(even - odd) > min(len(data), _SAMPLE) / 4
        encoding = ("utf-16-be" if even > odd else "utf-16-le") if wide else "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > len(sample) / 50


def _legacy_encoding(sample: bytes) -> str:
    if (declared := _DECLARED.search(sample)) and re.fullmatch(rb"(?i)windows-125[0-8]|koi8-r|gbk", declared[1]):
        return declared[1].decode()
    # Other scripts have whole words of high bytes; Western text has one here and there.
    if sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample))) > len(sample) / 10:
        from charset_normalizer import from_bytes

        if best := from_bytes(sample).best():
            return best.encoding
    return min(_WESTERN, key=lambda name: len(_IMPLAUSIBLE.findall(sample.decode(name, errors="replace"))))
