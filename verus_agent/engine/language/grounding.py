"""The library's expanded syntax tree as a ground formula, with exact arithmetic."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import combinations, pairwise, product
from math import prod

from verus_agent.engine.formula import (
    BOUND,
    UNDEFINED,
    Atom,
    Node,
    Op,
    all_of,
    any_of,
    calculate,
    choose,
    compare,
    differ,
    equal,
    implies,
    is_literal,
    leaves,
    make,
    negate,
    substitute,
)
from verus_agent.engine.language.definitions import Clause
from verus_agent.engine.language.library import Library, Tree
from verus_agent.engine.language.mistakes import refuse_branches
from verus_agent.engine.language.tokens import SourceError, Token
from verus_agent.engine.language.vocabulary import NUMERIC, Vocabulary
from verus_agent.engine.limits import MAX_OPEN_COUNT
from verus_agent.logic import Symbol

_SIGNS = {"≤": "=<", "≥": ">=", "⨯": "*"}
_MIRRORED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤"}
_ROUNDS_DOWN = (
    "a division of whole numbers rounds down (150 / 100 is 1): to keep the fraction, write `/ 100.0` or `1.0 * a / b`"
)


def _kind(tree: Tree) -> str:
    return type(tree).__name__


class Grounder:
    """Grounds the sentences that some tokens make up. `warnings` are about the latest one."""

    def __init__(self, vocabulary: Vocabulary, tokens: Iterable[Token]) -> None:
        self.vocabulary = vocabulary
        self.warnings: set[str] = set()
        self._library = Library(vocabulary, tokens)
        self._branches = 0

    def expression(self, tokens: Sequence[Token]) -> tuple[Node, str, Node | None]:
        """The formula or term, its root type and, for an implication, the formula that its premise can hold."""
        self.warnings = set()
        tree = self._library.expression(tokens)
        return self._node(tree), self._library.root(tree), self._premise(tree)

    def sentence(self, tokens: Sequence[Token]) -> Node:
        self.warnings = set()
        return self._formula(self._library.expression(tokens))

    def rule(self, tokens: Sequence[Token]) -> tuple[str, list[Clause]]:
        """The symbol that a rule defines, and the rule's instances."""
        self.warnings = set()
        name = next((token.text for token, after in pairwise(tokens) if token.name and after.text == "("), "")
        if name not in self.vocabulary.symbols:
            raise SourceError("a rule is `p(x) <- body.` or `f(x) = value <- body.`, with a declared symbol in front")
        tree = self._library.rule(tokens)
        variables = self._variables(tree)
        return name, [
            Clause(variables, self._nodes(head.sub_exprs), self._node(value), all_of(self._nodes([guard, body])))
            for head, value, body, guard in _instances(tree)
        ]

    def _node(self, tree: Tree) -> Node:
        match _kind(tree):
            case "Number" | "Date":
                return tree.py_value  # type: ignore[no-any-return]
            case "UnappliedSymbol":
                return {"true": True, "false": False}.get(tree.name, self._library.name(tree.name))
            case "Variable":
                return Atom(BOUND + self._library.name(tree.name), self._library.root(tree))
            case "AppliedSymbol":
                return self._applied(tree)
            case "AConjunction":
                return all_of(self._nodes(tree.sub_exprs))
            case "ADisjunction":
                return any_of(self._nodes(tree.sub_exprs))
            case "AImplication":
                return implies(*self._nodes(tree.sub_exprs))
            case "AEquivalence":
                return equal(*self._nodes(tree.sub_exprs))
            case "AIfExpr":
                return choose(*self._nodes(tree.sub_exprs))
            case "AUnary":
                return self._unary(tree)
            case "AComparison":
                return all_of(map(self._comparison, tree.operator, tree.sub_exprs, tree.sub_exprs[1:]))
            case "ASumMinus" | "AMultDiv":
                return self._arithmetic(tree)
            case "AQuantification":
                return self._quantified(tree)
            case "AAggregate" | "AExtAggregate":
                return self._aggregate(tree)
        raise SourceError("this construct is not supported")

    def _nodes(self, trees: Iterable[Tree]) -> tuple[Node, ...]:
        return tuple(map(self._node, trees))

    def _formula(self, tree: Tree) -> Node:
        if self._library.root(tree) != "Bool":
            raise SourceError("a formula is needed, not a term: compare it with something", kind="type")
        return self._node(tree)

    def _premise(self, tree: Tree) -> Node | None:
        if _kind(tree) == "AImplication":
            return self._node(tree.sub_exprs[0])
        if _kind(tree) != "AQuantification" or tree.q != "∀":
            return None
        cases = [(self._node(guard), self._premise(body)) for body, guard in _instances(tree)]
        holds = any_of(guard if premise is None else all_of([guard, premise]) for guard, premise in cases)
        return None if holds is True else make("exists", *self._variables(tree), holds)

    def _unary(self, tree: Tree) -> Node:
        (operand,) = tree.sub_exprs
        if tree.operator == "-" and self._library.root(operand) in NUMERIC:
            return calculate("-", 0, self._node(operand))
        if tree.operator == "-" or self._library.root(operand) != "Bool":
            raise SourceError("`~` takes a formula and `-` a number: write `~(x() = 3)` or `x() ~= 3`", kind="type")
        return negate(self._node(operand))

    def _comparison(self, sign: str, left: Tree, right: Tree) -> Node:
        if (self._library.root(left) == "Date") != (self._library.root(right) == "Date"):
            raise SourceError(
                "a date can only be compared with a date, such as `#2024-01-31` or `#TODAY(-18,0,0)`", kind="type"
            )
        if _is_open_count(right) and not _is_open_count(left):
            return self._comparison(_MIRRORED.get(sign, sign), right, left)
        if _is_open_count(left):
            return self._open_count(sign, left, self._node(right))
        if sign in "=≠":
            return (equal if sign == "=" else differ)(self._node(left), self._node(right))
        return compare(_SIGNS.get(sign, sign), self._node(left), self._node(right))

    def _arithmetic(self, tree: Tree) -> Node:
        result, *operands = self._nodes(tree.sub_exprs)
        is_real = self._library.root(tree) == "Real"
        if _kind(tree) == "AMultDiv" and "Date" in map(self._library.root, tree.sub_exprs):
            raise SourceError("a date cannot be multiplied or divided: subtract another date first", kind="type")
        for sign, operand in zip(tree.operator, operands, strict=True):
            if sign == "%" and is_real:
                raise SourceError("`%` is the remainder of whole numbers: write ten percent as `0.10`", kind="type")
            if sign in "/%":
                result = self._divide("mod" if sign == "%" else "/" if is_real else "div", result, operand)
            else:
                result = calculate(_SIGNS.get(sign, sign), result, operand)
        return result

    def _divide(self, name: str, dividend: Node, divisor: Node) -> Node:
        quotient = calculate(name, dividend, divisor)
        if name == "div" and calculate("mod", dividend, divisor) != 0:
            self.warnings.add(_ROUNDS_DOWN)
        if any(leaf.key.startswith(BOUND) for leaf in leaves(quotient)):
            return quotient
        return choose(equal(divisor, 0), _undefined("division", quotient, "Real" if name == "/" else "Int"), quotient)

    def _applied(self, tree: Tree) -> Node:
        name, args = self._library.name(tree.symbol.name), self._nodes(tree.sub_exprs)
        if name in self.vocabulary.symbols:
            term = self._application(self.vocabulary.symbols[name], args)
        elif name in self.vocabulary.sorts:
            sort = self.vocabulary.sorts[name]
            term = self._library.root(tree.sub_exprs[0]) == sort.root and sort.contains(args[0])
        elif name == "abs":
            term = choose(compare("<", args[0], 0), calculate("-", 0, args[0]), args[0])
        else:
            raise SourceError(f"unknown symbol `{name}`")
        if tree.is_enumerated:
            raise SourceError("`is enumerated` is not supported")
        if tree.in_enumeration:
            return any_of(equal(term, self._node(row.args[0])) for row in tree.in_enumeration.tuples)
        return term

    def _application(self, symbol: Symbol, args: Sequence[Node]) -> Node:
        """A symbol applied to terms is a choice among its ground terms, so that the solver needs no functions."""
        vocabulary = self.vocabulary
        if not vocabulary.is_listed(symbol):
            return vocabulary.term(symbol, args)
        sorts = [vocabulary.sorts[name] for name in symbol.arguments]
        if all(is_literal(arg) and arg in sort.members for arg, sort in zip(args, sorts, strict=True)):
            return vocabulary.term(symbol, args)
        columns = [
            [arg] * (arg in sort.members) if is_literal(arg) else sort.values or ()
            for arg, sort in zip(args, sorts, strict=True)
        ]
        self._branches += prod(map(len, columns))
        refuse_branches(self._branches)
        outside = _undefined("argument", Op(symbol.name, tuple(args)), symbol.result)
        cases = [(all_of(map(equal, args, row)), vocabulary.term(symbol, row)) for row in product(*columns)]
        if cases and all(self._is_within(arg, sort.name) for arg, sort in zip(args, sorts, strict=True)):
            return _first_of(cases[:-1], cases[-1][1])
        return _first_of(cases, outside)

    def _is_within(self, node: Node, name: str) -> bool:
        sort = self.vocabulary.sorts[name]
        if is_literal(node):
            return node in sort.members
        return sort.name == sort.root or (isinstance(node, Atom) and node.sort == name)

    def _variables(self, tree: Tree) -> tuple[Node, ...]:
        """Those that could not be expanded."""
        return self._nodes(variable for quantee in tree.quantees for row in quantee.vars for variable in row)

    def _quantified(self, tree: Tree) -> Node:
        cases = [self._nodes([guard, body]) for body, guard in _instances(tree)]
        if tree.q == "∀":
            return make("forall", *self._variables(tree), all_of(implies(*case) for case in cases))
        return make("exists", *self._variables(tree), any_of(map(all_of, cases)))

    def _members(self, tree: Tree) -> list[tuple[Node, Node]]:
        """The condition and term of each possible member of an aggregate's set."""
        if _kind(tree) == "AExtAggregate":
            return [(True, term) for term in self._nodes(tree.sub_exprs)]
        members = ((all_of(self._nodes([guard, held])), term) for term, held, guard in _instances(tree))
        return [(held, self._node(term)) for held, term in members if held is not False]

    def _aggregate(self, tree: Tree) -> Node:
        if getattr(tree, "quantees", None):
            raise SourceError(
                "an aggregate needs types that list their elements; a count may also be compared with a number"
            )
        members, name = self._members(tree), tree.aggtype.name.lower()
        if name == "card" and _kind(tree) == "AExtAggregate":
            return len(members)
        if name in ("card", "sum"):
            return calculate("+", *(choose(held, term, 0) for held, term in members))
        if name == "distinct" and all(held is True for held, _ in members):
            return make(name, *(term for _, term in members))
        if name == "distinct":
            return all_of(implies(all_of([a, b]), differ(x, y)) for (a, x), (b, y) in combinations(members, 2))
        pairs = tuple(part for member in members for part in member)
        sure = next((term for held, term in members if held is True), None)
        return make(
            name, _undefined("empty", Op(name, pairs), self._library.root(tree)) if sure is None else sure, *pairs
        )

    def _open_count(self, sign: str, tree: Tree, bound: Node) -> Node:
        """A count over an open type, compared with a number, in first-order logic."""
        variables, members = self._variables(tree), self._members(tree)
        if len(members) > 1 or type(bound) is not int or bound > MAX_OPEN_COUNT:
            raise SourceError(
                f"a count over an open type can only be compared with a whole number up to {MAX_OPEN_COUNT}"
            )
        held = members[0][0] if members else False
        reached, passed = (_at_least(number, variables, held) for number in (bound, bound + 1))
        exactly = all_of([reached, negate(passed)])
        return {"≥": reached, ">": passed, "<": negate(reached), "≤": negate(passed), "=": exactly}.get(
            sign, negate(exactly)
        )


