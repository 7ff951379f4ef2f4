"""What can be told from the words alone: numbers before a clause, ends of sentences, likely headings."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator

from verus_agent.documents.blocks import BULLET
from verus_agent.documents.limits import MAX_PASSAGE

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_TYPESETTING = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "‐": "-", "‑": "-"})
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_RAISED_ENDING = re.compile(r"(?i)st|nd|rd|th|[èe]?re|er|[èe]me|de|ste|[eoa]|tm|sm")

_BULLET = re.compile(r"(?:[•◦▪▫■□●○‣⁃◆♦❖➢➤►▶\ue000-\uf8ff]\s*|[-*–·\ufffd]\s+)(?=\S)|(?=[✓✔✗✘☐☑☒] \w)")
"""A tick or a cross opens an item too, but says something, so it stays in the text."""
_LABEL = r"(?:\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})"
_NUMBER = re.compile(
    rf"""(?: §\s*(?P<section>\d+(?:\.\d+)*)\.?(?=\s+[A-Z(])
           | (?P<dotted>\d{{1,3}}(?:\.\d{{1,2}})+) (?:\.|(?=\s+["“(]?(?:[A-Z][a-z]|[AI]\s)))  # not "2.5 kg"
           | \((?P<bracketed>{_LABEL})\)
           | (?P<plain>{_LABEL})[.)]
        )\s+(?=\S)""",
    re.VERBOSE,
)
_HEADING_NUMBER = re.compile(
    r"(?:§|(?i:section|article|art\.|clause|chapter|part|rule)\s)\s*(\d+[a-z]?(?:\.\d+)*|[IVX]+|[A-Z])\b"
    r"|(\d{1,3}(?:\.\d+)+|\d{1,3}(?=[.)])|\d{1,2}(?=\s+[A-Z])|(?:[IVX]+|[A-Z])(?=[.)]))[.)]?\s"
)
_SENTENCE_GAP = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))\s+(?=[\"“(]?[A-ZÀ-Þ])")
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|St|No|Art|Sec|vs|cf|incl|approx)\.$")
_STATES_SOMETHING = re.compile(r"\d|:\s|\b(?:must|shall|may|cannot|not|no|never|only|is|are|will)\b", re.IGNORECASE)
_CUT_SHORT = re.compile(
    r"\d[-‐–]\n\d|[^\W\d]{2}[-‐]\n\w|\b(?:the|an|than|per)\n\w"
    r"|(?:\b(?:of|to|at|by|for|from|within|least|most|is|are|exceeds?|and|or)|(?<!\d)(?<!\d )[$€£])\n[$€£]?\d"
)
_MAX_HEADING_WORDS = 10


def clean(text: str) -> str:
    """One line with single spaces, and without what only typesetting put there."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_TYPESETTING).split())


def raised(text: str) -> str:
    """A superscript, so that a footnote mark or a power does not become part of a number."""
    words = text.strip()
    if not any(map(str.isalpha, words)) or words.startswith("[") or _RAISED_ENDING.fullmatch(words):
        return text.translate(_SUPERSCRIPTS)
    return text.replace(words, f"^{words}" if words.isalpha() else f"^({words})")


def split_marker(text: str) -> tuple[str | None, str]:
    """The bullet or number that is typed before a clause, and the clause."""
    if match := _BULLET.match(text):
        return BULLET, text[match.end() :]
    if match := _NUMBER.match(text):
        return match[match.lastgroup or 0], text[match.end() :]
    return None, text


def heading_number(text: str) -> str | None:
    match = _HEADING_NUMBER.match(text)
    return (match[1] or match[2]) if match else None


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"”’')⁰¹²³⁴⁵⁶⁷⁸⁹").endswith((".", "!", "?", ":", "。"))


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence plainly goes on in the following line."""
    goes_on = following[:1].islower() or bool(_CUT_SHORT.search(f"{line[-12:]}\n{following[:2]}"))
    return goes_on and not ends_sentence(line) and not split_marker(following)[0]


def starts_item(line: str, following: str) -> bool:
    """Whether `following` opens a list item, rather than being a wrapped line that begins with a number."""
    marker = split_marker(following)[0]
    closed = ends_sentence(line) or line.endswith((";", ",", "; and", "; or", ", and", ", or"))
    return marker is not None and (closed or (marker == BULLET and following[0] not in "-*–"))


def introduces(text: str) -> bool:
    """Whether a list or table right after this text completes it."""
    last = _SENTENCE_GAP.split(text)[-1]
    return last.endswith(":") or not ends_sentence(last) or bool(re.search(r"\b(following|follows|below)\b", last))


def could_be_heading(text: str) -> bool:
    """Errs towards no: a heading kept as a passage costs little, but a rule taken for a heading is lost."""
    number = _HEADING_NUMBER.match(text)
    words = text[number.end() :].lstrip(".: ") if number else text
    if len(words.split()) > _MAX_HEADING_WORDS or words.endswith((".", ":", ";", ",", "!")):
        return False
    asks = re.match(r"(?i)(who|what|when|where|how|which)\b\D*$", words)
    return bool(asks) or not _STATES_SOMETHING.search(words)


def split_long(text: str) -> list[str]:
    """Pieces of at most `MAX_PASSAGE` characters, cut between sentences wherever that is possible."""
    if len(text) <= MAX_PASSAGE:
        return [text]
    pieces: list[str] = []
    for sentence in _sentences(text):
        for part in textwrap.wrap(sentence, MAX_PASSAGE, break_on_hyphens=False):
            if pieces and len(pieces[-1]) + len(part) < MAX_PASSAGE:
                pieces[-1] += " " + part
            else:
                pieces.append(part)
    return pieces


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for gap in _SENTENCE_GAP.finditer(text):
        if not _ABBREVIATION.search(text, max(start, gap.start() - 10), gap.start()):
            yield text[start : gap.start()]
            start = gap.end()
    yield text[start:]
