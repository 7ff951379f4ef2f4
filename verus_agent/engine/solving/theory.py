"""The constraints of a program, indexed so that a question only pays for the ones connected to it.

A constraint that merely defines a term which nothing else constrains can always be satisfied, so it is needed only
when that term is. The rest, the core, falls into components that share no unknown.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from verus_agent.engine.formula import BOUND, Atom, Node, is_op, leaves
from verus_agent.engine.language.program import Program
from verus_agent.engine.solving.encoder import Encoder

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Constraint:
    formula: Node
    rules: tuple[str, ...]
    """It holds when all of these do."""
    keys: frozenset[str]
    """Of its unknowns, and of the open types that it speaks of."""


class Theory:
    def __init__(self, program: Program, encoder: Encoder, without: frozenset[str] = frozenset()) -> None:
        self.program, self.vocabulary, self.encoder = program, program.vocabulary, encoder
        self.constraints = [Constraint(node, rules, self.keys(node)) for node, rules in program.constraints(without)]
        self._order = {constraint: index for index, constraint in enumerate(self.constraints)}
        self._definitions = self._peel()
        defining = set(self._definitions.values())
        core = [constraint for constraint in self.constraints if constraint not in defining]
        self._components = connected(core, [constraint.keys for constraint in core])
        self._component_of = {key: index for index, part in enumerate(self._components) for c in part for key in c.keys}
        self.unproven: set[str | int] = set(range(len(self._components)))
        """The components that are not yet known to be satisfiable."""

    def keys(self, *nodes: Node) -> frozenset[str]:
        found = leaves(*nodes)
        sorts = {leaf.sort for leaf in found if self.vocabulary.sorts[leaf.sort].open}
        return frozenset(leaf.key for leaf in found if not leaf.key.startswith(BOUND)).union(sorts)

    def reach(self, keys: Iterable[str]) -> set[str | int]:
        """What these unknowns depend on: components by number, and unknowns outside the core by key."""
        reached: set[str | int] = set()
        stack = list(keys)
        while stack:
            key = stack.pop()
            if (part := self._component_of.get(key, key)) not in reached:
                reached.add(part)
                if key in self._definitions:
                    stack.extend(self._definitions[key].keys)
        return reached

    def everything(self) -> set[str | int]:
        return self.reach(self._definitions) | set(range(len(self._components)))

    def slice(self, reached: Iterable[str | int]) -> list[Constraint]:
        found: list[Constraint] = []
        for part in reached:
            if isinstance(part, int):
                found += self._components[part]
            elif part in self._definitions:
                found.append(self._definitions[part])
        return sorted(found, key=self._order.__getitem__)

    def _peel(self) -> dict[str, Constraint]:
        """Set aside, again and again, the definition of a term that no remaining constraint uses."""
        uses = Counter(key for constraint in self.constraints for key in constraint.keys)
        offers = {key: constraint for constraint in self.constraints if (key := self.defines(constraint.formula))}
        definitions = {}
        ready = [key for key in offers if uses[key] == 1]
        while ready:
            key = ready.pop()
            definitions[key] = offers[key]
            for other in definitions[key].keys:
                uses[other] -= 1
                if uses[other] == 1 and other in offers and other not in definitions:
                    ready.append(other)
        return definitions

    def defines(self, formula: Node) -> str | None:
        """The atom whose value can be chosen to satisfy the formula, whatever the other unknowns are."""
        guards = []
        while is_op(formula, "=>"):
            guards.append(formula.args[0])
            formula = formula.args[1]
        if not is_op(formula, "=") or not isinstance(head := formula.args[0], Atom):
            return None
        root = self.vocabulary.root_of(formula.args[1])
        fits = head.sort == root or (root == "Int" and head.sort in ("Real", "Date"))
        rest = leaves(formula.args[1], *guards)
        # A quantifier over an open type says something about that type, and so does a term of it.
        is_closed = not any(self.vocabulary.sorts[leaf.sort].open for leaf in (head, *rest))
        return head.key if fits and is_closed and head not in rest else None


def connected(items: Sequence[T], links: Iterable[Iterable[Hashable]]) -> list[list[T]]:
    """The items in groups: two are together when a chain of shared links joins them (union-find)."""
    leader = list(range(len(items)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first: dict[Hashable, int] = {}
    for index, own in enumerate(links):
        for link in own:
            leader[find(index)] = find(first.setdefault(link, index))
    groups = defaultdict(list)
    for index, item in enumerate(items):
        groups[find(index)].append(item)
    return list(groups.values())
