"""Units as people and annotations spell them, and conversion between them.

A unit's canonical name is Pint's, or a currency code, or two of those joined by `/`.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verus_agent.logic import Symbol

CLOCK = "o'clock"
DATE = "date"
WORKING_DAY = "working_day"
SIGNIFICANT_DIGITS = 10

_METRE = "met(?:er|re)s?"
_LITRE = "lit(?:er|re)s?"
_SQUARE = r"(?:square|sq\.?) ?"
_DEGREES = "(?:°|º|deg(?:ree)?s?) ?"
_SPELLINGS: dict[str, dict[str, str]] = {
    "area": {
        "meter**2": rf"{_SQUARE}(?:m|{_METRE})|m\^?[2²]",
        "foot**2": rf"{_SQUARE}(?:ft|feet|foot)|ft\^?[2²]",
        "kilometer**2": rf"{_SQUARE}(?:km|kilo{_METRE})|km\^?[2²]",
        "hectare": "hectares?|ha",
        "acre": "acres?",
    },
    "volume": {
        "meter**3": rf"cubic {_METRE}|m\^?[3³]",
        "liter": f"{_LITRE}|l",
        "milliliter": f"milli{_LITRE}|ml|cc",
        "centiliter": f"centi{_LITRE}|cl",
        "gallon": "gallons?|gal",
    },
    "length": {
        "millimeter": f"milli{_METRE}|mm",
        "centimeter": f"centi{_METRE}|cms?",
        "kilometer": f"kilo{_METRE}|kms?",
        "meter": f"{_METRE}|m",
        "inch": 'inch(?:es)?|["”″]',
        "foot": "feet|foot|ft|['’′]",
        "yard": "yards?|yds?",
        "mile": "miles?|mi",
    },
    "mass": {
        "kilogram": "kilogram(?:me)?s?|kilos?|kgs?",
        "milligram": "milligram(?:me)?s?|mg",
        "gram": "gram(?:me)?s?|g",
        "metric_ton": "tonnes?|tons?",
        "pound": "pounds?|lbs?",
        "ounce": "ounces?|oz",
        "stone": "stones?|st",
    },
    "time": {
        "second": "seconds?|secs?",
        "minute": "minutes?|mins?",
        "hour": "hours?|hrs?|h",
        "day": "days?",
        "week": "weeks?|wks?",
        "month": "months?|mos?",
        "year": "years?|yrs?|y/?o|y|annum",
    },
    "temperature": {
        "degC": f"(?:{_DEGREES})?(?:celsius|centigrade|c)",
        "degF": f"(?:{_DEGREES})?(?:fahrenheit|f)",
        "degrees": "°|º|deg(?:ree)?s?",
    },
    "money": {
        "USD": r"(?:us ?)?(?:\$|dollars?)|usd|bucks?",
        "EUR": "€|euros?|eur",
        "GBP": "£|gbp|quid|pounds? sterling",
        "JPY": "¥|yen|jpy",
        "INR": "₹|rupees?|inr",
        "CHF": "chf|francs?",
    },
    "share": {"percent": "%|per ?cent(?:age)?|pct"},
    "energy": {"kilowatt_hour": "kwh|kilowatt[- ]hours?", "watt_hour": "wh|watt[- ]hours?"},
    "power": {"kilowatt": "kw|kilowatts?", "watt": "w|watts?", "horsepower": "hp|horsepower"},
    "data": {"megabyte": "mb|megabytes?", "gigabyte": "gb|gigabytes?|gigs?", "terabyte": "tb|terabytes?"},
    "length/time": {"mile/hour": "mph", "kilometer/hour": "kph|kmh|kmph", "nautical_mile/hour": "knots?"},
}
_KINDS = {name: kind for kind, units in _SPELLINGS.items() for name in units} | {"nautical_mile": "length"}
_KINDS[WORKING_DAY] = "time"
_PATTERNS = [
    (name, re.compile(rf"(?:{spelling})(?![^\W\d_])", re.IGNORECASE))
    for units in _SPELLINGS.values()
    for name, spelling in units.items()
]
_PER = re.compile(r"\s*/\s*|\s+(?:per|an?|each|every)\s+", re.IGNORECASE)
_WEIGHS = re.compile(r"weigh|mass|heav|load|capacity|lift", re.IGNORECASE)
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year"}
_STEADY = ({"second", "minute", "hour"}, {"week", "month", "year"})
"""Rates convert within these. What is done each day or hour is seldom done on all the days of a week."""
_PERIOD = re.compile(
    rf"\b({'|'.join(_PERIODS)})(?:ly)?\b|\b(?:per|each|every|in an?) (hour|day|week|month|year)\b", re.IGNORECASE
)


def match_unit(text: str, start: int = 0) -> tuple[str, int] | None:
    """The longest simple unit that is spelled at `start`, and where it ends."""
    found = [(name, match.end()) for name, pattern in _PATTERNS if (match := pattern.match(text, start))]
    return max(found, key=lambda pair: pair[1], default=None)


def match_period(text: str, start: int) -> tuple[str, int] | None:
    """The unit of time in "per hour", "/h", "a month" or "yearly" at `start`, and where it ends."""
    if (per := _PER.match(text, start)) and (unit := match_unit(text, per.end())) and kind(unit[0]) == "time":
        return unit
    if (word := _PERIOD.match(text, start + 1)) and word[1] and not re.match(r" \w", text[word.end() :]):
        return _PERIODS[word[1].lower()], word.end()
    return None


@lru_cache(maxsize=1024)
def read_unit(text: str | None) -> str | None:
    """The canonical name of a unit such as "dollars per hour". None for a thing counted, such as "points"."""
    text = (text or "").strip()
    if text in (CLOCK, DATE) or all(part in _KINDS for part in text.split("/")):
        return text
    text = re.sub(r"^(?:in|whole|full|completed?|calendar)\s+", "", text, flags=re.IGNORECASE)
    if not (found := match_unit(text)):
        return None
    name, end = found
    if period := match_period(text, end):
        return f"{name}/{period[0]}"
    return None if text[end:].startswith("/") else name


def unit_of(symbol: Symbol) -> str | None:
    """A symbol's canonical unit, with the period that only its meaning may give: "the monthly pay (euros)"."""
    unit = read_unit(symbol.unit)
    if unit is None and (days := re.fullmatch(r"(nights?)|\w+ ?days?", symbol.unit or "")):
        # Taken for things counted, these would make 2 of "two weeks".
        return "day" if days[1] else WORKING_DAY
    if unit and unit.startswith("pound") and not _WEIGHS.search(f"{symbol.name} {symbol.meaning}"):
        unit = unit.replace("pound", "GBP")
    if unit is None or "/" in unit or not (period := _PERIOD.search(symbol.meaning)):
        return unit
    return f"{unit}/{_PERIODS[period[1].lower()] if period[1] else period[2].lower()}"


