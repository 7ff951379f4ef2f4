"""Definitions as constraints: Clark's completion, with a level mapping where a predicate depends on itself.

Each rule gives "body implies head" under its own id. "The head holds only if some body does" belongs to all the rules
that could derive that head, so an explanation cites a definition rule by rule. A function is left open where
no rule fires.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import NamedTuple

from verus_agent.engine.formula import (
    BOUND,
    HELPER,
    Atom,
    Call,
    Node,
    Op,
    all_of,
    any_of,
    compare,
    equal,
    implies,
    is_literal,
    is_op,
    leaves,
    make,
    substitute,
    symbol_of,
)
from verus_agent.engine.language.tokens import SourceError
from verus_agent.engine.language.vocabulary import Vocabulary
from verus_agent.logic import Symbol


class Clause(NamedTuple):
    """An instance of a rule: for all `variables`, the symbol has `value` at `args` if `body` holds."""

    variables: tuple[Node, ...]
    args: tuple[Node, ...]
    value: Node
    body: Node


class DefiningRule(NamedTuple):
    id: str
    symbol: str
    clauses: Sequence[Clause]


class Way(NamedTuple):
    """One way to derive one term."""

    rule: str
    variables: tuple[Node, ...]
    value: Node
    body: Node


def ways_to_derive(rules: Sequence[DefiningRule], vocabulary: Vocabulary) -> dict[Atom | Call, list[Way]]:
    """For every term of the defined symbols. A symbol over an open type has one term, with variables."""
    terms = {rule.symbol: _terms(vocabulary.symbols[rule.symbol], vocabulary) for rule in rules}
    ways: dict[Atom | Call, list[Way]] = {term: [] for rows in terms.values() for term in rows.values()}
    for rule in rules:
        rows = terms[rule.symbol]
        for clause in rule.clauses:
            is_plain = vocabulary.is_listed(vocabulary.symbols[rule.symbol]) and all(map(is_literal, clause.args))
            for row in [clause.args] if is_plain else rows:
                if row in rows and (way := _way(rule.id, clause, row)).body is not False:
                    ways[rows[row]].append(way)
    return ways


def _terms(symbol: Symbol, vocabulary: Vocabulary) -> dict[tuple[Node, ...], Atom | Call]:
    if vocabulary.is_listed(symbol):
        rows = list(product(*map(vocabulary.named, symbol.arguments)))
    else:
        rows = [tuple(Atom(f"{BOUND}{index}", sort) for index, sort in enumerate(symbol.arguments))]
    return {row: vocabulary.term(symbol, row) for row in rows}


def _way(rule: str, clause: Clause, row: Sequence[Node]) -> Way:
    renamed = {arg: given for arg, given in zip(clause.args, row, strict=True) if arg in clause.variables}
    body = all_of(
        [
            *(equal(arg, given) for arg, given in zip(clause.args, row, strict=True) if renamed.get(arg) != given),
            clause.body,
        ]
    )
    left = tuple(variable for variable in clause.variables if variable not in renamed)
    return Way(rule, left, substitute(clause.value, renamed), substitute(body, renamed))


def complete(
    rules: Sequence[DefiningRule], vocabulary: Vocabulary, without: frozenset[str] = frozenset()
) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """The constraints of one definition, each with the rules that it rests on."""
    rules = [rule for rule in rules if rule.id not in without]
    ways = ways_to_derive(rules, vocabulary)
    cyclic = _cyclic(ways)
    authors = defaultdict(list)
    for rule in rules:
        authors[rule.symbol].append(rule.id)
    for term, own in ways.items():
        variables = term.args if isinstance(term, Call) else ()
        if term.sort == "Bool" and len(own) == 1 and term not in cyclic:
            yield (
                make("forall", *variables, equal(term, make("exists", *own[0].variables, own[0].body))),
                (own[0].rule,),
            )
            continue
        for way in own:
            yield make("forall", *variables, *way.variables, implies(way.body, equal(term, way.value))), (way.rule,)
        if term.sort == "Bool":
            bodies = (make("exists", *way.variables, _founded(way.body, term, cyclic)) for way in own)
            cited = dict.fromkeys(way.rule for way in own) or authors[symbol_of(term)]
            yield make("forall", *variables, implies(term, any_of(bodies))), tuple(cited)


def _cyclic(ways: Mapping[Atom | Call, Sequence[Way]]) -> set[Node]:
    """The terms that lie on a cycle of the rules, or between two."""
    by_key = {term.key: term for term in ways}
    uses = {
        term.key: {leaf.key for way in own for leaf in leaves(way.body, way.value) if leaf.key in by_key}
        for term, own in ways.items()
    }
    users = defaultdict(set)
    for key, used in uses.items():
        for other in used:
            users[other].add(key)
    cyclic = [by_key[key] for key in _unsortable(uses) & _unsortable(users)]
    if any(isinstance(term, Call) or term.sort != "Bool" for term in cyclic):
        raise SourceError("only a predicate over listed types can be defined by itself: state these rules with `=>`")
    return set(cyclic)


def _unsortable(graph: Mapping[str, set[str]]) -> set[str]:
    sorter = TopologicalSorter(graph)
    with suppress(CycleError):
        sorter.prepare()
    left = set(graph)
    while ready := sorter.get_ready():
        left.difference_update(ready)
        sorter.done(*ready)
    return left


def _founded(body: Node, head: Atom | Call, cyclic: set[Node]) -> Node:
    """The body, with each recursive atom derived at a lower level than the head."""
    if head not in cyclic or cyclic.isdisjoint(leaves(body)):
        return body
    if isinstance(body, Atom):
        return all_of([body, compare("<", Atom(f"{HELPER}{body.key}", "Real"), Atom(f"{HELPER}{head.key}", "Real"))])
    if is_op(body, "and", "or"):
        return Op(body.name, tuple(_founded(part, head, cyclic) for part in body.args))
    if is_op(body, "=>", "if") and cyclic.isdisjoint(leaves(body.args[0])):
        return Op(body.name, (body.args[0], *(_founded(part, head, cyclic) for part in body.args[1:])))
    raise SourceError(
        f"`{symbol_of(head)}` is defined by its own negation or count: give that its own definition, or use `<=>`"
    )
