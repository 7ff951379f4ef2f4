"""FO(·) text as tokens, read in linear time. The library's parser only ever sees text rebuilt from these."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from itertools import dropwhile
from typing import NamedTuple

from verus_agent.engine.formula import Number
from verus_agent.engine.limits import MAX_CHARACTERS, MAX_DIGITS, MAX_TOKENS

_TOKEN = re.compile(
    r"""\s*(?:(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<note>\[[^\]]*(?:\]|\Z))
    |(?P<quoted>'[^'\n\0]*')
    |(?P<date>\#[0-9]{4}-[0-9]{2}-[0-9]{2}|\#TODAY\b)
    |(?P<number>[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]{1,2}\b)?)
    |(?P<name>[^\W\d]\w*)
    |(?P<sign><=>|:=|:>|<:|->|<-|=>|<=|=<|>=|~=|!=|==|&&|\|\||\.\.|\S)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
LOOKALIKES = {"×": "*", "−": "-"}
"""As the signs are printed, which stock IDP-Z3 does not read."""
_ASCII = {
    **{"∀": "!", "∃": "?", "¬": "~", "∧": "&", "∨": "|", "⇒": "=>", "⇐": "<=", "⇔": "<=>", "←": "<-", "→": "->"},
    **{"≤": "=<", "≥": ">=", "≠": "~=", "⨯": "*", "∈": "in", "≜": ":=", "⊇": ":>", "⊆": "<:"},
    **{"𝔹": "Bool", "ℤ": "Int", "ℝ": "Real"},
    **LOOKALIKES,
}
KEYWORDS = frozenset({"if", "then", "else", "in", "is", "and", "or", "not", "true", "false"})
AGGREGATES = frozenset({"sum", "min", "max", "card", "distinct"})
OPENING, CLOSING = ("(", "{"), (")", "}")


class SourceError(Exception):
    """Text that is refused; the message says how to mend it."""

    def __init__(self, message: str, line: int | None = None, kind: str = "syntax") -> None:
        super().__init__(message)
        self.line = line
        self.kind = kind


class Token(NamedTuple):
    kind: str
    """`name`, `quoted`, `number`, `date`, `note` (an annotation), `comment` or `sign` (keywords too)."""
    text: str
    line: int = 0
    start: int = 0
    end: int = 0

    @property
    def name(self) -> str | None:
        """What it names, without quotes."""
        return self.text if self.kind == "name" else self.text[1:-1] if self.kind == "quoted" else None

    @property
    def ends_operand(self) -> bool:
        return self.kind != "sign" or self.text in (*CLOSING, "true", "false")


END = Token("sign", "")


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise SourceError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters", 1, "limit")
    tokens: list[Token] = []
    line, position = 1, 0
    for match in _TOKEN.finditer(text, 1 if text.startswith("\ufeff") else 0):
        if (kind := match.lastgroup) is None:
            break
        start, end = match.span(kind)
        line += text.count("\n", position, start)
        position = start
        word = _ASCII.get(match[kind], match[kind])
        if kind == "note" and not word.endswith("]"):
            raise SourceError("an annotation is not closed: end it with `]`", line)
        if word.startswith("/*") and not word.endswith("*/"):
            raise SourceError("a comment is not closed: end it with `*/`", line)
        tokens.append(Token("sign" if word in KEYWORDS else kind, word, line, start, end))
        if len(tokens) > MAX_TOKENS:
            raise SourceError(f"the text is longer than the limit of {MAX_TOKENS:,} words and signs", line, "limit")
    return tokens


def spell(tokens: Sequence[Token]) -> str:
    """The tokens on one line, spaced as they were written."""
    return "".join(
        f" {token.text}" if index and token.start != tokens[index - 1].end else token.text
        for index, token in enumerate(tokens)
    )


