"""Turns that question the rules, whether typed or made with a control, and the buttons that go with an Answer."""

import re
from collections.abc import Sequence

from verus_agent.api import Chat
from verus_agent.errors import InputError
from verus_agent.logic import Answer, Conversation, Job, KnowledgeBase, Plan, Query, Situation, Step, Symbol, Value
from verus_agent.logic.terms import NAME, spell_term, split_term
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
    return Reply(markup.answer_blocks(answered, chat.kb), _buttons(chat, answered), answered)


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
        return _removal(chat.conversation, request.term)
    symbol, arguments = _applied(chat, request)
    names = _Names(chat.kb)
    term = spell_term(symbol.name, *map(names.take, symbol.arguments, arguments))
    if isinstance(request, SetFact):
        fact = Situation(facts={term: names.take(symbol.result, request.value)})
        if request.supposed:
            return Plan(intent="again", supposed=fact, elements=names.new)
        return Plan(intent="tell", stated=fact, elements=names.new)
    if request.kind == "explain":
        query = Query(task="explain", term=term)
    else:
        query = Query(task="propagate", formula=term) if symbol.result == "Bool" else Query(task="propagate", term=term)
    # The panel shows what follows under the suppositions, so they must still hold.
    return Plan(steps=(Step(query=query),), elements=names.new, follow_up=True)


def _removal(conversation: Conversation, term: str) -> Plan:
    """Taking back a supposition brings back what was said."""
    if term in conversation.stated.facts and term in conversation.supposed.facts:
        return Plan(intent="tell", stated=Situation(facts={term: conversation.stated.facts[term]}))
    return Plan(intent="tell", retracted=(term,))


def _applied(chat: Chat, request: AboutTerm) -> tuple[Symbol, Sequence[Value]]:
    """InputError unless the request is about a symbol of these rules, with all its arguments."""
    name, arguments = split_term(request.term) or (request.term, request.arguments)
    symbol = Words(chat.kb, chat.conversation.symbols).symbol(name)
    if symbol is None or len(arguments) != len(symbol.arguments):
        raise InputError("These rules have no such fact.")
    return symbol, arguments


class _Names:
    """Collects the names that a person gives to things of an open type, each made into one word."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.new: dict[str, tuple[str, ...]] = {}
        self._kb = kb

    def take(self, type_name: str, value: Value) -> Value:
        declared = self._kb.type(type_name)
        if declared is None or not declared.open or value in declared.elements:
            return value
        name = "_".join(re.findall(r"\w+", str(value)))
        name = name if re.fullmatch(NAME, name) else f"{type_name}_{name}"
        self.new[type_name] = (*self.new.get(type_name, ()), name)
        return name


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
