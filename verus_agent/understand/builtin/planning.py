"""One reading of a whole turn: its statements, its questions and how they nest, as a Plan with its doubts."""

import re
from dataclasses import dataclass, field

from verus_agent.logic import Intent, Plan, Step
from verus_agent.logic.terms import symbols_in
from verus_agent.understand.builtin import dialogue
from verus_agent.understand.builtin.confidence import is_plain
from verus_agent.understand.builtin.coverage import check_coverage
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import Gathered, tokens_of
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.clauses import Clause
from verus_agent.understand.builtin.linking.persons import ME
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.questions.extremes import extreme
from verus_agent.understand.builtin.questions.question import Draft, Stretch
from verus_agent.understand.builtin.questions.sequels import for_oneself, sequel
from verus_agent.understand.builtin.questions.spans import around, question_spans
from verus_agent.understand.builtin.questions.superlatives import find_extreme
from verus_agent.understand.builtin.questions.tasks import REMEDY, WHY, read_question
from verus_agent.understand.builtin.questions.topic import (
    PLAINLY_NAMED,
    dropped_words,
    is_foreign,
    sounds_off_topic,
    strange_words,
)

_GOES_ON = re.compile(r"^and\b|\b(?:then|in that case|that way|still)\b")
_NOT_FOUND = "I have noted the facts, but found nothing in the rules for the question. Could you ask it in other words?"
_REFERS = english.words("that those then it its there this")


