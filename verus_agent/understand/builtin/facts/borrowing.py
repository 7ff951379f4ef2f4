"""A question about one person must not be answered from the facts of another."""

from verus_agent.understand.builtin.facts.claim_reader import ClaimReader
from verus_agent.understand.builtin.facts.placing import place_numbers
from verus_agent.understand.builtin.linking.persons import ME
from verus_agent.understand.builtin.linking.turn import Doubt, Turn


def borrowed_facts(turn: Turn, asked: set[str]) -> list[Doubt]:
    """A question, if the answer for a visitor would rest on facts that were given for the holder of the case."""
    visitor, holder, vocabulary = turn.persons.visitor, turn.persons.holder, turn.vocabulary
    before = turn.persons.asked_before
    if (
        not asked
        and turn.conversation.supposed
        and before not in (None, holder)
        and turn.persons.asked not in (None, before)
    ):
        # A follow-up keeps what was supposed of the last person.
        return [
            Doubt("That is about another person than the last question. Could you ask it in full?", unreadable=True)
        ]
    if visitor is None or holder is None:
        return []
    claims = [
        claim
        for clause in turn.clauses
        for claim in ClaimReader(turn, clause.span).read(place_numbers(turn, clause.span))
    ]
    theirs = {claim.symbol.name for claim in claims if turn.persons.about[claim.place] == visitor}
    if not asked and turn.last_goal:
        asked = {turn.last_goal.name}
        theirs |= {term.partition("(")[0] for term in turn.conversation.supposed.subjects}
    held = {claim.symbol.name for claim in claims if turn.persons.about[claim.place] == holder}
    held |= {term.partition("(")[0] for term in turn.conversation.stated.subjects}
    personal = [each for each in vocabulary.symbols if vocabulary.of_person(each)]
    borrowed = [
        vocabulary.label(symbol)
        for symbol in vocabulary.bearing_on(asked)
        if symbol.name in held - theirs and (visitor != ME or symbol in personal or not personal)
    ]
    if not borrowed:
        return []
    return [
        Doubt(
            f"What I know of {' and '.join(borrowed)} was said of {holder.words}, and this question is about "
            f'{visitor.words}. Ask again with those too, or say "start over" for a new case.'
        )
    ]
