"""Sets aside the claims that are not about this case as it is: someone else's, or past, hoped for or in doubt."""

import re
from dataclasses import replace

from verus_agent.understand.builtin.facts.amounts import earlier_age
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.persons import ME, STRANGER, in_the_rules
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.newcomers import new_names

_HOUSEHOLD = stems(thesaurus.CHILD | thesaurus.PARTNER)
_PERIOD = r"(?:year|month|week|summer|winter|spring|autumn|birthday|term|semester)s?"

_DOUBTED = re.compile(
    r"\b(?:(?:might|may|could) (?:not |also |well )?(?:be|have)|maybe|perhaps|suspects?|doubt|worried|afraid"
    r"|risk of|history of|(?:tested|screened|checked) for)\b"
)
_NOT_QUITE = re.compile(r"\b(?:borderline|suspected|possible|possibly|potential|future|aspiring|prospective)$")
_WISHED = re.compile(
    r"\b(?:(?:try|tries|trying|hop(?:e|es|ing)|plan(?:s|ning)?|aim(?:s|ing)?|intends?|wants?|wish|like|about) to"
    r" (?:be|become|get|reach|weigh|earn|lose|gain)|trying for"
    r"|(?:thinking (?:of|about)|considering) (?:becoming|getting|joining)|aiming for"
    r"|need to (?:get|set up)|wish i|goal|target|become|becoming)\b"
)
_COMING = re.compile(
    r"\b(?:(?:i|he|she) (?:will|(?:am|is) going to) (?:soon )?(?:be|weigh|earn)|turns?|turning)(?: an?)?$"
)
_LATER = re.compile(rf"\b(?:next {_PERIOD}|soon|one day|someday|in the future)\b")
_WAS = re.compile(r"\b(?:i|he|she|my \w+) was(?: not| an?| only| about| still)*$")
_EARLIER = re.compile(r"\b(?:formerly|previously|back then|in the past|as a (?:child|kid|teenager))\b")
_DATED = re.compile(rf"(?=.*\b(?:was|were|had|weighed|earned)\b).*\b(?:ago|until|last {_PERIOD})\b")
_FRONTED = re.compile(rf"(?:last|next) {_PERIOD}|.* ago|back then|in the past|as a (?:child|kid|teenager)")
_PENDING = re.compile(
    rf"\b(?:(?:due|yet|waiting) to (?:be|get)|will (?:be|get) \w+ed (?:next {_PERIOD}|soon|tomorrow))"
)
_HOPED = re.compile(r"\b(?:hop(?:e|es|ing)|trying|wish)\b")
_OF_ANOTHER_TIME = english.words(
    "was were had been ever previous previously past last ago when will plans planned wants intends target goal"
)
_IN_THE_FAMILY = re.compile(r"\bin (?:my|our|the) family\b")
_DOING = re.compile(r"\b(?:is \w+ing|has \w+(?:ed|en))\b")
_PRESENT = english.words("now currently used_to")
_AS_SAID = "aside"
"""In a veto: the segment is not to be set aside."""
_CUES = (_DOUBTED, _WISHED, _LATER, _EARLIER)


def with_footing(turn: Turn, claim: Claim) -> Claim:
    """The claim, set aside if it has to be. Where the words could still mean it, it carries a question."""
    mood, segment = turn.clause_of(claim.place).mood, turn.segment(claim.place)
    veto = (segment[0], _AS_SAID)
    if mood == "ask" or turn.vetoed(*veto) or not set(claim.symbol.arguments) <= set(turn.vocabulary.people):
        return claim
    said = turn.quote(segment[turn.at(segment[0]).mark in english.BREAKS :] or segment)
    if _someone_elses(turn, claim):
        doubt = Doubt(f'"{said}" seems to be about someone else. Does it count for this case?', veto, weight="extra")
        clear = mood == "state" and _plainly_not_mine(turn, claim)
    elif mood == "state" and claim.symbol.role == "input" and (_not_real(turn, claim) or _not_now(turn, claim)):
        # It may be meant to take back what is known.
        known = turn.known_value(claim.symbol) is not None
        doubt = Doubt(f'"{said}" may not say how things are now.', veto, weight="always" if known else "extra")
        asks = any(clause.mood == "ask" for clause in turn.clauses)
        acquired = "get a" in _words(turn, segment)
        clear = asks and not (known or acquired) and isinstance(claim.value, bool) and _not_real(turn, claim)
    else:
        return claim
    return replace(claim, aside=said, doubts=() if clear else (doubt,))


def hedged(turn: Turn) -> bool:
    """Whether a turn has any sign of another person, another time or a doubt."""
    words = _words(turn, range(len(turn.tokens)))
    others = any(each not in (None, ME) for each in (*turn.persons.about, turn.persons.holder))
    return others or any(cue.search(words) for cue in _CUES) or bool(re.search(r"\b(?:ago|used to|will be)\b", words))


