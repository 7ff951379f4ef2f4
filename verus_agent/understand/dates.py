"""The dates that a text names."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from dateutil import parser

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:\.?,? \d{4})?"
_OFFSETS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DATE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}}[-/]\d\d?[-/]\d\d?)|(?P<digits>\d\d?[-/.]\d\d?[-/.]\d{{4}})|(?P<near>{'|'.join(_OFFSETS)})"
    rf"|{_DAY} (?:of )?{_MONTH}(?! I\b){_YEAR}|{_MONTH}\.? (?:the )?{_DAY}{_YEAR})\b",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    day: date
    start: int
    end: int
    relative: bool
    """Named by a word such as "today", which is often no fact at all."""
    other: date | None
    """The month-first reading of a date such as 3/4/2026, where that differs."""


def find_dates(text: str, today: date) -> Iterator[Mention]:
    """Each real date in a text. One without a year is in this year."""
    default = datetime(today.year, 1, 1)
    for match in _DATE.finditer(text):
        if match["near"]:
            yield Mention(today + timedelta(_OFFSETS[match["near"].lower()]), *match.span(), True, None)
            continue
        try:
            day = parser.parse(match[0], default=default, dayfirst=not match["iso"], fuzzy=True).date()
            other = parser.parse(match[0], default=default).date() if match["digits"] else day
        except (ValueError, OverflowError):
            continue
        yield Mention(day, *match.span(), False, other if other != day else None)
