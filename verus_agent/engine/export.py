"""The text of a knowledge base, mended only where stock IDP-Z3 would refuse or misread it."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import any_of
from verus_agent.engine.language.source import Statement, split
from verus_agent.engine.language.tokens import (
    AGGREGATES,
    CLOSING,
    END,
    LOOKALIKES,
    OPENING,
    Token,
    compound_terms,
    spell,
    spell_out_memberships,
    tokenize,
)
from verus_agent.engine.language.vocabulary import NUMERIC
from verus_agent.engine.limits import ANALYSIS_SECONDS
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.tasks.undefined import hazards

_MISREAD = re.compile(r"(not|total|partial|forall).*|ast|ctx|abs|Concept|relevant|goal_symbol")
_OPEN_TYPE = "// {0} is an open type. Here it is closed with one unknown element, which can prove too much."


def export(compiled: Compiled) -> str:
    return _Exporter(compiled).text()


class _Exporter:
    def __init__(self, compiled: Compiled) -> None:
        self.compiled, self.vocabulary = compiled, compiled.vocabulary
        self.tokens = tokenize(compiled.code)
        self.edits = {token: token.text for token in self.tokens if compiled.code[token.start] in LOOKALIKES}
        self.taken = {token.name for token in self.tokens}
        self.clock = Clock(ANALYSIS_SECONDS)

    def text(self) -> str:
        source = split(self.compiled.code)
        self._rename()
        self._mend_notes([token for token in self.tokens if token.kind != "comment"])
        self._close_types(source.declarations)
        for statement in source.statements:
            self._apply_names(statement.tokens)
            self._spell_out(statement.tokens)
            self._mend_divisions(statement)
            self._bracket(statement.tokens)
        for comment in (token for token in self.tokens if token.text.startswith("/*")):
            self.edits[comment] = "".join(f"// {line.strip()}\n" for line in comment.text[2:-2].splitlines())
        parts, position = [], 0
        for token in sorted(self.edits, key=lambda token: token.start):
            parts += [self.compiled.code[position : token.start], self.edits[token]]
            position = token.end
        return "".join([*parts, self.compiled.code[position:], self._missing_theory()]).removeprefix("\ufeff")

    def _now(self, token: Token) -> str:
        return self.edits.get(token, token.text)

    def _fresh(self, name: str) -> str:
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def _rename(self) -> None:
        vocabulary = self.vocabulary
        declared = {*vocabulary.sorts, *vocabulary.symbols, *vocabulary.elements}
        unsafe = {name for name in declared if _MISREAD.fullmatch(name)}
        # The library itself declares `is_X` for each element X.
        unsafe |= {name for name in declared if name.startswith("is_") and name[3:] in vocabulary.elements}
        unsafe |= {token.text for token in self.tokens if token.kind == "name" and token.text.startswith("not")}
        # Only a type's name can be taken for the words `total` and `partial`.
        unsafe -= {name for name in unsafe if name.startswith(("total", "partial")) and name not in vocabulary.sorts}
        names = {name: self._fresh(f"the_{name}") for name in sorted(unsafe)}
        for token in self.tokens:
            if token.name in names:
                self.edits[token] = token.text.replace(token.name, names[token.name])

    def _mend_notes(self, tokens: Sequence[Token]) -> None:
        """Stock takes one annotation in a row, none on a type or an interpretation, and a colon as a key."""
        notes: list[Token] = []
        for index, token in enumerate(tokens):
            if token.kind == "note":
                notes.append(token)
            elif notes:
                following = tokens[index + 1].text if index + 1 < len(tokens) else ""
                text = " ".join(note.text[1:-1].removeprefix("reading:") for note in notes)
                self.edits |= dict.fromkeys(notes, "")
                if following in (":=", ":>") or token.text == "}" or (token.text == "type" and following != ":"):
                    self.edits[notes[0]] = f"// {' '.join(text.split())}\n"
                else:
                    self.edits[notes[0]] = f"[reading:{text}]" if re.search(r":|^\s*(/|$)", text) else f"[{text}]"
                notes = []

    def _close_types(self, declarations: Sequence[Token]) -> None:
        for (keyword, token), following in zip(pairwise(declarations), [*declarations[2:], END], strict=False):
            sort = self.vocabulary.sorts.get(token.text) if keyword.text == "type" else None
            if sort and sort.root in NUMERIC and following.text not in (":=", "<:"):
                # Stock cannot tell from a structure that the elements are numbers.
                self.edits[token] = f"{self._now(token)} <: {sort.root}"
            elif sort and sort.open:
                name = self._now(token)
                named = [self._fresh(f"{name}_{number + 1}") for number in range(len(self.vocabulary.named(sort.name)))]
                elements = ", ".join([*named, self._fresh(f"unknown_{name}")])
                self.edits[token] = f"{name} := {{{elements}}} {_OPEN_TYPE.format(name)}\n"

    def _apply_names(self, tokens: Sequence[Token]) -> None:
        for token, following in zip(tokens, [*tokens[1:], END], strict=True):
            if token.name and self.vocabulary.is_name(token.name) and following.text != "(":
                self.edits[token] = f"{self._now(token)}()"

    def _spell_out(self, tokens: Sequence[Token]) -> None:
        spelled = spell_out_memberships([token._replace(text=self._now(token)) for token in tokens])
        for token, (_, parts) in zip(tokens, groupby(spelled, key=lambda part: part.start), strict=True):
            if (text := " ".join(part.text for part in parts)) != self._now(token):
                self.edits[token] = f"{text} "

    def _bracket(self, tokens: Sequence[Token]) -> None:
        for first, last in compound_terms(tokens):
            self.edits[tokens[first]] = f"({self._now(tokens[first])}"
            self.edits[tokens[last]] = f"{self._now(tokens[last])})"

    def _mend_divisions(self, statement: Statement) -> None:
        """Stock wants a division last in its product, and its divisor guarded within the sentence."""
        tokens = statement.tokens
        slashes = [index for index, token in enumerate(tokens) if token.text == "/"]
        if not slashes:
            return
        program, formula = self.compiled.program, spell(tokens)
        rule = next(rule.id for rule in program.rules.values() if rule.formula == formula)
        rounds_down = any(f.kind == "integer-division" and rule in f.rules for f in program.findings)
        is_guarded = self._is_guarded(rule)
        for index in reversed(slashes):
            last = _operand_end(tokens, index + 1)
            divisor = tokens[index + 1 : last + 1]
            if not is_guarded and any(token.name for token in divisor):
                text = spell([token._replace(text=self._now(token)) for token in divisor])
                self.edits |= dict.fromkeys(divisor, "")
                self.edits[divisor[0]] = f"(if {text} = 0 then 1 else {text})"
            if last + 1 < len(tokens) and tokens[last + 1].text in ("*", "/", "%"):
                first = tokens[_product_start(tokens, index)]
                self.edits[first] = ("(" if rounds_down else "(1.0 * ") + self._now(first)
                self.edits[tokens[last]] = self._now(tokens[last]) + ")"

    def _is_guarded(self, rule: str) -> bool:
        own = [constraint.formula for constraint in self.compiled.theory.constraints if rule in constraint.rules]
        with self.clock.at_most(1):
            undefined = any_of(condition for formula in own for _, condition in hazards(formula))
            return not Solver(self.compiled.encoder, [undefined], self.clock).possible()
        return False

    def _missing_theory(self) -> str:
        words = [token.text for token in self.tokens if token.kind != "comment"]
        if "theory" in words:
            return ""
        name = words[words.index("vocabulary") + 1] if "vocabulary" in words else "{"
        return f"\ntheory T:{'V' if name == '{' else name} {{}}\n"


def _partner(tokens: Sequence[Token], index: int) -> int:
    """The bracket that matches this one."""
    step, depth = 1 if tokens[index].text in OPENING else -1, 0
    while depth := depth + (tokens[index].text in OPENING) - (tokens[index].text in CLOSING):
        index += step
    return index


def _operand_end(tokens: Sequence[Token], index: int) -> int:
    while tokens[index].text in ("-", "#"):
        index += 1
    if tokens[index].text == "if":
        # It takes everything to its right.
        while index + 1 < len(tokens) and tokens[index + 1].text not in CLOSING:
            index = _partner(tokens, index + 1) if tokens[index + 1].text in OPENING else index + 1
        return index
    if tokens[index].name and index + 1 < len(tokens) and tokens[index + 1].text in OPENING:
        index += 1
    return _partner(tokens, index) if tokens[index].text in OPENING else index


def _product_start(tokens: Sequence[Token], index: int) -> int:
    while index > 0 and tokens[index].text in ("*", "/", "%"):
        index -= 1
        if tokens[index].text in CLOSING:
            index = _partner(tokens, index)
            before = tokens[index - 1]
            index -= index > 0 and (before.kind == "name" or before.text in ("#", *AGGREGATES))
        index -= index > 1 and tokens[index - 1].text == "-" and not tokens[index - 2].ends_operand
        if index == 0 or tokens[index - 1].text not in ("*", "/", "%"):
            break
        index -= 1
    return index
