"""A KB's vocabulary as the model readers are shown it, cut down to a turn when it is too large."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice, pairwise, product

from rapidfuzz import fuzz

from verus_agent.logic import KnowledgeBase, Symbol, Type
from verus_agent.logic.terms import spell_term, spell_value

MAX_ELEMENTS = 200
MAX_TERMS = 500


def relevant_symbols(kb: KnowledgeBase, text: str, limit: int, keep: Collection[str] = ()) -> tuple[Symbol, ...]:
    """Every symbol if they fit; else those in `keep` and the nearest in meaning to the text. In the KB's order."""
    if len(kb.symbols) <= limit:
        return kb.symbols
    from verus_agent.models.classifier import embed

    clauses = [text, *filter(str.strip, text.replace(",", ".").split("."))][:limit]
    nearness = (embed([symbol.meaning or symbol.name for symbol in kb.symbols]) @ embed(clauses).T).max(axis=1)
    ranked = sorted(range(len(kb.symbols)), key=lambda index: (kb.symbols[index].name not in keep, -nearness[index]))
    return tuple(kb.symbols[index] for index in sorted(ranked[:limit]))


def relevant_elements(declared: Type, text: str) -> Sequence[str]:
    """Every element if they fit; else those that the text comes nearest to naming."""
    if len(declared.elements) <= MAX_ELEMENTS:
        return declared.elements
    lowered = text.lower()
    ranked = sorted(declared.elements, key=lambda name: -fuzz.partial_ratio(name.replace("_", " ").lower(), lowered))
    return ranked[:MAX_ELEMENTS]


def describe(kb: KnowledgeBase, symbols: Sequence[Symbol], text: str) -> str:
    """The types that the symbols use, then the symbols, a line each."""
    used = {name for symbol in symbols for name in (*symbol.arguments, symbol.result)}
    types = (declared for declared in kb.types if declared.name in used or len(symbols) == len(kb.symbols))
    return "\n".join([*(_type_line(declared, text) for declared in types), *map(_symbol_line, symbols)])


def ground_terms(symbol: Symbol, domains: Iterable[Sequence[str]]) -> list[str]:
    """The symbol applied to each tuple of elements. Raises ValueError when they cannot be listed."""
    terms = [spell_term(symbol.name, *arguments) for arguments in islice(product(*domains), MAX_TERMS + 1)]
    if not 0 < len(terms) <= MAX_TERMS:
        raise ValueError(f"The arguments of {symbol.name} cannot be listed; use a formula with a quantifier.")
    return terms


def is_numeric(kb: KnowledgeBase, type_name: str) -> bool:
    return base_type(kb, type_name) in ("Int", "Real")


def base_type(kb: KnowledgeBase, type_name: str) -> str:
    declared = kb.type(type_name)
    return declared.base if declared and declared.base else type_name


def _type_line(declared: Type, text: str) -> str:
    if not declared.elements:
        return f"type {declared.name}  // {f'some values of {declared.base}' if declared.base else 'open'}"
    first, last = declared.elements[0], declared.elements[-1]
    if declared.base == "Int" and all(int(high) - int(low) == 1 for low, high in pairwise(declared.elements)):
        return f"type {declared.name} := {{{first}..{last}}}"
    shown = relevant_elements(declared, text)
    more = ", ..." if len(shown) < len(declared.elements) else ""
    return f"type {declared.name} := {{{', '.join(map(spell_value, shown))}{more}}}"


def _symbol_line(symbol: Symbol) -> str:
    unit = f" ({symbol.unit})" if symbol.unit else ""
    signature = f"{symbol.name} : {' * '.join(symbol.arguments) or '()'} -> {symbol.result}"
    return f"{signature}  // {symbol.role}: {' '.join(symbol.meaning.split())}{unit}"
