"""Turns that are no question on their own, but go on from the last one: "is that over 25?", "and the least?"."""

import re
from collections.abc import Sequence

from verus_agent.logic import Query, Step, Task
from verus_agent.logic.query import MAX_SCENARIOS
from verus_agent.logic.terms import spell_value, split_term, symbols_in
from verus_agent.understand.builtin.facts.amounts import find_amounts
from verus_agent.understand.builtin.facts.cues import Pairing
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.questions.goals import measures_otherwise
from verus_agent.understand.builtin.questions.question import who_type
from verus_agent.understand.builtin.questions.superlatives import direction_for, find_extreme

Sequel = tuple[list[Step], set[int]]
"""The Steps, and the words that they account for."""

_COMPARISON = re.compile(r"(?P<term>\w+\([^()]*\)) (?P<sign>=<|>=|<|>|=) (?:-?[\d.]+|#[\d-]+)")
_POLAR = ("propagate", "satisfy", "entail")
_WHO_ELSE = re.compile(r"(?:and |so )?(?:who|anyone|anybody) else(?: is| can| does| has| will)?")
_MINE = re.compile(r"(?:(?:and|so|now|what about|how about|what is|for|,) )*(?:me|mine|myself)")
_IS_THAT = re.compile(r"(?:(?:and|so|but|then|ok|okay|,) )*(is|was|would|will|can|could) (?:that|it|this)\b")
_MORE_EXAMPLES = re.compile(
    r"(?:(?:and|ok|okay|now|please|,|can you|show|give|me|us|are there|is there) )*"
    r"(?:(?P<one>another|one more|a different|the next)|(?:any |some |a few |# )?(?:more|others?))"
    r"(?: (?:one|ones|examples?|options?|cases?|scenarios?|please|,))*"
)


def sequel(turn: Turn, span: range, asked: Sequence[Step]) -> Sequel | None:
    """The last question with one part changed, if that is all that these words ask. `asked` are this turn's so far."""
    if asked:
        plain = asked[-1].query.task == "propagate" and not (asked[-1].over or asked[-1].builds_on_earlier)
        return _against_a_number(turn, span, asked[-1]) if plain else None
    if not turn.conversation.question or turn.conversation.answer is None:
        return None
    last = turn.conversation.question[-1]
    if last.over or last.options or turn.conversation.compare:
        return None
    readings = (read(turn, span, last) for read in (_other_element, _the_others, _other_end, _against_a_number))
    return next(filter(None, readings), None)


def more_examples(turn: Turn) -> Step | None:
    """The last request for examples with a higher count, for "another one"."""
    question = turn.conversation.question
    asked = _MORE_EXAMPLES.fullmatch(turn.grammar(range(len(turn.tokens))))
    if not asked or len(question) != 1 or question[0].query.task != "expand":
        return None
    step, shown = question[0], question[0].query.count or 1
    counts = [token.quantity.value for token in turn.tokens if token.quantity and token.number]
    more = 1 if asked["one"] else next((each for each in counts if isinstance(each, int) and each > 0), shown)
    return _changed(step, count=min(shown + more, MAX_SCENARIOS))


def for_oneself(turn: Turn, span: range) -> bool:
    """Whether the words are no more than "and mine?" or "what about me?"."""
    return _MINE.fullmatch(turn.grammar(span)) is not None


def _changed(step: Step, **parts: object) -> Step:
    return step.model_copy(update={"query": step.query.model_copy(update=parts)})


def _other_element(turn: Turn, span: range, step: Step) -> Sequel | None:
    """Another element in place of the one that it named: "and for B?"."""
    mentions = [each for each in turn.mentions if each.first in span and each.fit >= SURE]
    if len(mentions) != 1 or not mentions[0].concept.element or len(turn.conversation.question) != 1:
        return None
    if not turn.clause_of(span.start).elliptical or find_amounts(turn, span):
        return None
    concept = mentions[0].concept
    sibling = _any_of(turn, concept.type or "")
    texts = {key: text for key in ("term", "formula") if (text := getattr(step.query, key)) and symbols_in(text)}
    if len({found for text in (*texts.values(), *step.query.choices.values()) for found in sibling.findall(text)}) != 1:
        return None

    def swapped(text: str) -> str:
        return spell_value(concept.name).join(sibling.split(text))

    choices = {label: swapped(text) for label, text in step.query.choices.items()}
    found = _changed(step, choices=choices, **{key: swapped(text) for key, text in texts.items()})
    return [found], set(mentions[0].tokens)


