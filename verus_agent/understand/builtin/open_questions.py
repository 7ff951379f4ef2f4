"""Questions that ask for a value, a range, members of a set, examples, reasons, or what matters."""

import re
from dataclasses import replace

from verus_agent.logic import Query, Step, Symbol, Task
from verus_agent.logic.query import MAX_SCENARIOS
from verus_agent.logic.terms import spell_term, spell_value
from verus_agent.understand.builtin import english
from verus_agent.understand.builtin.amounts import example_count
from verus_agent.understand.builtin.arguments import Binding, bind, variable
from verus_agent.understand.builtin.claims import Claim
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.formulas import conjunction, quantified, tokens_of, variables
from verus_agent.understand.builtin.goals import Goal
from verus_agent.understand.builtin.polarity import denied
from verus_agent.understand.builtin.question import Draft, Stretch, draft
from verus_agent.understand.builtin.turn import Doubt
from verus_agent.understand.builtin.yes_no import split, statement

DEFAULT_EXAMPLES = 3
MODAL = r"\b(?:can|could|may|might|possible|possibly|options?|choices?|open to|available)\b"
RANGE = r"\b(?:range|ranges|between what|what values|limits)\b"
COMPARES = r"\b(?:compar\w+|versus|vs|difference)\b"
VARIES = r"\b(?:change|changes|vary|varies|differ|differs|depend|depends)(?: \w+)? (?:with|by|on|across|as)\b"
_EACH = r"\b(?:for (?:each|every)|by|per|against)\b"


def has_value(symbol: Symbol) -> bool:
    return symbol.result != "Bool"


def value(question: Stretch, task: Task) -> Draft | None:
    """`propagate` or `range` of a term, or of the elements that something holds of."""
    if found := _members(question, task):
        return found
    if question.says(r"^(?:\w+ )?who\b") and not question.turn.vocabulary.people:
        return None
    listed = question.says(r"\b(?:options|choices)\b")
    goal = (
        question.goal(lambda symbol: symbol.result in question.turn.vocabulary.elements, None, True) if listed else None
    )
    goal = goal or question.goal(has_value, varying=task == "range")
    if goal is None:
        return _count(question, task)
    premises = question.claims(goal)
    if question.says(r"\bshould\b") and goal.symbol.role == "input" and not premises and goal.symbol.unit:
        # That asks for advice, which the range of an input is not.
        return None
    own = [claim for claim in premises if claim.term == goal.term and claim.plain]
    if own and not any(claim.either for claim in own):
        return None
    vocabulary = question.turn.vocabulary
    order = vocabulary.symbols.index
    outcomes = [claim.symbol for claim in premises if claim.symbol.role == "derived"]
    if any(goal.symbol.role == "input" or order(symbol) > order(goal.symbol) for symbol in outcomes):
        # Asked from an outcome back to what leads to it, the answer is a set of values.
        task = "range"
    elif goal.symbol.role != "input" and not question.says(f"{RANGE}|{MODAL}"):
        task = "propagate"
    if task == "range" and question.says(r"\b(?:can|could|may) (?:i|we)\b") and not goal.symbol.arguments:
        premises += question.permission(premises, goal.symbol)
    found = for_each(draft(premises, [goal], task=task, term=goal.term), goal)
    if second := _second_goal(question, goal):
        both = [Step(query=Query(task=task, term=each.term)) for each in sorted((goal, second), key=_start)]
        return replace(draft(question.claims(goal, second), [goal, second], task=task), steps=both, simple=False)
    if free := goal.bindings[0].free:
        return _table(question, found, goal, free)
    if goal.symbol.role == "derived" and task == "range" and vocabulary.numeric(goal.symbol):
        # "What X counts as Y?" is about the scale, not about this person's X.
        impersonal = not question.turn.has(question.span, english.SELF)
        found.general = impersonal and any(claim.symbol.role == "derived" for claim in premises)
    return found


def _second_goal(question: Stretch, first: Goal) -> Goal | None:
    """The Y of "what are X and Y?"."""
    turn = question.turn
    for index in question.span:
        if turn.tokens[index].mark is Mark.AND and index not in turn.named and first.tokens:
            after = _start(first) < index
            side = range(index, question.span.stop) if after else range(question.span.start, index)
            second = question.goal(lambda symbol: symbol.role != "input" and symbol is not first.symbol, side)
            if second and second.tokens & turn.named and not second.bindings[0].free:
                return second
    return None


def _start(goal: Goal) -> int:
    return min(goal.tokens - goal.bindings[0].tokens or goal.tokens)


