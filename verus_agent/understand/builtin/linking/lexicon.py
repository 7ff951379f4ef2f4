"""The words for each symbol, element and type of a KB, weighted by how well they tell it from the others."""

import math
import re
import threading
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verus_agent.logic import KnowledgeBase, Symbol
from verus_agent.understand.builtin.linking.english import COMPARISONS, Mark
from verus_agent.understand.builtin.linking.similarity import WordIndex
from verus_agent.understand.builtin.linking.tokens import Token, tokenize
from verus_agent.understand.builtin.linking.vocabulary import Vocabulary, spaced
from verus_agent.understand.units import read_unit

CACHED_LEXICONS = 32

NAME, MEANING, HINT = 1.0, 0.85, 0.6
"""How far a phrase is trusted, by where it comes from."""
QUALIFIED = 1.3
"""The trust in "after X" and "before X", which a meaning has in order to set it apart from a close neighbour."""
LIGHT_WEIGHT = 0.3
SUBJECT_WEIGHT = 0.15

_PARTIES = ("me", "myself", "you")
"""In a synonym these say who does it to whom, which can be all that tells two symbols apart."""

_cache: OrderedDict[object, "Lexicon"] = OrderedDict()
_caching = threading.Lock()


class Word(NamedTuple):
    token: Token
    weight: float
    negated: bool
    """It follows a negation in its phrase, so saying it plainly denies the concept."""


class Phrase(NamedTuple):
    words: tuple[Word, ...]
    trust: float
    idiom: bool
    """It comes from the notes, where it stands as a whole."""


@dataclass(eq=False)
class Concept:
    """A symbol, an element of `type`, or `type` itself."""

    name: str
    symbol: Symbol | None = None
    type: str | None = None
    element: bool = False
    gloss: str = ""
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def predicate(self) -> bool:
        return self.symbol is not None and self.symbol.result == "Bool"

    @property
    def states(self) -> bool:
        """Whether naming it is enough to state something."""
        return self.element or self.predicate

    @property
    def input(self) -> bool:
        return self.symbol is not None and self.symbol.role == "input"

    @property
    def negative(self) -> bool:
        """Whether it is spoken of with a negation, as a time without something is."""
        return any(word.token.mark is Mark.NOT or word.token.word == "free" for word in self.words)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        sources = list(_concepts(vocabulary))
        self.concepts = [concept for concept, _ in sources]
        spread = Counter(each for _, texts in sources for each in {t.stem for tokens, _ in texts for t in tokens})
        self.holders: dict[str, list[Concept]] = defaultdict(list)
        """The concepts that have each stem."""
        for concept, texts in sources:
            concept.phrases = [
                Phrase(_words(concept, tokens, trust, spread), trust, idiom=number > 0 and trust == NAME)
                for number, (tokens, trust) in enumerate(texts)
                if tokens
            ]
            for each in {word.token.stem for word in concept.words}:
                self.holders[each].append(concept)
        kb = vocabulary.kb
        prose = " ".join([kb.notes.title, kb.notes.summary, *(rule.text for rule in kb.rules)])
        prose_words = set(re.findall(r"[^\W\d_]+", prose.lower()))
        own = {word.token.word for concept in self.concepts for word in concept.words if word.token.lexical}
        self.index = WordIndex(own, prose_words)


def lexicon_of(kb: KnowledgeBase, added: Mapping[str, tuple[str, ...]]) -> Lexicon:
    """The lexicon of a KB and some further elements; the latest few are kept."""
    key = (kb.code, kb.symbols, kb.notes.model_dump_json(), tuple(sorted(added.items())))
    with _caching:
        lexicon = _cache.pop(key, None)
    lexicon = lexicon or Lexicon(Vocabulary(kb, added))
    with _caching:
        _cache[key] = lexicon
        if len(_cache) > CACHED_LEXICONS:
            _cache.popitem(last=False)
    return lexicon


_Texts = list[tuple[list[Token], float]]


def _concepts(vocabulary: Vocabulary) -> Iterator[tuple[Concept, _Texts]]:
    notes = vocabulary.kb.notes
    for type_name, elements in vocabulary.elements.items():
        kind = tokenize(spaced(type_name))
        yield Concept(type_name, type=type_name, gloss=spaced(type_name).lower()), [(kind, NAME)]
        for element in elements:
            names = [tokenize(text) for text in (spaced(element), *notes.elements.get(element, ()))]
            if not any(token.lexical for token in names[0]):
                names.append(kind[-1:] + names[0])
            concept = Concept(element, type=type_name, element=True, gloss=spaced(element).lower())
            yield concept, [(tokens, NAME) for tokens in names]
    for symbol in vocabulary.symbols:
        yield Concept(symbol.name, symbol, gloss=symbol.meaning or spaced(symbol.name)), _texts(vocabulary, symbol)


def _texts(vocabulary: Vocabulary, symbol: Symbol) -> _Texts:
    note = vocabulary.kb.note(symbol.name)
    texts = [(tokenize(text), NAME) for text in (spaced(symbol.name), note.label, *note.synonyms)]
    texts.append((tokenize(re.sub(r"\{\d\}", "", note.says)), MEANING))
    # A meaning that lists the symbol's values must not take those words from the values themselves.
    values = {spaced(element).lower() for element in vocabulary.elements.get(symbol.result, ())}
    main, *asides = re.split(r"[,;:(]| (?=rather than|as opposed to)", symbol.meaning)
    for part in (main, *asides):
        tokens = [token for token in tokenize(part) if token.word not in values and token.mark is not Mark.ARTICLE]
        words = [token.word for token in tokens]
        if len(tokens) > 1 and words[-2] in ("after", "before") and symbol.result != "Bool":
            texts.append((tokens[-2:], QUALIFIED))
            tokens = tokens[:-2]
        if aliases := re.search(r"(?:called|known as) (.+)", part):
            texts += [(tokenize(alias), NAME) for alias in aliases[1].split(" or ")]
        else:
            texts.append((tokens, MEANING if part is main or symbol.result == "Bool" else HINT))
    if symbol.result in vocabulary.elements:
        texts.append((tokenize(spaced(symbol.result)), MEANING))
    if symbol.unit and not read_unit(symbol.unit):
        texts.append((tokenize(symbol.unit), HINT))
    return texts


def _words(concept: Concept, tokens: list[Token], trust: float, spread: Counter[str]) -> tuple[Word, ...]:
    tokens = [token for token in tokens if token.mark is not Mark.ARTICLE or concept.element] or tokens
    verb = next((index for index, token in enumerate(tokens) if token.mark is Mark.AUX), 0)
    subject = verb if concept.predicate and any(token.content for token in tokens[verb:]) else 0
    words, negated = [], False
    for index, token in enumerate(tokens):
        if token.lexical:
            weight = (1.0 if token.content or concept.element else LIGHT_WEIGHT) / (1 + math.log(spread[token.stem]))
        elif concept.element or token.number or trust == QUALIFIED or (trust == NAME and token.word in _PARTIES):
            weight = 2.0
        else:
            weight = 2 * LIGHT_WEIGHT if trust == NAME and token.mark in (Mark.PREPOSITION, *COMPARISONS) else 0.0
        words.append(Word(token, weight * (SUBJECT_WEIGHT if index < subject else 1), negated and concept.predicate))
        negated = negated or token.mark is Mark.NOT
    return tuple(words)