def _the_others(turn: Turn, span: range, step: Step) -> Sequel | None:
    """A yes/no question about one person, asked of all the others: "who else can?"."""
    query, answer, type_name = step.query, turn.conversation.answer, who_type(turn.vocabulary)
    if not _WHO_ELSE.fullmatch(turn.grammar(span)) or type_name is None or len(turn.conversation.question) != 1:
        return None
    statement = query.formula or query.term or ""
    person = _any_of(turn, type_name)
    closed = (
        answer is not None and answer.verdict and (query.formula or turn.last_goal in turn.vocabulary.giving("Bool"))
    )
    if len(named := set(person.findall(statement))) != 1 or not closed or query.task not in _POLAR:
        return None
    others = [each for each in turn.vocabulary.elements[type_name] if spell_value(each) not in named]
    choices = {each: spell_value(each).join(person.split(statement)) for each in others}
    return ([_changed(step, term=None, formula=None, choices=choices)], set(span)) if choices else None


def _any_of(turn: Turn, type_name: str) -> re.Pattern[str]:
    """Finds the elements of a type in a formula."""
    names = "|".join(re.escape(spell_value(each)) for each in turn.vocabulary.elements[type_name])
    return re.compile(rf"(?<![\w'])(?:{names})(?![\w'(])")


def _other_end(turn: Turn, span: range, step: Step) -> Sequel | None:
    """The same optimum in the direction of a superlative that stands alone: "and the cheapest?"."""
    found, symbol = find_extreme(turn, span), turn.last_goal
    if found is None or symbol is None or step.query.task != "optimize" or len(turn.conversation.question) != 1:
        return None
    place, direction = found
    words = {place, place + 1} if turn.at(place + 1).word in english.DEGREES else {place}
    rest = [turn.tokens[index] for index in span if index not in words]
    if any(token.number or token.mark is Mark.NOT or (token.lexical and token.word != "one") for token in rest):
        return None
    counted = (step.query.term or "").startswith("#")
    if (counted and direction not in ("min", "max")) or not (counted or turn.vocabulary.numeric(symbol)):
        return None
    if any(turn.tokens[index].mark is None and measures_otherwise(turn, index, symbol, True) for index in words):
        return None
    end = direction if counted else direction_for(turn, place, direction, symbol)
    return ([_changed(step, direction=end)], words) if end else None


def _against_a_number(turn: Turn, span: range, step: Step) -> Sequel | None:
    """The last number against a limit, "is that over 25?", or the last limit replaced: "and under 600?"."""
    amounts, query = find_amounts(turn, span), step.query
    if len(amounts) != 1 or amounts[0].relative:
        return None
    [amount] = amounts
    rest = [turn.tokens[index] for index in span if index not in amount.tokens]
    if any(token.lexical or token.mark in (Mark.NOT, Mark.WH) for token in rest):
        return None
    refers = _IS_THAT.match(turn.grammar(span))
    limits = list(_COMPARISON.finditer(query.formula or ""))
    limit = limits[0] if len(limits) == 1 else None
    term = limit["term"] if limit else query.term if refers and not query.formula else None
    symbol = turn.vocabulary.kb.symbol_of(term or "")
    if not (term and symbol and split_term(term) and turn.vocabulary.numeric(symbol)) or query.task == "relevance":
        return None
    if not (refers or turn.clause_of(span.start).elliptical) or (
        amount.quantity.unit and not turn.vocabulary.units[symbol.name]
    ):
        return None
    if not (values := Pairing(turn, span, amount, symbol).values):
        return None
    signs = [limit["sign"] if limit and not refers and sign == "=" else sign for sign, _ in amount.bounds]
    formula = " & ".join(f"{term} {sign} {spell_value(value)}" for sign, value in zip(signs, values, strict=True))
    if limit and not refers:
        whole = query.formula or ""
        return [_changed(step, formula=whole[: limit.start()] + formula + whole[limit.end() :])], set(amount.tokens)
    task: Task = "satisfy" if refers and refers[1] in ("can", "could") else "propagate"
    asked = step.model_copy(update={"query": step.own.put_in(Query(task=task, formula=formula))})
    earlier = list(turn.conversation.question[:-1])
    if query.task == "optimize" and task == "propagate":
        earlier, asked = [*earlier, step], asked.model_copy(update={"within": (len(earlier) + 1,)})
    return [*earlier, asked] if asked.builds_on_earlier else [asked], set(amount.tokens)
