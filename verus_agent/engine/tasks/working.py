"""A rule's arithmetic with the numbers of the case: `20,000 / 100 × 1.03 = 206`."""

from collections.abc import Mapping
from fractions import Fraction

from verus_agent.engine.formula import ARITHMETIC, Atom, Call, Node, Op, is_op, leaves, substitute
from verus_agent.engine.language.vocabulary import Vocabulary, show

MAX_LENGTH = 200
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "/", "div": "/", "mod": "mod"}
_NEUTRAL = {"+": 0, "-": 0, "*": 1}
_SUM, _PRODUCT, _NUMBER = range(3)
_ORDINALS = range(600_000, 800_000)
"""Beside a date, a whole number this size is a date too."""


class _UnknownError(Exception):
    """A part of the calculation has no value."""


def working(formula: Node, term: Atom | Call, known: Mapping[Atom | Call, Node], vocabulary: Vocabulary) -> str | None:
    """None when the rule calculates nothing."""
    while is_op(formula, "=>") or (is_op(formula, "if") and isinstance(substitute(formula.args[0], known), bool)):
        formula = formula.args[1 if formula.name == "=>" or substitute(formula.args[0], known) else 2]
    if is_op(formula, "and"):
        return next(filter(None, (working(part, term, known, vocabulary) for part in formula.args)), None)
    if not is_op(formula, "=") or term not in formula.args:
        return None
    writer = _Writer(known, vocabulary, any(vocabulary.root(leaf.sort) == "Date" for leaf in leaves(formula)))
    try:
        text, _ = writer.write(formula.args[formula.args[0] == term])
        result, _ = writer.write(term)
    except _UnknownError:
        return None
    if text == result or len(text) > MAX_LENGTH:
        return None
    return f"{text} {'≈' if writer.rounded else '='} {result}"


class _Writer:
    def __init__(self, known: Mapping[Atom | Call, Node], vocabulary: Vocabulary, has_dates: bool) -> None:
        self.known, self.vocabulary, self.has_dates = known, vocabulary, has_dates
        self.rounded = False

    def write(self, node: Node) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        if is_op(node, "if"):
            return self.write(node.args[1 if self._holds(node.args[0]) else 2])
        if is_op(node, "min", "max"):
            pairs = zip(node.args[1::2], node.args[2::2], strict=True)
            members = "; ".join(self.write(term)[0] for held, term in pairs if self._holds(held))
            return f"the {'least' if node.name == 'min' else 'greatest'} of ({members})", _NUMBER
        if is_op(node, *ARITHMETIC):
            return self._calculation(node)
        return self._number(substitute(node, self.known))

    def _holds(self, condition: Node) -> bool:
        if not isinstance(value := substitute(condition, self.known), bool):
            raise _UnknownError
        return value

    def _calculation(self, node: Op) -> tuple[str, int]:
        parts = [part for index, part in enumerate(node.args) if not self._is_idle(node.name, index, part)]
        if len(parts) < 2:
            return self.write(parts[0] if parts else node.args[0])
        level = _SUM if node.name in "+-" else _PRODUCT
        texts = []
        for index, (text, binding) in enumerate(map(self.write, parts)):
            is_loose = binding < level or (binding == level and index and node.name != "+")
            texts.append(f"({text})" if is_loose else text)
        text = f" {_SIGNS[node.name]} ".join(texts)
        return (f"({text}, rounded down)", _NUMBER) if node.name == "div" else (text, level)

    def _is_idle(self, sign: str, index: int, part: Node) -> bool:
        """A surcharge of nothing, or a factor of one, that a condition switched off."""
        return is_op(part, "if") and (sign != "-" or index > 0) and substitute(part, self.known) == _NEUTRAL.get(sign)

    def _number(self, value: Node) -> tuple[str, int]:
        if isinstance(value, bool) or not isinstance(value, int | Fraction):
            raise _UnknownError
        if self.has_dates and isinstance(value, int) and value in _ORDINALS:
            return str(show(value, "Date")), _NUMBER
        if isinstance(value, int) and value >= 0:
            return f"{value:,}", _NUMBER
        places = 8 if -1 < value < 1 else 4
        shown = round(Fraction(value), places)
        self.rounded |= shown != value
        whole, fraction = divmod(int(abs(shown) * 10**places), 10**places)
        text = f"{whole:,}.{fraction:0{places}}".rstrip("0").rstrip(".")
        return (f"−{text}", _SUM) if shown < 0 else (text, _NUMBER)
