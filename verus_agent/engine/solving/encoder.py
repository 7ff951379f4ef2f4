"""Ground formulas as Z3 terms, and Z3's values back.

Elements and dates are integers, an open type is an uninterpreted sort. Terms are built with Z3's C API, which is
several times faster than its operators.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import z3

from verus_agent.engine.formula import (
    BOUND,
    DIVISIONS,
    QUANTIFIERS,
    Atom,
    Call,
    Literal,
    Node,
    Op,
    is_op,
    symbol_of,
    walk,
)
from verus_agent.engine.language.vocabulary import NUMERIC, Vocabulary
from verus_agent.engine.solving.simplify import outcomes

Ast: TypeAlias = Any
MAX_REMEMBERED = 500_000
MAX_CASES = 40
"""A range of up to this many numbers is split into cases, which the solver handles better than bounds."""

_VARIADIC = {"and": z3.Z3_mk_and, "or": z3.Z3_mk_or, "distinct": z3.Z3_mk_distinct}
_VARIADIC |= {"+": z3.Z3_mk_add, "-": z3.Z3_mk_sub, "*": z3.Z3_mk_mul}
_FIXED = {"not": z3.Z3_mk_not, "=>": z3.Z3_mk_implies, "if": z3.Z3_mk_ite, "=": z3.Z3_mk_eq, "<": z3.Z3_mk_lt}
_FIXED |= {"=<": z3.Z3_mk_le, "/": z3.Z3_mk_div, "div": z3.Z3_mk_div, "mod": z3.Z3_mk_mod}


class Irrational(Fraction):
    """An algebraic number: forty digits of it for arithmetic, and Z3's exact value for checks."""

    exactly: Ast


class Term(NamedTuple):
    ast: Ast
    kind: str
    """`Bool`, `Int`, `Real` or an open type."""


class Encoded(NamedTuple):
    """A formula, with what a solver must know to take it."""

    ast: Ast
    bounds: dict[Node, Ast]
    """What holds of its terms in any case: that atoms are inside their types, and summands between their extremes."""
    nonlinear: bool
    quantified: bool
    """It has a quantifier, a function or an open type."""

    @property
    def is_hard(self) -> bool:
        return self.nonlinear or self.quantified


