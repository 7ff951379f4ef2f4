"""Words that take something out of the case, "remove A" and "swap A for B", are read as denials of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.lexicon import Lexicon
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.tokens import Token

_OWN = r"(?: (?:the|my|our|that))?$"
_REMOVES = re.compile(
    rf"\b(?:remov(?:e|ed|ing)|drop(?:ped|ping)?|skip(?:ped|ping)?|omit|ditch|cancel|(?:take|took|leave|left) o(?:ff|ut)"
    rf"|(?:get|got) rid of){_OWN}"
)
_SWAPS = re.compile(
    rf"\b(?:swap(?:ped|ping)?|replac(?:e|ed|ing)|(?:ex)?chang(?:e|ed|ing)|switch(?:ed|ing)?|trade)(?: out| from)?{_OWN}"
)
_TAKES = re.compile(rf"\b(?:take|took|leave|left){_OWN}")
_IN_ITS_PLACE = ("for", "with", "to", "by")


def with_edits(tokens: Sequence[Token], mentions: Sequence[Link], lexicon: Lexicon) -> list[Token]:
    """The tokens, with each such verb marked as a negation, and the "for" of a swap as the end of its reach."""
    marks = dict(_marks(tokens, [each for each in mentions if each.fit >= SURE and each.concept.states], lexicon))
    return [replace(token, mark=marks[index]) if index in marks else token for index, token in enumerate(tokens)]


def _marks(tokens: Sequence[Token], stating: list[Link], lexicon: Lexicon) -> Iterator[tuple[int, Mark]]:
    vocabulary = lexicon.vocabulary
    for link in stating:
        concept = link.concept
        member = concept.element and vocabulary.sets_of(concept.type or "") and concept.type not in vocabulary.people
        option = concept.symbol is not None and concept.input and not vocabulary.of_person(concept.symbol)
        split = any(token.word in ("off", "out") for token in tokens[link.last + 1 : link.last + 2])
        verb = _verb(tokens, link, _TAKES if split else _REMOVES)
        # Where the rules themselves speak of removing things, it is no edit.
        if verb is not None and (member or option) and tokens[verb].stem not in lexicon.holders:
            yield verb, Mark.NOT
    for old, new in pairwise(stating):
        joint = next((i for i in range(old.last + 1, new.first) if tokens[i].word in _IN_ITS_PLACE), None)
        alike = old.concept.element and old.concept.type == new.concept.type not in vocabulary.people
        if alike and joint and new.first - old.last < 5 and (verb := _verb(tokens, old, _SWAPS)) is not None:
            yield from ((verb, Mark.NOT), (joint, Mark.JOIN))


def _verb(tokens: Sequence[Token], link: Link, pattern: re.Pattern[str]) -> int | None:
    """The place of the verb that a link is the object of."""
    before = " ".join(token.word.replace(" ", "_") for token in tokens[: link.first])
    found = pattern.search(before)
    return before[: found.start()].count(" ") if found else None
