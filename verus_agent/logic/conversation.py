"""A Conversation: all that one chat remembers, and how a turn changes it."""

from verus_agent.logic.answer import Answer
from verus_agent.logic.expectation import Example, Expectation
from verus_agent.logic.kb import KBRef
from verus_agent.logic.plan import Plan, Situation, Step
from verus_agent.logic.record import Record

MAX_TURNS_KEPT = 4
MAX_EXCHANGES_KEPT = 50


class Exchange(Record):
    """A turn with its reply. The turn is empty when a control was used instead of words."""

    turn: str
    answer: Answer


class Conversation(Record):
    id: str
    owner: str
    kb: KBRef
    stated: Situation = Situation()
    supposed: Situation = Situation()
    elements: dict[str, tuple[str, ...]] = {}
    symbols: tuple[str, ...] = ()
    question: tuple[Step, ...] = ()
    """The last complete question."""
    compare: bool = False
    answer: Answer | None = None
    """The last answer to it, which "why?" explains."""
    outdated: bool = False
    """The case has changed since that answer."""
    asking: str | None = None
    """The term that the assistant has just asked for: a bare reply is its value."""
    readings: dict[str, Plan] = {}
    """The readings that the assistant has just offered, by their words."""
    turns: tuple[str, ...] = ()
    """The person's last few turns, oldest first, so that a reader can resolve "he" and "that"."""
    history: tuple[Exchange, ...] = ()
    """The latest exchanges in brief, for the record of the case."""

    @property
    def situation(self) -> Situation:
        """What is in force: the suppositions, over what was stated."""
        return self.stated.updated(self.supposed)

    def settled(self) -> "Conversation":
        """The stated case alone, with no supposition and no question under way."""
        kept = ("id", "owner", "kb", "stated", "elements", "symbols", "turns")
        return Conversation(**{name: getattr(self, name) for name in kept})

    def chosen(self, turn: str) -> Plan | None:
        """The offered reading that a turn picks, by its words or its number."""
        said = turn.casefold().strip(" .!?")
        for number, (label, plan) in enumerate(self.readings.items(), 1):
            if said in (str(number), label.casefold().strip(" .!?")) or (said == "yes" and len(self.readings) == 1):
                return plan
        return None

    def is_reply(self, plan: Plan) -> bool:
        return self.asking in plan.stated.subjects

    def reopens(self, plan: Plan) -> bool:
        """Whether a turn that asks nothing calls for the last question again: it was left open, or is corrected."""
        if self.answer is None:
            return False
        touched = plan.stated.subjects | set(plan.retracted)
        left_open = bool(self.answer.open_inputs) or self.answer.status == "conflict"
        corrected = touched & {*self.answer.facts, *self.stated.subjects, *self.answer.assumed}
        return bool(plan.supposed or corrected or (touched and left_open))

    def told(self, plan: Plan) -> "Conversation":
        """With the facts, suppositions and vocabulary of a turn. A complete new question ends earlier suppositions."""
        if plan.intent == "reset":
            return Conversation(id=self.id, owner=self.owner, kb=self.kb, history=self.history)
        ended = plan.intent == "ask" and self.question and not (plan.follow_up or self.is_reply(plan))
        supposed = Situation() if ended else self.supposed.without({*plan.retracted, *plan.stated.subjects})
        added = {
            name: tuple(dict.fromkeys(self.elements.get(name, ()) + elements))
            for name, elements in plan.elements.items()
        }
        return self.model_copy(
            update={
                "stated": self.stated.without(plan.retracted).updated(plan.stated),
                "supposed": supposed.updated(plan.supposed),
                "elements": self.elements | added,
                "symbols": tuple(dict.fromkeys(self.symbols + plan.symbols)),
                "outdated": self.outdated or plan.changes_case,
                "readings": {},
            }
        )

    def asked(self, question: tuple[Step, ...], answer: Answer, compare: bool) -> "Conversation":
        asking = next(iter(answer.open_inputs), None)
        return self.model_copy(update={"question": question, "compare": compare, "asking": asking}).answered(answer)

    def answered(self, answer: Answer) -> "Conversation":
        return self.model_copy(update={"answer": answer, "outdated": False})

    def as_example(self) -> Example | None:
        """The last answer as a test."""
        answer = self.answer
        if answer is None or answer.query is None or answer.status not in ("answered", "conflict"):
            return None
        keys = {"verdict"} if any(step.options for step in self.question) else {"verdict", "value", "options", "bounds"}
        result = answer.model_dump(include=keys, exclude_defaults=True)
        expect = Expectation.model_validate(result | {"status": [answer.status], "tolerance": 0})
        return Example(query=answer.query, expect=expect, text=answer.text)

    def after(self, turn: str, answer: Answer) -> "Conversation":
        brief = answer.model_copy(update={"steps": (), "scenarios": (), "query": None, "facts": {}})
        return self.model_copy(
            update={
                "turns": (*self.turns, turn)[-MAX_TURNS_KEPT:] if turn else self.turns,
                "history": (*self.history, Exchange(turn=turn, answer=brief))[-MAX_EXCHANGES_KEPT:],
            }
        )
