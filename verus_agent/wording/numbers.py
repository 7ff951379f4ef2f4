"""Numbers and dates as people write them. Rounding happens here and nowhere else."""

import math
import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

_CURRENCIES = {
    "€": r"€|euros?|eur",
    "$": r"\$|(?:us )?dollars?|usd",
    "£": r"£|pounds? sterling|gbp",
    "¥": r"¥|yen|jpy",
    "₹": r"₹|rupees?|inr",
}
_PERIODS = {"year": "a year", "month": "a month", "week": "a week", "day": "a day", "hour": "an hour"}
_SIGNIFICANT_DIGITS = 3


def amount(number: float, unit: str | None = None, *, cents: bool = False) -> str:
    """`€206.00 a year`, `about 24.69`, `1 month`. Whole sums of money show cents only on request."""
    measure, _, per = (unit or "").partition(" per ")
    rate = f" {_PERIODS.get(per, f'per {per}')}" if per else ""
    sign = next((sign for sign, names in _CURRENCIES.items() if re.fullmatch(names, measure, re.IGNORECASE)), None)
    places = 2 if number == 0 else max(2, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(number))))
    # Halves go up, as on a bill; `round` would go by the binary value.
    rounded = float(Decimal(str(number)).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)) if number % 1 else number
    digits = f"{abs(rounded):,.{places}f}".rstrip("0").rstrip(".") if number % 1 else f"{abs(int(number)):,}"
    head = ("" if math.isclose(rounded, number, rel_tol=1e-12) else "about ") + ("-" if number < 0 else "")
    if sign:
        whole, _, fraction = digits.partition(".")
        return f"{head}{sign}{whole}{'.' + fraction.ljust(2, '0') if fraction or cents else ''}{rate}"
    if measure.lower() in ("%", "percent", "per cent"):
        return f"{head}{digits}%{rate}"
    if not measure and number % 1 == 0 and abs(number) < 10_000:
        # It may be a year.
        digits = digits.replace(",", "")
    if digits == "1" and len(measure) > 3:
        measure = "person" if measure == "people" else re.sub(r"(?<=ch)es$|(?<!s)(?<!u)s$", "", measure)
    return f"{head}{digits} {measure}".rstrip() + rate


def day(text: str) -> str | None:
    """`31 January 2026`, or None when the text is not a date."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return None
    try:
        parsed = date.fromisoformat(text)
    except ValueError:
        return None
    return f"{parsed.day} {parsed:%B} {parsed.year}"
