"""Has the LLM write, once, the notes that the cheap readers and the wording use."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from verus_agent.formalize.asking import Asker, UnusableReplyError, concurrently
from verus_agent.formalize.excerpts import show_excerpts
from verus_agent.formalize.loading import Loaded
from verus_agent.formalize.replies import read_objects
from verus_agent.formalize.vocabulary import Vocabulary
from verus_agent.logic import KnowledgeBase, Notes, Symbol, SymbolNote
from verus_agent.logic.terms import NAME

SYMBOLS_PER_CALL = 40
_OVERVIEW = ("title", "summary", "notice", "starters")


def write_notes(loaded: Loaded, asker: Asker, previous: KnowledgeBase | None = None) -> Notes:
    """Only symbols that `previous` lacks cost a call. Notes are a help, so unusable ones are done without."""
    kb = loaded.kb
    notes = previous.notes if previous else Notes()
    known = {(symbol.name, symbol.meaning) for symbol in previous.symbols} if previous else set()
    wanted = [symbol.name for symbol in kb.symbols if (symbol.name, symbol.meaning) not in known]
    batches = [wanted[start : start + SYMBOLS_PER_CALL] for start in range(0, len(wanted), SYMBOLS_PER_CALL)]
    with asker.job.step("Notes", "llm") as step:
        overview = not notes.title or len(wanted) == len(kb.symbols)
        for lines in concurrently(lambda batch: _ask(loaded, batch, overview and batch is batches[0], asker), batches):
            for line in lines:
                with suppress(ValidationError):
                    notes = _with_line(notes, line, kb)
        symbols = {name: note for name, note in notes.symbols.items() if kb.symbol(name)}
        step.output = f"Symbols with notes: {len(symbols)} of {len(kb.symbols)}."
    return notes.model_copy(update={"symbols": symbols})


def _ask(loaded: Loaded, names: Sequence[str], overview: bool, asker: Asker) -> list[dict[str, Any]]:
    draft = loaded.draft
    symbols = {name: draft.vocabulary.symbols[name] for name in names}
    used = {name for symbol in symbols.values() for name in re.findall(NAME, symbol.signature)}
    types = {name: declared for name, declared in draft.vocabulary.types.items() if name in used}
    sources = [source for sentence in draft.mentioning(names) for source in sentence.sources]
    passages = show_excerpts([*sources, *draft.excerpts] if overview else sources)
    parts = {
        "PASSAGES": passages,
        "VOCABULARY": Vocabulary(types, symbols).show(passages),
        "OVERVIEW": "Write it." if overview else "Not needed.",
    }
    try:
        lines = asker.ask(["notes"], parts, read_objects)
    except UnusableReplyError:
        return []
    return [line for line in lines if overview or "title" not in line]


def _with_line(notes: Notes, line: dict[str, Any], kb: KnowledgeBase) -> Notes:
    given = {key: value for key, value in line.items() if value is not None}
    if symbol := kb.symbol(str(given.get("symbol"))):
        note = _usable(SymbolNote.model_validate(given), symbol)
        return notes.model_copy(update={"symbols": notes.symbols | {symbol.name: note}})
    element = str(given.get("element")).strip("'")
    if any(element in declared.elements for declared in kb.types):
        synonyms = SymbolNote.model_validate(given).synonyms
        return notes.model_copy(update={"elements": notes.elements | {element: synonyms}})
    return Notes.model_validate(dict(notes) | {key: given[key] for key in _OVERVIEW if key in given})


def _usable(note: SymbolNote, symbol: Symbol) -> SymbolNote:
    """Without the phrases whose places do not match the symbol's arguments, which would word a fact wrongly."""
    places = {f"{{{index}}}" for index in range(len(symbol.arguments))}
    phrases = {"question": note.question, "says": note.says, "says_not": note.says_not}
    faulty = (key for key, text in phrases.items() if set(re.findall(r"\{[^{}]*\}|[{}]", text)) != places)
    return note.model_copy(update=dict.fromkeys(faulty, ""))
