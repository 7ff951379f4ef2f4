"""The sentence that answers a question: one template for each task and kind of result."""

from verus_agent.logic import Answer, Query, Value
from verus_agent.logic.answer import MANY_GAPS, UNNAMED
from verus_agent.logic.terms import terms_in
from verus_agent.wording.formulas import be
from verus_agent.wording.numbers import day
from verus_agent.wording.words import Words, capital, listed, uncapital

MAX_LISTED = 12
MAX_NEEDS_NAMED = 5

_ABOUT_SOME_CASE = ("satisfy", "expand", "range")


def result(words: Words, answer: Answer) -> str:
    """What an answered Query gave. It starts in lower case, so that a lead-in can go before it."""
    if answer.query is None:
        return ""
    query = words.kb.bracketed(answer.query)
    if query.want:
        return _changes(words, answer, query.want)
    if query.choices and query.task != "optimize":
        return _choices(words, answer, query)
    if query.task == "relevance":
        return _relevance(words, answer, query)
    if query.task == "expand":
        return _examples(answer, query)
    if query.term and not query.formula and query.task != "optimize" and words.is_set(query.term):
        return _members(words, answer, query, query.term)
    if query.task == "satisfy":
        return _possibility(words, answer, query)
    if query.task == "optimize" and query.term:
        return _optimum(words, answer, query, query.term)
    if query.task == "range" and answer.options and all(isinstance(option, bool) for option in answer.options):
        return _truth_values(words, answer, query.formula or query.term or "")
    if query.formula:
        return _verdict(words, answer, query, query.formula)
    if query.term:
        return _term(words, answer, query, query.term)
    return _consequences(words, answer)


def ask(words: Words, needs: tuple[str, ...]) -> str:
    """`it depends on…`, with the next question."""
    if not needs:
        return "it depends: the rules leave that open."
    question = words.question(needs[0])
    if len(needs) == 1:
        return f"it depends on one thing: {uncapital(question)}"
    return f"it depends on {_inputs(words, needs)}. {question}"


def counterexample(words: Words, answer: Answer, formula: str) -> str:
    """Why a claim about everyone is not always so. The person's own facts could not settle it, so none is asked for."""
    shown = (*terms_in(formula), *answer.needs)[:MAX_LISTED]
    failing = answer.scenarios[1] if len(answer.scenarios) > 1 else {}
    facts = words.facts({term: failing[term] for term in shown if term in failing})
    if facts:
        return f"not necessarily. Here is a case where it is not so: {'; '.join(facts)}."
    return f"not necessarily: it depends on {_inputs(words, answer.needs)}." if answer.needs else ask(words, ())


def _inputs(words: Words, needs: tuple[str, ...]) -> str:
    return _first_few([words.topic(term) for term in needs[:MAX_NEEDS_NAMED]], len(needs))


def _values(words: Words, term: str | None, values: tuple[Value, ...], conjunction: str = "and") -> str:
    return _first_few([words.value(term, value) for value in values[:MAX_LISTED]], len(values), conjunction)


def _first_few(named: list[str], total: int, conjunction: str = "and") -> str:
    return listed([*named, f"{total - len(named)} more"] if total > len(named) else named, conjunction)


def _choices(words: Words, answer: Answer, query: Query) -> str:
    unsure = answer.possible or query.task == "entail"
    verb = "is possible" if query.task in _ABOUT_SOME_CASE else "is certain" if unsure else "holds"
    text = f"that {verb} for {_values(words, None, answer.options) or 'none of them'}."
    if not answer.possible:
        return text
    others = _values(words, None, answer.possible)
    if not answer.options:
        return f"that is possible for {others}, but {ask(words, answer.needs)}"
    return (
        f"{text} For {others}, {ask(words, answer.needs)}" if answer.needs else f"{text} It may also hold for {others}."
    )


def _verdict(words: Words, answer: Answer, query: Query, formula: str) -> str:
    if answer.verdict == "depends":
        opening = "not necessarily: " if query.task == "entail" else ""
        return opening + ask(words, answer.needs)
    clause = words.formula(formula if answer.verdict == "yes" else f"~({formula})")
    if query.task == "explain":
        return f"here is why {clause}."
    return f"{answer.verdict}, {clause}."


def _truth_values(words: Words, answer: Answer, statement: str) -> str:
    if len(answer.options) > 1:
        return f"it may or may not be that {words.formula(statement)}."
    return f"in every case, {words.statement(statement, answer.options[0])}."


def _possibility(words: Words, answer: Answer, query: Query) -> str:
    what = f"it is {'' if answer.verdict == 'yes' else 'not '}possible"
    claim = query.formula or (query.term if query.term and words.is_statement(query.term) else None)
    return f"{answer.verdict}, {what}{f' that {words.formula(claim)}' if claim else ' under the rules'}."


def _term(words: Words, answer: Answer, query: Query, term: str) -> str:
    if words.is_statement(term) and answer.verdict:
        return _verdict(words, answer, query, term)
    if answer.value is not None:
        statement = words.statement(term, answer.value, cents=True)
        return f"here is why {statement}." if query.task == "explain" else f"{statement}."
    allowed = _allowed(words, answer, term)
    if query.task == "range":
        return f"{words.subject(term)} can be {allowed}."
    if answer.needs == (term,):
        return f"the rules do not fix {words.subject(term)}: it can be {allowed}."
    # With nothing known, the bounds are only those of the rules.
    idle = allowed == "any value" or not (answer.options or answer.facts or answer.assumed)
    so_far = "" if idle and answer.needs else f"{words.subject(term)} can be {allowed}. "
    return so_far + (capital if so_far else str)(ask(words, answer.needs))


