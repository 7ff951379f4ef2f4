"""A case that two knowledge bases decide differently, or the proof that there is none.

Terms are matched by name. First comes a case whose inputs both allow and whose outcome each fixes in its own way, as
that is the easiest to read. Failing that, the two are the same exactly when each scenario of one, cut down to the
terms that they share, is also a scenario of the other.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import (
    BOUND,
    Atom,
    Call,
    Node,
    all_of,
    differ,
    equal,
    is_op,
    leaves,
    make,
    negate,
    rewrite,
    substitute,
    symbol_of,
)
from verus_agent.engine.language.program import Program
from verus_agent.engine.language.vocabulary import BUILT_IN, NUMERIC, Vocabulary, show
from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.cores import minimal
from verus_agent.engine.solving.simplify import propagate_values
from verus_agent.engine.solving.solver import Model, Solver
from verus_agent.engine.solving.theory import Constraint
from verus_agent.engine.tasks.case import Case, Focus
from verus_agent.engine.tasks.scenarios import fixed_values, natural_model
from verus_agent.logic import Difference, Facts, Query, Role

OUTCOME_SECONDS = 3.0
_OTHER = "′"
"""Ends the name of a type or symbol of the other knowledge base. No author's name can."""

_Leaf = Atom | Call
_Fact = tuple[str, Node]


def diff(before: Compiled, after: Compiled, timeout: float) -> dict[str, Any]:
    clock = Clock(timeout)
    forward, backward = _Pair(before, after, clock), _Pair(after, before, clock)
    try:
        if found := forward.other_outcome() or forward.lost_scenario():
            return found.model_dump()
        if found := backward.lost_scenario():
            return found.model_copy(update={"before": found.after, "after": found.before}).model_dump()
    except UndecidedError:
        return Difference(status="timeout").model_dump()
    return Difference(status="same").model_dump()