def _instances(tree: Tree) -> Iterable[tuple[Tree, ...]]:
    size = len(tree.sub_exprs) // tree.width
    return zip(*(tree.sub_exprs[part * size : (part + 1) * size] for part in range(tree.width)), strict=True)


def _is_open_count(tree: Tree) -> bool:
    return _kind(tree) == "AAggregate" and tree.aggtype.name == "CARD" and bool(tree.quantees)


def _at_least(number: int, variables: Sequence[Node], held: Node) -> Node:
    rows = [[Atom(f"{v.key}#{index}", v.sort) for v in leaves(*variables)] for index in range(number)]
    each = [substitute(held, dict(zip(variables, row, strict=True))) for row in rows]
    apart = [any_of(map(differ, one, other)) for one, other in combinations(rows, 2)]
    return make("exists", *(variable for row in rows for variable in row), all_of([*each, *apart]))


def _first_of(cases: Sequence[tuple[Node, Node]], default: Node) -> Node:
    """The term of the one case that holds. Long lists are halved, which keeps the formula shallow."""
    if len(cases) > 32:
        middle = len(cases) // 2
        early = _first_of(cases[: middle - 1], cases[middle - 1][1])
        return choose(any_of(held for held, _ in cases[:middle]), early, _first_of(cases[middle:], default))
    for held, term in reversed(cases):
        default = choose(held, term, default)
    return default


def _undefined(cause: str, term: Node, sort: str) -> Atom:
    return Atom(f"{UNDEFINED}{cause}({sha256(repr(term).encode()).hexdigest()[:16]})", sort)
