"""Faults that leave a knowledge base satisfiable, and so slip past the paper's semantic refinement.

Each check is one question to the solver about rules that are known to be consistent. One that is not decided in
CHECK_SECONDS finds nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Any

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import (
    Atom,
    Node,
    all_of,
    any_of,
    conjuncts,
    differ,
    equal,
    is_literal,
    is_op,
    leaves,
    negate,
    symbol_of,
    twin,
)
from verus_agent.engine.review.conclusions import Conclusion, branches, conclusions
from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.theory import Constraint
from verus_agent.engine.tasks.case import Case, Focus
from verus_agent.engine.tasks.scenarios import natural_model, scenario
from verus_agent.logic import Facts, Finding, Query
from verus_agent.logic.terms import spell_value

CHECK_SECONDS = 2.0
MAX_TERMS = 12
"""How many terms of one symbol are checked; the others follow the same rules."""


def audit(compiled: Compiled, timeout: float) -> list[dict[str, Any]]:
    clock = Clock(timeout)
    checks = _Audit(compiled, clock)
    findings: dict[tuple[Any, ...], Finding] = {}
    for check in (checks.unused, checks.bands, checks.open_outcomes, checks.dead_rules, checks.impossible_values):
        for finding in check():
            findings.setdefault((finding.kind, finding.rules, finding.symbols), finding)
    try:
        clock.left()
    except UndecidedError:
        message = f"The solver's checks were cut short after {timeout:g} seconds."
        findings[()] = Finding(kind="unfinished", severity="advice", message=message)
    return [finding.model_dump() for finding in findings.values()]


class _Audit:
    def __init__(self, compiled: Compiled, clock: Clock) -> None:
        self.program, self.theory, self.vocabulary = compiled.program, compiled.theory, compiled.vocabulary
        self.case = Case(compiled, Query(task="satisfy"), clock)
        self.concluding: dict[Atom, list[Conclusion]] = defaultdict(list)
        for constraint in self.theory.constraints:
            found = [each for each in conclusions(constraint) if self.case.role(each.head) != "input"]
            # `p => x = 1` decides x where x is an outcome; only otherwise is it a condition for p.
            for conclusion in [each for each in found if not each.only_if] or found:
                self.concluding[conclusion.head].append(conclusion)

    def unused(self) -> Iterator[Finding]:
        used = {name for rule in self.program.rules.values() for name in rule.symbols}
        mentioned = {key for constraint in self.theory.constraints for key in constraint.keys}
        for name, symbol in self.vocabulary.symbols.items():
            terms = self.vocabulary.terms(symbol) if name in used and symbol.role != "input" else []
            if missing := [term.key for term in terms if term.key not in mentioned and symbol.arguments]:
                message = f"No rule gives {self._meaning(name)} a value for {', '.join(missing[:3])}."
                yield Finding(kind="open-outcome", message=message, symbols=(name,))
            if name not in used and not self.vocabulary.is_name(name):
                message = f"No rule uses {self._meaning(name)}: a condition or a whole rule may be missing."
                yield Finding(kind="unused-symbol", message=message, symbols=(name,))

    def bands(self) -> Iterator[Finding]:
        """Cases that get two values, or none that fits. Either makes those inputs impossible by accident."""
        for head in self._terms("derived"):
            own = self.concluding[head]
            sources = {conclusion.source for conclusion in own}
            rest = [each for each in self._slice(head) if each not in sources]
            about = self._meaning(symbol_of(head))
            for first, second in combinations(own, 2):
                if first.source is second.source or _pins(first, second) or _pins(second, first):
                    continue
                clash = all_of([first.guard, second.guard, differ(first.value, second.value)])
                if (case := self._witness(rest, clash)) is not None:
                    message = f"Two rules disagree about {about} in some cases, which makes those cases impossible."
                    yield self._finding("overlap", message, head, [first.source, second.source], case)
            sort = self.vocabulary.sorts[head.sort]
            fits = any_of(all_of([each.guard, sort.contains(each.value)]) for each in own)
            case = self._witness(rest, negate(fits)) if own and head.sort != "Bool" else None
            if case is not None and self._never(self._slice(head), negate(fits)):
                message = f"No rule gives {about} a value in some cases, which makes those cases impossible."
                yield self._finding("gap", message, head, sources, case)

    def open_outcomes(self) -> Iterator[Finding]:
        """Two scenarios with the same inputs and different outcomes (Padoa's test): often `=>` for `<=>`."""

        def given(leaf: Any) -> bool:
            return self.case.role(leaf) == "input" or self.vocabulary.is_name(symbol_of(leaf))

        for head in (*self._terms("derived"), *self._terms("table")):
            constraints = self._slice(head)
            if any(is_op(each.formula, "=") and each.formula.args[0] == head for each in constraints):
                # If this is open, so is something that it is defined by.
                continue
            about = [each for each in constraints if head.key in each.keys]
            other = twin(all_of(each.formula for each in constraints), given)
            apart = differ(head, twin(head))
            if about and (case := self._witness(constraints, other, apart, shown=about)) is not None:
                message = f"The rules leave {self._meaning(symbol_of(head))} open even when every input is given."
                deciding = [each.source for each in self.concluding[head]]
                yield self._finding("open-outcome", message, head, deciding or about, case)

    def dead_rules(self) -> Iterator[Finding]:
        """A condition that the other rules never allow."""
        premises = {
            rule.id: [clause.body for clause in rule.clauses if not clause.variables]
            for block in self.program.definitions
            for rule in block
        }
        for rule, formula in self.program.sentences.items():
            parts = conjuncts(formula)
            if all(is_op(part, "=>") for part in parts):
                premises[rule] = [part.args[0] for part in parts if is_op(part, "=>")]
            # Under a quantifier or an aggregate, a branch is often dead for some elements only.
            if not set(self.program.rules[rule].formula) & set("!?#{") and any(
                self._never(self._slice(branch), branch) for branch in branches(formula)
            ):
                yield Finding(kind="dead-rule", message="One of this rule's cases can never apply.", rules=(rule,))
        for rule, conditions in premises.items():
            others = [each for each in self._slice(*conditions) if rule not in each.rules]
            if conditions and self._never(others, any_of(conditions)):
                yield Finding(kind="dead-rule", message="This rule can never apply.", rules=(rule,))

    def impossible_values(self) -> Iterator[Finding]:
        """An outcome that is never reached, or an input that only the rules about outcomes rule out."""
        for term in (*self._terms("derived"), *self._terms("input")):
            values = [each for each in self.vocabulary.sorts[term.sort].values or () if isinstance(each, bool | str)]
            if not term.key.endswith("()") or not values:
                continue
            constraints = self._slice(term)
            intended = [
                each for each in constraints if all(self.case.role(leaf) != "derived" for leaf in leaves(each.formula))
            ]
            if not any(self.case.role(leaf) == "input" for each in constraints for leaf in leaves(each.formula)):
                continue
            for value in values:
                if self._never(constraints, equal(term, value)) and not self._never(intended, equal(term, value)):
                    kind = "impossible-input" if self.case.role(term) == "input" else "dead-outcome"
                    message = f"Under these rules, {self._meaning(symbol_of(term))} is never {spell_value(value)}."
                    yield self._finding(
                        kind, message, term, [each for each in constraints if term.key in each.keys], {}
                    )

    def _terms(self, role: str) -> list[Atom]:
        symbols = (symbol for symbol in self.vocabulary.symbols.values() if symbol.role == role)
        listed = (symbol for symbol in symbols if not self.vocabulary.sorts[symbol.result].open)
        return [
            term for symbol in listed for term in self.vocabulary.terms(symbol)[:MAX_TERMS] if isinstance(term, Atom)
        ]

    def _slice(self, *nodes: Node) -> list[Constraint]:
        return self.theory.slice(self.theory.reach(self.theory.keys(*nodes)))

    def _never(self, constraints: Iterable[Constraint], formula: Node) -> bool:
        with self.case.clock.at_most(CHECK_SECONDS):
            self.case.clock.left()
            return not self.case.solver([each.formula for each in constraints]).possible(formula)
        return False

    def _witness(self, constraints: list[Constraint], *extra: Node, shown: Iterable[Constraint] = ()) -> Facts | None:
        """A case in which the extra formulas hold, by the terms that they, or the `shown` constraints, speak of."""
        if all_of(extra) is False:
            return None
        focus = Focus(self.case, constraints, [], extra if not shown else ())
        with self.case.clock.at_most(CHECK_SECONDS):
            self.case.clock.left()
            if (model := natural_model(focus, *extra)) is not None:
                named = leaves(*([each.formula for each in shown] or extra))
                roles = ("input",) if shown else ("input", "derived")
                return scenario(
                    focus, model, [term for term in named if self.case.name(term) and self.case.role(term) in roles]
                )
        return None

    def _meaning(self, name: str) -> str:
        return f"“{self.vocabulary.symbols[name].meaning or name}”"

    def _finding(self, kind: str, message: str, term: Atom, sources: Collection[Constraint], case: Facts) -> Finding:
        cited = {rule for constraint in sources for rule in constraint.rules}
        rules = tuple(rule for rule in self.program.rules if rule in cited)
        return Finding(kind=kind, message=message, rules=rules, symbols=(symbol_of(term),), case=case)


def _pins(demand: Conclusion, definition: Conclusion) -> bool:
    """Whether one rule demands outright a value of what the other defines, which is a constraint and no accident."""
    return demand.guard is True and is_literal(demand.value) and not is_literal(definition.value)
