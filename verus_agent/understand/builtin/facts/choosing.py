"""Decides which predicate or element a mention states, and whether that is beyond doubt."""

import re
from dataclasses import replace
from itertools import pairwise

from verus_agent.logic import Symbol
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE, TELLING, Link
from verus_agent.understand.builtin.linking.tokens import stem
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

MARGIN = 0.1
WHOLE = 0.7
"""A link that fits this well says about all of a name."""

_USUAL = english.words("normal fine ok okay good")


def choose(turn: Turn, mention: Link) -> tuple[Link | None, tuple[Doubt, ...]]:
    """The predicate or element that some words state, if that is about their best reading."""
    rivals = turn.rivals(mention)
    scored = sorted(((_preference(turn, each), each) for each in rivals if each.concept.states), key=lambda p: -p[0])
    if not scored or scored[0][1].fit < max(link.fit for link in rivals) - 2 * MARGIN:
        return None, ()
    score, best = scored[0]
    if _only_brushed(turn, best, rivals):
        return None, ()
    tied = len(scored) > 1 and score - scored[1][0] < MARGIN
    said, veto = turn.quote(best.tokens), (best.first, best.concept.name)
    unsure = (Doubt(f'I am not sure what "{said}" stands for in these rules.', veto),)
    if best.fit >= SURE and not (tied and best.fit < WHOLE):
        if tied:
            return best, (Doubt(f'"{said}" can mean more than one thing here.', veto),)
        if usual := _said_to_be_usual(turn, best):
            return replace(best, opposite=not best.opposite, tokens=best.tokens | {usual}), ()
        if _may_deny(turn, best):
            return best, (Doubt(f'I am not sure what you say about "{said}".', veto),)
        return best, unsure if _partly_something_else(turn, best) else ()
    if not all(link.concept.states for link in rivals) or not any(turn.tokens[i].content for i in best.tokens):
        return None, ()
    own = all(turn.lexicon.holders.get(turn.tokens[i].stem) == [best.concept] for i in best.tokens)
    if own and best.concept.input and best.fit >= TELLING:
        return best, unsure if _may_deny(turn, best) or _partly_something_else(turn, best) else ()
    if best.concept.predicate and not best.concept.input:
        return (best, ()) if best.fit >= TELLING and not tied and _only_outcome(turn, best) else (None, ())
    # What a statement only hints at is left to the coverage check, which asks about it only where it matters.
    hinted = best.tokens <= turn.guessed and turn.clause_of(best.first).mood == "state"
    return (best, unsure) if best.fit >= TELLING and not hinted else (None, ())


def support(turn: Turn, symbol: Symbol, element: Link) -> float:
    """How strongly a symbol is named close to an element."""
    names = (each for each in turn.links if each.concept.symbol is symbol and not each.tokens & element.tokens)
    gaps = ((each.fit, min(turn.distance(index, element.first) for index in each.tokens)) for each in names)
    return max((fit / (1 + 0.5 * gap) for fit, gap in gaps), default=0.0)


def _preference(turn: Turn, link: Link) -> float:
    """A statement is more often of an input, and a question about an outcome."""
    concept = link.concept
    carriers = [concept.symbol] if concept.symbol else turn.vocabulary.giving(concept.type or "")
    asking = turn.clause_of(link.first).mood == "ask"
    fitting = any((each.role != "input") == asking for each in carriers)
    near = concept.element and any(support(turn, symbol, link) > TELLING for symbol in carriers)
    return link.fit + 0.15 * fitting + 0.3 * (turn.awaited in carriers) + 0.3 * near


def _only_brushed(turn: Turn, link: Link, rivals: list[Link]) -> bool:
    """Whether words only brush an outcome: they name a person, or a statement's words fit an input as well."""
    concept, stating = link.concept, turn.clause_of(link.first).mood == "state"
    someone = len(link.tokens) == 1 and turn.tokens[link.first].person
    if concept.symbol:
        if link.fit < 1 and (_inside_another_name(turn, link) or (someone and _says_which(link))):
            return True
        if link.fit < WHOLE and (_only_its_subject(turn, link) or (concept.input and _only_its_verb(turn, link))):
            return True
        if "already" in concept.symbol.meaning.split() and _asks_for_it(turn, link):
            return True
        rivalled = any(each.concept.input and each.fit >= link.fit - 2 * MARGIN for each in rivals)
        return not concept.input and ((someone and link.fit < 1) or (stating and rivalled))
    holders = [turn.lexicon.holders.get(turn.tokens[index].stem, ()) for index in link.tokens]
    if all(len(each) > 1 and concept not in each for each in holders):
        # The rules use this word for other things, so it is no synonym of the element.
        return True
    roles = {symbol.role for symbol in turn.vocabulary.giving(concept.type or "")}
    return stating and someone and turn.at(link.first - 1).word in english.OWNING and roles == {"derived"}