class _Pair:
    """One knowledge base, with another translated into its vocabulary."""

    def __init__(self, own: Compiled, other: Compiled, clock: Clock) -> None:
        self.own, self.other, self.clock = _Side(own, clock), _Side(other, clock), clock
        mine, theirs = own.vocabulary, other.vocabulary
        self.common = [key for key, term in self.own.terms.items() if self._matches(key, term)]
        self.vocabulary = Vocabulary(
            {
                self._sort(name): replace(sort, name=self._sort(name), root=self._sort(sort.root))
                for name, sort in theirs.sorts.items()
            }
            | mine.sorts,
            mine.symbols
            | {
                name + _OTHER: symbol.model_copy(
                    update={
                        "name": name + _OTHER,
                        "arguments": tuple(map(self._sort, symbol.arguments)),
                        "result": self._sort(symbol.result),
                    }
                )
                for name, symbol in theirs.symbols.items()
            },
            {name: self._sort(root) for name, root in theirs.elements.items()} | mine.elements,
        )
        self.case = Case(Compiled("", Program(self.vocabulary)), Query(task="satisfy"), clock)

    def other_outcome(self) -> Difference | None:
        inputs = {key for key in self.common if self._role(key) == "input"}
        theirs = self._translation(inputs)
        focus = self._focus([*self.own.formulas, *self._translated(theirs, inputs)])
        for key in self.common:
            if self._role(key) == "derived":
                with self.clock.at_most(OUTCOME_SECONDS):
                    apart = differ(self.own.terms[key], rewrite(self.other.terms[key], theirs))
                    model = natural_model(focus, apart)
                    if (
                        model
                        and (found := self._describe(self._inputs(model, theirs), [key]))
                        and found.before
                        and found.after
                    ):
                        return found
        return None

    def lost_scenario(self) -> Difference | None:
        """A scenario of this knowledge base that the other does not have."""
        shared = set(self.common)
        theirs = self._translation(shared)
        known = set(self.own.formulas)
        changed = [formula for formula in self._translated(theirs, shared) if formula not in known]
        defined, conditions = self._split_definitions(changed)
        focus = self._focus([*self.own.formulas, *defined])
        settled = set(leaves(*defined))
        private = [leaf for leaf in leaves(*conditions) if _is_private(leaf) and leaf not in settled]
        if any(isinstance(leaf, Call) or self.vocabulary.sorts[leaf.sort].open for leaf in private):
            # No formula of first-order logic says "there is no such function".
            raise UndecidedError
        bound: dict[Node, Node] = {leaf: Atom(BOUND + leaf.key, leaf.sort) for leaf in private}
        typed = [self.vocabulary.sorts[leaf.sort].contains(bound[leaf]) for leaf in private if leaf.sort != "Bool"]
        fails = make("forall", *bound.values(), negate(all_of([*typed, substitute(all_of(conditions), bound)])))
        if (model := natural_model(focus, fails)) is None:
            return None
        outcomes = [key for key in self.common if self._role(key) != "input"]
        whole = [(key, value) for key, term in self.own.terms.items() if (value := model.value(term)) is not None]
        inputs = [(key, value) for key, value in whole if key not in outcomes and self._role(key) == "input"]
        return self._describe(inputs, outcomes) or self._describe(whole, []) or Difference(status="different")

    def _split_definitions(self, formulas: Sequence[Node]) -> tuple[list[Node], list[Node]]:
        """Set apart the formulas that merely name a value, which spares the solver a quantifier."""
        known, rest = propagate_values(formulas)
        defined = [equal(term, value) for term, value in known.items() if _is_private(term) and term.sort in BUILT_IN]
        rest += (fact for term, value in known.items() if (fact := equal(term, value)) not in defined)
        while True:
            settled = set(leaves(*defined))
            ready = next((formula for formula in rest if self._only_defines(formula, settled)), None)
            if ready is None:
                return defined, rest
            defined.append(rest.pop(rest.index(ready)))

    def _only_defines(self, formula: Node, settled: set[_Leaf]) -> bool:
        unsettled = [leaf.key for leaf in leaves(formula) if _is_private(leaf) and leaf not in settled]
        return is_op(formula, "=") and unsettled == [self.case.theory.defines(formula)]

    def _describe(self, facts: Sequence[_Fact], outcomes: Sequence[str]) -> Difference | None:
        """The fewest of the facts that show a difference, if they do."""
        mine, theirs = self.own.decides(facts, outcomes), self.other.decides(facts, outcomes)
        if mine is None or theirs is None:
            refusing = self.own if mine is None else self.other
            if mine is None and theirs is None:
                return None
            facts = minimal(facts, lambda some: refusing.decides(some, []) is None)
            allowed = {"after" if mine is None else "before": Facts()}
            return Difference(status="different", facts=self._shown(facts)).model_copy(update=allowed)
        key = next((key for key in outcomes if mine.get(key) != theirs.get(key)), None)
        if key is None:
            return None
        results = [{key: side[key]} if key in side else {} for side in (mine, theirs)]
        facts = minimal(facts, lambda some: [side.decides(some, [key]) for side in (self.own, self.other)] == results)
        first, second = (self._shown(list(result.items())) for result in results)
        return Difference(status="different", facts=self._shown(facts), before=first, after=second)

    def _inputs(self, model: Model, theirs: Callable[[_Leaf], Node]) -> list[_Fact]:
        terms = {key: rewrite(term, theirs) for key, term in self.other.terms.items()} | self.own.terms
        values = ((key, model.value(term)) for key, term in terms.items() if self._role(key) == "input")
        return [(key, value) for key, value in values if value is not None]

    def _shown(self, facts: Sequence[_Fact]) -> Facts:
        sides = ((key, value, self.own if key in self.own.terms else self.other) for key, value in facts)
        return {key: show(value, side.vocabulary.root(side.terms[key].sort)) for key, value, side in sides}

    def _role(self, key: str) -> Role:
        """An outcome of either is an outcome."""
        roles = [
            side.vocabulary.symbols[symbol_of(side.terms[key])].role
            for side in (self.own, self.other)
            if key in side.terms
        ]
        return next((role for role in ("derived", "table") if role in roles), "input")

    def _matches(self, key: str, term: _Leaf) -> bool:
        def kind(side: _Side) -> str:
            sort = side.vocabulary.sorts[side.terms[key].sort]
            return (
                "Real" if sort.root in NUMERIC[:2] else sort.root if sort.root in BUILT_IN or sort.open else "element"
            )

        return (
            key in self.other.terms and type(term) is type(self.other.terms[key]) and kind(self.own) == kind(self.other)
        )

    def _sort(self, name: str) -> str:
        same = self.own.vocabulary.sorts.get(name) == self.other.vocabulary.sorts[name]
        return name if same else name + _OTHER

    def _translation(self, shared: set[str]) -> Callable[[_Leaf], Node]:
        """The other's unknowns: these are ours, and the rest get names of their own."""
        mine, theirs = self.own.vocabulary.symbols, self.other.vocabulary.symbols
        apart = {symbol_of(self.own.terms[key]) for key in self.common if key not in shared}

        def translate(leaf: _Leaf) -> Node:
            name, sort = symbol_of(leaf), self._sort(leaf.sort)
            if isinstance(leaf, Call):
                same = (
                    name in mine
                    and name not in apart
                    and mine[name].arguments == theirs[name].arguments
                    and mine[name].result == sort
                )
            else:
                same = leaf.key.startswith(BOUND) or (leaf.key in shared and self.own.terms[leaf.key].sort == sort)
            return leaf._replace(key=leaf.key if same else name + _OTHER + leaf.key[len(name) :], sort=sort)

        return translate

    def _translated(self, translate: Callable[[_Leaf], Node], shared: set[str]) -> list[Node]:
        """The other's rules, and the link to ours of each shared term whose type differs."""
        pairs = [
            (self.own.terms[key], rewrite(self.other.terms[key], translate)) for key in self.common if key in shared
        ]
        links = [equal(theirs, mine) for mine, theirs in pairs if mine != theirs]
        return [*(rewrite(formula, translate) for formula in self.other.formulas), *links]

    def _focus(self, formulas: Sequence[Node]) -> Focus:
        return Focus(self.case, [Constraint(formula, (), frozenset()) for formula in formulas], [], ())


