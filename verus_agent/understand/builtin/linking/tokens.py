"""Text to Tokens: words, fixed expressions and quantities, each with its place and its part in the grammar."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from unicodedata import combining, normalize

import snowballstemmer

from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import MARKS, Mark
from verus_agent.understand.quantities import Quantity, find_quantities

LONGEST_EXPRESSION = 4

_PIECE = re.compile(
    r"w/o?(?!\w)|(?:pre-|semi-)?[^\W\d_]+(?:'[^\W\d_]+)?|\d+|[<>]=?|[.?!;,:()—–&+=≤≥\n]| - ", re.IGNORECASE
)
_BEFORE_ONE_UNIT = re.compile(
    r"\b(?:for|after|than|within|over|under|about|only|just|least|most|lasts?|takes?|los[et]|gain(?:ed)?|put on) $|^$"
)
_stemming = threading.Lock()
_stemmer = snowballstemmer.stemmer("english")


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """What the forms of a word share: "older" and "oldest" give "old"."""
    word = english.IRREGULAR.get(word) or adjective(word) or word
    with _stemming:
        return str(_stemmer.stemWord(word))


def stems(entries: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, entries))


def adjective(word: str) -> str | None:
    """The plain form of an adjective of degree."""
    bare = re.sub(r"e(?:r|st)$", "", word)
    forms = (word, bare, f"{bare}e", bare[:-1], f"{bare[:-1]}y", f"{bare[:-1]}ey") if bare != word else (word,)
    return next((form for form in forms if form in english.DEGREES), None)


_LIGHT = stems(english.LIGHT) | stems(english.DEGREES) | stems(english.SUPERLATIVES)
_PEOPLE = stems(english.PEOPLE)


@dataclass(frozen=True)
class Token:
    word: str
    """In lower case and spelled out. A number is its digits and its unit."""
    start: int
    end: int
    mark: Mark | None = None
    quantity: Quantity | None = None
    capital: bool = False

    @property
    def stem(self) -> str:
        return stem(self.word)

    @property
    def number(self) -> bool:
        return self.quantity is not None and not self.quantity.weak

    @property
    def lexical(self) -> bool:
        """Neither grammar nor a number."""
        return self.mark is None and not self.number

    @property
    def content(self) -> bool:
        """A word whose meaning is lost if it matches nothing."""
        return self.lexical and self.quantity is None and self.stem not in _LIGHT and len(self.word) > 1

    @property
    def person(self) -> bool:
        return self.stem in _PEOPLE

    @property
    def superlative(self) -> str | None:
        """The end of a scale that the word asks for: `min`, `max`, `best` or `worst`."""
        plain = adjective(self.word)
        if plain and self.word.endswith("est"):
            return english.DEGREES[plain]
        return english.SUPERLATIVES.get(self.word) or ("max" if self.word.endswith("iest") else None)

    @property
    def comparative(self) -> str | None:
        plain = adjective(self.word)
        if plain and plain != self.word and self.word.endswith("er"):
            return english.DEGREES[plain]
        return {"more": "max", "less": "min", "better": "best"}.get(self.word)


EDGE = Token("", 0, 0, Mark.STOP)
"""What stands beyond either end of a text."""


class Spanning:
    """Something that stands on some tokens of a turn."""

    tokens: frozenset[int]

    @property
    def first(self) -> int:
        return min(self.tokens)

    @property
    def last(self) -> int:
        return max(self.tokens)


def tokenize(text: str, respell: Callable[[str], str] = str) -> list[Token]:
    """The tokens of a text. `respell` may mend each word."""
    text = text.replace("’", "'")
    tokens: list[Token] = []
    position = 0
    for quantity in find_quantities(text):
        said = text[quantity.start : quantity.end].lower()
        if quantity.weak and quantity.unit and " " in said:
            # "A day" is one day after "for", and a rate or a plain noun elsewhere.
            if not (_BEFORE_ONE_UNIT.search(text[: quantity.start].lower()) or text.startswith(" ago", quantity.end)):
                continue
            quantity = replace(quantity, weak=False)
        tokens += _words(text, position, quantity.start, respell)
        word = said if quantity.weak else f"{quantity.value} {quantity.unit or ''}".strip()
        tokens.append(Token(word, quantity.start, quantity.end, quantity=quantity))
        position = quantity.end
    return list(_marked([*tokens, *_words(text, position, len(text), respell)]))


def _words(text: str, start: int, end: int, respell: Callable[[str], str]) -> Iterator[Token]:
    if start and end < len(text) and text[start:end].strip() in ("-", "–"):
        yield Token("to", start, end)
        return
    for match in _PIECE.finditer(text, start, end):
        piece = "".join(letter for letter in normalize("NFKD", match[0].lower()) if not combining(letter))
        for word in _spelled_out({"\n": ".", " - ": ","}.get(piece, piece.replace("-", ""))):
            yield Token(respell(word), *match.span(), capital=match[0][0].isupper())


def _spelled_out(word: str) -> list[str]:
    if word in english.RESPELLED:
        return english.RESPELLED[word].split()
    for ending, full in english.CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), full]
    if word.endswith("'s"):
        return [word[:-2], "is" if word[:-2] in MARKS else "'s"]
    return [word]


def _marked(tokens: list[Token]) -> Iterator[Token]:
    """Each fixed expression as one token, the longest first."""
    index, previous = 0, None
    while index < len(tokens):
        for size in range(min(LONGEST_EXPRESSION, len(tokens) - index), 0, -1):
            expression = " ".join(token.word for token in tokens[index : index + size])
            if expression in MARKS or size == 1:
                break
        token = replace(tokens[index], word=expression, end=tokens[index + size - 1].end, mark=MARKS.get(expression))
        if token.word == "if" and previous is Mark.UNSURE:
            token = replace(token, word="whether", mark=Mark.WH)
        yield replace(token, quantity=None) if token.mark else token
        previous = token.mark
        index += size