def _inside_another_name(turn: Turn, link: Link) -> bool:
    """Whether part of a predicate's name is said as part of a longer phrase for some other symbol."""
    longer = (each for each in turn.links if each.concept is not link.concept and link.tokens < each.tokens)
    said = {turn.tokens[index].word for index in link.tokens}
    if said <= {word.token.word for word in link.concept.words}:
        return False
    return any(said <= {word.token.word for word in each.concept.words} for each in longer)


def _only_its_verb(turn: Turn, link: Link) -> bool:
    """Whether the one word is the "bought" of "was bought on sale", where the predicate is named for the rest."""
    token, (name, *others) = turn.tokens[link.first], link.concept.phrases
    if len(link.tokens) > 1 or not turn.is_verb(link.first) or any(w.token.stem == token.stem for w in name.words):
        return False
    pairs = (pair for phrase in others if not phrase.idiom for pair in pairwise(phrase.words))
    return any(one.token.stem == token.stem and following.token.mark is Mark.PREPOSITION for one, following in pairs)


def _only_its_subject(turn: Turn, link: Link) -> bool:
    """Whether the one word is the X of "the X has agreed"."""
    subject = re.match(
        r"the (\w+) (?:is|has|was|does|needs) ", link.concept.symbol.meaning if link.concept.symbol else ""
    )
    return subject is not None and {turn.tokens[index].stem for index in link.tokens} == {stem(subject[1])}


def _asks_for_it(turn: Turn, link: Link) -> bool:
    """Whether the words are those of "can I have an X?", which does not say that there is one."""
    clause = turn.clause_of(link.first)
    wishing = clause.mood == "ask" and turn.at(clause.opening).word in ("can", "could", "may")
    return wishing and not turn.has(clause.span, english.words("already another second"))


def _says_which(link: Link) -> bool:
    """Whether a predicate's name qualifies its word for a person, as "single parent" does."""
    words = [word.token for word in link.concept.phrases[0].words]
    return words[-1].person and any(token.lexical and token.word not in english.LIGHT_VERBS for token in words[:-1])


def _only_outcome(turn: Turn, link: Link) -> bool:
    """Whether a question names no outcome more plainly than this link does."""
    clause = turn.clause_of(link.first)
    others = (each for each in turn.mentions if each.first in clause.span and each.fit >= SURE)
    return clause.mood == "ask" and not any(m.concept.symbol and not m.concept.input for m in others)


def _said_to_be_usual(turn: Turn, link: Link) -> int | None:
    """The place of "normal" in "my X is normal", where the predicate is about X being high or low."""
    graded = link.concept.predicate and any(word.token.word in ("high", "low") for word in link.concept.words)
    usual = turn.at(link.last + 1).word in english.BE and turn.at(link.last + 2).word in _USUAL
    return link.last + 2 if graded and usual else None


def _may_deny(turn: Turn, link: Link) -> bool:
    """Whether words that name an input may as well deny it. Embeddings, for one, put opposites side by side."""
    if any(_nearly(turn.tokens[index].word, link) for index in link.tokens & turn.guessed):
        return True
    if not (link.concept.element or link.concept.input):
        return link.tokens <= turn.guessed and turn.at(link.first - 1).word not in ("a", "an")
    near = (index for index in turn.segment(link.first) if link.first - 3 <= index <= link.last + 2)
    if turn.has((index for index in near if index not in turn.named), english.UNDOING):
        return True
    if link.concept.element:
        return False
    grades = {english.DEGREES.get(word.token.word) for word in link.concept.words} - {None}
    beside = (turn.tokens[index].word for index in turn.segment(link.first) if index in (link.first - 1, link.last + 2))
    if grades and any(english.DEGREES.get(word) not in {None, *grades} for word in beside):
        return True
    lead, after = turn.at(link.first - 1), link.last + 1
    described = (
        lead.word in english.OWNING and turn.at(after).word in english.BE - {"'s"} and turn.at(after + 1).lexical
    )
    noun = lead.mark is Mark.ARTICLE or lead.word in ("of", "no") or turn.tokens[link.last].word.endswith("s")
    stating = turn.clause_of(link.first).mood == "state"
    return (described and stating) or (link.tokens <= turn.guessed and not noun)


def _nearly(word: str, link: Link) -> bool:
    """Whether a word is one of a concept's own behind a prefix that makes it something else."""
    rests = {stem(word.removeprefix(prefix)) for prefix in english.NEARLY_PREFIXES if word.startswith(prefix)}
    return any(each.token.stem in rests for each in link.concept.words)


def _partly_something_else(turn: Turn, link: Link) -> bool:
    """Whether half of a predicate's phrase goes with an unknown word in place of its other half."""
    if not link.concept.predicate or link.fit >= WHOLE:
        return False
    name = {word.token.stem for word in link.concept.phrases[0].words}
    in_name = any(turn.tokens[index].stem in name for index in link.tokens)
    beside = turn.unknown(link.first - 1) or turn.unknown(link.last + 1)
    return link.concept.input and (beside or (not in_name and turn.unknown_after(link.last)))