def for_each(found: Draft, goal: Goal) -> Draft:
    """The same question for each of "A and B", as the rows of a table."""
    if len(goal.bindings) < 2:
        return found
    query = found.steps[0].query
    steps = [
        Step(query=query.model_copy(update={"term": each.term(goal.symbol)}), label=", ".join(each.arguments))
        for each in goal.bindings
    ]
    return replace(found, steps=steps, compare=True)


def _table(question: Stretch, found: Draft, goal: Goal, free: dict[str, str]) -> Draft:
    """A question that names no argument: asked for each element if the words say so, and otherwise asked back."""
    elements = question.turn.vocabulary.elements.get(next(iter(free.values())), ())
    if len(goal.symbol.arguments) == 1 and elements and question.turn.has(question.span, english.EVERY):
        rows = tuple(Binding((spell_value(element),)) for element in elements)
        return replace(for_each(found, replace(goal, bindings=rows)), personal=True)
    label = question.turn.vocabulary.label(goal.symbol)
    found.doubts.append(Doubt(f"For whom or what do you want {label}?", unreadable=True))
    return found


def about_members(question: Stretch, kind: str, named: frozenset[int]) -> tuple[list[Claim], list[Claim]]:
    """The claims about an unnamed element of a type, and the other claims."""
    claims = question.claims(free=kind)
    inside = [claim for claim in claims if kind in claim.binding.free.values()]
    outside = [claim for claim in claims if claim not in inside]
    vocabulary = question.turn.vocabulary
    if not inside and not vocabulary.giving(kind) and kind not in vocabulary.people:
        unknown = any(question.turn.unknown(index) for index in question.span)
        predicates = [each for each in vocabulary.giving("Bool") if each.arguments == (kind,) and each.role != "table"]
        if len(sets := vocabulary.sets_of(kind) or predicates) == 1 and not unknown:
            binding = bind(question.turn, sets[0], question.span[-1], kind)[0]
            inside = [Claim(sets[0], binding, True, question.span.start, binding.tokens | named)]
    return inside, outside


def counting(kind: str, claims: list[Claim]) -> str:
    return f"#{{{variable(kind)} in {kind}: {conjunction(claims)}}}"


def _members(question: Stretch, task: Task) -> Draft | None:
    """ "Who is X?", "which things can be X?"."""
    head = question.head_type()
    if head is None or question.says(r"\b(?:how many|how much|number of)\b"):
        return None
    kind, named = head
    inside, outside = about_members(question, kind, named)
    if not inside or len(variables(inside)) > 1:
        return None
    if len(inside) > 1:
        inside = [c for c in inside if c.tokens - named or c.symbol.role != "input"] or inside
    first = inside[0]
    possible = task == "range" and not all(c.symbol.role == "derived" and c.value is True for c in inside)
    if len(inside) == 1 and first.value is True and len(first.symbol.arguments) == 1:
        found = draft(outside, inside, task="range" if possible else "propagate", term=first.symbol.name)
    else:
        formula, name = conjunction(inside), re.compile(rf"\b{re.escape(variable(kind))}\b")
        elements = question.turn.vocabulary.elements[kind]
        choices = {each: spell_value(each).join(name.split(formula)) for each in elements}
        found = draft(outside, inside, task="satisfy" if possible else "propagate", choices=choices)
    found.used |= named
    return replace(found, personal=True, simple=len(inside) == 1)


def _count(question: Stretch, task: Task) -> Draft | None:
    head = question.head_type()
    if head is None or not question.says(r"\b(?:how many|number of)\b"):
        return None
    inside, outside = about_members(question, *head)
    if len(variables(inside)) != 1:
        return None
    found = draft(outside, inside, task=task, term=counting(head[0], inside))
    found.used |= head[1]
    return replace(found, personal=True, simple=False)


def count_question(question: Stretch, task: Task) -> Draft | None:
    """ "How many X are Y?" where no symbol holds that number."""
    found = _count(question, task)
    goal = question.goal(question.turn.vocabulary.numeric)
    return found if found and not (goal and not goal.bindings[0].free and goal.evidence > 0.6) else None


def examples(question: Stretch) -> Draft | None:
    turn = question.turn
    place = example_count(turn, question.span)
    quantity = turn.tokens[place].quantity if place is not None else None
    one = question.says(r"\b(?:an?|one) (?:\w+ )?(?:example|scenario|situation|case)\b")
    count = int(quantity.value) if quantity else 1 if one else 2 if question.says("couple") else DEFAULT_EXAMPLES
    premises = [c for c in question.claims() if not (c.binding.free or c.tokens <= turn.guessed and c.doubts)]
    found = draft(premises, [], task="expand", count=max(1, min(count, MAX_SCENARIOS)))
    return replace(found, evidence=1.0 if premises or quantity else 0.5)