def compound_terms(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The first and last place of each term such as `a(x) * 2` in `sum{{a(x) * 2 | x in T}}`.

    The library wants these in brackets.
    """
    # For each open bracket: where the term of an aggregate would start, and the signs since then.
    scopes: list[tuple[int | None, list[str]]] = [(None, [])]
    for index, token in enumerate(tokens):
        start, signs = scopes[-1]
        if token.text in OPENING:
            scopes.append((index + 1 if token.text == "{" and tokens[index - 1].text != "#" else None, []))
        elif token.text in CLOSING and len(scopes) > 1:
            scopes.pop()
        elif token.text == "|" and start is not None and _starts_quantee(tokens[index + 1 :]):
            scopes[-1] = None, []
            if signs:
                yield start, index - 1
        elif token.kind == "sign":
            signs.append(token.text)


def _starts_quantee(tokens: Sequence[Token]) -> bool:
    rest = list(dropwhile(lambda token: token.kind == "name" or token.text == ",", tokens))
    return len(rest) > 1 and rest[0].text == "in" and rest[1].kind == "name"


def spell_out_memberships(tokens: Sequence[Token]) -> list[Token]:
    """`x in {A, B}` as `(x = A | x = B)`, for a variable: the library only takes a symbol before such a list.

    A token is replaced by one or more that have its place in the text.
    """
    result: list[Token] = []
    signs: dict[str, list[Token]] = {}
    for index, token in enumerate(tokens):
        parts = signs.get(token.text, [token])
        if token.name and [other.text for other in tokens[index + 1 : index + 3]] == ["in", "{"]:
            opening, equals, nothing, either, closing = (Token("sign", text) for text in ("(", "=", "", "|", ")"))
            signs = {"in": [equals], "{": [nothing], ",": [either, token, equals], "}": [closing]}
            parts = [opening, token]
        elif token.text == "}":
            signs = {}
        result += (token._replace(kind=part.kind, text=part.text) for part in parts)
    return result


def number_of(token: Token) -> Number:
    """The value of a number, or the ordinal of a date."""
    if token.kind == "date":
        try:
            return (date.today() if token.text == "#TODAY" else date.fromisoformat(token.text[1:])).toordinal()
        except ValueError:
            raise SourceError(f"`{token.text}` is not a day of the calendar", token.line) from None
    if len(token.text) > MAX_DIGITS or Fraction(token.text) >= 10**MAX_DIGITS:
        raise SourceError(f"a number is longer than the limit of {MAX_DIGITS} digits", token.line, "limit")
    return int(token.text) if token.text.isdigit() else Fraction(token.text)


class Cursor:
    """Reads tokens from left to right."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else END

    @property
    def done(self) -> bool:
        return self.position >= len(self.tokens)

    @property
    def line(self) -> int:
        return self.tokens[min(self.position, len(self.tokens) - 1)].line if self.tokens else 1

    def next(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def take(self, *texts: str) -> bool:
        """Pass the next token if it is one of these."""
        found = self.peek().text in texts
        self.position += found
        return found

    def fail(self, wanted: str) -> SourceError:
        found = "the end" if self.done else f"`{self.peek().text[:40]}`"
        return SourceError(f"found {found} where {wanted} was expected", self.line)

    def expect(self, text: str, hint: str = "") -> None:
        if not self.take(text):
            raise self.fail(f"`{text}`" + (f" ({hint})" if hint else ""))

    def name(self, what: str) -> str:
        if self.peek().kind != "name":
            raise self.fail(what)
        return self.next().text

    def note(self) -> str:
        """The annotations at this place, as one line."""
        notes = []
        while self.peek().kind == "note":
            notes.append(self.next().text[1:-1].removeprefix("reading:"))
        return " ".join(" ".join(notes).split())

    def value(self) -> tuple[str | Number, str]:
        """An element, number or date, and its kind: `Element`, `Int`, `Real` or `Date`."""
        if name := self.peek().name:
            self.next()
            return name, "Element"
        sign = -1 if self.peek(1).kind == "number" and self.take("-") else 1
        if self.peek().kind not in ("number", "date"):
            raise self.fail("an element, a number or a date")
        token = self.next()
        number = sign * number_of(token)
        return number, "Date" if token.kind == "date" else "Int" if isinstance(number, int) else "Real"
