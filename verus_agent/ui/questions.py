"""Turns that question the rules, whether typed or made with a control, and the buttons that go with an Answer."""

import math

from verus_agent.api import Chat
from verus_agent.errors import InputError
from verus_agent.logic import Answer, Job, KnowledgeBase, Plan, Query, Situation, Step
from verus_agent.logic.terms import spell_term, split_term
from verus_agent.ui import markup, panel
from verus_agent.ui.payloads import AboutTerm, Ask, Follow, OnChat, OnTerm, SetFact
from verus_agent.ui.replies import Button, Reply
from verus_agent.ui.session import current_chat
from verus_agent.wording import Words
from verus_agent.wording.words import capital

MAX_STARTERS = 4

WHY = Button(label="Why?", request=Follow(intent="why"))
CHANGE = Button(label="What would have to change?", request=Follow(intent="change"))
SAVE = Button(label="Save as a test", call=OnChat(kind="save_test"), look="minor")


def answer(request: Ask | Follow | SetFact | OnTerm, job: Job) -> Reply:
    chat = current_chat()
    if isinstance(request, Ask):
        answered = chat.ask(request.turn, job=job)
    else:
        answered = chat.follow(_plan(chat, request), job=job)
    return Reply(markup.answer_blocks(answered, chat.kb.ref), _buttons(chat, answered), answered)


def starters(kb: KnowledgeBase) -> list[Button]:
    """The questions written for a knowledge base, or else its first outcomes."""
    if kb.notes.starters:
        return [Button(label=starter, look="primary") for starter in dict.fromkeys(kb.notes.starters)]
    outcomes = [spell_term(symbol.name) for symbol in kb.symbols if symbol.role == "derived" and not symbol.arguments]
    return [
        Button(label=f"{capital(Words(kb).label(term))}?", request=OnTerm(kind="outcome", term=term), look="primary")
        for term in outcomes[:MAX_STARTERS]
    ]


def _plan(chat: Chat, request: Follow | SetFact | OnTerm) -> Plan:
    if isinstance(request, Follow):
        return Plan(intent=request.intent)
    if request.kind == "remove":
        stated = chat.conversation.stated.facts
        if request.term in stated and request.term in chat.conversation.supposed.facts:
            # Taking back a supposition brings back what was said.
            return Plan(intent="tell", stated=Situation(facts={request.term: stated[request.term]}))
        return Plan(intent="tell", retracted=(request.term,))
    term = spell_term(request.term, *request.arguments) if request.arguments else request.term
    elements = _new_elements(chat, term, request)
    if isinstance(request, SetFact):
        fact = Situation(facts={term: request.value})
        told = {"intent": "again", "supposed": fact} if request.supposed else {"intent": "tell", "stated": fact}
        return Plan.model_validate(told | {"elements": elements})
    is_statement = Words(chat.kb, chat.conversation.symbols).is_statement(term)
    task = "explain" if request.kind == "explain" else "propagate"
    goal = "formula" if is_statement and request.kind == "outcome" else "term"
    # The panel shows what follows under the suppositions, so they must still hold.
    return Plan(
        steps=(Step(query=Query.model_validate({"task": task, goal: term})),), elements=elements, follow_up=True
    )


def _new_elements(chat: Chat, term: str, request: AboutTerm) -> dict[str, tuple[str, ...]]:
    """The names typed for an open type. InputError unless the term is a symbol of these rules, fully applied."""
    symbol, parts = Words(chat.kb, chat.conversation.symbols).symbol(term), split_term(term)
    if symbol is None or parts is None or len(parts[1]) != len(symbol.arguments):
        raise InputError("These rules have no such fact.")
    typed = list(zip(symbol.arguments, parts[1], strict=True))
    if isinstance(request, SetFact):
        if isinstance(request.value, float) and not math.isfinite(request.value):
            raise InputError("That is not a number.")
        typed.append((symbol.result, str(request.value)))
    elements: dict[str, tuple[str, ...]] = {}
    for type_name, name in typed:
        if (declared := chat.kb.type(type_name)) and declared.open and name not in declared.elements:
            elements[type_name] = (*elements.get(type_name, ()), name)
    return elements


def _buttons(chat: Chat, answered: Answer) -> list[Button]:
    buttons = [Button(label=reply, look="primary") for reply in answered.replies]
    if answered.needs and not buttons and not panel.fits():
        buttons.append(Button(label="Fill it in", opens=panel.CASE, look="primary"))
    last = chat.conversation.answer
    if last is None or answered.query is None or answered.status not in ("answered", "conflict"):
        return buttons
    explained = answered.task == "explain" or answered.status == "conflict"
    settled = last.verdict in ("yes", "no") or last.value is not None
    if not explained and (last.verdict or settled or last.task in ("optimize", "range")):
        buttons.append(WHY)
    has_other_side = last.verdict in ("yes", "no") or (isinstance(last.value, str) and last.task != "optimize")
    asked_about = last.query is not None and bool(last.query.formula or last.query.term)
    if not answered.query.want and (last.status == "conflict" or (has_other_side and asked_about and last.facts)):
        buttons.append(CHANGE)
    if settled and chat.kb.owner == chat.conversation.owner:
        buttons.append(SAVE)
    return buttons
