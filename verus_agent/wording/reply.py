"""Puts a whole reply together: the answer first, then its reasons, what was understood, and the warnings."""

from collections.abc import Sequence

from verus_agent.engine.followups import BEST_CASE
from verus_agent.engine.steps import Outcome
from verus_agent.logic import Answer, Chart, Reason, Situation, Table
from verus_agent.logic.terms import split_term
from verus_agent.wording.cautions import cautions
from verus_agent.wording.results import MAX_LISTED, ask, counterexample, result
from verus_agent.wording.tables import cell, chart_table, scenario_table, sweep, table_lines
from verus_agent.wording.words import Words, capital, listed

MAX_UNASKED_REASONS = 4
"""A longer explanation waits for "why?"."""
MAX_REPLIES = 8

_THAN = {"min": "lower", "max": "higher"}
_CONFLICT = "that does not fit the rules: these cannot all hold together."
_TIMEOUT = "the solver could not settle this in the time allowed, so I do not know. More facts may make it easier."


def phrases(words: Words, situation: Situation) -> tuple[str, ...]:
    return (*words.facts(situation.facts), *map(words.formula, situation.conditions))


def word(words: Words, outcome: Outcome, supposed: Situation | None = None) -> Answer:
    """One step's Answer with its opening sentence, worded reasons, table and warnings."""
    answer = outcome.answer
    update: dict[str, object] = {
        "reasons": tuple(_worded(words, reason) for reason in answer.reasons),
        "warnings": tuple(dict.fromkeys([*answer.warnings, *cautions(words.kb, answer)])),
    }
    if answer.status in ("clarify", "unsupported"):
        return answer.model_copy(update=update)
    if answer.status != "answered":
        body = _CONFLICT if answer.status == "conflict" else _TIMEOUT
    elif outcome.step.options:
        body = _choice(outcome)
    elif outcome.step.over:
        body, shown = _swept(words, outcome, outcome.step.over)
        update["chart" if isinstance(shown, Chart) else "table"] = shown
    elif outcome.step.factor:
        body = _influence(words, outcome, outcome.step.factor)
    elif claim := _general_claim(outcome):
        body = counterexample(words, answer, claim)
    else:
        body = result(words, answer)
        if _shows_scenarios(words, answer):
            update["table"] = scenario_table(words, [words.news(each) for each in answer.scenarios])
    if answer.needs and not (_general_claim(outcome) or outcome.step.quotes_rules):
        update["replies"] = _replies(words, answer.needs[0])
    # A yes or a no comes first, before what it supposes.
    verdict = next((each for each in ("yes, ", "no, ") if body.startswith(each)), "")
    text = verdict + _lead_in(words, outcome, supposed) + body.removeprefix(verdict)
    return answer.model_copy(update=update | {"text": capital(text)})


def combine(words: Words, outcomes: Sequence[Outcome], supposed: Situation, compare: bool = False) -> Answer:
    """The last step's Answer, speaking for them all."""
    steps = tuple(word(words, each, supposed if index == 0 else None) for index, each in enumerate(outcomes))
    if len(steps) == 1:
        return steps[0]
    first_open = next((step for step in steps if step.needs), steps[-1])
    update: dict[str, object] = {
        "steps": steps,
        "text": " ".join(step.text for step in steps),
        "warnings": tuple(dict.fromkeys(warning for step in steps for warning in step.warnings)),
        "table": next((step.table for step in reversed(steps) if step.table), None),
        "chart": next((step.chart for step in reversed(steps) if step.chart), None),
        "replies": first_open.replies,
    }
    if compare and all(step.status != "clarify" for step in steps):
        rows = tuple((_row_name(words, each), cell(words, each.answer)) for each in outcomes)
        open_question = f" {capital(ask(words, first_open.needs))}" if first_open.needs else ""
        update |= {
            "text": f"Here is how they compare.{open_question}",
            "table": Table(columns=("", "Result"), rows=rows),
        }
    return steps[-1].model_copy(update=update)


def finish(answer: Answer) -> Answer:
    """Add, under the opening sentence, the lines that a page would lay out for itself."""
    lines = [answer.text]
    if answer.table:
        lines += table_lines(answer.table)
    if answer.chart:
        lines += table_lines(chart_table(answer.chart))
    lines += map(reason_line, shown_reasons(answer))
    if answer.status == "clarify":
        lines += (f"{number}. {reply}" for number, reply in enumerate(answer.replies, 1))
    if answer.understood:
        lines.append(f"Understood: {' · '.join(answer.understood)}")
    lines += (f"Note: {warning}" for warning in answer.warnings)
    return answer.model_copy(update={"text": "\n".join(lines)})


def lead(answer: Answer) -> str:
    """The answer itself, without the lines that `finish` adds."""
    added = finish(answer.model_copy(update={"text": ""})).text
    return answer.text.removesuffix(added)


