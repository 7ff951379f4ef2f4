"""Questions for the least or the most of something, and for what reaches it."""

from dataclasses import replace

from verus_agent.understand.builtin.facts.arguments import Binding, element_lists
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import variables
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.goals import Goal, has_value
from verus_agent.understand.builtin.questions.members import about_members, counting
from verus_agent.understand.builtin.questions.question import ABOUT_WHOM, Draft, Stretch, draft
from verus_agent.understand.builtin.questions.ranking import (
    CAN,
    WHO,
    best_element,
    for_anyone,
    measure_of_each,
    only_named_before,
)
from verus_agent.understand.builtin.questions.superlatives import direction_for, find_extreme
from verus_agent.understand.units import kind

_BARE = english.words("most least max min maximum minimum fewest")
_MUST = r"\b(?:must|need|needs|have to|has to|required|become|start|starts|begin|begins|^from what)\b"


def extreme(question: Stretch) -> Draft | None:
    turn = question.turn
    found = find_extreme(turn, question.span)
    if found is None:
        return _threshold(question)
    place, direction = found
    if direction == "max" and (price := _own_price(question, place)):
        return _optimum(question, price, None, direction)
    numeric, asks_amount = turn.vocabulary.numeric, question.says(r"\bhow (?:many|much|\w+)\b")
    token = turn.tokens[place]
    own_measure = not (token.mark or token.word in _BARE) or turn.at(place + 1).word in english.DEGREES
    goal = None if asks_amount else measure_of_each(question)
    report = _reported(question, place) if goal is None and (own_measure or not asks_amount) else None
    if goal is None and (own_measure or not asks_amount):
        goal = question.goal(numeric, range(place, question.span.stop), True, report)
    goal = goal or question.goal(numeric, None, True, report)
    if counted := _most_members(question, place, direction, goal):
        return counted
    if goal is None and direction in ("best", "worst"):
        return None
    if goal is None or (goal.evidence < 0.7 and _names_a_grade(question, place)):
        return None
    if report is None and not asks_amount:
        report = _qualified_noun(question, place, goal)
    report = None if report and report.symbol is goal.symbol else report
    goal = for_anyone(goal) if only_named_before(question, goal) else goal
    result = _optimum(question, goal, report, direction_for(turn, place, direction, goal.symbol))
    if result:
        result.used |= {place, place + 1} if turn.at(place + 1).word in english.DEGREES else {place}
        noun = question.wh if question.says(WHO) else _which_noun(question)
        if noun is not None and noun < place and noun not in result.used and not result.steps[0].query.report:
            result.doubts.append(Doubt(f'I could not tell what "{turn.quote([noun])}" is to be chosen from.'))
    return result


def _optimum(question: Stretch, goal: Goal, report: Goal | None, direction: str | None) -> Draft | None:
    if direction is None:
        return None
    if goal.bindings[0].free or len(goal.bindings) > 1:
        return best_element(question, goal, direction)
    premises = [claim for claim in question.claims(goal, report) if not claim.vague]
    if report:
        own = [claim for claim in premises if claim.term == report.term]
        premises = [replace(claim, either=True) if claim in own[1:] else claim for claim in premises]
    premises = [each for claim in premises for each in _short_of(question, claim, direction)]
    allowed = question.permission(premises, goal.symbol)
    found = draft(
        premises + allowed,
        [goal, report],
        task="optimize",
        term=goal.term,
        direction=direction,
        report=report.term if report else None,
    )
    if report and report.bindings[0].free:
        found.doubts.append(ABOUT_WHOM)
    return replace(found, simple=not allowed and not premises)


def _short_of(question: Stretch, claim: Claim, direction: str) -> list[Claim]:
    """In "the most without being X", where X is a grade of an outcome, the grades beyond X are not meant."""
    grades = question.turn.vocabulary.elements.get(claim.symbol.result, ())
    if claim.sign != "~=" or claim.symbol.role != "derived" or claim.value not in grades:
        return [claim]
    place = grades.index(claim.value)
    side = grades[:place] if direction == "max" else grades[place + 1 :]
    return [replace(claim, sign="=", value=each, either=each != side[0]) for each in side] or [claim]


def _own_price(question: Stretch, place: int) -> Goal | None:
    """The price that the person gives for an X, in "the most expensive X that I can…"."""
    turn = question.turn
    noun = place + 1 if turn.at(place).word in ("priciest", "dearest", "costliest") else place + 2
    dear = noun == place + 1 or turn.at(place + 1).word in ("expensive", "valuable")
    if not dear or not question.says(r"\b(?:can|could|would|will)\b"):
        return None
    prices = [
        s for s in turn.vocabulary.symbols if s.role == "input" and kind(turn.vocabulary.units.get(s.name)) == "money"
    ]
    own = [symbol for symbol in prices if turn.at(noun).stem in turn.vocabulary.stems[symbol.name]]
    return (
        Goal(own[0], (Binding(),), frozenset(range(place, noun + 1)), 1.0)
        if len(own) == 1 and not own[0].arguments
        else None
    )


