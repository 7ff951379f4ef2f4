"""Merges what the sections declared into one vocabulary, with usable names and no symbol declared twice."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import count

from verus_agent.formalize.asking import Asker, UnusableReplyError, concurrently
from verus_agent.formalize.budget import SYMBOLS_CHARS, clip, pack
from verus_agent.formalize.replies import read_objects
from verus_agent.formalize.vocabulary import Declaration, SymbolDeclaration, TypeDeclaration, Vocabulary
from verus_agent.logic.terms import NAME, spell_value

ALIKE = 0.75
"""The cosine between two meanings from which the LLM is asked whether they are one."""

Pair = tuple[SymbolDeclaration, SymbolDeclaration]


def merge_sections(
    vocabulary: Vocabulary, sections: Sequence[tuple[str, Sequence[Declaration]]], asker: Asker
) -> Vocabulary:
    """Each section comes with the vocabulary that it saw. No formula uses the new names yet, so they may change."""
    pairs: list[Pair] = []
    for shown, declarations in sections:
        earlier = list(vocabulary.symbols.values())
        for declared in declarations:
            if isinstance(declared, TypeDeclaration):
                vocabulary = vocabulary.declaring([_with_own_elements(declared, vocabulary)])
            else:
                vocabulary = vocabulary.declaring([_with_own_name(declared, vocabulary, shown)])
        pairs += _alike(earlier, list(vocabulary.symbols.values())[len(earlier) :])
    batches = pack(pairs, lambda pair: len(_show(pair)) + 8, SYMBOLS_CHARS)
    same = [pair for batch in concurrently(lambda batch: _same(batch, asker), batches) for pair in batch]
    # From the last, so that the sources of a chain of duplicates all reach its first member.
    for kept, duplicate in reversed(same):
        dropped = vocabulary.symbols[duplicate.name]
        vocabulary = vocabulary.without([dropped]).declaring([vocabulary.symbols[kept.name].citing(dropped.sources)])
    return vocabulary


def _with_own_elements(declared: TypeDeclaration, vocabulary: Vocabulary) -> TypeDeclaration:
    """An element can be in only one type; one that starts with a digit needs quotes; `not` starts a negation."""
    if declared.supertype or declared.constructed:
        return declared
    others = (other for other in vocabulary.types.values() if other.name != declared.name)
    taken = {declared.name, *vocabulary.types, *(element for other in others for element in other.elements)}

    def own(element: str) -> str:
        if re.fullmatch(r"\d+[^\W\d]\w*", element):
            return spell_value(element)
        if not re.fullmatch(rf"{NAME}(?:[ -]\w+)*", element):
            return element
        name = re.sub(r"^not", "Not", re.sub(r"[ -]", "_", element))
        return f"{name}_{declared.name}" if name in taken else name

    return replace(declared, elements=tuple(map(own, declared.elements)))


def _with_own_name(declared: SymbolDeclaration, vocabulary: Vocabulary, shown: str) -> SymbolDeclaration:
    """The known symbol if this repeats one; else this one, under a name that is free."""
    name = declared.name
    if name.startswith("not"):
        name = f"{'is' if declared.result == 'Bool' else 'the'}_{name}"
    for known in vocabulary.symbols.values():
        seen = known.name == name and f" {name} : " in shown
        if known.signature == declared.signature and (seen or _same_words(known, replace(declared, name=name))):
            return known.citing(declared.sources)
    return replace(declared, name=_free(name, vocabulary.symbols))


def _same_words(known: SymbolDeclaration, declared: SymbolDeclaration) -> bool:
    return known.name == declared.name and known.meaning.casefold() == declared.meaning.casefold()


def _free(name: str, taken: Container[str]) -> str:
    return name if name not in taken else next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)


def _alike(earlier: Sequence[SymbolDeclaration], new: Sequence[SymbolDeclaration]) -> list[Pair]:
    """Each new symbol with the earlier one of its shape that it most resembles, if it resembles one."""
    if not earlier or not new:
        return []
    from verus_agent.models.classifier import embed

    known = embed([symbol.meaning or symbol.name for symbol in earlier])
    pairs = []
    for symbol, vector in zip(new, embed([symbol.meaning or symbol.name for symbol in new]), strict=True):
        scores = {
            other: 1.0 if re.fullmatch(rf"{other.name}_\d+", symbol.name) else float(score)
            for other, score in zip(earlier, known @ vector, strict=True)
            if other.signature.replace("Int", "Real") == symbol.signature.replace("Int", "Real")
        }
        if scores and max(scores.values()) >= ALIKE:
            pairs.append((max(scores, key=scores.__getitem__), symbol))
    return pairs


def _show(pair: Pair) -> str:
    places = (f" (under “{symbol.sources[0].heading}”)" if symbol.sources else "" for symbol in pair)
    return "\n   ".join(clip(symbol.code + place) for symbol, place in zip(pair, places, strict=True))


def _same(pairs: Sequence[Pair], asker: Asker) -> list[Pair]:
    listing = "\n".join(f"{number}. {_show(pair)}" for number, pair in enumerate(pairs, 1))
    try:
        verdicts = asker.ask(["duplicates"], {"PAIRS": listing}, read_objects)
    except UnusableReplyError:
        return []
    same = [verdict.get("pair") for verdict in verdicts if verdict.get("same") is True]
    return [pair for number, pair in enumerate(pairs, 1) if number in same]
