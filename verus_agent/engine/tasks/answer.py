"""A Query in, an Answer out: the steps that every task shares."""

import re

from verus_agent.engine.compiled import Compiled
from verus_agent.engine.formula import leaves, symbol_of
from verus_agent.engine.language.tokens import SourceError
from verus_agent.engine.limits import EXTRA_SECONDS
from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.tasks.case import Case
from verus_agent.engine.tasks.changes import changes
from verus_agent.engine.tasks.explanation import reasons
from verus_agent.engine.tasks.reasoning import TASKS, choices
from verus_agent.engine.tasks.undefined import CAUSES, hazards
from verus_agent.logic import Answer, Query

UNDECIDED = "The solver could not decide this within {seconds:g} seconds."


def answer(compiled: Compiled, query: Query, seconds: float) -> Answer:
    compiled.encoder.tidy()
    try:
        case = Case(compiled, query, Clock(seconds))
    except SourceError as error:
        return Answer(status="clarify", text=str(error))
    # Reading may have had to import the parser, which is not the solver's time.
    case.clock = Clock(seconds)
    try:
        found = _run(case)
    except UndecidedError:
        return Answer(status="timeout", text=UNDECIDED.format(seconds=seconds))
    if cause := found.status == "answered" and _check_undefined_terms(case):
        return Answer(status="clarify", text=cause)
    facts = {given.text: given.shown for given in case.givens if given.term is not None}
    return found.model_copy(
        update={"facts": facts, "unit": _unit(case), "warnings": tuple(dict.fromkeys(case.warnings))}
    )


def _run(case: Case) -> Answer:
    conflict = case.conflict()
    if case.want:
        return changes(case, case.want.node, conflict)
    if conflict:
        return Answer(status="conflict", reasons=reasons(conflict))
    return choices(case) if case.choices else TASKS[case.query.task](case)


def _check_undefined_terms(case: Case) -> str | None:
    """Warn of each term that can lack a value. One whose argument is never of its type is a cause for refusal."""
    for text, phrase in case.phrases.items():
        for cause, condition in () if case.name(phrase.node) else hazards(phrase.node):
            with case.clock.at_most(EXTRA_SECONDS):
                solver = case.focus(condition).solver
                if solver.possible(condition):
                    if cause == CAUSES["argument"] and solver.entails(condition):
                        return f"In `{text}`, an argument is outside its type."
                    case.warnings.append(f"In `{text}`, {cause}.")
    return None


def _unit(case: Case) -> str | None:
    """That of the term asked for, or the one that all parts of a sum share."""
    phrase, text = (case.report, case.query.report) if case.query.report else (case.goal, case.query.term)
    if phrase is None or text is None or phrase.root not in ("Int", "Real"):
        return None
    symbols = case.vocabulary.symbols
    if re.search(r"[*/%#]", re.sub(r"'[^']*'", "", text)):
        return None
    used = [symbols[name] for leaf in leaves(phrase.node) if (name := symbol_of(leaf)) in symbols]
    units = {symbol.unit for symbol in used if case.vocabulary.root(symbol.result) in ("Int", "Real")}
    return units.pop() if len(units) == 1 else None