def _reported(question: Stretch, place: int) -> Goal | None:
    """What is asked for ahead of the extreme: the X of "which X gives the lowest Y?"."""
    turn, start = question.turn, question.wh
    if start is None or start >= place - 1:
        return None
    if turn.at(start + 1).word in english.BE and not any(turn.tokens[i].content for i in range(start, place)):
        lists = element_lists(turn, range(0, len(turn.tokens)))
        among = next((each for each in lists if len(each.mentions) > 1), None)
        return _selector(question, among.type) if among else None
    found = question.goal(has_value, range(start, place), True)
    if (noun := _which_noun(question)) is not None and not (found and found.tokens & turn.named):
        word = frozenset({turn.tokens[noun].word})
        choices = [
            s for s in filter(turn.vocabulary.enumerated, turn.vocabulary.symbols) if turn.vocabulary.says(s, word)
        ]
        if len(choices) == 1 and not choices[0].arguments:
            return Goal(choices[0], (Binding(),), frozenset({noun}), 1.0)
    if (
        found
        and turn.vocabulary.numeric(found.symbol)
        and not question.goal(turn.vocabulary.numeric, range(place, question.span.stop), True, found)
    ):
        return None
    return found if found and (found.tokens & turn.named) else None


def _which_noun(question: Stretch) -> int | None:
    """The place of the X in "which X"."""
    turn, start = question.turn, question.wh
    if start is None or turn.tokens[start].word != "which":
        return None
    return start + 1 if turn.at(start + 1).lexical and turn.at(start + 1).word != "one" else None


def _qualified_noun(question: Stretch, place: int, goal: Goal) -> Goal | None:
    """The X of "the cheapest X", or of "of the Xs, which is cheapest?"."""
    turn = question.turn
    stop = min(place + 3 + (turn.at(place + 1).word in english.DEGREES), question.span.stop)
    nouns = range(place + 1, next((i for i in range(place + 1, stop) if not turn.tokens[i].lexical), stop))
    chosen = question.goal(lambda symbol: symbol.result in turn.vocabulary.elements, nouns, True, goal)
    if chosen and chosen.evidence > 0.7:
        return chosen
    named = {link.concept.name for link in turn.links if link.first in nouns and link.concept.type and link.fit >= SURE}
    if goal.symbol.role == "table" and (kinds := [each for each in goal.symbol.arguments if each in named]):
        return _selector(question, kinds[0])
    if question.says(r"\bwhich (?:one )?(?:is|has|would|gives|costs)\b"):
        kinds = [link.concept.name for link in turn.links if link.concept.type and not link.concept.element]
        kinds += [goal.symbol.arguments[0]] if goal.symbol.arguments else []
        return next(filter(None, (_selector(question, each) for each in kinds)), None)
    return None


def _selector(question: Stretch, type_name: str) -> Goal | None:
    symbols = [symbol for symbol in question.turn.vocabulary.giving(type_name) if not symbol.arguments]
    return Goal(symbols[0], (Binding(),), frozenset(), 1.0) if len(symbols) == 1 else None


def _names_a_grade(question: Stretch, place: int) -> bool:
    """Whether "highest" is followed by a type's name. Elements have no order, so that has no answer."""
    return question.turn.tokens[place].word in ("highest", "lowest") and question.type_after(place) is not None


def _most_members(question: Stretch, place: int, direction: str, goal: Goal | None) -> Draft | None:
    """The largest number of Xs, where X is a type and no symbol holds that number."""
    turn = question.turn
    counts = turn.at(place + 1).word == "number" or turn.tokens[place].word in ("most", "fewest")
    counts &= turn.at(place + 1).word not in english.DEGREES
    head = question.head_type() if question.says(r"\bhow many\b") else question.type_after(place) if counts else None
    if head is None or direction not in ("min", "max"):
        return None
    if goal and goal.evidence > 0.6 and not goal.bindings[0].free and goal.symbol.role != "table":
        return None
    inside, outside = about_members(question, *head)
    if len(variables(inside)) != 1:
        return None
    found = draft(outside, inside, task="optimize", term=counting(head[0], inside), direction=direction)
    found.used |= {place, *head[1]}
    return replace(found, simple=False, personal=True)


def _threshold(question: Stretch) -> Draft | None:
    """An extreme with no superlative: "how cheap can it get?", "how old must I be?", "how many can I have?"."""
    turn = question.turn
    if question.wh is None or not turn.tokens[question.wh].word.startswith(("how", "what")):
        return None
    goal = question.goal(turn.vocabulary.numeric, None, True)
    degree = english.DEGREES.get(turn.at(question.wh + 1).word) if turn.tokens[question.wh].word == "how" else None
    if goal is None or (turn.tokens[question.wh].word == "what" and not question.says(_MUST)):
        return None
    if goal.symbol.role != "input" and not (degree and question.says(CAN)):
        return None
    if question.says(_MUST) and not question.says(CAN):
        direction = "min" if degree != "min" else "max"
    elif question.says(CAN):
        direction = degree or "max"
    else:
        return None
    goal = replace(goal, tokens=goal.tokens | {question.wh + 1}) if degree else goal
    found = _optimum(question, goal, None, direction)
    return replace(found, simple=False) if found else None
