"""Questions that no one task answers: whether an input matters, which rules decide a term, and which has more."""

from collections.abc import Callable, Sequence

from verus_agent.logic import Answer, KnowledgeBase, Query, Reason, Situation, Value
from verus_agent.logic.answer import Verdict
from verus_agent.logic.terms import spell_value, symbols_in, terms_in

INDIRECT = "That is so while the other facts stay the same: it may limit what some of them can be."

Solve = Callable[[Query], Answer]


def matters(solve: Solve, kb: KnowledgeBase, query: Query, factor: str) -> Answer:
    """Yes or no: whether a term, or any term of a symbol, could change the goal if it were not known."""

    def meant(term: str) -> bool:
        return factor in (term, term.partition("(")[0])

    situation = Situation.of(query)
    answer = solve(situation.without(list(filter(meant, situation.subjects))).put_in(query))
    if answer.status != "answered":
        return answer
    if any(map(meant, answer.needs)):
        return answer.model_copy(update={"verdict": "yes", "needs": ()})
    needed = {name for term in answer.needs for name in symbols_in(term)}
    outcomes = {symbol.name for symbol in kb.symbols if symbol.role == "derived"}
    limits = (
        rule.symbols for rule in kb.rules if outcomes.isdisjoint(rule.symbols) and len(terms_in(rule.formula)) > 1
    )
    tied = any(factor.partition("(")[0] in names and needed.intersection(names) for names in limits)
    warnings = (*answer.warnings, INDIRECT) if tied else answer.warnings
    return answer.model_copy(update={"verdict": "no", "needs": (), "warnings": warnings})


def weighed(rows: Sequence[tuple[Value, Answer]], direction: str) -> Verdict | None:
    """Whether the first of two cases has strictly the higher (`max`) or lower result. None unless both are settled."""
    numbers = [answer.value for _, answer in rows if isinstance(answer.value, int | float)]
    if len(rows) != 2 or len(numbers) != 2:
        return None
    first, second = numbers
    return "yes" if (first > second if direction == "max" else first < second) else "no"


def deciding_rules(solve: Solve, kb: KnowledgeBase, query: Query) -> Answer:
    """How the goal came out, if it is settled; else what it needs, with the rules that decide it as the reasons."""
    goal = query.term or query.formula or ""
    # The solver takes a symbol without its arguments only if that is a set.
    answer = solve(query) if "(" in goal else Answer(task=query.task, query=query)
    if answer.status != "answered":
        return answer
    if "(" in goal and not answer.needs:
        return solve(query.model_copy(update={"task": "explain"}))
    name = next(iter(symbols_in(goal)), goal)
    derived = [symbol.name for symbol in kb.symbols if symbol.role == "derived"]
    # A KB declares what it derives after what that is derived from.
    later = set(derived[derived.index(name) + 1 :] if name in derived else derived)
    naming = [rule for rule in kb.rules if name in rule.symbols]
    defining = [rule for rule in naming if later.isdisjoint(rule.symbols)] or naming
    reasons = (Reason(kind="rule", text=r.text, rule=r.id, passage=r.passage, flags=r.flags) for r in defining)
    return answer.model_copy(update={"reasons": tuple(reasons)})


def leaders(solve: Solve, query: Query, rivals: Sequence[str]) -> Answer:
    """The optimum over the reported element if the same ones always reach it; else who is sure to, and who may."""
    term, chosen, sign = query.term or "", query.report or "", ">=" if query.direction == "max" else "=<"
    terms = {each: term.replace(chosen, spell_value(each)) for each in rivals}
    choices = {each: " & ".join(f"{own} {sign} {other}" for other in terms.values()) for each, own in terms.items()}
    blank = {"term": None, "report": None, "direction": None}
    standing = solve(query.model_copy(update=blank | {"task": "propagate", "choices": choices}))
    return standing if standing.possible else solve(query)
