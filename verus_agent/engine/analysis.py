"""What the solver adds when a knowledge base is loaded: the roles that were not declared, and warnings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import (
    Atom,
    Call,
    Node,
    Op,
    all_of,
    any_of,
    differ,
    is_literal,
    is_op,
    leaves,
    make,
    negate,
    symbol_of,
    twin,
)
from verus_agent.engine.language.definitions import ways_to_derive
from verus_agent.engine.limits import ANALYSIS_SECONDS
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.simplify import propagate_values
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.solving.theory import Theory
from verus_agent.engine.tasks.undefined import hazards
from verus_agent.logic import Finding, Role, Symbol

CHECK_SECONDS = 1.0
GAP = "no rule gives `{term}` a value in some cases, so it is left open there: add a rule for the other cases"


def analyse(compiled: Compiled, with_role: set[str]) -> None:
    symbols = compiled.vocabulary.symbols
    if undeclared := [symbol for symbol in symbols.values() if symbol.name not in with_role]:
        roles = _Roles(compiled.theory)
        symbols.update({symbol.name: symbol.model_copy(update={"role": roles.of(symbol)}) for symbol in undeclared})
    compiled.program.findings += _warnings(compiled.theory)
    compiled.program.findings.sort(key=lambda finding: finding.line or 0)


def _possible(theory: Theory, clock: Clock, formula: Node) -> bool | None:
    """Whether the rules allow a formula; None when that is not quickly decided."""
    with clock.at_most(CHECK_SECONDS):
        clock.left()
        rules = [constraint.formula for constraint in theory.slice(theory.reach(theory.keys(formula)))]
        return Solver(theory.encoder, [*rules, formula], clock).possible()
    return None


def _warnings(theory: Theory) -> Iterator[Finding]:
    program, clock = theory.program, Clock(ANALYSIS_SECONDS)
    suspects: dict[tuple[str, str, str], list[Node]] = defaultdict(list)
    for constraint in theory.constraints:
        for cause, condition in hazards(constraint.formula):
            suspects["undefined", constraint.rules[0], cause].append(condition)
    for rules in program.definitions:
        first = {rule.symbol: rule.id for rule in reversed(rules)}
        for term, ways in ways_to_derive(rules, program.vocabulary).items():
            if term.sort != "Bool":
                covered = any_of(make("exists", *way.variables, way.body) for way in ways)
                suspects["gap", first[symbol_of(term)], GAP.format(term=symbol_of(term))].append(negate(covered))
    for (kind, rule_id, cause), conditions in suspects.items():
        if _possible(theory, clock, any_of(conditions)):
            rule = program.rules[rule_id]
            yield Finding(kind=kind, message=f"in `{rule.formula}`, {cause}", line=rule.line, rules=(rule_id,))


class _Roles:
    """A table if the rules alone fix it; derived if the rules that have it as their head fix it; else an input."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.clock = theory, Clock(ANALYSIS_SECONDS)
        self.known, _ = propagate_values(constraint.formula for constraint in theory.constraints)
        self.mentioned = {key for constraint in theory.constraints for key in constraint.keys}
        self.defined = {rule.symbol for rules in theory.program.definitions for rule in rules}
        self.defining: dict[str, list[Node]] = defaultdict(list)
        for constraint in theory.constraints:
            for key in dict.fromkeys(head.key for head in _heads(constraint.formula)):
                self.defining[key].append(constraint.formula)
        for formula in (constraint.formula for constraint in theory.constraints):
            # "Only if" completes a definition that "if" began.
            if is_op(formula, "=>") and isinstance(head := formula.args[0], Atom) and head.key in self.defining:
                self.defining[head.key].append(formula)

    def of(self, symbol: Symbol) -> Role:
        vocabulary = self.theory.vocabulary
        if vocabulary.is_name(symbol.name):
            return "table"
        terms: Sequence[Atom | Call] = vocabulary.terms(symbol)
        if not vocabulary.is_listed(symbol):
            terms = [
                Call(
                    symbol.name,
                    symbol.result,
                    tuple(Atom(f"!{i}{sort}", sort) for i, sort in enumerate(symbol.arguments)),
                )
            ]
        if not terms or any(term.key not in self.mentioned for term in terms):
            return "derived" if symbol.name in self.defined else "input"
        if all(term in self.known or self._is_constant(term) for term in terms):
            return "table"
        is_derived = symbol.name in self.defined or all(term in self.known or self._is_decided(term) for term in terms)
        return "derived" if is_derived else "input"

    def _is_constant(self, term: Atom | Call) -> bool:
        theory = self.theory
        with self.clock.at_most(CHECK_SECONDS):
            self.clock.left()
            rules = [constraint.formula for constraint in theory.slice(theory.reach(theory.keys(term)))]
            solver = Solver(theory.encoder, rules, self.clock)
            model = solver.model() if isinstance(term, Atom) else None
            return (
                model is not None
                and (value := model.value(term)) is not None
                and not solver.possible(differ(term, value))
            )
        return False

    def _is_decided(self, term: Atom | Call) -> bool:
        """Padoa's test: no second value fits the defining rules while all else stays the same."""
        formulas = self.defining.get(term.key, [])
        if not formulas or any(self.theory.defines(f) == term.key and not is_op(f, "=>") for f in formulas):
            return bool(formulas)
        other = twin(all_of(formulas), lambda leaf: leaf.key != term.key)
        return not _possible(
            self.theory, self.clock, all_of([other, differ(term, twin(term, lambda leaf: leaf.key != term.key))])
        )


def _heads(formula: Node) -> list[Atom | Call]:
    """What a formula sets out to decide: its left side, or its conclusion, under any guards."""
    if isinstance(formula, Atom | Call):
        return [formula]
    if is_op(formula, "=>", "forall") or (is_op(formula, "not") and not isinstance(formula.args[0], Op)):
        return _heads(formula.args[-1])
    if is_op(formula, "and", "if"):
        return [head for part in formula.args[formula.name == "if" :] for head in _heads(part)]
    if not is_op(formula, "="):
        return []
    left, right = formula.args
    if is_op(left, "*") and not is_literal(right):
        # A quotient, written as a product.
        return leaves(left)[:1]
    return next((_heads(side)[:1] for side in (left, right) if not is_op(side, "and", "if", "=>") and _heads(side)), [])
