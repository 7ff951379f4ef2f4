"""Questions for the element that has the most of something: "who earns the least?"."""

from dataclasses import replace

from verus_agent.logic import Symbol
from verus_agent.understand.builtin.facts.arguments import Binding, element_lists, variable
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import tokens_of
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.linking.vocabulary import spaced
from verus_agent.understand.builtin.questions.goals import Goal, part_priced
from verus_agent.understand.builtin.questions.question import ABOUT_WHOM, Draft, Stretch, draft, who_type
from verus_agent.understand.units import kind

MAX_RIVALS = 30
"""Among more elements than this, comparing each pair takes too long."""

WHO = r"^(?:\w+ )?(?:who|whose)\b"
CAN = r"\b(?:can|could|may|allowed|permitted)\b"


def best_element(question: Stretch, goal: Goal, direction: str) -> Draft | None:
    """Which X has the most Y, where no symbol holds the chosen X: one is declared for this question."""
    if len(goal.symbol.arguments) != 1:
        return None
    type_name = goal.symbol.arguments[0]
    name = f"chosen_{type_name.lower()}"
    chosen = Symbol(name=name, result=type_name)
    if question.says(WHO) and type_name != who_type(question.turn.vocabulary):
        return None
    asks_which = question.head_type() is not None or question.type_after(min(goal.tokens, default=0)) is not None
    among = [
        Claim(chosen, Binding(), link.concept.name, link.first, link.tokens, either=number > 0)
        for listed in element_lists(question.turn, question.span)
        if listed.type == type_name and len(listed.mentions) > 1
        for number, link in enumerate(listed.mentions)
    ]
    premises = [claim for claim in question.claims(goal, without=frozenset(tokens_of(among))) if not claim.vague]
    found = draft(
        premises + among,
        [goal],
        task="optimize",
        term=f"{goal.symbol.name}({name}())",
        direction=direction,
        report=f"{name}()" if asks_which or among else None,
        symbols=(f"[the {spaced(type_name).lower()}] {name} : () -> {type_name}",),
    )
    rivals = tuple(str(claim.value) for claim in among) or question.turn.vocabulary.elements.get(type_name, ())
    # "Who has the most?" asks how things stand, and "who can have the most?" for a best case.
    if (asks_which or among) and goal.symbol.role != "table" and not question.says(CAN) and len(rivals) <= MAX_RIVALS:
        found.steps = [found.steps[0].model_copy(update={"rivals": rivals})]
    if not (asks_which or among) and type_name in question.turn.vocabulary.people and question.says(r"\b(?:i|my)\b"):
        found.doubts.append(ABOUT_WHOM)
    if _only_a_part(question, goal):
        found.doubts.append(Doubt(f"I can only compare them by {question.turn.vocabulary.label(goal.symbol)}."))
    return replace(found, simple=False, personal=True)


def _only_a_part(question: Stretch, goal: Goal) -> bool:
    """Whether "the cheapest X" has landed on one part of an X's price, which the question does not name."""
    turn = question.turn
    part = (
        part_priced(turn.vocabulary, goal.symbol) if kind(turn.vocabulary.units[goal.symbol.name]) == "money" else None
    )
    said = {turn.tokens[index].stem for index in question.span}
    by_price = not said.isdisjoint(stems({"cheap", "expensive", "dear", "cost", "price"}))
    return by_price and bool(part) and said.isdisjoint(part or ())


def measure_of_each(question: Stretch) -> Goal | None:
    """The Y of "who has the most Y?": a number that each of them has, whoever was named before."""
    vocabulary, head = question.turn.vocabulary, question.head_type()
    if head is None or question.wh is None or vocabulary.selector(head[0]):
        return None
    goal = question.goal(lambda each: vocabulary.numeric(each) and each.arguments == head[:1], varying=True)
    if goal is None or not goal.tokens - head[1] - goal.bindings[0].tokens:
        return None
    if vocabulary.giving(head[0]) and any(
        each.concept.element for each in question.mentions if each.concept.type != head[0]
    ):
        # "Which X gives A the most?" is about A's own X.
        return None
    return for_anyone(replace(goal, tokens=goal.tokens | head[1]))


def only_named_before(question: Stretch, goal: Goal) -> bool:
    """Whether "the highest Y" is tied to one of several people merely because that one was named last."""
    turn, named = question.turn, goal.bindings[0].tokens
    if len(goal.symbol.arguments) != 1 or not named or not named.isdisjoint(question.span):
        return False
    people = {
        each.concept.name
        for each in turn.mentions
        if each.concept.element and each.concept.type in goal.symbol.arguments
    }
    return len(people) > 1 and not turn.has(question.span, english.THIRD_PERSON | english.SELF | {"it", "its"})


def for_anyone(goal: Goal) -> Goal:
    [type_name] = goal.symbol.arguments
    anyone = Binding((variable(type_name),), free={variable(type_name): type_name})
    return replace(goal, bindings=(anyone,), tokens=goal.tokens.difference(*(each.tokens for each in goal.bindings)))
