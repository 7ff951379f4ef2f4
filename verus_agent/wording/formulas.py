"""Reads an FO(·) formula aloud, by precedence climbing over its tokens. The engine has already checked it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from verus_agent.logic import Value
from verus_agent.logic.terms import NAME, QUOTED

UNREADABLE = "the statement in your question"

_TOKEN = re.compile(rf"{QUOTED}|#\d{{4}}-\d\d-\d\d|\d+(?:\.\d+)?|{NAME}|<=>|=>|=<|>=|<=|~=|\S")
_SPELLINGS = str.maketrans(
    {"∧": "&", "∨": "|", "¬": "~", "⇒": "=>", "⇔": "<=>", "≤": "=<", "≥": ">=", "≠": "~=", "∀": "!", "∃": "?"}
    | {"∈": " in ", "⨯": "*"}
)
_CONNECTIVES = {"<=>": 1, "=>": 2, "<=": 2, "|": 3, "&": 4}
_COMPARISONS = {
    "=": ("is", "is not"),
    "~=": ("is not", "is"),
    "<": ("is less than", "is at least"),
    ">": ("is more than", "is at most"),
    "=<": ("is at most", "is more than"),
    ">=": ("is at least", "is less than"),
    "in": ("is one of", "is not one of"),
}
_NEGATION, _COMPARISON, _ATOM = 5, 6, 9
_ARITHMETIC = {"+": (7, "plus"), "-": (7, "minus"), "*": (8, "times"), "/": (8, "divided by"), "%": (8, "modulo")}
_AGGREGATES = {"#": "the number of", "sum": "the total of", "min": "the least of", "max": "the greatest of"}
_AFTER_HEAD = re.compile(
    r" (?:of|for|with|in|on|at|to|per|from|since|by|that|which|when|where|a|an|the|you|\w+ed)\b|[,(]"
)


def be(subject: str) -> str:
    """ "is", or "are" after a noun phrase whose head is plural."""
    head = _AFTER_HEAD.split(subject)[0]
    return "are" if re.fullmatch(r"the [a-z -]*[^\Wsuia]s", head) else "is"


def plural(noun: str) -> str:
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    if re.search(r"(?:ss|x|ch|sh)$", noun):
        return f"{noun}es"
    return noun if noun.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


class Lexicon(Protocol):
    def apply(self, name: str, arguments: Sequence[str], holds: bool = True) -> str: ...
    def element(self, name: str) -> str: ...
    def value(self, term: str | None, value: Value) -> str: ...


@dataclass(frozen=True)
class _Phrase:
    text: str
    level: int = _ATOM
    negated: str | None = None
    symbol: str | None = None
    number: float | None = None
    subject: str | None = None
    """Of an equality, with its verb: alternatives that share it say it once."""

    def within(self, level: int) -> str:
        return f"({self.text})" if self.level < level else self.text


class Verbalizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._tokens: list[str] = []
        self._variables: dict[str, str] = {}

    def say(self, formula: str) -> str:
        """The formula in words. One in a form that is not known here is named, not shown raw."""
        self._tokens = ["", *reversed(_TOKEN.findall(formula.translate(_SPELLINGS).rstrip(". ")))]
        try:
            phrase = self._expression()
            self._expect("")
        except (IndexError, ValueError, RecursionError):
            return UNREADABLE
        return phrase.text.replace(" that that ", " that this ")

    def _accept(self, token: str) -> bool:
        if found := self._tokens[-1] == token:
            self._tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ValueError(token)

    def _expression(self, floor: int = 0) -> _Phrase:
        left = self._operand()
        while True:
            operator = self._tokens[-1]
            if operator in _COMPARISONS and floor <= _COMPARISON:
                left = self._comparison(left)
            elif _CONNECTIVES.get(operator, -1) >= floor:
                left = _connect(self._tokens.pop(), left, self._expression(_CONNECTIVES[operator] + 1))
            elif operator in _ARITHMETIC and _ARITHMETIC[operator][0] >= floor:
                level, word = _ARITHMETIC[self._tokens.pop()]
                right = self._expression(level + 1)
                if operator == "/" and left.number is not None and right.number:
                    left = self._number(left.number / right.number)
                else:
                    left = _Phrase(f"{left.within(level)} {word} {right.within(level + 1)}", level)
            else:
                return left

    def _comparison(self, left: _Phrase) -> _Phrase:
        links = []
        subject = f"{left.text} {be(left.text)} " if self._tokens[-1] == "=" and left.number is None else None
        while self._tokens[-1] in _COMPARISONS:
            verbs = _COMPARISONS[self._tokens.pop()]
            right = self._expression(_COMPARISON + 1)
            one, other = self._measured(left, right), self._measured(right, left)
            links.append([f"{one} {be(one)}{verb.removeprefix('is')} {other}" for verb in verbs])
            left = right
        if len(links) == 1:
            return _Phrase(links[0][0], _COMPARISON, links[0][1], subject=subject)
        return _Phrase(" and ".join(link[0] for link in links), _CONNECTIVES["&"])

    def _measured(self, phrase: _Phrase, other: _Phrase) -> str:
        """A number takes the unit of what it is compared with."""
        return phrase.text if phrase.number is None else self._lexicon.value(other.symbol, phrase.number)

    def _number(self, number: float) -> _Phrase:
        return _Phrase(self._lexicon.value(None, number), number=number)

    def _operand(self) -> _Phrase:
        token = self._tokens.pop()
        if token == "(":
            inner = self._expression()
            self._expect(")")
            return inner
        if token in ("~", "not"):
            inner = self._expression(_NEGATION)
            text = inner.negated or f"it is not the case that {inner.within(_NEGATION)}"
            if inner.level >= _NEGATION:
                return _Phrase(text, _NEGATION, inner.text)
            # The words of a negated compound hold an "and" or "or", so a larger formula must bracket them.
            return _Phrase(text, 0)
        if token == "-":
            inner = self._operand()
            return _Phrase(f"minus {inner.within(_ATOM)}") if inner.number is None else self._number(-inner.number)
        if token in ("!", "?"):
            return self._quantified(token)
        if token == "if":
            return self._conditional()
        if token in _AGGREGATES and self._accept("{"):
            return self._aggregate(token)
        if token == "{":
            return _Phrase(", ".join(self._list("}")))
        if token[:1].isdigit():
            return self._number(float(token))
        if not re.fullmatch(rf"{NAME}|{QUOTED}|#.+", token):
            raise ValueError(token)
        if not self._accept("("):
            return _Phrase(self._variables.get(token) or self._lexicon.element(token.lstrip("#")))
        arguments = self._list(")")
        positive, negative = (self._lexicon.apply(token, arguments, holds) for holds in (True, False))
        return _Phrase(positive, negated=negative, symbol=token)

    def _list(self, closing: str) -> list[str]:
        items = []
        while not self._accept(closing):
            items.append(self._expression().text)
            self._accept(",")
        return items

    def _bind(self) -> list[str]:
        """Read `x, y in T, z in U`, and give each variable a noun of its own."""
        nouns: list[str] = []
        names: list[str] = []
        while not nouns or self._accept(","):
            names.append(self._tokens.pop())
            while self._accept(","):
                names.append(self._tokens.pop())
            self._expect("in")
            kind = self._lexicon.element(self._tokens.pop()).lower()
            while names:
                name = names.pop(0)
                taken = f"that {kind}" in self._variables.values() and self._variables.get(name) != f"that {kind}"
                nouns.append(f"{kind} {name.upper()}" if taken else kind)
                self._variables[name] = nouns[-1] if taken else f"that {kind}"
        return nouns

    def _quantified(self, token: str) -> _Phrase:
        amount = "every" if token == "!" else "some"
        if self._tokens[-1] in _COMPARISONS:
            amount = (
                f"{_COMPARISONS[self._tokens.pop()][0].removeprefix('is').strip() or 'exactly'} {self._tokens.pop()}"
            )
        nouns = self._bind()
        self._expect(":")
        return _Phrase(f"for {amount} {' and '.join(nouns)}, {self._expression().text}", 0)

    def _conditional(self) -> _Phrase:
        condition = self._expression()
        self._expect("then")
        then = self._expression()
        self._expect("else")
        return _Phrase(f"{then.text} if {condition.text}, otherwise {self._expression().text}", 0)

    def _aggregate(self, token: str) -> _Phrase:
        doubled = self._accept("{")
        subject = None
        if token != "#":
            # The term comes before the variables that it uses.
            bar = len(self._tokens) - 1 - self._tokens[::-1].index("|")
            subject, self._tokens = self._tokens[bar:], self._tokens[:bar]
        bound = self._bind()
        nouns = " and ".join(bound)
        condition = f" where {self._expression().within(_CONNECTIVES['&'])}" if self._accept(":") else ""
        for _ in range(1 + doubled):
            self._expect("}")
        if subject is None:
            counted = plural(nouns) if len(bound) == 1 else f"combinations of {nouns}"
            return _Phrase(f"the number of {counted}{condition}", _COMPARISON)
        self._tokens += subject
        term = self._expression(_COMPARISON)
        self._expect("|")
        return _Phrase(f"{_AGGREGATES[token]} {term.text} over each {nouns}{condition}", _COMPARISON)


def _connect(operator: str, left: _Phrase, right: _Phrase) -> _Phrase:
    level = _CONNECTIVES[operator]
    if operator in "&|":
        word = "and" if operator == "&" else "or"
        if operator == "|" and left.subject and left.subject == right.subject:
            return _Phrase(f"{left.text} or {right.text.removeprefix(left.subject)}", level, subject=left.subject)
        # Mixed "and" and "or" is ambiguous in English, whatever its precedence.
        sides = (side.text if side.level == level else side.within(_NEGATION) for side in (left, right))
        text = f" {word} ".join(sides)
        neither = f"{left.negated} and {right.negated}" if left.negated and right.negated else None
        return _Phrase(text, level, f"it is not true at once that {text}" if operator == "&" else neither)
    first, second = left.within(level + 1), right.within(level + 1)
    forms = {"=>": f"if {first}, then {second}", "<=": f"{first} if {second}", "<=>": f"{first} exactly when {second}"}
    return _Phrase(forms[operator], level)