def shown_reasons(answer: Answer) -> tuple[Reason, ...]:
    """The reasons worth showing at once: all that were asked for, and a short chain behind a yes or a no."""
    asked = answer.task in ("explain", "relevance") or answer.status == "conflict"
    short = answer.verdict in ("yes", "no") and len(answer.reasons) <= MAX_UNASKED_REASONS
    return answer.reasons if asked or short else ()


def reason_line(reason: Reason) -> str:
    if reason.kind == "fact":
        return f"Given: {reason.text}"
    place = f" ({reason.place})" if reason.place else ""
    return f'"{reason.text}"{place}' + (f"  {reason.working}" if reason.working else "")


def _worded(words: Words, reason: Reason) -> Reason:
    if reason.kind == "rule":
        rule = words.kb.rule(reason.rule)
        text = reason.text if reason.text or rule is None else words.formula(rule.formula)
        return reason.model_copy(update={"text": text, "place": words.place(words.kb.passage(reason.passage))})
    if reason.term is None:
        return reason
    value = reason.value if split_term(reason.term) else None
    text = words.formula(reason.term) if value is None else words.fact(reason.term, value)
    return reason.model_copy(update={"text": f"{text} (in the best case)" if BEST_CASE in reason.flags else text})


def _lead_in(words: Words, outcome: Outcome, supposed: Situation | None) -> str:
    step = outcome.step
    # Neither an earlier step's result nor the definition of a new symbol is something that the person supposed.
    own = step.own.without([each for each in step.query.assume if "$" in each or words.defines_added(each)])
    parts = []
    if supposed and not step.general:
        parts.append(f"supposing {listed(phrases(words, supposed))}")
    if outcome.released:
        parts.append(f"setting aside {listed([words.fact(*fact) for fact in outcome.released])}")
    if step.within:
        parts.append("in that case")
    if own and not step.options:
        parts.append(f"given {listed(phrases(words, own))}")
    return "".join(f"{part}, " for part in parts)


def _general_claim(outcome: Outcome) -> str | None:
    """The formula of a question about everyone that holds only sometimes."""
    query = outcome.answer.query
    is_open = outcome.step.general and outcome.answer.verdict == "depends"
    return query.formula if is_open and query and query.task == "entail" and not query.want else None


def _shows_scenarios(words: Words, answer: Answer) -> bool:
    query = answer.query
    if query is None or query.want:
        return False
    goalless = query.task == "propagate" and not (query.term or query.formula or query.choices)
    long = goalless and answer.scenarios and len(words.news(answer.scenarios[0])) > MAX_LISTED
    return query.task == "expand" or (query.task == "explain" and answer.verdict == "depends") or bool(long)


def _choice(outcome: Outcome) -> str:
    chosen = [option for option in outcome.step.options if option.label in outcome.answer.options]
    named = [f"{option.label}) {option.text}" if option.text else option.label for option in chosen]
    if len(named) == 1:
        return f"the answer is {named[0].rstrip('.')}."
    return f"several options fit: {'; '.join(named).rstrip('.')}." if named else "none of the options fits the rules."


def _influence(words: Words, outcome: Outcome, factor: str) -> str:
    query = outcome.step.query
    goal = query.formula or query.term
    about, cause = words.topic(goal) if goal else "the outcome", words.topic(factor)
    if outcome.answer.verdict == "yes":
        return f"yes, {cause} can change {about}."
    if outcome.in_general:
        return f"no, in your case {cause} cannot change {about}, though in other cases it can."
    return f"no, {cause} cannot change {about}."


def _swept(words: Words, outcome: Outcome, over: str) -> tuple[str, Table | Chart]:
    query = outcome.step.query
    goal = query.term or query.formula or over
    shown = sweep(words, over, goal, outcome.rows)
    about = words.topic(goal)
    if outcome.answer.verdict and outcome.step.weighs:
        first, second = (words.value(over, value) for value, _ in outcome.rows)
        how = ("" if outcome.answer.verdict == "yes" else "not ") + _THAN[outcome.step.weighs]
        return f"{outcome.answer.verdict}, {about} is {how} for {first} than for {second}.", shown
    results = {cell(words, answer) for _, answer in outcome.rows if answer.status == "answered"}
    if len(results) == 1 and not outcome.answer.needs:
        return f"{about} is the same for every value of {words.subject(over)} that I tried: {results.pop()}.", shown
    rest = f" For exact figures, {ask(words, outcome.answer.needs)}" if outcome.answer.needs else ""
    return f"here is {about} as {words.subject(over)} changes.{rest}", shown


def _row_name(words: Words, outcome: Outcome) -> str:
    """The person's own name for the row, else what its Query sets or asks."""
    query = outcome.step.query
    own = phrases(words, outcome.step.own)
    return capital(outcome.step.label or ", ".join(own) or words.label(query.term or query.formula or ""))


def _replies(words: Words, term: str) -> tuple[str, ...]:
    if words.is_statement(term):
        return ("Yes", "No")
    symbol = words.symbol(term)
    declared = words.kb.type(symbol.result) if symbol else None
    elements = declared.elements if declared else ()
    return tuple(map(words.element, elements)) if len(elements) <= MAX_REPLIES else ()
