"""The numbers, amounts and dates of a turn, each with its unit and its place. Code finds them, never a model."""

import re
from dataclasses import dataclass, replace
from datetime import date

from text_to_num import alpha2digit, text2num

from verus_agent.understand.dates import find_dates
from verus_agent.understand.units import CLOCK, DATE, convert, kind, match_period, match_unit, tidy, unit_of

__all__ = ["DATE", "Quantity", "convert", "find_quantities", "unit_of"]


@dataclass(frozen=True)
class Quantity:
    value: int | float | str
    """A number, or a date as `2026-01-31` with the unit DATE."""
    unit: str | None
    """Canonical, for `convert`. None for a bare number, and for a count of things."""
    start: int
    end: int
    weak: bool = False
    """Words that are often no number at all: "one", "a day", "first", "today"."""
    other: str | None = None
    """A second reading of an ambiguous date."""
    period: str | None = None
    """The unit of time in "500 a month", which has no unit of its own to carry it."""

    def to(self, unit: str | None) -> int | float | str | None:
        """The value in a symbol's unit, as `unit_of` gives it; None if it measures something else."""
        if isinstance(self.value, str) or unit == DATE:
            return self.value if self.unit == unit else None
        top = (unit or "").partition("/")[0]
        return convert(self.value, f"{top}/{self.period}" if self.period and top else self.unit, unit)


_WORD = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion)"
)
_TIMES = {"once": 1, "twice": 2, "single": 1}
_SCALES = {"k": 1e3, "grand": 1e3, "thousand": 1e3, "hundred": 100, "dozen": 12, "million": 1e6, "mil": 1e6}
_SCALES |= {"billion": 1e9, "bn": 1e9}
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w%])[-−](?=[\d$€£])|\b(?:minus|negative) )?(?P<currency>[$€£¥₹] ?|\b(?:usd|eur|gbp|chf) ?)?"
    r"(?:(?:(?<![\w.])|(?<=\d[mh])|(?<=\dft))"
    r"(?:(?P<clock>\d\d?(?::\d\d)? ?[ap]\.?m\b|\d\d?:\d\d\b|\d\d? o'clock|noon\b|midnight\b"
    r"|\d\d? in the (?:morning|afternoon|evening))"
    r"|(?P<ordinal>\d+(?:st|nd|rd|th)\b(?! \d)|(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)\b)"
    r"|(?P<fraction>(?:\d{1,3} )?[1-9]/[2-8]\b)"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3}(?!\d)| 000\b)+|\d{1,18})(?:\.\d{1,12}|,\d\d?(?!\d))?(?!\d)|\.\d{1,12}))"
    rf"|\b(?:(?P<words>(?!(?:one|three)[ -]quarter)(?:a (?=hundred|thousand|million))?{_WORD}"
    rf"(?:(?:[- ]| point |(?:(?<=hundred)|(?<=thousand)) and ){_WORD})*)"
    rf"|(?P<half>half(?: an?)?)|(?P<quarters>(?:(?:a|one|three)[ -])?quarters? of an?)"
    rf"|(?P<times>{'|'.join(_TIMES)})|(?P<article>an?))\b)",
    re.IGNORECASE,
)
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b", re.IGNORECASE)
_MILLIONS = re.compile(r"m\b", re.IGNORECASE)
_HALF = re.compile(r" and a half\b| ?½", re.IGNORECASE)
_GAP = re.compile(r"[ -]?")
_SMALLER = {"foot": "inch", "stone": "pound", "pound": "ounce", "meter": "centimeter", "hour": "minute"}
_SMALLER |= {"year": "month"}
_UNSAID = {"foot": 12, "stone": 14, "meter": 100, "hour": 60}
"""Units whose smaller part often goes unnamed, as in "5 ft 10", and how many of those make one."""


def find_quantities(text: str, today: date | None = None) -> list[Quantity]:
    """Every quantity of a text, in order. "5 ft 10" and "2 hours 30 minutes" are one each."""
    found = [
        Quantity(day.isoformat(), DATE, start, end, relative, other.isoformat() if other else None)
        for day, start, end, relative, other in find_dates(text, today or date.today())
    ]
    rest = text
    for day in found:
        rest = rest[: day.start] + "\0" * (day.end - day.start) + rest[day.end :]
    numbers: list[Quantity] = []
    position = 0
    while match := _NUMBER.search(rest, position):
        quantity = _quantity(rest, match)
        position = max(match.end(), quantity.end) if quantity else match.end()
        if quantity and numbers and (whole := _joined(rest, numbers[-1], quantity)):
            numbers[-1] = whole
        elif quantity:
            numbers.append(quantity)
    return sorted(found + numbers, key=lambda quantity: quantity.start)


