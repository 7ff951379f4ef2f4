"""The document as the LLM sees it: labelled excerpts, in sections. The LLM names a label; code copies the quotation."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from verus_agent.documents import passage_line
from verus_agent.formalize.budget import PASSAGES_CHARS, SECTION_CHARS, clip, pack
from verus_agent.logic import Passage

MAX_EXCERPT_CHARS = 2_000
MAX_HEADING_CHARS = 200
MAX_WHOLE_SENTENCES = 2

# A short capitalised word before a full stop may be a title or an abbreviation, as in "Dr. Lee".
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<!\.\w\.)\s+(?=[\"“(]?[A-ZÀ-Þ])")


@dataclass(frozen=True, order=True)
class Excerpt:
    """A passage, or one sentence of a long one, so that explanations quote narrowly."""

    number: int
    passage: Passage = field(compare=False)
    text: str = field(compare=False)

    @property
    def label(self) -> str:
        return f"P{self.number}"

    @property
    def heading(self) -> str:
        return clip(" > ".join(self.passage.headings), MAX_HEADING_CHARS)

    @property
    def line(self) -> str:
        part = self.passage.model_copy(update={"text": self.text})
        return clip(f"{self.label}: {passage_line(part)}")


def excerpts_of(passages: Iterable[Passage]) -> tuple[Excerpt, ...]:
    parts = ((passage, text) for passage in passages for text in _parts(passage))
    return tuple(Excerpt(number, passage, text) for number, (passage, text) in enumerate(parts, 1))


def _parts(passage: Passage) -> list[str]:
    sentences = _SENTENCE_END.split(passage.text)
    if passage.kind == "row" or len(sentences) <= MAX_WHOLE_SENTENCES:
        sentences = [passage.text]
    return [
        part
        for sentence in sentences
        for part in ([sentence] if len(sentence) <= MAX_EXCERPT_CHARS else textwrap.wrap(sentence, MAX_EXCERPT_CHARS))
    ]


def quotation(sources: Sequence[Excerpt]) -> str:
    """The main source, with those next to it in the same passage that are cited too."""
    main = sources[0]
    cited = {source.number: source.text for source in sources if source.passage.id == main.passage.id}
    first = last = main.number
    while first - 1 in cited:
        first -= 1
    while last + 1 in cited:
        last += 1
    return " ".join(cited[number] for number in range(first, last + 1))


def passage_ids(excerpts: Iterable[Excerpt]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(excerpt.passage.id for excerpt in excerpts))


def show_excerpts(excerpts: Iterable[Excerpt]) -> str:
    """In the document's order, under their headings. Past the budget, the earlier ones given have the first claim."""
    kept: set[Excerpt] = set()
    headings: set[str] = set()
    room = PASSAGES_CHARS
    for excerpt in dict.fromkeys(excerpts):
        needed = size_of([excerpt]) if excerpt.heading not in headings else len(excerpt.line) + 1
        if needed <= room:
            kept.add(excerpt)
            headings.add(excerpt.heading)
            room -= needed
    lines = []
    for heading, run in groupby(sorted(kept), key=lambda excerpt: excerpt.heading):
        lines += [f"# {heading}"] if heading else []
        lines += [excerpt.line for excerpt in run]
    return "\n".join(lines)


def size_of(excerpts: Collection[Excerpt]) -> int:
    """Their length as shown."""
    headings = {excerpt.heading for excerpt in excerpts}
    return sum(len(excerpt.line) + 1 for excerpt in excerpts) + sum(len(heading) + 3 for heading in headings)


def sections_of(excerpts: Iterable[Excerpt]) -> list[list[Excerpt]]:
    """The document in pieces that fit a prompt, cut at headings where that is possible."""
    runs = [list(run) for _, run in groupby(excerpts, key=lambda excerpt: excerpt.heading)]
    return _gather(runs, SECTION_CHARS)


def regroup(excerpts: Sequence[Excerpt], links: Iterable[Iterable[Excerpt]]) -> list[list[Excerpt]]:
    """Sections in which linked excerpts, such as a rule and a distant exception, have moved to the first of them."""
    group = {excerpt: [excerpt] for excerpt in excerpts}
    paragraphs = (list(run) for _, run in groupby(excerpts, key=lambda excerpt: excerpt.passage.id))
    for link in (*paragraphs, *links):
        firsts = {group[excerpt][0] for excerpt in link if excerpt in group}
        joined = sorted(member for first in firsts for member in group[first])
        group.update(dict.fromkeys(joined, joined))
    return [
        sorted(batch)
        for section in sections_of(excerpts)
        for batch in _gather([group[excerpt] for excerpt in section if group[excerpt][0] == excerpt], PASSAGES_CHARS)
    ]


def _gather(groups: Sequence[list[Excerpt]], limit: int) -> list[list[Excerpt]]:
    """Whole groups within the limit; only a group that is too large by itself is cut."""
    whole = [excerpt for group in groups for excerpt in group]
    if size_of(whole) <= limit:
        return [whole] if whole else []
    pieces = [
        piece
        for group in groups
        for piece in ([group] if size_of(group) <= limit else pack(group, lambda excerpt: size_of([excerpt]), limit))
    ]
    return [[excerpt for piece in run for excerpt in piece] for run in pack(pieces, size_of, limit)]