class _Side:
    """One knowledge base, asked in its own vocabulary."""

    def __init__(self, compiled: Compiled, clock: Clock) -> None:
        self.vocabulary = vocabulary = compiled.vocabulary
        self.formulas = [constraint.formula for constraint in compiled.theory.constraints]
        terms = (term for symbol in vocabulary.symbols.values() for term in vocabulary.terms(symbol))
        self.terms = {key: term for term in terms if (key := vocabulary.spell(term))}
        self._solver = Solver(compiled.encoder, self.formulas, clock)

    def decides(self, facts: Sequence[_Fact], outcomes: Sequence[str]) -> dict[str, Node] | None:
        """Those of the outcomes that the facts fix; None when it rules the facts out."""
        known = [(self.terms[key], value) for key, value in facts if key in self.terms]
        if any(self._excludes(term, value) for term, value in known):
            return None
        solver = self._solver.given(*(equal(term, value) for term, value in known))
        if not solver.possible():
            return None
        fixed = fixed_values(solver, [self.terms[key] for key in outcomes])
        return {key: fixed[self.terms[key]] for key in outcomes if self.terms[key] in fixed}

    def _excludes(self, term: _Leaf, value: Node) -> bool:
        return self.vocabulary.sorts[term.sort].contains(value) is False


def _is_private(leaf: _Leaf) -> bool:
    return _OTHER in leaf.key
