"""What the LLM reader is told: the vocabulary, the state of the conversation and the turn. Never the document."""

import json
from datetime import date

from verus_agent.logic import Conversation, KnowledgeBase, Situation, Step
from verus_agent.logic.terms import spell_fact, symbols_in
from verus_agent.understand.vocabulary import base_type, describe, relevant_symbols

MAX_SYMBOLS = 150
MAX_RULES = 100


def turn_message(turn: str, kb: KnowledgeBase, conversation: Conversation) -> str:
    """The vocabulary comes first, so that providers can reuse the prompt's start from turn to turn."""
    state = _state(kb, conversation)
    symbols = relevant_symbols(kb, turn, MAX_SYMBOLS, keep=symbols_in(state))
    sections = {"Vocabulary": describe(kb, symbols, turn), "Conversation": state or "This is its start.", "Turn": turn}
    return "\n\n".join(f"# {title}\n{text}" for title, text in sections.items())


def rules_message(turn: str, kb: KnowledgeBase) -> str:
    """The rules' ids and formulas, for a turn that speaks of a rule."""
    near = {symbol.name for symbol in relevant_symbols(kb, turn, MAX_SYMBOLS // 10)}
    rules = sorted(kb.rules, key=lambda rule: near.isdisjoint(rule.symbols))[:MAX_RULES]
    lines = (f"{rule.id}: {' '.join(rule.formula.split())}" for rule in rules)
    return "\n".join(["# Rules", *lines, "", "Now translate the turn. The solver still does the answering."])


def _state(kb: KnowledgeBase, conversation: Conversation) -> str:
    dated = any(base_type(kb, symbol.result) == "Date" for symbol in kb.symbols)
    answer = conversation.answer
    result = answer.model_dump(include={"verdict", "value", "options"}, exclude_defaults=True) if answer else {}
    lines = {
        "Today": date.today().isoformat() if dated else None,
        "Added elements": conversation.elements,
        "Added symbols": conversation.symbols,
        "Earlier turns": conversation.turns,
        "Known": _formulas(conversation.stated),
        "Supposed for the last question": _formulas(conversation.supposed),
        "Last question": [_step(step) for step in conversation.question],
        "Its answer": result,
        "The assistant has just asked for": conversation.asking,
    }
    return "\n".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in lines.items() if value)


def _formulas(situation: Situation) -> list[str]:
    return [*(spell_fact(term, value) for term, value in situation.facts.items()), *situation.conditions]


def _step(step: Step) -> dict[str, object]:
    rest = step.model_dump(exclude={"query", "options"}, exclude_defaults=True)
    return step.query.model_dump(exclude_defaults=True) | rest
