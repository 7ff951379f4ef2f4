"""From the LLM's reply to a Plan that the engine has type-checked. A ValueError is feedback for the LLM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verus_agent.logic import Conversation, Intent, Job, KnowledgeBase, Plan, Query, Situation, Step
from verus_agent.logic.terms import NAME, symbols_in, terms_in
from verus_agent.understand.llm.options import OptionTests
from verus_agent.understand.llm.reply import Reply, StepReply
from verus_agent.understand.llm.statements import Statements

if TYPE_CHECKING:
    from verus_agent.engine import Engine

MAX_MESSAGE = 300
MAX_FAULTS = 4

_DECLARED = re.compile(rf"(?:\[[^\]]*\])?\s*({NAME})\s*:")
_DEFINED = re.compile(rf"\s*(?:![^:]+:\s*)*({NAME})\([^()]*\)\s*(?:<=>|=(?![<>]))")


@dataclass(frozen=True)
class Translation:
    turn: str
    kb: KnowledgeBase
    conversation: Conversation
    engine: "Engine"
    job: Job

    def plan(self, reply: Reply) -> Plan:
        plan = self._plan(reply)
        found = (self.engine.check(self.kb, query, self.job) for query in self._queries(plan, reply))
        if faults := list(dict.fromkeys(filter(None, found))):
            raise ValueError("The solver refuses this:\n" + "\n".join(faults[:MAX_FAULTS]))
        return plan

    def _plan(self, reply: Reply) -> Plan:
        intent = self._intent(reply)
        statements = Statements(self.kb, "\n".join([*self.conversation.turns, self.turn]), self._elements(reply))
        defined = tuple(map(statements.formula, reply.define))
        definitions = self._definitions(reply, defined)
        stated, supposed = statements.situation(reply.facts), statements.situation(reply.suppose)
        asked = reply.ask if intent == "ask" else ()
        steps = tuple(self._step(step, number, statements, definitions) for number, step in enumerate(asked, 1))
        # A fresh start that comes with facts or a question takes back all that was known.
        known = self.conversation.situation
        forgotten = (*known.facts, *known.conditions) if reply.intent == "reset" != intent else reply.forget
        return Plan(
            intent=intent,
            stated=Situation(facts=stated.facts, conditions=stated.conditions + defined),
            supposed=supposed,
            retracted=tuple(term for text in forgotten for term in self._forgotten(text, statements)),
            evidence=statements.evidence,
            elements=self._new_elements(reply),
            symbols=self._new_symbols(reply),
            steps=steps,
            compare=reply.compare and len(steps) > 1,
            follow_up=reply.follow_up,
            unused=tuple(filter(statements.is_quote, reply.unused)),
            message=reply.message[:MAX_MESSAGE] if intent == "unclear" else "",
            readings=tuple(map(self.plan, reply.readings)) if intent == "unclear" else (),
            reader="llm",
        )

    def _intent(self, reply: Reply) -> Intent:
        if reply.intent in ("unclear", "off_topic"):
            return reply.intent
        if reply.ask:
            return "ask"
        if reply.intent == "reset" and reply.facts:
            return "tell"
        if reply.intent == "ask" or not reply.model_dump(exclude_defaults=True):
            raise ValueError('The reply says nothing: give "facts", "ask" or another "intent".')
        return reply.intent or ("again" if reply.suppose else "tell")

    def _step(self, step: StepReply, number: int, statements: Statements, definitions: tuple[str, ...]) -> Step:
        if step.task is None and not step.options:
            raise ValueError(f'Step {number} needs a "task".')
        if not all(0 < earlier < number for earlier in step.within):
            raise ValueError(f'"within" of step {number} must name earlier steps, counted from 1.')
        if unknown := [rule for rule in step.without if self.kb.rule(rule) is None]:
            raise ValueError(f'No rule has the id {unknown[0]}. Reply {{"need": "rules"}} to see them.')
        own = statements.situation(step.facts)
        assumed = map(statements.formula, [step.assume] if isinstance(step.assume, str) else step.assume)
        goals = step.model_dump(include={"term", "formula", "report", "want"}, exclude_none=True)
        query = Query(
            task=step.task or ("entail" if step.test in ("must", "replaces") else "satisfy"),
            facts=own.facts,
            # A general question sets the conversation's conditions aside, but still needs its definitions.
            assume=(*own.conditions, *assumed, *(definitions if step.general else ())),
            choices={label: statements.formula(formula) for label, formula in step.choices.items()},
            **step.model_dump(include={"direction", "count", "without"}),
            **{key: statements.formula(text) for key, text in goals.items()},
        )
        over = statements.term(step.over) if step.over else None
        return Step(
            query=query,
            general=step.general,
            within=step.within,
            label=step.label if statements.is_quote(step.label) else "",
            over=over,
            values=tuple(statements.value(over, value) for value in step.values) if over else (),
            options=OptionTests(step, query, statements, definitions).options(self.turn) if step.options else (),
        )

    def _definitions(self, reply: Reply, defined: tuple[str, ...]) -> tuple[str, ...]:
        """This turn's definitions and the earlier ones. The LLM may define its own symbols, but may add no rule."""
        added = {_name(declaration) for declaration in (*self.conversation.symbols, *self._new_symbols(reply))}
        if stray := [formula for formula in defined if added.isdisjoint(symbols_in(formula))]:
            raise ValueError(f'"define" is only for symbols that you declare, and {stray[0]} uses none.')
        earlier = (
            condition
            for condition in self.conversation.stated.conditions
            if (head := _DEFINED.match(condition)) and head[1] in added
        )
        return (*earlier, *defined)

    def _forgotten(self, text: str, statements: Statements) -> Sequence[str]:
        """The terms meant by a term, a whole condition or a bare symbol."""
        stated, supposed = self.conversation.stated, self.conversation.supposed
        known = [*stated.facts, *supposed.facts, *terms_in(" ".join(stated.conditions + supposed.conditions))]
        if text in stated.conditions + supposed.conditions:
            return (text, *(terms_in(text) if len(terms_in(text)) == 1 else ()))
        name = text.partition("(")[0].strip()
        if "(" not in text or "*" in text:
            return [term for term in known if term.startswith(f"{name}(")]
        return terms_in(text) or [statements.term(text)]

    def _elements(self, reply: Reply) -> dict[str, tuple[str, ...]]:
        earlier, new = self.conversation.elements, self._new_elements(reply)
        return {name: (*earlier.get(name, ()), *new.get(name, ())) for name in earlier | new}

    def _new_elements(self, reply: Reply) -> dict[str, tuple[str, ...]]:
        known = {element for declared in self.kb.types for element in declared.elements}
        known = known.union(*self.conversation.elements.values(), (symbol.name for symbol in self.kb.symbols))
        unquoted = {name: [element.strip("'") for element in elements] for name, elements in reply.elements.items()}
        new = {name: tuple(one for one in elements if one not in known) for name, elements in unquoted.items()}
        return {name: elements for name, elements in new.items() if elements}

    def _new_symbols(self, reply: Reply) -> tuple[str, ...]:
        known = set(map(_name, self.conversation.symbols))
        return tuple(line.rstrip(". ") for line in reply.symbols if _name(line) not in known)

    def _queries(self, plan: Plan, reply: Reply) -> Iterator[Query]:
        """As few queries as cover every term, value and formula of the plan."""
        vocabulary = {"elements": self._elements(reply), "symbols": self.conversation.symbols + plan.symbols}
        queries = [
            Query(task="satisfy", facts=situation.facts, assume=situation.conditions)
            for situation in (plan.stated, plan.supposed)
            if situation
        ]
        for number, step in enumerate(plan.steps):
            queries += (_without_references(query, plan.steps[:number]) for query in _step_queries(step))
        if not queries and (plan.symbols or plan.elements):
            queries.append(Query(task="satisfy"))
        return (query.model_copy(update=vocabulary) for query in queries)


def _step_queries(step: Step) -> Iterator[Query]:
    tests = [test.query for option in step.options for test in option.tests]
    if not tests or step.query in tests:
        yield step.query
    if tests:
        formulas = (formula for query in (step.query, *tests) for formula in (*query.assume, query.formula) if formula)
        yield Query(task="satisfy", facts=step.query.facts, assume=tuple(dict.fromkeys(formulas)))
        yield tests[0]
    if step.over:
        yield Query(task="range", term=step.over)
        yield from (Query(task="satisfy", facts={step.over: value}) for value in step.values)


def _without_references(query: Query, earlier: Sequence[Step]) -> Query:
    """`$1` has no value yet, so the term that step 1 asks about stands in for it: it has the same type."""

    def term_of(number: int) -> str:
        source = earlier[number - 1].query if 0 < number <= len(earlier) else None
        if source is None or not (term := source.report or source.term):
            raise ValueError(f"${number} must name an earlier step that asks for a term.")
        return f"({_without_references(Query(task='range', term=term), earlier[: number - 1]).term})"

    return query.with_references(term_of)


def _name(declaration: str) -> str:
    match = _DECLARED.match(declaration.strip())
    return match[1] if match else declaration
