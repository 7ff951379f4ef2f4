"""What comparing two knowledge bases gave, and what the comparison leaves out."""

from collections.abc import Iterator

from verus_agent.logic import Difference, Facts, KnowledgeBase, Symbol
from verus_agent.wording.words import Words, capital, listed


def word_difference(before: KnowledgeBase, after: KnowledgeBase, found: Difference) -> Difference:
    warnings = (*found.warnings, *_redeclared(before, after))
    status = "partial" if found.status == "same" and warnings else found.status
    found = found.model_copy(update={"warnings": warnings, "status": status})
    words = Words(after.model_copy(update={"symbols": before.symbols + after.symbols}))
    return found.model_copy(update={"text": _text(words, found)})


def _text(words: Words, found: Difference) -> str:
    """`Given size 19: before, …; now, …`."""
    if found.status == "partial":
        return "They agree in every case on what both declare alike. The rest could not be compared."
    if found.status == "same":
        return "They decide every case in the same way."
    if found.status == "timeout":
        return "The solver could not settle in the time allowed whether they differ."
    if found.before is None and found.after is None:
        return "They differ, but only about things that have no name."
    case = f"given {listed(words.facts(found.facts))}: " if found.facts else ""
    first, second = _outcome(words, found.before, found.after), _outcome(words, found.after, found.before)
    return capital(f"{case}before, {first}; now, {second}.")


def _outcome(words: Words, facts: Facts | None, other: Facts | None) -> str:
    if facts is None:
        return "the rules do not allow that case"
    otherwise = "the rules leave that open" if other else "the rules allow that case"
    return listed([words.statement(*fact, cents=True) for fact in facts.items()]) or otherwise


def _redeclared(before: KnowledgeBase, after: KnowledgeBase) -> Iterator[str]:
    """The solver passes over a symbol whose shape has changed, and takes no notice of units."""
    for old in before.symbols:
        new, about = after.symbol(old.name), f"“{old.meaning or old.name}”"
        if new and _shape(before, old) != _shape(after, new):
            yield f"The two give {about} different types."
        elif new and old.unit != new.unit:
            yield f"The unit of {about} was {old.unit or 'not given'}, and is now {new.unit or 'not given'}."


def _shape(kb: KnowledgeBase, symbol: Symbol) -> tuple[int, str]:
    declared = kb.type(symbol.result)
    kind = (declared.base or "element") if declared else symbol.result
    return len(symbol.arguments), "Real" if kind == "Int" else kind