@dataclass
class Planner:
    turn: Turn
    doubts: list[Doubt] = field(default_factory=list)
    certain: Plan = field(default_factory=Plan)
    lost: tuple[str, ...] = ()
    """The words of the statements that `certain` leaves out."""
    simple: bool = True
    """The turn has no structure that is easy to misread."""

    def __post_init__(self) -> None:
        self._stated, self._supposed = Gathered(self.turn), Gathered(self.turn)
        self._suppositions: list[tuple[Clause, list[Claim]]] = []
        self._steps: list[Step] = []
        self._used: set[int] = set()
        self._given: set[str] = set()
        self._asked: set[str] = set()
        self._retracted: list[str] = []
        self._intent: Intent | None = None
        self._compare = self._follow_up = self._goes_on = self._foreign = self._scene = False

    def plan(self) -> Plan:
        turn = self.turn
        questions = list(question_spans(turn))
        stated = self._read_statements([span for span, _ in questions])
        for span, nests in questions:
            self._read_question(Stretch(turn, span, frozenset(self._given)), nests)
        for _, claims in self._suppositions:
            self._supposed.add(claims).close_sets(claims)
        known = turn.conversation.situation.subjects
        coverage = check_coverage(turn, self._used, self._given.union(*map(symbols_in, known)), self._asked)
        self.doubts += self._stated.doubts + self._supposed.doubts + coverage.doubts
        self.simple &= coverage.complete
        plan = Plan(
            stated=self._stated.situation,
            supposed=self._supposed.situation,
            retracted=tuple(self._retracted),
            evidence=self._stated.evidence | self._supposed.evidence,
            steps=tuple(self._steps),
            compare=self._compare,
            follow_up=self._follow_up,
            unused=(*coverage.unused, *self._stated.aside),
        )
        self.certain = self._certain(stated, coverage.spoiled)
        doubted = [
            turn.quote(turn.segment(claim.place)) for claim in stated if claim.term not in self.certain.stated.subjects
        ]
        self.lost = tuple(dict.fromkeys([*coverage.lost, *doubted]))
        if self._foreign and not plan.steps:
            self.doubts.clear()
            # Beside facts of the case, a question is more likely in unknown words than about something else.
            message = _NOT_FOUND if self.certain.stated else ""
            return self.certain.model_copy(update={"intent": "off_topic", "message": message})
        if self._foreign:
            self.doubts.append(Doubt("Part of that is about something that these rules do not cover."))
        intent = self._final_intent(plan)
        if (intent in ("again", "why", "change") or self._goes_on) and self._last_question_failed():
            self.doubts.append(
                Doubt("I did not follow your last question. Could you ask it in other words?", unreadable=True)
            )
        if intent == "ask" and not all(step.general for step in plan.steps):
            self.doubts += dialogue.unresolved(turn)
        plan = plan.model_copy(update={"intent": intent})
        self.simple = self.simple and not self.doubts and is_plain(turn, plan, self._used)
        return plan

    def _certain(self, stated: list[Claim], spoiled: set[int]) -> Plan:
        """The stated facts that are beyond doubt, which are kept even if the rest of the turn is asked about."""
        if any(claim.either for claim in stated):
            stated = []
        sure = [claim for claim in stated if not claim.doubts and claim.place not in spoiled]
        kept = Gathered(self.turn).add(sure)
        kept.close_sets(sure)
        return Plan() if kept.doubts else Plan(stated=kept.situation, evidence=kept.evidence)

    def _last_question_failed(self) -> bool:
        """Whether a follow-up would land on an older question than the one that the person has in mind."""
        conversation = self.turn.conversation
        if not conversation.history or conversation.history[-1].answer.status not in ("clarify", "unsupported"):
            return False
        failed = self.turn.anew(conversation.history[-1].turn)
        return any(clause.mood == "ask" and not clause.elliptical for clause in failed.clauses)

    def _final_intent(self, plan: Plan) -> Intent:
        if plan.steps:
            return "ask"
        if self._intent in ("why", "change"):
            return self._intent
        return "again" if self._intent == "again" or plan.supposed else "tell"

    def _read_statements(self, questions: list[range]) -> list[Claim]:
        turn = self.turn
        stated = dialogue.short_reply(turn)
        reply = tokens_of(stated)
        if stated and turn.persons.visitor not in (None, ME):
            # A reply about someone else holds only for the question about them.
            self._note(stated)
            self._suppositions.append((turn.clauses[0], stated))
            stated = []
        for clause in turn.clauses:
            if clause.mood == "retract":
                self._retract(clause)
            elif clause.mood != "ask":
                claims = [
                    claim
                    for span in around(clause.span, questions)
                    for claim in Stretch(turn, span).claims(without=frozenset(reply))
                ]
                if clause.mood == "suppose" and not claims:
                    claims = dialogue.turned_round(turn, clause.span)
                    self.simple &= not claims
                self._note(claims)
                if clause.mood == "suppose":
                    self._suppositions.append((clause, claims))
                else:
                    stated += claims
        self._note(stated)
        self._stated.add(stated).close_sets(stated)
        return stated

    def _retract(self, clause: Clause) -> None:
        terms = dialogue.taken_back(self.turn, clause.span)
        self._retracted += terms
        if not terms and not dialogue.resets(self.turn, clause.span):
            self.doubts.append(Doubt("I could not tell which of your facts to forget.", unreadable=True))

    def _note(self, claims: list[Claim]) -> None:
        self._used |= tokens_of(claims)
        self._given |= {claim.symbol.name for claim in claims if not claim.aside}
        self.simple &= not any(claim.either or claim.binding.free or claim.other for claim in claims)

    def _read_question(self, question: Stretch, nests: bool) -> None:
        turn, clause = self.turn, self.turn.clause_of(question.span.start)
        self._follow_up |= _GOES_ON.search(turn.grammar(range(len(turn.tokens)))) is not None and not self._steps
        if not nests and self._read_sequel(question):
            return
        if clause.elliptical and self._read_ellipsis(question):
            return
        found = extreme(question) if nests else read_question(question)
        if found is None:
            self._read_remainder(question, nests)
        elif is_foreign(question, found):
            self._foreign = True
        else:
            self._add(question, found, nests)

    def _add(self, question: Stretch, found: Draft, nests: bool) -> None:
        turn = self.turn
        self._note(found.premises)
        self._used |= found.used | question.rhetorical
        self._asked |= found.goals
        self.doubts += found.doubts + strange_words(question, found) + dropped_words(question, found)
        self.simple &= found.simple and found.evidence >= PLAINLY_NAMED
        self.simple &= question.general or all(claim.symbol.role == "input" for claim in found.premises)
        self._compare |= found.compare
        self._follow_up |= turn.clause_of(question.span.start).elliptical
        general = (found.general or question.general) and not found.personal
        universal = turn.has(question.span, english.EVERY) and found.steps[0].query.task != "expand"
        general &= universal or not self._stated.situation
        own = Gathered(turn).add(self._own_premises(question, found, general))
        self.doubts += own.doubts
        last = self._steps[-1] if self._steps else None
        if last and last.query.task == found.steps[0].query.task == "expand":
            # "What could it look like? Give me three."
            own.facts = self._steps.pop().query.facts | own.facts
        inside = last and last.query.task == "optimize" and (self._scene or turn.has(question.span, _REFERS))
        for step in found.steps:
            premises = last.own + own.situation if last and inside else own.situation
            query = step.query.model_copy(update={"facts": premises.facts, "assume": premises.conditions})
            within = (len(self._steps),) if inside else ()
            general = last.general if last and inside else general
            self._steps.append(step.model_copy(update={"query": query, "general": general, "within": within}))
        self._scene = nests

    def _own_premises(self, question: Stretch, found: Draft, general: bool) -> list[Claim]:
        """The premises that hold for this question alone. Plain facts of the case are kept for its follow-ups."""
        turn = self.turn
        if general:
            sentence = turn.clause_of(question.span.start).sentence
            inner = [claim for clause, claims in self._suppositions if clause.sentence == sentence for claim in claims]
            self._suppositions = [pair for pair in self._suppositions if pair[0].sentence != sentence]
            return inner + found.premises
        if sum(clause.mood == "ask" for clause in turn.clauses) > 1:
            return found.premises
        alternative = any(claim.either for claim in found.premises)
        kept = [c for c in found.premises if c.plain and c.symbol.role == "input" and not alternative]
        mine = [claim for claim in kept if turn.at(min(claim.tokens) - 1).word in ("my", "our")]
        self._stated.add(mine)
        self._suppositions.append((turn.clause_of(question.span.start), [c for c in kept if c not in mine]))
        return [claim for claim in found.premises if claim not in kept]

    def _read_sequel(self, question: Stretch) -> bool:
        turn, conversation = self.turn, self.turn.conversation
        if conversation.question and not self._steps and for_oneself(turn, question.span):
            # Someone else's facts were only supposed, and a complete question ends them.
            steps, used = list(conversation.question), set(question.span)
            if not conversation.supposed or turn.vocabulary.people:
                self.doubts.append(Doubt("What are your own facts, and what should I work out?", unreadable=True))
            self._follow_up = False
        elif found := sequel(turn, question.span, self._steps):
            steps, used = found
            self._follow_up |= not self._steps
        else:
            return False
        self._goes_on |= not self._steps
        self._steps += steps
        self._used |= used
        self.simple &= used <= turn.named
        return True

    def _read_ellipsis(self, question: Stretch) -> bool:
        """The last question again, with something changed: "and for B?", "what about 5?"."""
        turn = self.turn
        if not turn.conversation.question and not turn.conversation.history:
            return False
        claims = question.claims()
        rest = question.goal(lambda symbol: symbol.role != "input" and symbol is not turn.last_goal)
        if not claims or any(c.symbol.role != "input" for c in claims) or (rest and rest.tokens - tokens_of(claims)):
            return False
        self._again(question, claims)
        return True

    def _again(self, question: Stretch, claims: list[Claim]) -> None:
        self._note(claims)
        self._suppositions.append((self.turn.clause_of(question.span.start), claims))
        self._intent = "again"

    def _read_remainder(self, question: Stretch, nests: bool) -> None:
        """A question with no goal of its own is about the last answer, or about something else."""
        turn = self.turn
        unknown = [index for index in question.span if turn.unknown(index)]
        named = any(index in turn.named and turn.tokens[index].content for index in question.span)
        varies = find_extreme(turn, question.span) or turn.has(question.span, {"who", "which", "else"})
        told = self._stated.situation or self._suppositions
        if question.says(WHY) and told and not named and (not unknown or question.says("problem|wrong")):
            self._steps.append(Step.model_validate({"query": {"task": "explain"}}))
            self._used |= set(question.span)
            self.simple = False
        elif question.says(f"{WHY}|{REMEDY}") and not named and len(unknown) < 1 + question.says(WHY):
            # How to reach an optimum is shown by the case that does.
            reached = turn.conversation.answer is not None and turn.conversation.answer.task == "optimize"
            self._intent = "why" if question.says(WHY) or (reached and question.says(r"\bhow\b")) else "change"
            self._used |= set(question.span)
        elif unknown and not nests and (not named or sounds_off_topic(question)):
            self._foreign = True
        elif turn.conversation.question and not (unknown or named or nests or varies):
            self._again(question, question.claims())
            self.simple = False
        elif turn.clause_of(question.span.start).elliptical and (claims := question.claims()):
            self._note(claims)
            self._stated.add(claims)
        elif not (self._steps and not named and not nests):
            self._used |= set(question.span)
            said = turn.quote(question.span)
            self.doubts.append(Doubt(f'I could not tell what "{said}" asks for in these rules.', unreadable=True))