def kind(unit: str | None) -> str | None:
    """What a canonical unit measures, whatever its period: `length`, `money`, `time`..."""
    return _KINDS.get(unit.partition("/")[0], unit) if unit else None


def convert(value: float, unit: str | None, to_unit: str | None) -> int | float | None:
    """A number in another unit; None when the two do not measure the same thing. Currencies are never exchanged.

    Either unit may be spelled freely. A number with no unit is taken to be in the unit asked for, and so is a period.
    """
    if not unit or not to_unit or unit.casefold() == to_unit.casefold():
        return tidy(value)
    source, target = read_unit(unit), read_unit(to_unit)
    if source is None or target is None:
        return tidy(value) if source is None else None
    top, _, period = source.partition("/")
    to_top, _, to_period = target.partition("/")
    converted = _convert_simple(value, top, to_top)
    if converted is not None and period and to_period and period != to_period:
        if not any({period, to_period} <= periods for periods in _STEADY):
            return None
        converted /= _convert_simple(1, period, to_period) or 1
    return None if converted is None else tidy(converted)


def tidy(value: float) -> int | float:
    """A number without binary noise, and whole where it can be."""
    if isinstance(value, int):
        return value
    rounded = value if value.is_integer() else float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return int(rounded) if rounded.is_integer() else rounded


def _convert_simple(value: float, unit: str, to_unit: str) -> float | None:
    pair = {unit, to_unit}
    if unit == to_unit or pair in ({"pound", "GBP"}, {CLOCK, "hour"}, {"day", WORKING_DAY}):
        return value
    if kind(unit) != kind(to_unit) or kind(unit) == "money" or WORKING_DAY in pair:
        return None
    if "degrees" in pair:
        return value
    return float(_registry().Quantity(value, unit).to(to_unit).magnitude)


@cache
def _registry() -> Any:
    """Pint takes over half a second to load, so it waits for the first real conversion."""
    import pint

    return pint.UnitRegistry()
