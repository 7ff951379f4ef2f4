"""The labels of automatic lists, which HTML and Word store only as a count and a style."""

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