def _someone_elses(turn: Turn, claim: Claim) -> bool:
    persons, vocabulary = turn.persons, turn.vocabulary
    person, own = persons.about[claim.place], vocabulary.stems[claim.symbol.name]
    if claim.binding.tokens or (turn.awaited is claim.symbol and person == ME):
        return False
    if person is None:
        return (persons.asked == ME or persons.introduced) and _of_someone_named(turn, claim)
    if person == ME:
        return _of_a_relative(turn, claim)
    if person.names & own or person == persons.asked:
        return False
    if in_the_rules(person, vocabulary):
        return claim.symbol.name in vocabulary.described
    # A household shares its things and its bookings.
    owns = turn.has(range(turn.segment(claim.place)[0], claim.place), {"'s"})
    shared = person.noun in _HOUSEHOLD and not owns and (not vocabulary.of_person(claim.symbol) or own & _HOUSEHOLD)
    if person.noun and vocabulary.says(claim.symbol, english.words("family household")):
        return False
    return person != persons.holder and not (shared and any(map(vocabulary.of_person, vocabulary.symbols)))


def _of_someone_named(turn: Turn, claim: Claim) -> bool:
    named = [index for index in new_names(turn) if index < claim.place and turn.together(index, claim.place)]
    return _is_trait(turn, claim) and any(turn.at(index + 1).word in ("is", "has", "was", "'s") for index in named)


def _of_a_relative(turn: Turn, claim: Claim) -> bool:
    """Whether "I am" goes with a symbol that describes the speaker's partner or child."""
    subject = re.search(r"^the (\w+)(?: of|'s| is)|of the (\w+)$", claim.symbol.meaning)
    relative = subject is not None and stems([subject[1] or subject[2]]) <= _HOUSEHOLD
    before = _words(turn, range(turn.segment(claim.place)[0], min(claim.tokens)))
    others = not _HOUSEHOLD.issuperset(turn.vocabulary.described.values())
    return relative and others and re.search(r"\bi am(?: not)?(?: an?)?$", before) is not None


def _plainly_not_mine(turn: Turn, claim: Claim) -> bool:
    persons = turn.persons
    person = persons.about[claim.place]
    if person is None or person == ME:
        return False
    if person == STRANGER:
        return persons.asked == ME
    # What a relative did may well be part of the speaker's case.
    return persons.asked == ME and _is_trait(turn, claim) and (persons.introduced or person.noun not in _HOUSEHOLD)


def _not_real(turn: Turn, claim: Claim) -> bool:
    """Whether it is only feared, hoped for or nearly so."""
    words = _outside(turn, claim)
    lead = _words(turn, [index for index in turn.segment(claim.place) if index < claim.place])
    if _NOT_QUITE.search(_words(turn, [index for index in words if index < min(claim.tokens)])):
        return True
    feared = _DOUBTED.search(lead)
    if isinstance(claim.value, bool) and feared and feared[0] not in claim.symbol.meaning:
        return True
    if isinstance(claim.value, bool) and _IN_THE_FAMILY.search(_words(turn, words)):
        return not turn.vocabulary.says(claim.symbol, english.words("family household"))
    # To want one of a few things is to choose it.
    chosen = turn.vocabulary.enumerated(claim.symbol) and not _HOPED.search(lead)
    return _is_trait(turn, claim) and not chosen and _WISHED.search(lead) is not None


def _not_now(turn: Turn, claim: Claim) -> bool:
    words = _outside(turn, claim)
    if claim.value is True and _PENDING.search(_words(turn, turn.segment(claim.place))):
        return _OF_ANOTHER_TIME.isdisjoint(claim.symbol.meaning.split())
    if not _is_trait(turn, claim) or turn.has([*words, *range(claim.place, max(claim.tokens))], _PRESENT):
        return False
    lead, whole = _words(turn, [index for index in words if index < claim.place]), _words(turn, words)
    if not turn.vocabulary.is_age(claim.symbol) and earlier_age(turn, claim.place):
        return False
    counted = turn.at(claim.place + 1).word == "ago"
    past = _WAS.search(lead) or _EARLIER.search(whole) or (_DATED.search(whole) and not counted)
    later = _LATER.search(whole)
    timed = later or turn.vocabulary.is_age(claim.symbol) or turn.has(words, {"in", "when", "by"})
    return bool(past or (timed and _COMING.search(lead)) or (later and isinstance(claim.value, bool)))


def _is_trait(turn: Turn, claim: Claim) -> bool:
    """Whether a symbol says how a person is at present, rather than what they did or mean to do."""
    symbol, vocabulary = claim.symbol, turn.vocabulary
    own = set(symbol.meaning.lower().split())
    if not vocabulary.of_person(symbol) or vocabulary.counts_people(symbol) or own & _OF_ANOTHER_TIME:
        return False
    if symbol.result == "Bool":
        return not (own.isdisjoint({"is", "has"}) or _DOING.search(symbol.meaning))
    return vocabulary.base(symbol.result) != "Date" and turn.awaited is not symbol


def _outside(turn: Turn, claim: Claim) -> list[int]:
    """The claim's segment with any time that is put before it, and without the symbol's own words."""
    own = turn.vocabulary.stems[claim.symbol.name]
    segment = turn.segment(claim.place)
    if segment[0] and _FRONTED.fullmatch(_words(turn, opening := turn.segment(segment[0] - 1))):
        segment = opening + segment
    return [i for i in segment if not (i in claim.tokens and turn.tokens[i].lexical and turn.tokens[i].stem in own)]


def _words(turn: Turn, span: range | list[int]) -> str:
    return " ".join(turn.tokens[index].word for index in span if turn.tokens[index].mark not in english.BREAKS)
