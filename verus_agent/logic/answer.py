"""An Answer: the engine fills in the result, the wording adds the text."""

from typing import Literal

from verus_agent.logic.query import Query, Task
from verus_agent.logic.record import Facts, Record, Value

Status = Literal["answered", "clarify", "conflict", "unsupported", "timeout"]
Verdict = Literal["yes", "no", "depends"]

# Warnings that qualify a range, and so change its wording.
MANY_GAPS = "Not every value between these bounds is possible."
UNNAMED = "It can be something that has no name here."


class Bounds(Record):
    """An interval of numbers or dates. None is unbounded; an open end is never reached."""

    min: Value | None = None
    max: Value | None = None
    min_open: bool = False
    max_open: bool = False


class Reason(Record):
    """One member of a minimal explanation."""

    kind: Literal["rule", "fact"]
    text: str = ""
    rule: str | None = None
    passage: str | None = None
    flags: tuple[str, ...] = ()
    term: str | None = None
    """The term of a fact, or the formula of an assumed condition; for a rule, the term that it decides here."""
    value: Value | None = None
    """The value of that term."""
    working: str | None = None
    """A rule's arithmetic with the case's numbers: `200 × 1.03 = 206`."""
    place: str | None = None
    """Where the passage stands: `§4, table`."""


class Table(Record):
    """Worded cells, for scenarios and comparisons."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Chart(Record):
    """Solver results for one term as another varies. None marks a value that is impossible or not fixed."""

    x_label: str
    y_label: str
    points: tuple[tuple[Value, Value | None], ...]


class AnswerKB(Record):
    name: str
    version: int


class Answer(Record):
    """Every key is always present; what does not apply is None or empty."""

    status: Status = "answered"
    task: Task | None = None
    text: str = ""
    facts: Facts = {}
    assumed: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    verdict: Verdict | None = None
    value: Value | None = None
    unit: str | None = None
    options: tuple[Value, ...] = ()
    bounds: Bounds | None = None
    intervals: tuple[Bounds, ...] = ()
    scenarios: tuple[Facts, ...] = ()
    needs: tuple[str, ...] = ()
    reasons: tuple[Reason, ...] = ()
    warnings: tuple[str, ...] = ()
    query: Query | None = None
    kb: AnswerKB | None = None
    steps: tuple["Answer", ...] = ()

    optimum: Value | None = None
    """The value reached by the optimized term, which differs from `value` under `report`."""
    exact: str | None = None
    """The optimum, else `value`, as an exact FO(·) term such as `(1.0 / 3.0)`; None when irrational."""
    relies_on: Facts = {}
    """Values of unknown inputs that an optimum assumes."""
    possible: tuple[Value, ...] = ()
    """For "who" and "which": elements that may also belong in `options`, depending on unknown inputs."""
    understood: tuple[str, ...] = ()
    """The facts and conditions read from this turn, in words."""
    replies: tuple[str, ...] = ()
    """Turns that answer the assistant's own question, to offer as buttons."""
    table: Table | None = None
    chart: Chart | None = None
    reader: str | None = None
    """Who read the turn: `builtin`, `slm` or `llm`."""

    @property
    def open_inputs(self) -> tuple[str, ...]:
        """The `needs` of the first step that has any: its question is the one that the person reads first."""
        return next((part.needs for part in (*self.steps, self) if part.needs), ())


class Case(Record):
    """Where a conversation stands."""

    facts: Facts = {}
    assumed: tuple[str, ...] = ()
    supposed: Facts = {}
    supposed_conditions: tuple[str, ...] = ()
    consequences: Facts = {}
    """What the rules and all of the above fix."""
    needs: tuple[str, ...] = ()
    """The inputs that still matter for the last question."""
    conflict: bool = False
    timed_out: bool = False
    """The solver did not finish, so the consequences, and any conflict, are unknown."""


class Difference(Record):
    """What comparing two knowledge bases gave."""

    status: Literal["same", "partial", "different", "timeout"]
    """`partial`: no difference in the symbols that both declare alike, but `warnings` names others."""
    facts: Facts = {}
    """A case that they decide differently."""
    before: Facts | None = None
    """The outcomes that differ, in the first KB; None when it rules the case out."""
    after: Facts | None = None
    warnings: tuple[str, ...] = ()
    text: str = ""


class Judgement(Record):
    """What the rules say of someone else's claim."""

    result: Literal["proved", "refuted", "depends", "not_covered"]
    passages: tuple[str, ...] = ()
    answer: Answer

    @classmethod
    def of(cls, answer: Answer) -> "Judgement":
        """From the Answer to the claim as a question. Every part must be proved; one refuted part is enough."""
        parts = answer.steps or (answer,)
        verdicts = {"no" if part.status == "conflict" else part.verdict for part in parts}
        cited = (reason.text for part in parts for reason in part.reasons if reason.kind == "rule")
        passages = tuple(dict.fromkeys(cited))
        if "no" in verdicts:
            return cls(result="refuted", passages=passages, answer=answer)
        if answer.unused or None in verdicts:
            return cls(result="not_covered", answer=answer)
        return cls(result="depends" if "depends" in verdicts else "proved", passages=passages, answer=answer)
