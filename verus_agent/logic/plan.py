"""A Plan: what a reader made of one turn."""

from collections.abc import Collection
from typing import Literal

from verus_agent.logic.expectation import Example
from verus_agent.logic.query import Query
from verus_agent.logic.record import Facts, Record, Value
from verus_agent.logic.terms import terms_in

Intent = Literal["ask", "tell", "again", "why", "change", "reset", "social", "off_topic", "unclear"]
"""
ask        run `steps`
tell       only states or takes back facts; a question that was left open is asked again
again      the last question, with this turn's facts or suppositions: "what if it were 25?"
why        explain the last answer
change     what would have to change for the last answer to come out the other way
reset      forget the case
social     a greeting, thanks, or a request for help
off_topic  the rules do not cover it
unclear    ask back with `message` and `readings`
"""


class Situation(Record):
    """Plain facts, and the conditions that are not plain facts."""

    facts: Facts = {}
    conditions: tuple[str, ...] = ()

    @classmethod
    def of(cls, query: Query) -> "Situation":
        return cls(facts=query.facts, conditions=query.assume)

    def put_in(self, query: Query) -> Query:
        """The query with these facts and conditions in place of its own."""
        return query.model_copy(update={"facts": self.facts, "assume": self.conditions})

    def __bool__(self) -> bool:
        return bool(self.facts or self.conditions)

    def __add__(self, other: "Situation") -> "Situation":
        return Situation(
            facts=self.facts | other.facts, conditions=tuple(dict.fromkeys(self.conditions + other.conditions))
        )

    @property
    def subjects(self) -> set[str]:
        """The terms that have a value, or a condition of their own."""
        return {*self.facts, *(terms[0] for each in self.conditions if len(terms := terms_in(each)) == 1)}

    def about(self, term: str) -> "Situation":
        return self.without(self.subjects - {term} | {each for each in self.conditions if terms_in(each) != (term,)})

    def without(self, dropped: Collection[str]) -> "Situation":
        """Without these conditions, and without the values and own conditions of these terms."""
        alone = {(term,) for term in dropped}
        return Situation(
            facts={term: value for term, value in self.facts.items() if term not in dropped},
            conditions=tuple(each for each in self.conditions if each not in dropped and terms_in(each) not in alone),
        )

    def updated(self, later: "Situation") -> "Situation":
        """What is said later about a term replaces what was said before."""
        return self.without(later.subjects) + later


class Option(Record):
    """One option of a multiple-choice question. It is chosen when the solver bears out every one of its tests."""

    label: str
    text: str = ""
    tests: tuple[Example, ...]


class Step(Record):
    """One question for the engine. The conversation's facts are added to its Query when it runs.

    `$1` in a formula or term stands for the value that step 1 gave.
    """

    query: Query
    """Its own `facts` and `assume` hold for this step alone."""
    general: bool = False
    """About the rules, not this person: their facts are set aside."""
    within: tuple[int, ...] = ()
    """Earlier optimize steps, counted from 1: only the scenarios that reach their optimum are considered."""
    label: str = ""
    """Names this step's row in a comparison."""
    over: str | None = None
    """A term to vary: the Query runs once for each of its `values`, giving a table or a chart."""
    values: tuple[Value, ...] = ()
    """Empty for all elements of a type, or an even sample of a number's range."""
    options: tuple[Option, ...] = ()
    """Multiple choice: these are run in place of the Query, whose `facts` and `assume` they share."""
    factor: str | None = None
    """For relevance: a term or a symbol's bare name. The verdict is whether it can change the goal."""
    quotes_rules: bool = False
    """For relevance: the rules that decide the goal are wanted too. A goal that is settled is explained instead."""
    weighs: Literal["min", "max"] | None = None
    """With two `values`: the verdict is whether the first gives a lower or higher result than the second."""
    rivals: tuple[str, ...] = ()
    """For optimize: the elements that `report` picks from. The winner must lead in every scenario, not just in one."""

    @property
    def own(self) -> Situation:
        return Situation.of(self.query)

    @property
    def builds_on_earlier(self) -> bool:
        return bool(self.within) or self.query.with_references(lambda _: "") != self.query

    def yielding_to(self, later: Situation) -> "Step":
        """The same question, asked again with something changed."""
        own = self.own.updated(later) if self.general else self.own.without(later.subjects)
        return self.model_copy(update={"query": own.put_in(self.query)})


class Plan(Record):
    intent: Intent = "ask"
    stated: Situation = Situation()
    """Carries over to later turns."""
    supposed: Situation = Situation()
    """Holds for this question and its follow-ups."""
    retracted: tuple[str, ...] = ()
    """Terms whose value the person takes back."""
    evidence: dict[str, str] = {}
    """For each term or condition, the words of the turn that state it."""
    elements: dict[str, tuple[str, ...]] = {}
    symbols: tuple[str, ...] = ()
    """Further elements and declarations, for the rest of this conversation."""
    steps: tuple[Step, ...] = ()
    compare: bool = False
    """The steps are the rows of one table."""
    follow_up: bool = False
    """The question goes on from the last one ("and then…", "in that case"), so its suppositions still hold."""
    unused: tuple[str, ...] = ()
    message: str = ""
    """For `unclear` and `off_topic`: what was not understood. Plain words, and never an answer."""
    readings: tuple["Plan", ...] = ()
    """For `unclear`: the best readings of the turn, for the person to choose from."""
    if_open: "Plan | None" = None
    """Followed instead when a further fact could change the answer: words that were not understood may give one."""
    warnings: tuple[str, ...] = ()
    """What the person should know of how the turn was read."""
    reader: str = "builtin"

    @property
    def changes_case(self) -> bool:
        return bool(self.stated or self.supposed or self.retracted or self.elements)
