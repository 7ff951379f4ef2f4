"""A Query, read against one knowledge base: its facts and goals as formulas, and the rules that each needs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import Atom, Call, Literal, Node, equal, leaves, symbol_of
from verus_agent.engine.language.phrases import Phrase, read_value
from verus_agent.engine.language.tokens import SourceError
from verus_agent.engine.language.vocabulary import NUMERIC, show
from verus_agent.engine.limits import LARGE, MAX_SCENARIO_TERMS, MAX_STUDIED
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.simplify import propagate_values
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.solving.theory import Constraint, connected
from verus_agent.logic import Query, Role, Value

_JUDGED = ("propagate", "entail", "explain", "range")
"""The other tasks always show a scenario, so they need a new solver anyway."""


@dataclass(frozen=True, eq=False)
class Given:
    """A fact, or an assumed condition, which has no term and no value."""

    text: str
    formula: Node
    term: Node | None = None
    value: Node | None = None
    shown: Value | None = None


class Case:
    """Raises SourceError for a Query that is ill-typed, incomplete or names what the knowledge base lacks."""

    def __init__(self, compiled: Compiled, query: Query, clock: Clock) -> None:
        self.query, self.clock, self.vocabulary = query, clock, compiled.vocabulary
        self.theory = compiled.without(query.without)
        self.warnings: list[str] = []
        self.phrases: dict[str, Phrase] = {}
        self._compiled = compiled
        self._focuses: dict[tuple[Node, ...], Focus] = {}
        self.givens = [self._fact(term, value) for term, value in query.facts.items()]
        self.givens += [Given(text, self._formula(text).node) for text in (*query.assume, *self._domains())]
        self.members = self._members(query.term) if not query.formula else None
        """For a bare predicate: its atom for each element."""
        self.goal = self._formula(query.formula) if query.formula else self._term(query.term)
        self.reported_members = self._members(query.report)
        self.report = self._term(query.report)
        self.want = self._formula(query.want) if query.want else None
        self.choices = {label: self._formula(text) for label, text in query.choices.items()}
        self._require_goal()

    def _read(self, text: str) -> Phrase:
        phrase = self.phrases[text] = self._compiled.read(text)
        self.warnings += [f"In `{text}`, {warning}." for warning in phrase.warnings]
        return phrase

    def _formula(self, text: str) -> Phrase:
        if (phrase := self._read(text)).root != "Bool":
            raise SourceError(f"`{text}` is a term, not a statement: compare it with something")
        return phrase

    def _term(self, text: str | None) -> Phrase | None:
        if not text or self._members(text) is not None:
            return None
        symbol = self.vocabulary.symbols.get(text.strip())
        return self._read(f"{symbol.name}()" if symbol and not symbol.arguments else text)

    def _members(self, text: str | None) -> dict[Value, Node] | None:
        symbol = self.vocabulary.symbols.get((text or "").strip())
        if symbol is None or len(symbol.arguments) != 1 or symbol.result != "Bool":
            return None
        sort = self.vocabulary.sorts[symbol.arguments[0]]
        if sort.values is None and not sort.open:
            raise SourceError(f"the things that `{symbol.name}` is about cannot be listed: ask about one of them")
        return {
            show(each, sort.root): self.vocabulary.term(symbol, [each]) for each in self.vocabulary.named(sort.name)
        }

    def _fact(self, text: str, value: Value) -> Given:
        phrase = self._term(text) or self._read(text)
        term = phrase.node
        try:
            literal = read_value(value, term.sort if isinstance(term, Atom | Call) else phrase.root, self.vocabulary)
        except SourceError as error:
            raise SourceError(f"for `{text}`, {error}") from error
        return Given(
            self.vocabulary.spell(term) or text, equal(term, literal), term, literal, show(literal, phrase.root)
        )

    def _domains(self) -> list[str]:
        """A partial function that is given a value has one."""
        stated = (given.term for given in self.givens if isinstance(given.term, Atom | Call))
        return [
            f"dom_{self.name(term)}" for term in stated if self.vocabulary.domain(symbol_of(term)) and self.name(term)
        ]

    def _require_goal(self) -> None:
        task, goal = self.query.task, self.goal
        if task == "optimize" and not (goal and goal.root in NUMERIC and self.query.direction):
            raise SourceError("optimize needs a `term` that is a number or a date, and a `direction`")
        if task == "range" and not (goal or self.members is not None or self.choices):
            raise SourceError("range needs a `term`")
        if task == "entail" and not (goal or self.choices):
            raise SourceError("entail needs a `formula`")
        if self.choices and task != "optimize" and (self.members is not None or (goal and goal.root != "Bool")):
            raise SourceError(f"with `choices`, {task} takes a `formula` or no goal, not a term")
        if task in ("entail", "satisfy") and goal and goal.root != "Bool":
            raise SourceError(f"{task} needs a `formula`, not a term")

    @cached_property
    def _reaches(self) -> list[set[str | int]]:
        return [self.theory.reach(self.theory.keys(given.formula)) for given in self.givens]

    def focus(self, *goals: Node) -> "Focus":
        """The rules and givens that are connected to the goals."""
        if goals not in self._focuses:
            reaches = [self.theory.reach(self.theory.keys(*goals)), *self._reaches]
            together = connected(range(len(reaches)), reaches)[0]
            constraints = self.theory.slice(set().union(*(reaches[index] for index in together)))
            givens = [self.givens[index - 1] for index in together[1:]]
            self._focuses[goals] = self.narrowed(Focus(self, constraints, givens, goals))
        return self._focuses[goals]

    def narrowed(self, focus: "Focus") -> "Focus":
        """A large focus without the constraints that its goals and givens leave undisturbed."""
        backdrop = self._compiled.backdrop
        if backdrop is None or self.query.without or len(focus.constraints) <= LARGE:
            return focus
        keys = self.theory.keys(*focus.goals, *(given.formula for given in focus.givens))
        return replace(focus, constraints=backdrop.disturbed(focus.constraints, keys))

    def whole(self) -> "Focus":
        """All rules and givens, with the goal and as many terms of the vocabulary as a scenario shows."""
        symbols = sorted(self.vocabulary.symbols.values(), key=lambda symbol: symbol.role == "table")
        terms = islice((term for symbol in symbols for term in self.vocabulary.terms(symbol)), MAX_SCENARIO_TERMS)
        asked = [self.goal.node] if self.goal else (self.members or {}).values()
        return self.narrowed(Focus(self, self.theory.constraints, self.givens, [*terms, *asked]))

    def parts(self, reaches: Iterable[set[str | int]], skipped: Collection[Given] = ()) -> list["Focus"]:
        """The givens and these further pieces of the theory, in parts that share nothing."""
        givens = {given: reach for given, reach in zip(self.givens, self._reaches, strict=True) if given not in skipped}
        links, listed = [*givens.values(), *reaches], list(givens)
        return [
            Focus(
                self,
                self.theory.slice(set().union(*(links[index] for index in group))),
                [listed[index] for index in group if index < len(listed)],
                (),
            )
            for group in connected(range(len(links)), links)
        ]

    def conflict(self) -> "Focus | None":
        """A part of the rules and givens that has no scenario, whether or not the question touches it."""
        # The task will need the goal's solver anyway, so it does the checking where it can.
        goals = [self.goal.node] if self.goal else []
        main = self.focus(*goals)
        unproven = self.theory.unproven
        if unproven:
            unproven = unproven - self.theory.reach(self.theory.keys(*goals, *(g.formula for g in main.givens)))
        parts = [*map(self.narrowed, self.parts(({component} for component in unproven), set(main.givens)))]
        easy = [formula for part in parts if not (part.is_hard or part.is_settled) for formula in part.formulas]
        if main.is_hard or (self.query.task in _JUDGED and main.is_settled):
            all_well = not easy or self.solver(easy).possible()
        else:
            all_well = main.judge.model(*easy) is not None
        found = next(
            (part for part in (main, *parts) if (part.is_hard or not all_well) and not part.solver.possible()), None
        )
        if found is None:
            self.theory.unproven.clear()
        return found

    def solver(self, formulas: Sequence[Node]) -> Solver:
        return Solver(self.theory.encoder, formulas, self.clock)

    def role(self, term: Atom | Call) -> Role | None:
        """None for an unknown that is not the author's."""
        symbol = self.vocabulary.symbols.get(symbol_of(term))
        return symbol.role if symbol else None

    def name(self, term: Node) -> str:
        return self.vocabulary.spell(term) or ""


