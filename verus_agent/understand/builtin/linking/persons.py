"""Whom each stretch of a turn is about, and whose case the conversation holds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from verus_agent.logic import Conversation
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.clauses import Clause, find_clauses
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.tokens import EDGE, Token, stems, tokenize
from verus_agent.understand.builtin.linking.vocabulary import Vocabulary

LONGEST_NAME = 4

_RELATIONS = [stems(group) for group in thesaurus.RELATIONS]
_SINGULAR = english.words("he she him his her hers")
_STRANGERS = english.words("guy bloke lady stranger")
_PAYING = english.words("pay owe charged spend")
_BEFORE_A_VERB = english.words("can could will would should must may do does did")
_VERBS = english.LIGHT_VERBS.union(english.IRREGULAR)
_OPENS = (*english.BREAKS, Mark.FILLER, Mark.AUX, Mark.WH)


@dataclass(frozen=True)
class Person:
    noun: str
    """A stem. Empty for a stranger."""
    words: str = field(default="", compare=False)

    @property
    def names(self) -> frozenset[str]:
        """The stems by which rules may speak of this person: a son is a child."""
        return next((group for group in _RELATIONS if self.noun in group), frozenset())


ME = Person("i", "you")
STRANGER = Person("", "someone else")


@dataclass(frozen=True)
class Persons:
    about: list[Person | None]
    """For each token, the person last made the subject in its sentence."""
    asked: Person | None
    """Whom the question is about."""
    holder: Person | None
    """Whom the stated facts are about."""
    introduced: bool
    """In this turn, the speaker says something of themselves."""
    asked_before: Person | None = None

    @property
    def visitor(self) -> Person | None:
        """The person asked about, if the stated facts are someone else's."""
        return self.asked if self.holder and self.asked != self.holder else None

    def suppose_visitor(self, clauses: Sequence[Clause]) -> Iterator[Clause]:
        """What is said of a visitor holds for the question about them, and does not replace the holder's facts."""
        for clause in clauses:
            if clause.mood != "state" or self.visitor in (None, ME):
                yield clause
                continue
            theirs = {index: self.about[index] == self.visitor for index in clause.span}
            cuts = [index for index in clause.span[1:] if theirs[index] != theirs[index - 1]]
            for start, stop in pairwise([clause.span.start, *cuts, clause.span.stop]):
                yield replace(clause, span=range(start, stop), mood="suppose" if theirs[start] else "state")


def find_persons(
    tokens: Sequence[Token], clauses: Sequence[Clause], conversation: Conversation, vocabulary: Vocabulary
) -> Persons:
    holder = last = asked = None
    for text in conversation.turns:
        said = tokenize(text)
        parts = find_clauses(said, set(), asks=False)
        earlier = _going_on(_read(said, parts, last, vocabulary), parts, asked)
        asked = earlier.asked
        if conversation.stated and any(part.mood == "state" for part in parts):
            holder = holder or earlier.holder
        last = next((each for each in reversed(earlier.about) if each not in (None, ME)), last)
    persons = _going_on(_read(tokens, clauses, last, vocabulary), clauses, asked)
    return replace(persons, holder=holder or persons.holder, asked_before=asked)


def _going_on(persons: Persons, clauses: Sequence[Clause], asked: Person | None) -> Persons:
    """A reply or a follow-up that names nobody else is about the person last asked about."""
    complete = any(clause.mood == "ask" and not clause.elliptical for clause in clauses)
    if complete or asked in (None, ME) or not set(persons.about) <= {None, asked}:
        return persons
    return replace(persons, about=[asked] * len(persons.about), asked=asked, holder=asked)


def in_the_rules(person: Person, vocabulary: Vocabulary) -> bool:
    """Whether the rules have inputs of their own for such a person, as for a partner or a child."""
    return not person.names.isdisjoint(vocabulary.described.values())


def _read(tokens: Sequence[Token], clauses: Sequence[Clause], last: Person | None, vocabulary: Vocabulary) -> Persons:
    asking = [index for clause in clauses if clause.mood == "ask" for index in clause.span]
    stating = [index for clause in clauses if clause.mood == "state" for index in clause.span]
    about = list(_subjects(tokens, set(stating), last))

    def first(places: Sequence[int]) -> Person | None:
        named = (about[index] for index in places)
        return next((each for each in named if each and each != ME and not in_the_rules(each, vocabulary)), None)

    words = {tokens[index].word for index in asking}
    # One also pays for other people.
    mine = bool(words & {"i", "my", "mine"}) and not words & _PAYING
    elliptical = any(clause.elliptical for clause in clauses)
    asked = first(asking) or (ME if mine else first(range(len(tokens))) if elliptical else None)
    introduced = any(about[index] == ME and _describes(tokens, index) for index in stating)
    speaks = ME if ME in about else None
    return Persons(about, asked, ME if introduced else asked or first(stating) or speaks, introduced)


def _describes(tokens: Sequence[Token], index: int) -> bool:
    return tokens[index].number or (
        tokens[index].word in ("am", "mine") and not _at(tokens, index + 1).word.endswith("ing")
    )


def _subjects(tokens: Sequence[Token], stating: Collection[int], last: Person | None) -> Iterator[Person | None]:
    current, end = None, -1
    for index, token in enumerate(tokens):
        before, after = _at(tokens, index - 1), _at(tokens, index + 1)
        if index <= end:
            pass
        elif found := _someone(tokens, index, index in stating):
            last, end = found
            described = _at(tokens, end + 1).word in ("who", "'s", "is", "has")
            if described or (token.word != "a" and (before.mark in _OPENS or before.word in ("for", "that"))):
                current = last
        elif token.word in english.SELF and not (token.word == "me" and after.mark is Mark.AUX):
            # After "mine", "he" may as well be what the speaker owns.
            current, last = ME, None if token.word == "mine" else last
        elif token.word in _SINGULAR:
            current = last or current
        elif token.mark is Mark.STOP or (before.mark in english.BREAKS and token.word in ("the", "it", "there")):
            current = None
        # In "with my pregnant wife", only the words before the noun are about her.
        yield last if index < end else current


def _someone(tokens: Sequence[Token], start: int, stating: bool) -> tuple[Person, int] | None:
    """The person in "my little brother", "a friend" or "the other guest", and the last token of that."""
    opener, before = tokens[start].word, _at(tokens, start - 1)
    if opener in ("someone", "somebody"):
        return (STRANGER, start) if stating else None
    acts = before.mark in english.BREAKS or before.word == "by"
    other = (opener == "another" and acts) or (opener == "the" and _at(tokens, start + 1).word == "other")
    oneself = opener == "a" and (before.word in english.BE or before.word in ("as", "not") or not stating)
    if oneself or not (other or opener in english.OWNING or opener in ("a", "the")):
        return None
    for index in range(start + 1 + (other and opener == "the"), min(start + 1 + LONGEST_NAME, len(tokens))):
        token, after = tokens[index], _at(tokens, index + 1)
        verb = before.word in _BEFORE_A_VERB or after.word.endswith(("s", "ed")) or after.word in _VERBS
        if not after.lexical or verb or after.capital:
            if token.word in _STRANGERS or (token.person and (other or (opener == "a" and before.word == "by"))):
                return (STRANGER, index) if stating else None
            if opener != "the" and any(token.stem in group for group in _RELATIONS):
                return Person(token.stem, f"your {token.word}"), index
        if token.mark:
            break
    return None


def _at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE
