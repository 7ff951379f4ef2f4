"""In a large theory, the few constraints that a question disturbs.

One scenario of the rules alone is the backdrop. Starting from the question's unknowns, a constraint is kept unless the
backdrop makes it true whatever the unknowns kept so far are; its own unknowns are then kept too. What is left over is
an autarky: it extends every scenario of the kept constraints, so leaving it out changes no value and no explanation.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from verus_agent.engine.formula import Atom, Call, Node, leaves, rewrite
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.solving.theory import Constraint, Theory

MAX_OWN_CONSTRAINTS = 50
"""Of an unknown in no more constraints than this, all are kept when it is asked about: they show what it needs."""


class Backdrop:
    """Raises UndecidedError if no scenario is found in time."""

    def __init__(self, theory: Theory, clock: Clock) -> None:
        self._users: dict[str, list[Constraint]] = defaultdict(list)
        self._hard: set[Constraint] = set()
        for constraint in theory.constraints:
            if theory.encoder.formula(constraint.formula).is_hard:
                self._hard.add(constraint)
            for key in constraint.keys:
                self._users[key].append(constraint)
        easy = [constraint.formula for constraint in theory.constraints if constraint not in self._hard]
        model = Solver(theory.encoder, easy, clock).some_model()
        self._values = {leaf.key: model[leaf] for leaf in leaves(*easy)}

    def disturbed(self, constraints: Sequence[Constraint], keys: Iterable[str]) -> list[Constraint]:
        """Those of the constraints that bear on these unknowns."""
        among, free = set(constraints), set(keys)
        own = (users for key in free if len(users := self._users.get(key, ())) <= MAX_OWN_CONSTRAINTS)
        kept = among & self._hard.union(*own)
        free.update(*(constraint.keys for constraint in kept))

        def settled(leaf: Atom | Call) -> Node:
            return leaf if leaf.key in free else self._values[leaf.key]

        fresh = set(free)
        while fresh:
            touched = among.intersection(user for key in fresh for user in self._users.get(key, ())) - kept
            needed = [constraint for constraint in touched if rewrite(constraint.formula, settled) is not True]
            kept.update(needed)
            fresh = {key for constraint in needed for key in constraint.keys} - free
            free |= fresh
        return [constraint for constraint in constraints if constraint in kept]
