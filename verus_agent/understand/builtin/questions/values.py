"""Questions for the value of a term, or for all the values that it can have."""

from dataclasses import replace

from verus_agent.logic import Query, Step, Task
from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.arguments import MAX_BINDINGS, Binding, element_lists
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.goals import Goal, has_value, part_priced
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft
from verus_agent.understand.units import kind

MODAL = r"\b(?:can|could|may|might|possible|possibly|options?|choices?|open to|available)\b"
RANGE = r"\b(?:range|ranges|span|spread|between what|what values|limits)\b"

_MONEY = stems(thesaurus.COST | {"earn"})


def value(question: Stretch, task: Task) -> Draft | None:
    """The question as `propagate` or `range`."""
    goal = _goal(question, task)
    if goal is None:
        return None
    premises = question.claims(goal)
    own = [claim for claim in premises if claim.term == goal.term and claim.plain]
    # The range of an input is no advice on what it should be.
    advice = question.says(r"\bshould\b") and goal.symbol.role == "input" and goal.symbol.unit and not premises
    if advice or (own and not any(claim.either for claim in own)):
        return None
    task, general = _task(question, goal, premises, task)
    if second := _second_goal(question, goal):
        # Both are asked for, so neither is a rival of the other.
        goal = question.goal(lambda symbol: has_value(symbol) and symbol is not second.symbol, apart=second) or goal
        both = [Step(query=Query(task=task, term=each.term)) for each in sorted((goal, second), key=_start)]
        return replace(draft(question.claims(goal, second), [goal, second], task=task), steps=both, simple=False)
    if task == "range" and question.says(r"\b(?:can|could|may) (?:i|we)\b") and not goal.symbol.arguments:
        premises += question.permission(premises, goal.symbol)
    found = replace(draft(premises, [goal], task=task, term=goal.term), general=general)
    return _for_all(question, found, goal) if goal.bindings[0].free else _for_each(found, goal)


def _goal(question: Stretch, task: Task) -> Goal | None:
    vocabulary = question.turn.vocabulary
    if question.says(r"^(?:\w+ )?who\b"):
        return question.goal(lambda symbol: symbol.result in vocabulary.cast)
    if listed := _listed_price(question):
        return listed
    if question.says(r"\b(?:options|choices)\b") and (goal := question.goal(vocabulary.enumerated, varying=True)):
        return goal
    return question.goal(has_value, varying=task == "range")


def _listed_price(question: Stretch) -> Goal | None:
    """The sum that a table gives an element, where the question names no more than that element and money."""
    turn, vocabulary = question.turn, question.turn.vocabulary
    lists = element_lists(turn, question.span)
    if len(lists) != 1 or question.given or not question.says(r"\b(?:how much|what) (?:is|are|do|does)\b"):
        return None
    [listed] = lists
    rest = [index for index in question.span if index not in listed.tokens]
    money = [index for index in rest if turn.tokens[index].stem in _MONEY or turn.tokens[index].word == "how much"]
    more = any(turn.tokens[index].lexical or turn.tokens[index].number for index in rest if index not in money)
    tables = [each for each in vocabulary.giving_for(listed.type) if each.role == "table" and vocabulary.numeric(each)]
    prices = [each for each in tables if kind(vocabulary.units[each.name]) == "money"]
    prices = [each for each in prices if not part_priced(vocabulary, each)]
    if more or not money or len(prices) != 1 or turn.has(rest, english.SELF | {"it", "that", "with"}):
        return None
    if any(m.fit >= 1 and m.concept.symbol and not m.concept.symbol.arguments for m in question.mentions):
        return None
    bindings = tuple(Binding((spell_value(each.concept.name),), each.tokens) for each in listed.mentions)
    return Goal(prices[0], bindings, listed.tokens.union(money), 0.6)


def _task(question: Stretch, goal: Goal, premises: list[Claim], task: Task) -> tuple[Task, bool]:
    """The task, and whether the question is about the rules' own scale rather than about this case."""
    vocabulary, symbol = question.turn.vocabulary, goal.symbol
    if vocabulary.enumerated(symbol) and not premises and question.says(r"^what are the (?!\w+ for)"):
        return "range", not symbol.arguments and not question.says(MODAL)
    order = vocabulary.symbols.index
    outcomes = [claim.symbol for claim in premises if claim.symbol.role == "derived"]
    if any(symbol.role == "input" or order(outcome) > order(symbol) for outcome in outcomes):
        # From an outcome back to what leads to it: "what X counts as Y?".
        impersonal = not question.turn.has(question.span, english.SELF)
        return "range", impersonal and symbol.role == "derived" and vocabulary.numeric(symbol)
    return (task if symbol.role == "input" or question.says(f"{RANGE}|{MODAL}") else "propagate"), False


def _second_goal(question: Stretch, first: Goal) -> Goal | None:
    """The Y of "what are X and Y?"."""
    turn = question.turn
    for index in question.span:
        if turn.tokens[index].mark is Mark.AND and index not in turn.named and first.tokens:
            side = range(index, question.span.stop) if _start(first) < index else range(question.span.start, index)
            second = question.goal(lambda symbol: symbol.role != "input" and symbol is not first.symbol, side)
            if second and second.tokens & turn.named and not second.bindings[0].free:
                return second
    return None


def _start(goal: Goal) -> int:
    return min(goal.tokens - goal.bindings[0].tokens or goal.tokens)


def _for_each(found: Draft, goal: Goal) -> Draft:
    """The same question for each of "A and B", as the rows of a table."""
    if len(goal.bindings) < 2:
        return found
    query = found.steps[0].query
    steps = [
        Step(query=query.model_copy(update={"term": each.term(goal.symbol)}), label=each.label)
        for each in goal.bindings
    ]
    return replace(found, steps=steps, compare=True)


def _for_all(question: Stretch, found: Draft, goal: Goal) -> Draft:
    """A question that names no argument: asked for every element if the words say so, and otherwise asked back."""
    vocabulary, arguments = question.turn.vocabulary, goal.symbol.arguments
    elements = vocabulary.elements.get(arguments[0], ()) if len(arguments) == 1 else ()
    if len(elements) > 1 and question.turn.has(question.span, english.EVERY):
        rows = tuple(Binding((spell_value(element),)) for element in elements[:MAX_BINDINGS])
        return replace(_for_each(found, replace(goal, bindings=rows)), personal=True)
    found.doubts.append(Doubt(f"For whom or what do you want {vocabulary.label(goal.symbol)}?", unreadable=True))
    return found
