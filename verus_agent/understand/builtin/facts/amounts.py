"""The numbers of a clause that may be facts, each with the comparison that goes with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from verus_agent.understand.builtin.facts.changes import Change, find_change, find_factor, one_more
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import COMPARISONS, Mark
from verus_agent.understand.builtin.linking.tokens import Spanning, stems
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.quantities import DATE, Quantity
from verus_agent.understand.units import kind, tidy

_SUFFIXES = {Mark.OR_MORE: ">=", Mark.OR_LESS: "=<"}
_END_WORDS = {"max": "=<", "maximum": "=<", "min": ">=", "minimum": ">="}
_DATE_WORDS = {"before": "<", "after": ">", "by": "=<", "until": "=<"}
_SKIPPED = english.words("about around roughly approximately exactly just only the a an well")
_PADDING = (Mark.FILLER, Mark.ONLY, Mark.NOT)
_BEFORE_AN_AGE = english.ANY | english.EVERY | english.words("i he she turn turned turning")
_SPREADS = english.words("pay paid repay repaid spread borrow borrowing back")
_NOW = english.words("now nowadays currently")
_OF_TIME = stems(_NOW | english.words("year month week"))
_MOVED = re.compile(r"\b(?:went|gone|rose|fell|grew|(?:chang|increas|decreas|reduc|rais|dropp)\w*)\b.* from$")
_BEGAN = re.compile(
    r"\bsince (?:(?:i|he|she) (?:was|turned)|(?:the )?age(?: of)?)$"
    r"|\b(?:got|passed|started|began|joined|obtained|became)(?: \w+){0,5} (?:at(?: (?:the )?age(?: of)?)?"
    r"|when (?:i|he|she) (?:was|turned))$"
)
_EXAMPLES = re.compile(
    r"(?:\w+ ){0,2}(?:example|scenario|option|way|combination|situation|possibilit|alternative|sample|schedule)"
)
_SHOW = re.compile(
    r"\b(?:show|give|list|generate|suggest|find|draft|sketch"
    r"|walk (?:me|us) through|draw up|come up with|see)(?: me| us)?(?: just)?$"
)


@dataclass(frozen=True)
class Amount(Spanning):
    bounds: tuple[tuple[str, Quantity], ...]
    """One value with `=`, or one or two limits."""
    place: int
    tokens: frozenset[int]
    change: Change | None = None
    """It is not the value itself but a change or a part, as in "two more" and "5 each"."""

    @property
    def relative(self) -> bool:
        return self.change is not None

    @property
    def quantity(self) -> Quantity:
        return self.bounds[-1][1]


def find_amounts(turn: Turn, span: range) -> list[Amount]:
    amounts: list[Amount] = []
    for amount in _single_amounts(turn, span):
        if amounts and _takes_the_place_of(turn, amounts[-1], amount):
            quantity = replace(amount.quantity, unit=amount.quantity.unit or amounts[-1].quantity.unit)
            bounds = ((amounts[-1].bounds[0][0], quantity),)
            former = (i for i in turn.segment(amounts[-1].place) if turn.tokens[i].word == "used to")
            amounts[-1] = replace(amounts[-1], bounds=bounds, tokens=amounts[-1].tokens.union(amount.tokens, former))
        elif amounts and (both := _range(turn, amounts[-1], amount)):
            amounts[-1] = both
        elif amounts and (weekly := _weekly(turn, amounts[-1], amount) or _weekly(turn, amount, amounts[-1])):
            amounts[-1] = weekly
        else:
            amounts.append(amount)
    return amounts


def _takes_the_place_of(turn: Turn, earlier: Amount, later: Amount) -> bool:
    """Whether a number corrects the one before it, or brings it up to date: "two, sorry, three", "was 5, now 6"."""
    gap = range(earlier.last + 1, later.first)
    alike = later.quantity.unit is None or kind(later.quantity.unit) == kind(earlier.quantity.unit)
    bare = not any(turn.tokens[index].content for index in range(earlier.last + 2, later.first))
    lead = [index for index in turn.segment(earlier.place) if index < earlier.place]
    past = turn.has(lead, english.words("was were had used_to")) or any(turn.at(i).word.endswith("ed") for i in lead)
    rest = range(earlier.last + 1, turn.segment(later.place)[-1] + 1)
    same_words = {turn.tokens[i].stem for i in rest if turn.tokens[i].content} - _OF_TIME <= {
        turn.tokens[index].stem for index in [*lead, earlier.last + 1]
    }
    updates = past and same_words and turn.has(rest, _NOW) and not earlier_age(turn, earlier.place)
    moved = _MOVED.search(" ".join(turn.tokens[index].word for index in lead)) and turn.quote(gap or lead) == "to"
    corrects = bare and len(gap) < 7 and turn.has(gap, english.words("sorry mean meant oops wait"))
    return bool(moved) or (alike and (corrects or (updates and len(gap) < 10)))


def _weekly(turn: Turn, daily: Amount, days: Amount) -> Amount | None:
    """ "7 hours a day, 5 days a week" as one amount, unless the rules take the two apart."""
    rate, count = daily.quantity, days.quantity
    if not (rate.unit or "").endswith("/day") or count.unit != "day/week" or daily.change or days.change:
        return None
    apart = any(unit and (unit.endswith("/day") or unit == "day/week") for unit in turn.vocabulary.units.values())
    if apart or any(sign != "=" for sign, _ in daily.bounds + days.bounds):
        return None
    unit = (rate.unit or "").replace("/day", "/week")
    weekly = replace(rate, value=tidy(float(rate.value) * float(count.value)), unit=unit)
    return Amount((("=", weekly),), min(daily.place, days.place), daily.tokens | days.tokens)


def earlier_age(turn: Turn, index: int) -> bool:
    """Whether a number is the age at which something began: "since I was 18", "I joined at 20"."""
    quantity = turn.tokens[index].quantity
    if not quantity or quantity.unit not in (None, "year") or (turn.at(index + 1).lexical and not quantity.unit):
        return False
    return _BEGAN.search(" ".join(token.word for token in turn.tokens[max(index - 9, 0) : index])) is not None


def example_count(turn: Turn, span: range) -> int | None:
    """The place of the number in "show me three examples"."""
    for index in span:
        quantity = turn.tokens[index].quantity
        if quantity and quantity.unit is None and isinstance(quantity.value, int):
            following = " ".join(turn.at(index + step).word for step in (1, 2, 3))
            if _EXAMPLES.match(following) or _SHOW.search(turn.grammar(range(span.start, index))):
                return index
    return None


def no_facts(turn: Turn, span: range) -> set[int]:
    """The numbers that count examples, belong to a unit ("per 1,000"), mean "any" or are taken back ("5, not 6")."""
    found = {count} if (count := example_count(turn, span)) is not None else set()
    for index in (index for index in span if turn.tokens[index].quantity):
        before = turn.at(index - 1)
        if before.word == "per" or _any_one(turn, index):
            found.add(index)
        elif before.mark is Mark.NOT and any(turn.at(index + step).number for step in (-4, -3, -2, 2)):
            found |= {index - 1, index}
    return found


def _any_one(turn: Turn, index: int) -> bool:
    """Whether "one" only means "any", as in "the most in one go" and "the most for a single X"."""
    clause, before = turn.clause_of(index), turn.at(index - 1).word
    said, quantity = turn.tokens[index].word, turn.tokens[index].quantity
    extreme = any(turn.tokens[each].superlative for each in clause.span)
    loose = (said == "one" and before in ("in", "into", "at", "on")) or (said.endswith("single") and extreme)
    return loose and clause.mood == "ask" and turn.at(index + 1).lexical and not (quantity and quantity.unit)


def is_year(turn: Turn, index: int) -> bool:
    """Whether a number reads as a calendar year: "in 2019", "a 2015 model"."""
    token = turn.tokens[index]
    spelled = re.fullmatch(r"(?:19|20)\d\d", turn.text[token.start : token.end])
    return spelled is not None and turn.at(index - 1).word in ("in", "since", "a", "from", "until")


def subject_of(turn: Turn, amount: Amount) -> str | None:
    """Who or what is said to be the number: a pronoun, `person`, `thing` or `at`. Empty for a number on its own."""
    at = amount.first - 1
    while turn.at(at).mark in (*_PADDING, Mark.ARTICLE) or turn.at(at).word in ("about", "between"):
        at -= 1
    before = turn.at(at)
    if before.mark in english.BREAKS:
        return "" if turn.at(amount.last + 1).mark or amount.quantity.unit else None
    if before.word in _BEFORE_AN_AGE or before.person:
        return "person"
    if before.word not in english.BE - {"been"}:
        return "at" if before.word == "at" else None
    if turn.at(at - 1).mark is Mark.AND:
        return "person"
    while turn.at(at).mark in (*_PADDING, Mark.AUX) or turn.at(at).word == "'s":
        at -= 1
    subject = turn.at(at)
    if subject.mark in english.BREAKS or subject.stem in ("age", "old"):
        return None
    if subject.word in english.SUBJECTS:
        return subject.word
    named = any(at in link.tokens and link.concept.type in turn.vocabulary.people for link in turn.mentions)
    return "person" if subject.person or named or subject.mark or (subject.capital and turn.unknown(at)) else "thing"


def _single_amounts(turn: Turn, span: range) -> Iterator[Amount]:
    skipped = turn.named | no_facts(turn, span)
    for index in span:
        if factor := find_factor(turn, index):
            times = Quantity(factor.factor or 1, None, turn.tokens[index].start, turn.tokens[index].end)
            yield Amount((("=", times),), index, factor.tokens | {index}, factor)
        elif one_more(turn, index):
            one = Quantity(1, None, turn.tokens[index].start, turn.tokens[index].end, weak=True)
            yield Amount((("=", one),), index, frozenset({index}), Change(sign=1))
        if (quantity := turn.tokens[index].quantity) is None or index in skipped:
            continue
        if quantity.unit and "pound" in turn.text[quantity.start : quantity.end] and turn.vocabulary.in_sterling:
            quantity = replace(quantity, unit=quantity.unit.replace("pound", "GBP"))
        sign, words = _comparison(turn, index, quantity)
        if words or turn.at(index - 1).word in ("exactly", "only", "just"):
            quantity = replace(quantity, weak=quantity.weak and quantity.unit == DATE)
        if sign == "=" and (budget := [at for at in turn.segment(index) if turn.tokens[at].word in english.BUDGET]):
            sign, words = ("=", set()) if (turn.named - turn.guessed).intersection(budget) else ("=<", set(budget))
        tokens = frozenset({index, *words}) - turn.named | {index}
        if change := find_change(turn, index) if sign == "=" else None:
            quantity, tokens = replace(quantity, weak=False), tokens | change.tokens
        yield Amount(((sign, quantity),), index, tokens, change)


def _comparison(turn: Turn, index: int, quantity: Quantity) -> tuple[str, set[int]]:
    """The sign that the words around a number give it, and those words."""
    at = index - 1
    while turn.at(at).word in _SKIPPED:
        at -= 1
    before = turn.at(at)
    if before.word == "over" and kind(quantity.unit) == "time":
        earlier = [each for each in turn.segment(index) if each < at]
        if turn.at(at - 1).number or turn.has(earlier, _SPREADS):
            return "=", {at}
    if before.mark in COMPARISONS and at not in turn.named:
        return before.mark.value, {at}
    if before.word in ("not", "yet") and "yet" in (before.word, turn.at(index + 1).word):
        # Denied, this gives "under".
        return ">=", set()
    if before.word == "within":
        return "=<", {at}
    if before.word == "than":
        for back in (1, 2, 3):
            if (direction := turn.at(at - back).comparative) in ("min", "max"):
                return ">" if direction == "max" else "<", {at, at - back}
    if quantity.unit == DATE and before.word in _DATE_WORDS:
        return _DATE_WORDS[before.word], {at}
    for at in range(index + 1, index + 4):
        after = turn.at(at)
        ends = not (turn.at(at + 1).lexical or turn.at(at + 1).number)
        if after.mark in _SUFFIXES:
            return _SUFFIXES[after.mark], {at}
        if after.mark in (Mark.AT_MOST, Mark.AT_LEAST) and ends and turn.at(at + 1).word not in _SKIPPED:
            return after.mark.value, {at}
        if after.word in _END_WORDS and ends and at not in turn.named:
            return _END_WORDS[after.word], {at}
        if not after.lexical:
            break
    return "=", set()


def _range(turn: Turn, low: Amount, high: Amount) -> Amount | None:
    """Two amounts as the two ends of one: "between 1 and 5", "1 to 5", "over 1 but under 5"."""
    gap = range(low.last + 1, high.first)
    said = [turn.tokens[index].word for index in gap]
    (low_sign, start), (high_sign, end) = low.bounds[0], high.bounds[0]
    if len(low.bounds) > 1 or start.weak != end.weak or (start.unit and end.unit and start.unit != end.unit):
        return None
    opener = turn.at(low.first - 1).word
    if low_sign == high_sign == "=" and (said == ["to"] or (said == ["and"] and opener == "between")):
        low_sign, high_sign = ">=", "=<"
        if not isinstance(start.value, str) and not isinstance(end.value, str):
            if start.value > end.value:
                return None
            if turn.text[end.end - 1] in "kK" and start.value * 1000 < end.value:
                start = replace(start, value=start.value * 1000)
    elif said not in (["and"], ["but"]) or {low_sign.strip("="), high_sign.strip("=")} != {"<", ">"}:
        return None
    unit = start.unit or end.unit
    bounds = ((low_sign, replace(start, unit=unit)), (high_sign, replace(end, unit=unit)))
    return Amount(bounds, low.place, low.tokens | high.tokens | set(gap))