@dataclass
class Focus:
    """The part of a case that bears on some goals."""

    case: Case
    constraints: Sequence[Constraint]
    givens: Sequence[Given]
    goals: Sequence[Node]

    @cached_property
    def formulas(self) -> list[Node]:
        return [given.formula for given in self.givens] + [constraint.formula for constraint in self.constraints]

    @cached_property
    def solver(self) -> Solver:
        return self.case.solver(self.formulas)

    @cached_property
    def judge(self) -> Solver:
        """A faster solver, for results that do not depend on which model it finds."""
        if self.is_hard or self.case.query.task not in _JUDGED:
            return self.solver
        return Solver(self.case.theory.encoder, self.formulas, self.case.clock, lasting=len(self.constraints))

    @cached_property
    def propagated(self) -> tuple[dict[Atom | Call, Literal], list[Node]]:
        """The values that are stated outright, and what they leave of the formulas."""
        return propagate_values(self.formulas)

    def solver_about(self, term: Node) -> Solver:
        """For the values of one term. Facts often cut it off from the non-linear rules, which are then left out."""
        if not self.solver.nonlinear or self.solver.quantified:
            return self.solver
        known, rest = self.propagated
        formulas = [term, *(equal(leaf, known[leaf]) for leaf in leaves(term) if leaf in known), *rest]
        return self.case.solver(connected(formulas, map(self.case.theory.keys, formulas))[0][1:])

    @cached_property
    def is_settled(self) -> bool:
        """Whether the values that are stated outright already make a scenario, so that no solver is needed."""
        if self.is_hard or len(self.constraints) > MAX_STUDIED:
            return False
        known, rest = self.propagated
        vocabulary = self.case.vocabulary
        fits = (vocabulary.sorts[term.sort].contains(value) for term, value in known.items())
        return not rest and all(fits) and not vocabulary.has_empty_type

    @cached_property
    def is_hard(self) -> bool:
        return any(part.is_hard for part in map(self.case.theory.encoder.formula, self.formulas))

    @cached_property
    def terms(self) -> list[Atom | Call]:
        """Those that a person could name, in the order of the vocabulary."""
        vocabulary = self.case.vocabulary
        used = leaves(*self.goals, *self.formulas)
        for name in dict.fromkeys(term.key for term in used if isinstance(term, Call)):
            used += vocabulary.terms(vocabulary.symbols[name])
        named = [term for term in dict.fromkeys(used) if vocabulary.spell(term)]
        return sorted(named, key=lambda term: vocabulary.positions[symbol_of(term)])

    @cached_property
    def unknown(self) -> list[Atom | Call]:
        """The terms that no fact gives. The name of a thing is not an unknown."""
        stated = {given.term for given in self.givens}
        return [term for term in self.terms if term not in stated and not self.case.vocabulary.is_name(symbol_of(term))]

    @cached_property
    def inputs(self) -> list[Atom | Call]:
        """The unknown inputs."""
        return [term for term in self.unknown if self.case.role(term) == "input"]
