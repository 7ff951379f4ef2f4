"""A Turn: the person's words with their links and clauses, and the conversation that they belong to."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from verus_agent.logic import Conversation, Symbol, Value
from verus_agent.logic.terms import symbols_in
from verus_agent.models.classifier import embed
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.clauses import Clause, find_clauses, segment_ids
from verus_agent.understand.builtin.linking.edits import with_edits
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.lexicon import Lexicon
from verus_agent.understand.builtin.linking.links import SURE, Link, best_cover, find_links
from verus_agent.understand.builtin.linking.persons import find_persons
from verus_agent.understand.builtin.linking.tokens import EDGE, Token, stems, tokenize
from verus_agent.understand.builtin.linking.vocabulary import spaced

Veto = tuple[int, str]
"""A token, and the name of a concept that it is not to be read as."""

MAX_VALUES_COMPARED = 50

_IDLE = stems(english.ASKING | {"add"})
_LISTING = (Mark.COMMA, Mark.AND, Mark.OR, Mark.ARTICLE)
_IN_LISTS = english.OWNING | english.words("nor in on for")
_CORRECTING = english.words(
    "sorry oops actually meant mean wait hang_on hold_on correction typo mistake instead make now change"
)


@dataclass(frozen=True)
class Doubt:
    """A reason not to answer yet. With a veto, reading the turn again gives the next best reading."""

    message: str
    veto: Veto | None = None
    unreadable: bool = False
    """The reading leaves out too much to be offered."""
    weight: Literal["always", "extra", "faint"] = "always"
    """`extra` and `faint` are about a fact that may have been missed, which cannot undo an answer that is settled."""
    guesses: tuple[tuple[str, Value, str], ...] = ()
    """Facts that the words may state, each with those words, to offer as further readings."""


@dataclass
class Turn:
    text: str
    lexicon: Lexicon
    conversation: Conversation
    asks: bool = False
    vetoes: frozenset[Veto] = frozenset()
    tokens: list[Token] = field(init=False)
    links: list[Link] = field(init=False)
    """Every candidate."""
    mentions: list[Link] = field(init=False)
    """The best links that do not overlap."""
    clauses: list[Clause] = field(init=False)

    def __post_init__(self) -> None:
        self.vocabulary = self.lexicon.vocabulary
        self.tokens = tokenize(self.text, self.lexicon.index.respell)
        found = find_links(self.tokens, self.lexicon)
        self.links = [link for link in found if not any(self.vetoed(i, link.concept.name) for i in link.tokens)]
        self.mentions = best_cover(self.links, len(self.tokens))
        self.tokens = with_edits(self.tokens, self.mentions, self.lexicon)
        self.named = {index for link in self.mentions if link.fit >= SURE for index in link.tokens}
        """The tokens that are part of a name, whatever else they could be."""
        self.guessed = {i for link in self.mentions for i in link.tokens if self.lexicon.index.guesses(self.tokens[i])}
        """The tokens that only the embeddings linked."""
        bound = {index for index in self.named if self.tokens[index].mark is not Mark.WH}
        bound |= self._inside_lists() | self._inside_ranges()
        clauses = find_clauses(self.tokens, bound, self.asks)
        self.persons = find_persons(self.tokens, clauses, self.conversation, self.vocabulary)
        self.clauses = list(self.persons.suppose_visitor(clauses))
        self._segments = segment_ids(self.tokens, bound, self.clauses)

    @cached_property
    def awaited(self) -> Symbol | None:
        """The symbol that the assistant has just asked for."""
        return self.vocabulary.kb.symbol_of(self.conversation.asking or "")

    @cached_property
    def last_goal(self) -> Symbol | None:
        """The symbol that the last question was about."""
        queries = [step.query for step in self.conversation.question]
        names = symbols_in(queries[-1].term or queries[-1].formula or "") if queries else ()
        return self.vocabulary.kb.symbol(names[0]) if names else None

    @property
    def open_inputs(self) -> list[Symbol]:
        return [each for each in self.vocabulary.symbols if each.role == "input" and self.known_value(each) is None]

    def anew(self, text: str) -> "Turn":
        """Other words, in the same conversation."""
        return Turn(text, self.lexicon, self.conversation)

    def known_value(self, symbol: Symbol) -> Value | None:
        """The latest value that the conversation has for a symbol."""
        known = dict(self.conversation.situation.facts)
        for step in self.conversation.question:
            known |= step.query.facts
        return next((known[term] for term in reversed(known) if self.vocabulary.kb.symbol_of(term) is symbol), None)

    def denied(self, link: Link) -> bool:
        """Whether a link comes right after a negation that is no part of its name."""
        return self.at(link.first - 1).mark is Mark.NOT and not link.concept.negative

    def vetoed(self, index: int, name: str) -> bool:
        return (index, name) in self.vetoes

    def at(self, index: int) -> Token:
        """The token at a place, or a stop beyond either end."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else EDGE

    def quote(self, indices: Iterable[int]) -> str:
        """The person's own words, from the first of these tokens to the last."""
        chosen = sorted(indices)
        return self.text[self.tokens[chosen[0]].start : self.tokens[chosen[-1]].end].strip(" ,.;:?!\n")

    def grammar(self, span: Iterable[int]) -> str:
        """The words of a span for matching cues, with `_` for each word of a name and `#` for each number."""
        return " ".join(
            "#"
            if token.number
            else "_"
            if index in self.named and token.content and token.word not in thesaurus.ALLOWED
            else token.word
            for index in span
            if (token := self.tokens[index]).mark is not Mark.STOP
        )

    def has(self, span: Iterable[int], words: Collection[str]) -> bool:
        return any(self.tokens[index].word in words for index in span)

    def clause_of(self, index: int) -> Clause:
        return next(clause for clause in self.clauses if index < clause.span.stop or clause is self.clauses[-1])

    def segment(self, index: int) -> list[int]:
        return [each for each in self.clause_of(index).span if self._segments[each] == self._segments[index]]

    def together(self, one: int, other: int) -> bool:
        return self._segments[one] == self._segments[other]

    def distance(self, one: int, other: int) -> float:
        """How far apart two tokens are: small words count little, and numbers and breaks much."""
        between = self.tokens[min(one, other) + 1 : max(one, other)]
        steps = sum(3.0 if token.number else 1.0 if token.content else 0.25 for token in between)
        return steps + 3 * abs(self._segments[one] - self._segments[other])

    def rivals(self, mention: Link) -> list[Link]:
        """The links on the same words, the mention itself among them."""
        own = {index for index in mention.tokens if self.tokens[index].lexical} or set(mention.tokens)
        return [link for link in self.links if own <= link.tokens <= own | self._small(link)]

    def listed(self, one: Link, other: Link) -> bool:
        """Whether two mentions are neighbours in a list of elements of one type."""
        gap = range(one.last + 1, other.first)
        alike = one.concept.element and other.concept.element and one.concept.type == other.concept.type
        joined = any(self.tokens[index].mark in (Mark.COMMA, Mark.AND, Mark.OR) for index in gap)
        plain = all(self.tokens[i].mark in _LISTING or self.tokens[i].word in _IN_LISTS for i in gap)
        return alike and plain and (joined or self.has(gap, english.words("nor")))

    def likeness(self, span: Iterable[int], symbol: Symbol) -> float:
        """How alike in meaning some words of the turn and a symbol are."""
        said, meant = embed([self.quote(span), symbol.meaning or symbol.name.replace("_", " ")])
        return float(said @ meant)

    def unknown(self, index: int) -> bool:
        """Whether a token is a content word that neither the vocabulary nor the rules have."""
        token = self.at(index)
        if self.at(index - 1).word == "a" and token.word in english.LIGHT_VERBS and self.at(index + 1).mark:
            return not self.lexicon.index.in_prose(token)
        if not token.content or token.person or token.word in thesaurus.TOTAL or token.stem in _IDLE:
            return False
        return not self.lexicon.index.in_prose(token) and self.lexicon.index.guesses(token)

    def unknown_after(self, index: int) -> bool:
        """Whether the next content word of the segment is unknown."""
        following = (each for each in self.segment(index) if each > index and self.tokens[each].content)
        return self.unknown(next(following, -1))

    def is_verb(self, index: int) -> bool:
        before = self.at(index - 1)
        if before.mark is Mark.FILLER or before.word.endswith("ly"):
            before = self.at(index - 2)
        follows = before.word in english.SUBJECTS | english.words("to not can could will would must who")
        inflected = self.tokens[index].word.endswith(("ed", "ing", "ly")) and before.mark is not Mark.ARTICLE
        transitive = (
            before.lexical
            and not self.unknown(index - 1)
            and (before.word.endswith("s") or self.at(index + 1).mark is Mark.ARTICLE)
        )
        return follows or inflected or transitive or self.tokens[index].word in english.IRREGULAR

    def unsure(self, index: int) -> bool:
        """Whether a token comes after "I don't know" in its segment."""
        return any(self.tokens[each].mark is Mark.UNSURE for each in self.segment(index) if each < index)

    def in_name(self, index: int) -> bool:
        """Whether a word such as "minimum" is part of a longer name that has such a word."""
        longer = (link for link in self.mentions if index in link.tokens and len(link.tokens) > 1 and link.fit >= SURE)
        longer = (link for link in longer if not self.has(range(link.first, link.last), {"can", "could"}))
        phrases = (phrase for link in longer for phrase in link.concept.phrases if len(phrase.words) > 1)
        own = self.tokens[index]
        return any(word.token.superlative or word.token.word == own.word for each in phrases for word in each.words)

    def standing(self, link: Link) -> float:
        """1 for a link that agrees with the best cover, and less for one whose words are better read otherwise."""
        for mention in self.mentions:
            if mention.tokens & link.tokens and mention.fit >= SURE and mention.concept is not link.concept:
                outdone = mention.worth > link.worth + 0.45 or (mention.concept.element and mention.fit > link.fit)
                if outdone:
                    return 0.5
        return 1.0

    def may_take(self, link: Link, eager: bool = True) -> bool:
        """Whether a number or a goal may keep a link's words from a mention that states something with them."""
        stating = [m for m in self.mentions if m.concept.states and m.fit >= SURE and m.tokens & link.tokens]
        return all(eager and link.worth >= each.worth - 0.25 for each in stating)

    def only_says_cost(self, link: Link) -> bool:
        """Whether a link rests on general words for a price that are not even the symbol's own."""
        said = {self.tokens[index].stem for index in link.tokens}
        return said <= stems(thesaurus.COST) and not any(link.concept in self.lexicon.holders.get(s, ()) for s in said)

    def asked_for(self, link: Link) -> bool:
        """Whether words come right after a question word, so that they name what is asked and not what is given."""
        start = min((each.first for each in self.mentions if each.tokens & link.tokens), default=link.first)
        for index in reversed(range(self.clause_of(link.first).span.start, min(start, link.first))):
            token = self.tokens[index]
            if token.mark is Mark.WH or token.superlative:
                return token.word not in ("why", "how come", "whether", "who")
            if token.number or (token.mark is Mark.PREPOSITION and token.word != "of") or index in self.named:
                break
        return False

    def corrects(self, index: int) -> bool:
        return self.has(range(index), _CORRECTING | {"no"})

    def revises(self, index: int) -> bool:
        """Whether a token is in a correction, a supposition or a follow-up: there a number replaces a known one."""
        clause = self.clause_of(index)
        denies = any(token.mark is Mark.NOT for token in self.tokens)
        return clause.mood == "suppose" or clause.elliptical or denies or self.has(clause.span, _CORRECTING)

    def closeness(self, span: Iterable[int], symbol: Symbol) -> float:
        """How alike in meaning some words are to a symbol, or to the closest of its values."""
        kind = symbol.arguments[-1] if symbol.result == "Bool" and symbol.arguments else symbol.result
        values = () if kind in self.vocabulary.people else self.vocabulary.elements.get(kind, ())
        names = [spaced(name).lower() for name in (symbol.name, *values[:MAX_VALUES_COMPARED])]
        said, *meant = embed([self.quote(span), symbol.meaning or names[0], *names])
        return max(float(said @ each) for each in meant)

    def _small(self, link: Link) -> set[int]:
        return {index for index in link.tokens if not self.tokens[index].lexical}

    def _inside_lists(self) -> set[int]:
        pairs = (pair for pair in pairwise(self.mentions) if self.listed(*pair))
        return {index for one, other in pairs for index in range(one.last + 1, other.first)}

    def _inside_ranges(self) -> set[int]:
        """The "and" of "between 1 and 5" and of "over 1 but under 5"."""
        return {
            index
            for index, token in enumerate(self.tokens)
            if token.word in ("and", "but") and self.at(index - 1).number
            if (self.at(index - 2).word == "between" and self.at(index + 1).number)
            or (self.at(index - 2).mark in english.COMPARISONS and self.at(index + 1).mark in english.COMPARISONS)
        }
