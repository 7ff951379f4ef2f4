"""The labels of lists: spelled from a count and a style, as HTML and Word store them, and counted when typed."""

_NUMERALS = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))
_MAX_SPELLED = 399


def spell_number(count: int, style: str) -> str:
    """`count` in the style of a list whose first label is `style`: 1, a, A, i or I."""
    if style.lower() not in ("a", "i") or not 0 < count <= _MAX_SPELLED:
        return str(count)
    if style.lower() == "a":
        rounds, letter = divmod(count - 1, 26)
        label = chr(ord("a") + letter) * (rounds + 1)
    else:
        label = ""
        for value, numeral in _NUMERALS:
            times, count = divmod(count, value)
            label += numeral * times
    return label.upper() if style.isupper() else label


_COUNTS = {style: {spell_number(count, style): count for count in range(1, 27)} for style in "aAiI"}


class Numbering:
    """Where a document's numbering stands, which tells the next item from a number that a line break put in front."""

    def __init__(self) -> None:
        self._expected: set[tuple[str, int]] = set()

    def note(self, marker: str | None) -> None:
        places = _places(marker or "")
        self._expected -= places
        self._expected |= {(series, count + 1) for series, count in places}

    def is_out_of_turn(self, marker: str) -> bool:
        places = _places(marker)
        return bool(places) and not any(place[1] == 1 or place in self._expected for place in places)


def _places(marker: str) -> set[tuple[str, int]]:
    """Each series that a marker can be part of, with its count there."""
    parent, _, last = marker.rpartition(".")
    if last.isdecimal():
        return {(parent, int(last))}
    return {(style, counts[marker]) for style, counts in _COUNTS.items() if marker in counts}
