"""Which of a KB's words a word of the turn may stand for: by form, by the thesaurus, or by meaning."""

import json
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from verus_agent import resources
from verus_agent.models.classifier import embed
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.tokens import Token, stem, stems

MAX_EMBEDDED_WORDS = 1500

SAME_STEM, DERIVED, SYNONYM = 0.95, 0.9, 0.87
LEAST_COSINE = 0.5
COSINE_MARGIN = 0.06

_TABLES = (english.MARKS, english.SUPERLATIVES, english.LIGHT, english.DEGREES)
_GRAMMAR = [word for table in _TABLES for word in sorted(table) if word.isalpha()]
_EVERYDAY = sorted(
    {word for group in thesaurus.SYNONYMS for word in group}
    | thesaurus.CALENDAR
    | {f"{word}est" for word in ("high", "low", "cheap", "long", "short", "small", "larg", "bigg", "few")}
)
_SYNONYMS = [stems(group) for group in thesaurus.SYNONYMS]
_LIGHT_VERBS = stems(english.LIGHT_VERBS)
_OPPOSITES = [(stems(one), stems(other)) for pair in thesaurus.OPPOSITES for one, other in (pair, pair[::-1])]


class Match(NamedTuple):
    strength: float
    opposite: bool = False


def strength_of(cosine: float) -> float:
    """Embeddings put unlike things of one kind close together, so even a high cosine counts below a synonym."""
    return float(np.interp(cosine, (LEAST_COSINE, 0.66, 0.8), (0.25, 0.42, SYNONYM - 0.01)))


class WordIndex:
    """The words of a vocabulary, and those of the rules' own prose."""

    def __init__(self, own: set[str], prose: set[str]) -> None:
        self._own = sorted(own, key=lambda word: (len(word), word))
        self._stems = stems(own)
        self._prose = stems(prose)
        self._spellings = [*self._own, *_GRAMMAR, *_EVERYDAY, *sorted(prose)]

    def in_prose(self, token: Token) -> bool:
        return token.stem in self._prose or token.stem in self._stems

    def respell(self, word: str) -> str:
        """The known word that an unknown one is a slip for, else the word itself."""
        if len(word) < 4 or not word.isalpha() or word in _dictionary() or stem(word) in self._stems | self._prose:
            return word
        if self._unprefixed(word) or (word.endswith("s") and word[:-1] in _dictionary() and len(word) > 6):
            return word
        near = [known for known in self._spellings if known[0] == word[0]]
        near += [f"{known}s" for known in near if word.endswith("s")]
        found = process.extractOne(word, near, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2)
        return found[0] if found else word

    def matches(self, token: Token) -> dict[str, Match]:
        """The stems that a word may stand for."""
        if not token.lexical:
            return {}
        found = self._related(token.stem)
        if not found and (plain := self._unprefixed(token.word)):
            return {each: Match(match.strength, not match.opposite) for each, match in self._related(plain).items()}
        if (token.content or (token.stem in _LIGHT_VERBS and not found)) and not token.quantity:
            for each, strength in self._alike(token, bool(found) or not token.content).items():
                found.setdefault(each, Match(strength))
        return found

    def guesses(self, token: Token) -> bool:
        """Whether a word has no match but by its meaning."""
        return token.content and all(match.strength < SYNONYM for match in self.matches(token).values())

    def _related(self, own: str) -> dict[str, Match]:
        found = {each: Match(SYNONYM) for group in _SYNONYMS if own in group for each in group & self._stems}
        if not found:
            found = {each: Match(SYNONYM, True) for one, other in _OPPOSITES if own in one for each in other}
        if own in self._stems:
            found[own] = Match(SAME_STEM)
        else:
            found |= {stem(kind): Match(DERIVED) for kind, members in thesaurus.KINDS.items() if own in stems(members)}
        return {each: match for each, match in found.items() if each in self._stems}

    def _unprefixed(self, word: str) -> str | None:
        """The stem that a word such as "unpaid" denies."""
        if word.endswith("less") and len(word) > 7 and self._related(stem(word[:-4])):
            return stem(word[:-4])
        for prefix in english.NEGATING_PREFIXES:
            rest = word.removeprefix(prefix)
            adjectival = prefix in ("non", "un") or rest.endswith(("al", "ble", "id", "ent", "ed", "ive", "ete", "ar"))
            if rest != word and len(rest) > 3 and adjectival and self._related(stem(rest)):
                return stem(rest)
        return None

    def _alike(self, token: Token, known: bool) -> dict[str, float]:
        """Words of the same root, and for a word that is not known otherwise, the nearest in meaning."""
        if not self._own or token.word in thesaurus.CALENDAR:
            return {}
        cosines = self._vectors @ embed([token.word])[0]
        found: dict[str, float] = defaultdict(float)
        for index in np.flatnonzero(cosines >= LEAST_COSINE):
            word, cosine = self._own[index], float(cosines[index])
            shared = Prefix.similarity(word, token.word)
            if shared >= 4 and shared >= min(len(stem(word)), len(token.stem)) - 1:
                found[stem(word)] = DERIVED
            elif not known and cosine >= cosines.max() - COSINE_MARGIN:
                found[stem(word)] = max(found[stem(word)], strength_of(cosine))
        return found

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return embed(self._own[:MAX_EMBEDDED_WORDS])


@cache
def _dictionary() -> frozenset[str]:
    """Common English words: those that the sentence model's tokenizer keeps whole."""
    tokenizer = json.loads((resources.folder("classifiers") / "model" / "tokenizer.json").read_text(encoding="utf-8"))
    return frozenset(tokenizer["model"]["vocab"])
