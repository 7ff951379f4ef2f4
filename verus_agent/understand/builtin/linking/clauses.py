"""Cuts a turn into clauses that state, suppose, ask or take back, and those into segments that bound a negation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import BREAKS, Mark
from verus_agent.understand.builtin.linking.tokens import Token

Mood = Literal["state", "suppose", "ask", "retract"]

_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you (?:please )?)?"
    r"(?:(?:show|give|tell|get|find) (?:me|us)|show|give|list|find|work out|figure out|calculate|compute|determine"
    r"|compare|explain|generate|suggest|describe|draft"
    r"|sketch|walk (?:me|us) through|draw up|come up with|check (?=if|whether)|minimi[sz]e|maximi[sz]e|plot"
    r"|i (?:want|need|would like) to (?:know|see)|i (?:wonder|am wondering|was wondering|am curious)|do you know"
    r"|any (?:way|chance|idea))(?: |$)"
)
_RETRACTION = re.compile(
    r"(?:forget|ignore|disregard|scratch|erase|delete|remove|clear|never mind|take back|reset|new case"
    r"|start (?:over|again|afresh))\b"
)
_FINDING_OUT = english.words("say tell me see check decide determine out determines decides affects")
_PARTICIPLES = english.words("been got had never not no")


@dataclass(frozen=True)
class Clause:
    mood: Mood
    span: range
    sentence: int
    opening: int = 0
    """Where a question's own words begin, after any fillers."""
    elliptical: bool = False
    """A question without a question word or a verb: "and for two?"."""


def segment_ids(tokens: Sequence[Token], bound: set[int], clauses: Sequence[Clause]) -> list[int]:
    """For each token, the number of its segment. No segment begins at a token in `bound`."""
    ids, current, starts = [], 0, {clause.span.start for clause in clauses}
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else token
        run_on = token.word in ("i", "we") and before.mark is None and before.word not in english.LIGHT
        if index in starts or (index not in bound and (token.mark in BREAKS or run_on)):
            current += 1
        ids.append(current)
    return ids


def find_clauses(tokens: Sequence[Token], bound: set[int], asks: bool) -> list[Clause]:
    """The clauses in order. With `asks`, the turn is taken to end in a question even if nothing marks one."""
    stops = [index + 1 for index, token in enumerate(tokens) if token.mark is Mark.STOP and index not in bound]
    sentences = [range(*edges) for edges in pairwise([0, *stops, len(tokens)])]
    sentences = [span for span in sentences if any(tokens[index].mark is not Mark.STOP for index in span)]
    clauses: list[Clause] = []
    for number, span in enumerate(sentences):
        found = list(_Sentence(tokens, span, number, bound).clauses())
        unasked = all(clause.mood in ("state", "suppose") for clause in found)
        forced = asks and span is sentences[-1] and all(clause.mood != "ask" for clause in clauses)
        if unasked and found[-1].mood == "state" and (forced or tokens[span[-1]].word == "?"):
            found[-1:] = _last_part_asks(tokens, found[-1], bound)
        clauses += found
    return clauses


def _last_part_asks(tokens: Sequence[Token], clause: Clause, bound: set[int]) -> list[Clause]:
    span = clause.span
    cut = max((i for i in span[:-2] if tokens[i].mark is Mark.COMMA and i not in bound), default=span.start)
    question = Clause("ask", range(cut, span.stop), clause.sentence, cut, elliptical=True)
    return [Clause("state", range(span.start, cut), clause.sentence), question] if cut > span.start else [question]