class Encoder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.context = z3.main_ctx()
        self._ref = self.context.ref()
        self._elements = list(vocabulary.elements)
        self._numbers = {name: index for index, name in enumerate(self._elements)}
        self._sorts = {"Bool": z3.BoolSort(), "Int": z3.IntSort(), "Real": z3.RealSort()}
        self._sorts |= {sort.name: z3.DeclareSort(f"_{sort.name}") for sort in vocabulary.sorts.values() if sort.open}
        self._terms: dict[Any, Term] = {}
        self._formulas: dict[Node, Encoded] = {}
        self._domains: dict[Atom, Ast] = {}

    def tidy(self) -> None:
        """Between calls: forget all once queries have left too much behind."""
        if len(self._terms) + len(self._formulas) > MAX_REMEMBERED:
            self._terms, self._formulas, self._domains = {}, {}, {}

    def formula(self, node: Node) -> Encoded:
        if (found := self._formulas.get(node)) is None or not isinstance(node, tuple):
            found = self._formulas[node] = self._encode(node)
        return found

    def _encode(self, node: Node) -> Encoded:
        sorts, parts = self.vocabulary.sorts, walk(node)
        atoms = [part for part in parts if type(part) is Atom]
        quantified = any(type(part) is Call for part in parts) or any(
            sorts[atom.sort].open or atom.key.startswith(BOUND) for atom in atoms
        )
        bounded = (atom for atom in atoms if self._is_bounded(atom.sort) and not atom.key.startswith(BOUND))
        bounds: dict[Node, Ast] = {atom: self._domain(atom) for atom in bounded}
        for term in () if quantified else _summands(parts):
            if numbers := outcomes(term):
                bounds[term] = self._between(self.term(term), min(numbers), max(numbers)).ast
        return Encoded(self.term(node).ast, bounds, any(map(is_nonlinear, parts)), quantified)

    def _domain(self, atom: Atom) -> Ast:
        if atom not in self._domains:
            self._domains[atom] = self._inside(self.term(atom), atom.sort).ast
        return self._domains[atom]

    def _between(self, term: Term, low: Node, high: Node) -> Term:
        ends = [self._operation("=<", pair) for pair in ([self.term(low), term], [term, self.term(high)])]
        return self._operation("and", ends)

    def guarded(self, switches: Sequence[Ast], formula: Ast) -> Ast:
        """The formula, in force only when all the switches are on."""
        for switch in switches:
            # The result keeps both parts alive, so their addresses stay theirs.
            if (key := (switch.ast.value, formula.ast.value)) not in self._terms:
                self._terms[key] = self._wrap(z3.Z3_mk_implies(self._ref, switch.ast, formula.ast), "Bool")
            formula = self._terms[key].ast
        return formula

    def term(self, node: Node) -> Term:
        if isinstance(node, Op):
            return self._operation(node.name, [self.term(arg) for arg in node.args])
        if isinstance(node, Call):
            return self._call(node)
        if isinstance(node, Irrational):
            return Term(node.exactly, "Real")
        key = (type(node), node)
        if key not in self._terms:
            self._terms[key] = self._leaf(node)
        return self._terms[key]

    def value(self, model: Any, node: Node, root: str) -> Literal:
        """The value of a term of this root type in one of Z3's models."""
        if root == "Bool":
            return self.holds(model, self.term(node).ast)
        found = z3.ExprRef(self._evaluate(model, self.term(node).ast), self.context)
        if root == "Real" and z3.Z3_is_algebraic_number(self._ref, found.ast):
            exactly = z3.AlgebraicNumRef(found.ast)
            number = Irrational(exactly.approx(40).as_fraction())
            number.exactly = exactly
            return number
        digits = z3.Z3_get_numeral_string(self._ref, found.ast)
        if root in NUMERIC:
            return Fraction(digits) if root == "Real" else int(digits)
        # Z3 gives 0 to an atom that it never saw.
        values = self.vocabulary.sorts[node.sort if isinstance(node, Atom) else root].values or ()
        element = self._elements[int(digits)]
        return element if element in values else values[0]

    def holds(self, model: Any, formula: Ast) -> bool:
        return bool(z3.Z3_get_bool_value(self._ref, self._evaluate(model, formula)) == z3.Z3_L_TRUE)

    def _evaluate(self, model: Any, term: Ast) -> Any:
        result = (z3.Ast * 1)()
        z3.Z3_model_eval(self._ref, model.model, term.ast, True, result)
        return result[0]

    def _kind(self, sort: str) -> str:
        root = self.vocabulary.root(sort)
        return root if root in self._sorts else "Int"

    def _is_bounded(self, name: str) -> bool:
        sort = self.vocabulary.sorts[name]
        return name != "Bool" and (sort.values is not None or bool(sort.spans))

    def _wrap(self, ast: Any, kind: str) -> Term:
        return Term(z3.ExprRef(ast, self.context), kind)

    def _leaf(self, node: Literal | Atom) -> Term:
        if isinstance(node, Atom):
            kind = self._kind(node.sort)
            return self._wrap(z3.Z3_mk_const(self._ref, self._symbol(node.key), self._sorts[kind].ast), kind)
        if isinstance(node, bool):
            return Term(z3.BoolVal(node), "Bool")
        number = self._numbers[node] if isinstance(node, str) else node
        kind = "Int" if isinstance(number, int) else "Real"
        return self._wrap(z3.Z3_mk_numeral(self._ref, str(number), self._sorts[kind].ast), kind)

    def _symbol(self, key: str) -> Any:
        return z3.Z3_mk_string_symbol(self._ref, ascii(key))

    def _inside(self, term: Term, name: str) -> Term:
        sort = self.vocabulary.sorts[name]
        numbers = [self._numbers[value] if isinstance(value, str) else value for value in sort.values or ()]
        spans: Sequence[tuple[Any, Any]] = sort.spans
        if len(numbers) > MAX_CASES and term.kind == "Int" and max(numbers) - min(numbers) + 1 == len(numbers):
            numbers, spans = [], [(min(numbers), max(numbers))]
        cases = [self._operation("=", [term, self.term(number)]) for number in numbers]
        cases += [self._between(term, low, high) for low, high in spans]
        inside = self._operation("or", cases) if cases else self.term(False)
        if numbers and sort.root in NUMERIC:
            return self._operation("and", [inside, self._between(term, min(numbers), max(numbers))])
        return inside

    def _call(self, node: Call) -> Term:
        kinds = [self._kind(sort) for sort in self.vocabulary.symbols[symbol_of(node)].arguments]
        kind = self._kind(node.sort)
        function = z3.Function(ascii(node.key), *(self._sorts[name] for name in (*kinds, kind)))
        args = [self._as(self.term(arg), name) for arg, name in zip(node.args, kinds, strict=True)]
        applied = self._wrap(z3.Z3_mk_app(self._ref, function.ast, len(args), _array(args)), kind)
        if not self._is_bounded(node.sort):
            return applied
        # Any value outside the type counts as its first one, which spares the solver a quantified axiom.
        sort = self.vocabulary.sorts[node.sort]
        first = sort.values[0] if sort.values else sort.spans[0][0] if sort.spans else 0
        return self._operation("if", [self._inside(applied, node.sort), applied, self.term(first)])

    def _as(self, term: Term, kind: str) -> Term:
        if (term.kind, kind) == ("Int", "Real"):
            return self._wrap(z3.Z3_mk_int2real(self._ref, term.ast.ast), kind)
        return term

    def _operation(self, name: str, args: list[Term]) -> Term:
        if name in QUANTIFIERS:
            return self._quantifier(name, args[:-1], args[-1])
        if name in ("min", "max"):
            return self._extreme(name, args)
        if name == "/" or any(arg.kind == "Real" for arg in args):
            args = [self._as(arg, "Real") for arg in args]
        kind = args[-1].kind if name in ("if", "+", "-", "*", *DIVISIONS) else "Bool"
        if name in _VARIADIC:
            return self._wrap(_VARIADIC[name](self._ref, len(args), _array(args)), kind)
        return self._wrap(_FIXED[name](self._ref, *(arg.ast.ast for arg in args)), kind)

    def _quantifier(self, name: str, variables: list[Term], body: Term) -> Term:
        bound = _array(variables)
        ast = z3.Z3_mk_quantifier_const(self._ref, name == "forall", 1, len(variables), bound, 0, None, body.ast.ast)
        return self._wrap(ast, "Bool")

    def _extreme(self, name: str, args: list[Term]) -> Term:
        best, seen = args[0], self.term(False)
        for held, term in zip(args[1::2], args[2::2], strict=True):
            better = self._operation("<", [term, best] if name == "min" else [best, term])
            wins = self._operation("and", [held, self._operation("=>", [seen, better])])
            best, seen = self._operation("if", [wins, term, best]), self._operation("or", [seen, held])
        return best


def bounds_of(parts: Iterable[Encoded]) -> dict[Node, Ast]:
    return {key: ast for part in parts for key, ast in part.bounds.items()}


def _summands(parts: Sequence[Node]) -> Iterator[Op]:
    """The choices that a long sum adds up, or may. Told their bounds, the solver need not try every combination."""
    for part in parts:
        is_entry = is_op(part, "=") and isinstance(head := part.args[0], Atom) and not head.key.endswith("()")
        if is_op(part, "+", "=") and (is_entry or len(part.args) > 2):
            yield from (arg for arg in part.args if is_op(arg, "if"))


def is_nonlinear(node: Node) -> bool:
    if not isinstance(node, Op):
        return False
    if node.name == "*":
        return sum(isinstance(arg, tuple) for arg in node.args) > 1
    return node.name in DIVISIONS and isinstance(node.args[1], tuple)


def _array(terms: Sequence[Term]) -> Any:
    return (z3.Ast * len(terms))(*(term.ast.ast for term in terms))