def _allowed(words: Words, answer: Answer, term: str) -> str:
    if answer.options and (answer.bounds is None or len(answer.options) <= MAX_NEEDS_NAMED):
        return _values(words, term, answer.options, "or")
    pieces = answer.intervals or ((answer.bounds,) if answer.bounds else ())
    if (len(pieces) > MAX_LISTED or MANY_GAPS in answer.warnings) and answer.bounds:
        return f"{words.span(term, answer.bounds).replace('any value', 'many values')}, with gaps"
    if not pieces and UNNAMED in answer.warnings:
        return "none of those that have a name"
    return ", or ".join(words.span(term, piece) for piece in pieces) or "any value"


def _members(words: Words, answer: Answer, query: Query, predicate: str) -> str:
    """The answer to "who" or "which"."""
    if not (answer.options or answer.possible):
        symbol = words.symbol(predicate)
        if symbol and (declared := words.kb.type(symbol.arguments[0])) and declared.open:
            return "none of those that have a name, though there may be others."
        return f"none: there is no case where {words.label(predicate)}."
    if query.task in _ABOUT_SOME_CASE:
        return f"it is possible that {words.holds_for(predicate, answer.options)}, each taken on its own."
    sure = f"{words.holds_for(predicate, answer.options)}." if answer.options else ""
    rest = f"for {_values(words, None, answer.possible)}, {ask(words, answer.needs)}" if answer.possible else ""
    return f"{sure} {capital(rest)}" if sure and rest else sure or rest


def _optimum(words: Words, answer: Answer, query: Query, term: str) -> str:
    least = query.direction != "max"
    symbol = words.symbol(term)
    ends = ("latest", "earliest") if symbol and symbol.result == "Date" else ("highest", "lowest")
    best = f"{ends[least]} {words.label(term)}"
    optimum = answer.optimum if query.report or query.choices else answer.value
    if optimum is None:
        edge = (answer.bounds.min if least else answer.bounds.max) if answer.bounds else None
        if edge is None:
            return f"there is no {best}: the rules set no {'lower' if least else 'upper'} limit."
        side = "above" if least else "below"
        return f"{words.subject(term)} must stay {side} {words.value(term, edge)}: it can come close, but not reach it."
    reached = words.value(term, optimum, cents=True)
    text = f"the {best} {be(f'the {best}')} {reached}"
    if query.choices:
        text += f", which is possible for {_values(words, None, answer.options) or 'none of them'}"
    elif query.report and words.is_set(query.report):
        members = words.holds_for(query.report, answer.options) if answer.options else None
        text += f", for instance when {members or f'there is no case where {words.label(query.report)}'}"
    elif query.report and len(answer.options) > 1:
        text = f"{_values(words, query.report, answer.options)} tie for the {best}: {reached}"
    elif query.report and isinstance(answer.value, str):
        text = f"{words.value(query.report, answer.value)} gives the {best}: {reached}"
    elif query.report and answer.value is not None:
        text += f", when {words.statement(query.report, answer.value)}"
    relied = {key: value for key, value in answer.relies_on.items() if key not in (term, query.report)}
    assumed = words.facts(relied)
    if len(assumed) > MAX_LISTED:
        assumed = [*assumed[:MAX_LISTED], "more"]
    # Other numbers near these usually do as well.
    sampled = any(type(value) in (int, float) or day(str(value)) for value in relied.values())
    opening = "That assumes, for example" if sampled else "That assumes"
    return f"{text}. {opening}: {'; '.join(assumed)}." if assumed else f"{text}."


def _relevance(words: Words, answer: Answer, query: Query) -> str:
    goal = query.formula or query.term
    about = words.topic(goal) if goal else "the outcome"
    if answer.reasons:
        return f"here are the rules that decide {about}."
    if not answer.needs:
        return f"nothing more is needed: no unknown input can change {about}."
    return f"to settle {about}, I need to know {_inputs(words, answer.needs)}. {words.question(answer.needs[0])}"


def _examples(answer: Answer, query: Query) -> str:
    count = len(answer.scenarios)
    if count == 0:
        return "no case like that meets the rules."
    text = "here is one case that meets the rules" if count == 1 else f"here are {count} cases that meet the rules"
    return f"{text}; there are no others." if count < (query.count or 0) else f"{text}."


def _changes(words: Words, answer: Answer, want: str) -> str:
    goal = "these facts fit the rules" if want == "true" else words.formula(want)
    ways = [listed(words.facts(change)) for change in answer.scenarios if change]
    if ways:
        possible = "it is possible that " if answer.verdict == "no" and answer.needs else ""
        return f"the smallest change: {'; or '.join(ways)}. Then {possible}{goal}."
    if answer.verdict == "yes":
        return f"nothing has to change: it is already so that {goal}."
    if answer.verdict == "depends" or answer.scenarios:
        rest = f" {capital(ask(words, answer.needs))}" if answer.needs else ""
        return f"nothing that you told me has to change: it is already possible that {goal}.{rest}"
    return f"no change to what you told me makes it true that {goal}."


def _consequences(words: Words, answer: Answer) -> str:
    fixed = [words.statement(*fact) for scenario in answer.scenarios[:1] for fact in words.news(scenario).items()]
    if answer.query and answer.query.task == "explain":
        return "there is no conflict to explain: these facts fit the rules."
    if len(fixed) > MAX_LISTED:
        return f"the rules fix {len(fixed)} things."
    return f"it follows that {listed(fixed)}." if fixed else "nothing more follows yet from what you told me."