def relevance(question: Stretch) -> Draft | None:
    goal = question.goal(lambda symbol: symbol.role == "derived") or question.goal(lambda symbol: True)
    if goal is None:
        earlier = [step.query for step in question.turn.conversation.question if step.query.term or step.query.formula]
        term, formula = (earlier[-1].term, earlier[-1].formula) if earlier else (None, None)
        found = draft(question.claims(), [], task="relevance", term=term, formula=formula)
        return replace(found, evidence=0.5, simple=False)
    # In "does X matter?", X is no fact.
    premises = [] if question.polar else question.claims(goal)
    term = goal.symbol.name if goal.bindings[0].free else goal.term
    found = draft(premises, [goal], task="relevance", term=term)
    if question.polar:
        found.used |= question.turn.named
    return replace(found, simple=not question.polar)


def reasons(question: Stretch) -> Draft | None:
    """ "Why X?", for a statement or for a term's value."""
    if claims := question.claims():
        premises, conclusion = split(question, claims)
        inputs = all(claim.symbol.role == "input" for claim in claims)
        goal = question.goal(lambda symbol: symbol.role == "derived") if inputs else None
        if goal and goal.evidence > 0.7 and not goal.bindings[0].free:
            return draft(question.claims(goal), [goal], task="explain", term=goal.term)
        if question.says(r"\bcan (?:i |we )?not\b") and (allowed := question.permission(claims)):
            asked = [denied(question.turn, c) if _is_denied(question, c) else c for c in claims]
            return replace(draft(asked, [], task="explain", formula=f"~{allowed[0].term}"), simple=False)
        formula = quantified("!", conclusion, conjunction(conclusion))
        return replace(draft(premises, conclusion, task="explain", formula=formula), simple=not premises)
    goal = question.goal(has_value)
    if goal and not goal.bindings[0].free and goal.tokens:
        found = draft([], [goal], task="explain", term=goal.term)
        # "So high" only voices surprise.
        found.used |= {index for index in question.span if question.turn.tokens[index].word in english.DEGREES}
        return found
    return None


def _is_denied(question: Stretch, claim: Claim) -> bool:
    return question.turn.has(claim.tokens, {"not"})


def remedy(question: Stretch) -> Draft | None:
    """ "What would have to change for X?"."""
    claims = [claim for claim in statement(question) if not claim.binding.free]
    return replace(draft([], claims, task="explain", want=conjunction(claims)), simple=False) if claims else None


def variation(question: Stretch) -> Draft | None:
    """ "How does X change with Y?", "what is X for each Y?"."""
    turn = question.turn
    cue = re.search(VARIES, question.words) or re.search(_EACH, question.words)
    if cue is None or question.polar:
        return None
    pivot = next(i for i in question.span if len(turn.grammar(range(question.span.start, i + 1))) >= cue.end())
    over = question.goal(lambda s: s.role == "input" and not s.arguments, range(pivot + 1, question.span.stop), True)
    goal = question.goal(lambda symbol: symbol.role != "input", range(question.span.start, pivot), apart=over)
    if over is None or goal is None or over.evidence < 0.6 or goal.bindings[0].free:
        return None
    found = draft(question.claims(goal, over), [goal, over], task="propagate", term=goal.term)
    found.steps[0] = found.steps[0].model_copy(update={"over": over.term})
    return found


def comparison(question: Stretch) -> Draft | None:
    """One question for several values of one input: "compare A and B", "what is X for A and for B?"."""
    claims = [claim for claim in question.claims() if claim.plain and claim.symbol.role == "input"]
    terms = [claim.term for claim in claims]
    over = next((term for term in terms if len({c.value for c in claims if c.term == term}) > 1), None)
    if over is None or (question.polar and not question.says(COMPARES)):
        return None
    vocabulary, last = question.turn.vocabulary, question.turn.last_goal
    goal = question.goal(lambda symbol: symbol.role != "input")
    if goal and not goal.tokens - tokens_of(claims):
        goal = None
    if goal is None and not question.says(COMPARES):
        return None
    outcome = goal.symbol if goal else last if last and last.role == "derived" else vocabulary.outcome_of(over)
    if outcome is None or (goal.bindings[0].free if goal else outcome.arguments):
        return None
    claims = question.claims(goal)
    rows = [claim for claim in claims if claim.term == over and claim.plain]
    if len(rows) < 2:
        return None
    found = draft([claim for claim in claims if claim not in rows], [goal, *rows], task="propagate")
    query = Query(task="propagate", term=goal.term if goal else spell_term(outcome.name))
    found.steps = [Step(query=query, over=over, values=tuple(dict.fromkeys(claim.value for claim in rows)))]
    return replace(found, simple=goal is not None)