def _quantity(text: str, match: re.Match[str]) -> Quantity | None:
    start, end = match.span()
    if match["clock"]:
        return Quantity(_hour(match["clock"].lower()), CLOCK, start, end)
    value = _value(match)
    if value is None:
        return None
    if match["ordinal"] or match["times"]:
        return Quantity(tidy(value), None, start, end, weak=True)
    if half := _HALF.match(text, end):
        value, end = value + 0.5, half.end()
    if scale := _SCALE.match(text, end):
        value, end = value * _SCALES[scale[1].lower()], scale.end()
    elif match["currency"] and (scale := _MILLIONS.match(text, end)):
        value, end = value * 1e6, scale.end()
    unit, end = _unit(text, match, end)
    if unit and (half := _HALF.match(text, end)):
        value, end = value + 0.5, half.end()
    if unit and "/" not in unit and (period := match_period(text, end)):
        unit, end = f"{unit}/{period[0]}", period[1]
    if match["article"] and not (unit or scale):
        return None
    vague = match["article"] or match["half"] or match["quarters"] or match[0].lower() == "one"
    weak = bool(vague and not (unit or scale)) or bool(match["article"] and value == 1)
    bare, end = (None if unit or weak else match_period(text, end)) or (None, end)
    return Quantity(tidy(-value if match["sign"] else value), unit, start, end, weak, period=bare)


def _unit(text: str, match: re.Match[str], end: int) -> tuple[str | None, int]:
    """The unit before or after a number, and where the quantity then ends."""
    gap = _GAP.match(text, end)
    start = gap.end() if gap else end
    after = match_unit(text, start)
    if after and not match["digits"] and after[1] - start == 1:
        after = None
    if after and text[start] in "'’\"”" and (start > end or text[: match.start()].endswith(("'", '"', "“", "‘"))):
        after = None
    if match["currency"] and (before := match_unit(match["currency"])):
        return before[0], after[1] if after and kind(after[0]) == "money" else end
    return after or (None, end)


def _value(match: re.Match[str]) -> float | None:
    if digits := match["digits"]:
        if match["currency"] and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
            digits = digits.replace(".", "")
        digits = re.sub(r"[, ](?=\d{3})", "", digits).replace(",", ".")
        return float(digits) if "." in digits else int(digits)
    if fraction := match["fraction"]:
        *whole, top, bottom = map(int, re.split("[ /]", fraction))
        return sum(whole) + top / bottom
    if ordinal := match["ordinal"]:
        return int(re.sub(r"\D", "", alpha2digit(ordinal.lower(), "en", 0))[:18])
    if words := match["words"]:
        return _spelled(words.lower())
    if quarters := match["quarters"]:
        return 0.75 if quarters.lower().startswith("three") else 0.25
    return 0.5 if match["half"] else _TIMES.get(match[0].lower(), 1)


def _spelled(words: str) -> float | None:
    words = re.sub(r"^a ", "one ", words)
    try:
        return float(alpha2digit(words, "en", 0)) if " point " in words else int(text2num(words, "en"))
    except ValueError:
        return None


def _hour(clock: str) -> int | float:
    if clock in ("noon", "midnight"):
        return 12 if clock == "noon" else 0
    hour, minute, *_ = *map(int, re.findall(r"\d+", clock)), 0
    if half := re.search(r"a\.?m|morning|(p\.?m|afternoon|evening)", clock):
        hour = hour % 12 + (12 if half[1] else 0)
    return tidy(hour + minute / 60)


def _joined(text: str, large: Quantity, small: Quantity) -> Quantity | None:
    """Two parts of one amount as one quantity."""
    if isinstance(large.value, str) or isinstance(small.value, str) or large.unit not in _SMALLER:
        return None
    gap, end = text[large.end : small.start], small.end
    if small.unit is None:
        parts = _UNSAID.get(large.unit, 0)
        follows = re.match(r" (?!(?:and|tall|in|high|long|with|but|so)\b)\w", text[end:])
        if gap not in ("", " ") or small.value >= parts or large.value != int(large.value) or (gap and follows):
            return None
        if large.unit == "foot" and (inches := re.match(r" ?in\b(?! (?:a|the|my)\b)", text[end:])):
            end += inches.end()
        return replace(large, value=tidy(large.value + small.value / parts), end=end, weak=False)
    if small.unit != _SMALLER[large.unit] or gap not in ("", " ", " and "):
        return None
    part = convert(small.value, small.unit, large.unit) or 0
    return replace(large, value=tidy(large.value + part), end=end, weak=False) if part < 1 else None
