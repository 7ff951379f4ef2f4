"""A knowledge base in the making: its parts with their sources, the edits that change it, and its FO(·) text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from verus_agent.formalize.excerpts import Excerpt, quotation
from verus_agent.formalize.importing import ASSUMED
from verus_agent.formalize.vocabulary import Declaration, Vocabulary, annotation
from verus_agent.logic.terms import NAME, symbols_in

_RULE_HEAD = re.compile(rf"(?:[!∀][^:]*:\s*)*({NAME})\s*\(.*(?:<-(?!\d)|←)")
_INTERPRETED = re.compile(rf"({NAME})\s*(?::=|:>|≜|:⊇)")


@dataclass(frozen=True)
class Sentence:
    formula: str
    sources: tuple[Excerpt, ...] = ()
    """The main one first."""
    flags: tuple[str, ...] = ()
    wording: str = ""
    """What to quote, where that is not its sources: an assumption, or a corrected passage."""

    @property
    def text(self) -> str:
        return self.wording or (quotation(self.sources) if self.sources else "")

    @property
    def symbols(self) -> tuple[str, ...]:
        interpreted = _INTERPRETED.match(self.formula)
        return (interpreted[1],) if interpreted else symbols_in(self.formula)

    @property
    def defines(self) -> str | None:
        """The head, if it is a rule of a definition."""
        head = _RULE_HEAD.match(self.formula)
        return head[1] if head else None

    def flagged(self, flag: str) -> "Sentence":
        return replace(self, flags=tuple(dict.fromkeys((*self.flags, flag))))


RemarkKind = Literal["not a rule", "in vocabulary", "left out", "drop", "contradiction"]


@dataclass(frozen=True)
class Remark:
    """What is said of excerpts instead of, or beside, a sentence."""

    kind: RemarkKind
    sources: tuple[Excerpt, ...]
    reason: str = ""
    symbols: tuple[str, ...] = ()


@dataclass
class Edit:
    """What one reply asks for."""

    declarations: list[Declaration] = field(default_factory=list)
    added: list[Sentence] = field(default_factory=list)
    replaced: dict[Sentence, list[Sentence]] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    wrong_examples: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, edits: Iterable["Edit"]) -> "Edit":
        """Several as one. Where two replace a sentence, the first wins."""
        whole = cls()
        for edit in edits:
            whole.declarations += edit.declarations
            whole.added += edit.added
            whole.replaced = edit.replaced | whole.replaced
            whole.remarks += edit.remarks
            whole.wrong_examples |= edit.wrong_examples
        return whole

    @property
    def written(self) -> list[Sentence]:
        return [*self.added, *(sentence for sentences in self.replaced.values() for sentence in sentences)]

    @property
    def changes_logic(self) -> bool:
        return bool(self.declarations or self.added or self.replaced)


Part = Declaration | Sentence


@dataclass(frozen=True)
class Draft:
    excerpts: tuple[Excerpt, ...]
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    sentences: tuple[Sentence, ...] = ()
    remarks: tuple[Remark, ...] = ()

    def edited(self, edit: Edit, *, shrink: bool = True) -> "Draft":
        sentences = [new for old in self.sentences for new in edit.replaced.get(old, [old])]
        return Draft(
            self.excerpts,
            self.vocabulary.declaring(edit.declarations, shrink=shrink),
            _distinct([*sentences, *edit.added]),
            tuple(dict.fromkeys((*self.remarks, *edit.remarks))),
        )

    def without(self, parts: Iterable[Part]) -> "Draft":
        gone = set(parts)
        kept = tuple(sentence for sentence in self.sentences if sentence not in gone)
        return replace(self, vocabulary=self.vocabulary.without(gone), sentences=kept)

    def remarking(self, *remarks: Remark) -> "Draft":
        return self.edited(Edit(remarks=list(remarks)))

    def mentioning(self, symbols: Iterable[str]) -> list[Sentence]:
        names = set(symbols)
        return [sentence for sentence in self.sentences if not names.isdisjoint(sentence.symbols)]

    def unaccounted(self) -> list[Excerpt]:
        """The excerpts that no sentence cites and no remark explains."""
        cited = {source for sentence in self.sentences for source in sentence.sources}
        explained = {source for remark in self.remarks if remark.kind != "contradiction" for source in remark.sources}
        return [excerpt for excerpt in self.excerpts if excerpt not in cited and excerpt not in explained]

    def lines(self) -> list[tuple[str, Part | None]]:
        """The FO(·) file, each line with the part that it belongs to."""
        used = {name for sentence in self.sentences for name in re.findall(NAME, sentence.formula)}
        for remark in self.remarks:
            if remark.kind == "left out":
                used.update(remark.symbols, self.vocabulary.decided_by(remark.sources))
        # An outcome that no passage decides would answer "it depends" where the truth is "not covered".
        symbols = [s for s in self.vocabulary.symbols.values() if s.name in used or s.role in ("input", "")]
        declarations: list[Declaration] = [*self.vocabulary.types.values(), *symbols]
        lines: list[tuple[str, Part | None]] = [("vocabulary V {", None)]
        lines += [(f"    {declared.code}", declared) for declared in declarations]
        lines += [("}", None), ("", None), ("theory T:V {", None)]
        for block in self._blocks():
            lines += _definition_lines(block) if block[0].defines else _sentence_lines(block[0], "    ")
            lines.append(("", None))
        return [*lines[: -1 if self.sentences else None], ("}", None)]

    def _blocks(self) -> list[list[Sentence]]:
        """A sentence alone, or a whole definition: two blocks for one symbol would each claim to be complete."""
        uses: dict[str, set[str]] = {}
        for sentence in self.sentences:
            if sentence.defines:
                uses.setdefault(sentence.defines, set()).update(sentence.symbols)
        reach = {head: _reachable(head, uses) for head in uses}
        blocks: dict[object, list[Sentence]] = {}
        for sentence in self.sentences:
            head = sentence.defines
            recursive_with = frozenset(other for other in reach[head] if head in reach[other]) if head else None
            blocks.setdefault(recursive_with or sentence, []).append(sentence)
        return list(blocks.values())


def _reachable(head: str, uses: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    frontier = {head}
    while frontier:
        reached |= frontier
        frontier = {used for name in frontier for used in uses[name] if used in uses} - reached
    return reached


def _distinct(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    """One sentence for each formula, with the sources of all; a stated one wins over an assumed one."""
    by_formula: dict[str, Sentence] = {}
    for sentence in sentences:
        first = by_formula.get(sentence.formula, sentence)
        first = first if first.sources else sentence
        by_formula[sentence.formula] = replace(first, sources=tuple(dict.fromkeys(first.sources + sentence.sources)))
    return tuple(by_formula.values())


def _sentence_lines(sentence: Sentence, indent: str) -> list[tuple[str, Part | None]]:
    text = (ASSUMED if "assumed" in sentence.flags else "") + sentence.text
    quoted = [annotation(text)] if text and not _INTERPRETED.match(sentence.formula) else []
    return [(indent + line, sentence) for line in (*quoted, sentence.formula)]


def _definition_lines(rules: list[Sentence]) -> list[tuple[str, Part | None]]:
    inner = [line for rule in rules for line in _sentence_lines(rule, " " * 8)]
    return [("    {", rules[0]), *inner, ("    }", rules[-1])]
