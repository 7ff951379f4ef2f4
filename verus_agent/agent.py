"""One turn: a Conversation and the person's words in, the next Conversation and an Answer out."""

import re
from dataclasses import dataclass, replace

from verus_agent.engine import Engine
from verus_agent.engine.followups import what_would_change, why
from verus_agent.engine.steps import StepRunner
from verus_agent.logic import (
    Answer,
    AnswerKB,
    Case,
    Conversation,
    Job,
    Judgement,
    KnowledgeBase,
    Plan,
    Query,
    Situation,
    Step,
)
from verus_agent.logic.terms import terms_in
from verus_agent.understand import Reader
from verus_agent.wording import Words, remarks
from verus_agent.wording.reply import combine, finish, phrases, word
from verus_agent.wording.words import uncapital

MAX_TURN_CHARACTERS = 4_000


@dataclass(frozen=True)
class Agent:
    kb: KnowledgeBase
    engine: Engine
    reader: Reader
    job: Job

    def turn(self, conversation: Conversation, text: str) -> tuple[Conversation, Answer]:
        """Read the turn, then act on it."""
        return self.follow(conversation, self._read(conversation, text.strip()), text[:MAX_TURN_CHARACTERS])

    def follow(self, before: Conversation, plan: Plan, turn: str = "") -> tuple[Conversation, Answer]:
        """Act on a Plan, whether a reader made it or a control on the page."""
        if not plan.steps and plan.intent == "ask":
            plan = plan.model_copy(update={"intent": "tell"})
        conversation = self._remember(before, plan)
        words = Words(self.kb, conversation.symbols)

        if steps := _question(before, plan):
            compare = plan.compare if plan.steps else before.compare
            answer = combine(words, self._runner(conversation).run(steps), conversation.supposed, compare)
            if plan.if_open and answer.needs:
                return self.follow(before, plan.if_open, turn)
            conversation = conversation.asked(plan.steps or steps, answer, compare)
        elif plan.intent in ("why", "change"):
            answer = self._follow_up(conversation, plan, words)
        elif plan.intent in ("tell", "again"):
            conversation, answer = self._acknowledge(conversation, plan, words)
        else:
            answer, readings = remarks.aside(words, plan, conversation)
            conversation = conversation.model_copy(update={"readings": readings})

        if answer.status == "clarify" and plan.intent != "unclear":
            # The engine refused something in the turn; keeping it would spoil every later one.
            conversation = before.model_copy(update={"readings": {}})
        answer = finish(self._sign(answer, plan, conversation, words))
        return conversation.after(turn, answer), answer

    def judge(self, conversation: Conversation, statement: str) -> Judgement:
        """Put a claim to the solver as a question. One that is only partly understood is not covered."""
        fresh = conversation.model_copy(update={"question": (), "answer": None, "asking": None, "readings": {}})
        *premises, claim = re.split(r"(?<=[.!])\s+", statement.strip())
        _, answer = self.turn(fresh, " ".join([*premises, f"Is it true that {uncapital(claim).rstrip('.!?')}?"]))
        return Judgement.of(answer)

    def case(self, conversation: Conversation) -> Case:
        answer = self._runner(conversation).ask(Query(task="propagate"))
        return Case(
            facts=conversation.stated.facts,
            assumed=conversation.stated.conditions,
            supposed=conversation.supposed.facts,
            supposed_conditions=conversation.supposed.conditions,
            consequences=answer.scenarios[0] if answer.scenarios else {},
            needs=conversation.answer.needs if conversation.answer else (),
            conflict=answer.status == "conflict",
        )

    def _read(self, conversation: Conversation, text: str) -> Plan:
        if not text or len(text) > MAX_TURN_CHARACTERS:
            return Plan(intent="unclear", message=remarks.unreadable(text, MAX_TURN_CHARACTERS))
        return conversation.chosen(text) or self.reader.read(text, self.kb, conversation, self.job)

    def _remember(self, before: Conversation, plan: Plan) -> Conversation:
        """With this turn's facts. A new condition narrows what was known if it can, and otherwise replaces it."""
        conversation = before.told(plan)
        for condition in plan.stated.conditions:
            terms = terms_in(condition)
            known = before.stated.about(terms[0]) if len(terms) == 1 and terms[0] not in plan.retracted else None
            if known:
                both = replace(self._runner(conversation), situation=known + Situation(conditions=(condition,)))
                if both.ask(Query(task="satisfy")).verdict == "yes":
                    conversation = conversation.model_copy(update={"stated": known + conversation.stated})
        return conversation

    def _follow_up(self, conversation: Conversation, plan: Plan, words: Words) -> Answer:
        last, runner = conversation.answer, self._runner(conversation)
        if last is None:
            return remarks.nothing_asked()
        outcomes = why(runner, last) if plan.intent == "why" else what_would_change(runner, last)
        if not outcomes:
            return remarks.no_follow_up(plan.intent)
        first, *alternatives = (word(words, outcome) for outcome in outcomes)
        return first.model_copy(update={"table": alternatives[0].table}) if alternatives else first

    def _acknowledge(self, conversation: Conversation, plan: Plan, words: Words) -> tuple[Conversation, Answer]:
        """A turn that asks nothing is still checked against the rules."""
        if not (plan.stated or plan.supposed or plan.retracted or plan.elements):
            return conversation, remarks.nothing_read(words, plan)
        (outcome,) = self._runner(conversation).run([Step(query=Query(task="satisfy"))])
        if outcome.answer.status == "answered":
            return conversation, remarks.noted(words, plan)
        answer = word(words, outcome, conversation.supposed).model_copy(update={"task": None})
        return conversation.model_copy(update={"answer": answer}), answer

    def _runner(self, conversation: Conversation) -> StepRunner:
        situation = conversation.situation
        return StepRunner(self.engine, self.kb, situation, conversation.elements, conversation.symbols, self.job)

    def _sign(self, answer: Answer, plan: Plan, conversation: Conversation, words: Words) -> Answer:
        """Add what was read from the turn, and by whom."""
        update: dict[str, object] = {
            "kb": AnswerKB(name=self.kb.name, version=self.kb.version),
            "unused": plan.unused,
            "reader": plan.reader,
            "understood": phrases(words, plan.stated + plan.supposed),
            "warnings": (*answer.warnings, *plan.warnings, *remarks.unused(plan)),
        }
        if answer.query is None:
            update |= {"facts": conversation.situation.facts, "assumed": conversation.situation.conditions}
        return answer.model_copy(update=update)


def _question(before: Conversation, plan: Plan) -> tuple[Step, ...]:
    """The steps to run: the turn's own, the last question again, or both when the turn also replies to ours."""
    if plan.intent == "ask":
        reopened = before.is_reply(plan) and len(before.question) == 1 and before.question != plan.steps
        # Steps that refer to one another by number cannot have one put before them.
        independent = not plan.compare and not any(step.within or "$" in step.model_dump_json() for step in plan.steps)
        return before.question + plan.steps if reopened and independent else plan.steps
    changed = plan.stated + plan.supposed
    if plan.intent == "again" or (plan.intent == "tell" and before.reopens(plan)):
        return tuple(step.yielding_to(changed) for step in before.question)
    return ()