@dataclass(frozen=True)
class _Sentence:
    tokens: Sequence[Token]
    span: range
    number: int
    bound: set[int]

    def clauses(self) -> Iterator[Clause]:
        mood: Mood = "state"
        start = opening = self.span.start
        asked = False
        for index in self.span:
            following = None if index in self.bound else self._mood_at(index, mood, opening, asked)
            if following is None:
                continue
            cut = self._lead_in(index, start) if following == "ask" else index
            if cut > start:
                yield Clause(mood, range(start, cut), self.number, opening, self._about(mood, opening))
            mood, start, opening = following, cut, index
            asked = asked or mood == "ask"
        yield Clause(mood, range(start, self.span.stop), self.number, opening, self._about(mood, opening))

    def _about(self, mood: Mood, opening: int) -> bool:
        return mood == "ask" and self.tokens[opening].mark is Mark.ABOUT

    def _mood_at(self, index: int, mood: Mood, opening: int, asked: bool) -> Mood | None:
        """The mood of the clause that begins at a token, if one does."""
        token, fresh = self.tokens[index], self._fresh(index)
        after_request = mood == "ask" and self._only_request(opening, index)
        if token.mark is Mark.SUPPOSE or (
            token.mark is Mark.IF and not after_request and not self._means_whether(index, mood)
        ):
            return "suppose"
        if fresh and token.word == "say":
            return "suppose"
        if fresh and token.mark is not Mark.NOT and _RETRACTION.match(self._text(index)):
            return "retract"
        if after_request:
            return None
        if token.mark is Mark.ABOUT or self._asks(index, fresh, mood == "ask"):
            return "ask"
        if asked and token.word == "when" and not fresh:
            return "suppose"
        resumes = fresh and token.word in ("i", "we", "my", "our", "it") and self.tokens[index - 1].mark is not Mark.AND
        if (mood == "retract" and fresh and token.word in english.SUBJECTS) or (mood == "ask" and resumes):
            return "state"
        return None

    def _asks(self, index: int, fresh: bool, asking: bool) -> bool:
        token = self.tokens[index]
        after = self.tokens[index + 1] if index + 1 < self.span.stop else token
        before = self.tokens[index - 1] if index > self.span.start else None
        if token.mark is Mark.WH:
            if before and (before.mark is Mark.UNSURE or before.word == "is") and not fresh:
                return False
            if token.word in ("who", "which", "when", "where", "whom", "whether"):
                fronted = before is not None and before.mark is Mark.PREPOSITION and self._fresh(index - 1)
                statement = token.word in ("when", "where") and after.mark is not Mark.AUX
                return ((fresh or fronted) and not statement) or (
                    token.word == "which" and after.lexical and not asking
                )
            return fresh or not asking
        if fresh and _REQUEST.match(self._text(index)):
            return True
        if token.mark is not Mark.AUX or token.word in ("be", "been", "being", "having"):
            return False
        if after.word in ("i", "we") or (after.word in ("it", "there") and token.word in ("is", "would", "will")):
            return fresh or not (asking or (before and before.word in english.SUBJECTS))
        if not fresh or token.word == "am" or after.word in _PARTICIPLES:
            return False
        if token.word in ("have", "had", "has"):
            return after.word in english.SUBJECTS
        # After "and", a verb usually shares the subject before it.
        shared = before is not None and before.mark is Mark.AND and self.tokens[index - 2].mark is not Mark.COMMA
        questioning = self.tokens[self.span[-1]].word == "?" or before is None
        has_subject = after.mark is Mark.PRONOUN or after.word == "the"
        return has_subject if shared and index > self.span.start + 1 else has_subject or questioning

    def _means_whether(self, index: int, mood: Mood) -> bool:
        return mood == "ask" and self.tokens[index - 1].word in _FINDING_OUT

    def _fresh(self, index: int) -> bool:
        """Whether only fillers stand between a token and the last break."""
        for before in range(index - 1, self.span.start - 1, -1):
            if self.tokens[before].mark in BREAKS and before not in self.bound:
                return self.tokens[before].mark not in (Mark.IF, Mark.SUPPOSE, Mark.ABOUT)
            if self.tokens[before].mark not in (Mark.FILLER, Mark.ONLY):
                return False
        return True

    def _lead_in(self, index: int, start: int) -> int:
        """A question begins at the preposition in "on which day"."""
        fronted = index > start and self.tokens[index - 1].mark is Mark.PREPOSITION
        return index - 1 if fronted and self.tokens[index].mark is Mark.WH else index

    def _only_request(self, opening: int, index: int) -> bool:
        """Whether the question so far is no more than "can you tell me"."""
        said = " ".join(token.word for token in self.tokens[opening:index])
        request = _REQUEST.match(self._text(opening))
        return request is not None and len(said) <= request.end() + len("about")

    def _text(self, index: int) -> str:
        return " ".join(token.word for token in self.tokens[index : min(index + 8, self.span.stop)])
