"""Turns "why?" and "what would have to change?" into Queries about the last Answer, in its own case."""

from dataclasses import replace

from verus_agent.engine.inquiries import deciding_rules
from verus_agent.engine.steps import Outcome, StepRunner
from verus_agent.logic import Answer, Bounds, Facts, KnowledgeBase, Query, Step
from verus_agent.logic.terms import spell_fact, spell_term, spell_value

BEST_CASE = "best-case"
"""Flags a fact that an optimum chose, and that the person did not state."""


def why(runner: StepRunner, last: Answer) -> list[Outcome]:
    """The explanation, then for a best choice how the other choices fare. Empty when there is nothing to explain."""
    query = last.query
    if query is None or last.status not in ("answered", "conflict"):
        return []
    if last.status == "conflict":
        return [_ask(runner, query)]
    if query.task == "relevance" and (query.term or query.formula):
        step = Step(query=Query(task=query.task), quotes_rules=True)
        return [Outcome(step, deciding_rules(runner.solve, runner.kb, query))]
    if query.task == "satisfy" and last.verdict == "yes":
        # That something is possible is shown by a case in which it holds.
        assume = (*query.assume, *filter(None, [_statement(runner.kb, query)]))
        return [_ask(runner, query, task="expand", assume=assume, count=1)]
    if query.task == "optimize" and query.term and last.optimum is not None:
        best = last.relies_on | ({query.report: last.value} if query.report and last.value is not None else {})
        best.pop(query.term, None)
        derived = _ask(runner, query, term=query.term, facts=query.facts | best) if best else None
        if derived and derived.answer.status == "answered" and derived.answer.value is not None:
            return [_marked(derived, best), *_alternatives(runner, query, derived)]
    if claim := _claim(runner.kb, last, query):
        return [_ask(runner, query, formula=claim)]
    return [_ask(runner, query, term=query.term, formula=query.formula)] if query.term or query.formula else []


def what_would_change(runner: StepRunner, last: Answer) -> list[Outcome]:
    """The smallest changes that turn the last answer round. Empty when it has no other side, as a number has not."""
    query = last.query
    if query is None:
        return []
    statement = _statement(runner.kb, query)
    if last.status == "conflict":
        want = "true"
    elif statement:
        want = f"~({statement})" if last.verdict == "yes" else statement
    elif query.term and isinstance(last.value, str) and query.task != "optimize":
        want = f"~({spell_fact(query.term, last.value)})"
    else:
        return []
    return [_ask(runner, query, want=want)]


def _statement(kb: KnowledgeBase, query: Query) -> str | None:
    """The formula asked about, or the term if it is one."""
    symbol = kb.symbol_of(query.term or "")
    return query.formula or (query.term if symbol and symbol.result == "Bool" and "(" in str(query.term) else None)


def _ask(runner: StepRunner, case: Query, **goal: object) -> Outcome:
    kept = case.model_dump(include={"facts", "assume", "without", "elements", "symbols"})
    query = Query.model_validate(kept | {"task": "explain"} | goal)
    return Outcome(Step(query=Query(task=query.task)), runner.changes(query) if query.want else runner.solve(query))


def _marked(outcome: Outcome, chosen: Facts) -> Outcome:
    reasons = tuple(
        reason.model_copy(update={"flags": (BEST_CASE,)}) if reason.kind == "fact" and reason.term in chosen else reason
        for reason in outcome.answer.reasons
    )
    return replace(outcome, answer=outcome.answer.model_copy(update={"reasons": reasons}))


def _alternatives(runner: StepRunner, query: Query, derived: Outcome) -> list[Outcome]:
    symbol = runner.kb.symbol_of(query.report or "")
    if not (query.report and symbol and runner.kb.type(symbol.result) and derived.answer.query):
        return []
    each = derived.answer.query.model_copy(update={"task": "propagate"})
    return [runner.sweep(Step(query=Query(task="propagate", term=query.term), over=query.report), query.report, each)]


def _claim(kb: KnowledgeBase, last: Answer, query: Query) -> str | None:
    """What an optimum, a range or a list of members asserts, as a formula."""
    term = query.term
    if query.choices:
        inside = [formula for label, formula in query.choices.items() if label in last.options]
        outside = [
            f"~({each})" for label, each in query.choices.items() if label not in (*last.options, *last.possible)
        ]
        # What is only possible has no reason, but what is ruled out has.
        certain = query.task not in ("satisfy", "range", "expand")
        parts = (inside or outside * (query.task != "entail")) if certain else outside
        return " & ".join(f"({each})" for each in parts) if len(parts) > 1 else next(iter(parts), None)
    if term is None or query.formula:
        return None
    if query.task != "optimize" and last.value is not None and "(" in term:
        return None
    if query.task == "optimize" and last.exact:
        return f"({term}) {'=<' if query.direction == 'max' else '>='} {last.exact}"
    if "(" not in term and (symbol := kb.symbol(term)) and symbol.arguments:
        declared = kb.type(symbol.arguments[0])
        members = {str(option) for option in (*last.options, *last.possible)}
        outside = [
            f"~{spell_term(term, each)}" for each in (declared.elements if declared else ()) if each not in members
        ]
        inside = [spell_term(term, option) for option in last.options] if query.task not in ("range", "satisfy") else []
        return " & ".join(inside or outside) or None
    if query.task not in ("optimize", "range") or _statement(kb, query):
        return None
    if last.options:
        return " | ".join(spell_fact(term, option) for option in last.options)
    pieces = last.intervals or ((last.bounds,) if last.bounds else ())
    return " | ".join(filter(None, (_between(term, piece) for piece in pieces))) or None


def _between(term: str, bounds: Bounds) -> str:
    ends = ((bounds.min, ">" if bounds.min_open else ">="), (bounds.max, "<" if bounds.max_open else "=<"))
    return " & ".join(f"({term}) {sign} {spell_value(end)}" for end, sign in ends if end is not None)
