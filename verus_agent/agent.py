"""One turn: a Conversation and the person's words in, the next Conversation and an Answer out."""

import re
from dataclasses import dataclass, replace

from verus_agent.engine import Engine
from verus_agent.engine.clashes import run_past_clashes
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
from verus_agent.logic.record import encodable
from verus_agent.logic.terms import spell_fact, symbols_in, terms_in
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
        text = encodable(text)
        return self.follow(conversation, self._read(conversation, text.strip()), text[:MAX_TURN_CHARACTERS])

    def follow(self, before: Conversation, plan: Plan, turn: str = "") -> tuple[Conversation, Answer]:
        """Act on a Plan, whether a reader made it or a control on the page."""
        if not plan.steps and plan.intent == "ask":
            plan = plan.model_copy(update={"intent": "tell"})
        conversation = self._remember(before, plan)
        words = Words(self.kb, conversation.symbols)

        if steps := _question(before, plan):
            conversation, answer = self._ask(conversation, steps, plan, words)
            if plan.if_open and not all(map(_settled, answer.steps or (answer,))):
                return self.follow(before, plan.if_open, turn)
        elif plan.intent in ("why", "change"):
            conversation, answer = self._follow_up(conversation, plan, words)
        elif plan.intent in ("tell", "again"):
            conversation, answer = self._acknowledge(conversation, plan, words)
        else:
            answer, readings = remarks.aside(words, plan, conversation)
            conversation = conversation.model_copy(update={"readings": readings})

        if answer.status == "clarify" and answer.query:
            # The engine refused something in the turn; keeping it would spoil every later one.
            conversation = before.model_copy(update={"readings": {}})
            plan = plan.model_copy(update={"stated": Situation(), "supposed": Situation()})
        answer = finish(self._sign(answer, plan, conversation, words))
        return conversation.after(turn, answer), answer

    def judge(self, conversation: Conversation, statement: str) -> Judgement:
        """Put a claim to the solver as a question about the stated facts. One only partly understood is not covered."""
        case = conversation.settled()
        *earlier, last = re.split(r"(?<=[.!])\s+", encodable(statement).strip())
        question = " ".join([*earlier, f"Is it true that {uncapital(last).rstrip('.!?')}?"]) if last else ""
        plan = self._read(case, question)
        _, answer = self.follow(case, _with_claims_asked(plan, self.kb, case, last) if earlier else plan)
        judgement = Judgement.of(answer)
        if judgement.result == "refuted" and self._runner(case).ask(Query(task="satisfy")).status == "conflict":
            # The conflict was there before the claim.
            return Judgement(result="not_covered", answer=answer)
        return judgement

    def case(self, conversation: Conversation) -> Case:
        answer = self._runner(conversation).ask(Query(task="propagate"))
        return Case(
            facts=conversation.stated.facts,
            assumed=conversation.stated.conditions,
            supposed=conversation.supposed.facts,
            supposed_conditions=conversation.supposed.conditions,
            consequences=answer.scenarios[0] if answer.scenarios else {},
            needs=conversation.answer.open_inputs if conversation.answer else (),
            conflict=answer.status == "conflict",
            timed_out=answer.status == "timeout",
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

    def _ask(
        self, conversation: Conversation, steps: tuple[Step, ...], plan: Plan, words: Words
    ) -> tuple[Conversation, Answer]:
        compare = plan.compare if plan.steps else conversation.compare
        # A question with no goal of its own is about the case as a whole, clash and all.
        aimed = all((s.query.term or s.query.formula or s.query.choices) and not s.query.want for s in steps)
        earlier = _earlier(conversation, plan) if aimed else Situation()
        outcomes, left_out = run_past_clashes(self._runner(conversation), steps, earlier)
        answer = remarks.leaving_out(words, combine(words, outcomes, conversation.supposed, compare), left_out)
        # An earlier question that this turn has reopened stays only while it is open.
        still_open = bool(answer.steps and answer.steps[0].needs)
        return conversation.asked(steps if still_open else plan.steps or steps, answer, compare), answer

    def _follow_up(self, conversation: Conversation, plan: Plan, words: Words) -> tuple[Conversation, Answer]:
        """About the last answer as it stands now, after whatever was said since."""
        if conversation.outdated and conversation.question:
            conversation, _ = self._ask(conversation, _again(conversation, plan), plan, words)
        last, runner = conversation.answer, self._runner(conversation)
        if last is None or conversation.outdated:
            return conversation, remarks.nothing_asked()
        if last.status == "clarify":
            return conversation, last
        outcomes = why(runner, last) if plan.intent == "why" else what_would_change(runner, last)
        if not outcomes:
            return conversation, remarks.no_follow_up(plan.intent)
        general = any(step.general for step in conversation.question)
        first, *alternatives = (word(words, each, None if general else conversation.supposed) for each in outcomes)
        return conversation, first.model_copy(update={"table": alternatives[0].table}) if alternatives else first

    def _acknowledge(self, conversation: Conversation, plan: Plan, words: Words) -> tuple[Conversation, Answer]:
        """A turn that asks nothing is still checked against the rules."""
        if not plan.changes_case:
            return conversation, remarks.nothing_read(words, plan)
        check = [Step(query=Query(task="satisfy"))]
        (outcome,), left_out = run_past_clashes(self._runner(conversation), check, _earlier(conversation, plan))
        if outcome.answer.status == "answered":
            return conversation, remarks.leaving_out(words, remarks.noted(words, plan), left_out)
        answer = word(words, outcome, conversation.supposed).model_copy(update={"task": None})
        return conversation.answered(answer), answer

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


def _earlier(conversation: Conversation, plan: Plan) -> Situation:
    """What was stated before this turn, if the person has been shown a conflict."""
    if all(exchange.answer.status != "conflict" for exchange in conversation.history):
        return Situation()
    now = plan.stated + conversation.supposed
    return conversation.stated.without({*now.subjects, *now.conditions})


def _settled(answer: Answer) -> bool:
    """Whether no further fact could change an answer."""
    if answer.status != "answered":
        return True
    if answer.task == "satisfy":
        return answer.verdict == "no"
    return (
        answer.task in ("propagate", "entail", "explain")
        and answer.verdict != "depends"
        and not (answer.needs or answer.bounds or (answer.value is None and answer.scenarios))
    )


def _question(before: Conversation, plan: Plan) -> tuple[Step, ...]:
    """The steps to run: the turn's own, the last question again, or both when the turn also replies to ours."""
    if plan.intent == "ask":
        reopened = before.is_reply(plan) and len(before.question) == 1 and before.question != plan.steps
        # Steps that refer to one another by number cannot have one put before them.
        independent = not plan.compare and not any(step.builds_on_earlier for step in plan.steps)
        return before.question + plan.steps if reopened and independent else plan.steps
    if plan.intent == "again" or (plan.intent == "tell" and before.reopens(plan)):
        return _again(before, plan)
    return ()


def _again(conversation: Conversation, plan: Plan) -> tuple[Step, ...]:
    return tuple(step.yielding_to(plan.stated + plan.supposed) for step in conversation.question)


def _with_claims_asked(plan: Plan, kb: KnowledgeBase, case: Conversation, last: str) -> Plan:
    """A claim's earlier sentences may give inputs. What they say of an outcome or a known fact has to be proved."""
    outcomes = {symbol.name for symbol in kb.symbols if symbol.role != "input"}
    said = {term: spell_fact(term, value) for term, value in plan.stated.facts.items()}
    said |= {condition: condition for condition in plan.stated.conditions if not plan.symbols}
    claims = {
        key: formula
        for key, formula in said.items()
        if not ((quote := plan.evidence.get(key)) and quote.casefold() in last.casefold())
        and (outcomes.intersection(symbols_in(formula)) or case.stated.subjects.intersection(terms_in(formula)))
    }
    if not (plan.steps and claims):
        return plan
    steps = tuple(Step(query=Query(task="entail", formula=formula)) for formula in claims.values())
    return plan.model_copy(update={"stated": plan.stated.without(claims), "steps": plan.steps + steps})
