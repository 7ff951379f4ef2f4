"""People whom the KB does not name: "Ann is 16", and "I" where the rules speak of several people."""

import re

from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.linking.vocabulary import SPEAKER

_AFTER_A_NAME = english.words("is was has had does 's will can")


def new_names(turn: Turn) -> dict[int, str]:
    """Capitalized words that act as the subject of something and mean nothing in the rules, by their place."""
    names: dict[int, str] = {}
    for index in reversed(range(len(turn.tokens))):
        token, after, before = turn.tokens[index], turn.at(index + 1), turn.at(index - 1)
        exact = any(index in link.tokens and index not in turn.guessed for link in turn.mentions)
        if not (token.capital and token.content) or exact or token.person or turn.lexicon.index.in_prose(token):
            continue
        verb = after.word in _AFTER_A_NAME or (after.lexical and after.word.endswith(("s", "ed")) and not after.capital)
        listed = after.mark in (Mark.AND, Mark.COMMA) and index + 2 in names
        introduced = before.mark is Mark.AUX or before.person or after.word == "(" or after.number
        determined = before.mark is Mark.ARTICLE or before.word in english.OWNING
        if (verb or listed or introduced) and not determined and token.word not in thesaurus.CALENDAR:
            names[index] = turn.text[token.start : token.end].replace("’", "'").removesuffix("'s")
    return dict(sorted(names.items()))


def newcomers(turn: Turn) -> dict[str, tuple[str, ...]]:
    """The further elements that a turn brings in, by type."""
    vocabulary = turn.vocabulary
    if not vocabulary.people:
        return {}
    kind = vocabulary.people[0]
    known = vocabulary.elements[kind]
    # Where the rules name their people one by one, a stranger in a question is more likely a mistake.
    formulas = " ".join(rule.formula for rule in vocabulary.kb.rules)
    fixed_cast = not set(known).isdisjoint(re.findall(r"\w+", formulas))
    names = [name for at, name in new_names(turn).items() if not fixed_cast or turn.clause_of(at).mood != "ask"]
    speaks = any(
        token.word in ("i", "my") and not (turn.at(index + 1).person or turn.at(index + 1).word in ("want", "wonder"))
        for index, token in enumerate(turn.tokens)
    )
    if speaks and not fixed_cast:
        names.append(SPEAKER)
    taken = {symbol.name for symbol in vocabulary.symbols} | set(vocabulary.elements)
    fresh = tuple(name for name in dict.fromkeys(names) if name not in known and name not in taken)
    return {kind: fresh} if fresh else {}
