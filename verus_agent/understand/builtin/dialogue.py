"""Turns that lean on the conversation: a bare yes or no, taking a fact back, starting over, "what if not?"."""

import re

from verus_agent.logic import Answer
from verus_agent.logic.terms import spell_value, split_term, terms_in
from verus_agent.understand.builtin.coverage import may_be_fact
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.tokens import tokenize
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

_REMINDER = "Earlier, I could not use"
_RESET = re.compile(
    r"\b(?:start (?:all )?(?:over|again|afresh|fresh|from scratch)|begin again|clean slate|new case"
    r"|(?:reset|restart)(?! (?:my|our|your|the|an?) (?!case|chat|conversation|facts|details|answers))"
    r"|(?:forget|clear|erase|delete|wipe) (?:about )?(?:everything|it all|all\b|what i (?:said|told you)))"
)
SOCIAL = re.compile(
    r"\b(?:what (?:else )?can (?:i ask|you do|you help)|what do you know(?: about me| so far|$)|who are you"
    r"|what have i (?:told|said)|what did i (?:tell|say)|how does this work)|^(?:\w+ )?(?:help|bye|goodbye|cheers)$"
)
_ECHO = re.compile(r"(?:i|we|it|he|she|they|there) (?:am|is|are|was|were|do|does|did|have|has|had|will)( not| never)?$")


def short_reply(turn: Turn) -> list[Claim]:
    """What a "yes", "no", "I do" or "none" that opens the turn says about the term that the assistant asked for."""
    symbol, parts = turn.awaited, split_term(turn.conversation.asking or "")
    if symbol is None or parts is None or not turn.tokens:
        return []
    opening = [index for index in turn.segment(0) if turn.tokens[index].mark is not Mark.STOP]
    words = [turn.tokens[index].word for index in opening]
    if not words:
        return []
    alone = not any(turn.tokens[index].content or turn.tokens[index].number for index in opening[1:])
    echo = _ECHO.match(" ".join(words))
    if echo:
        value, tokens = not echo[1], opening
    elif words[0] in english.YES or (words[0] in english.NO and (alone or turn.at(1).mark is Mark.PRONOUN)):
        value, tokens = words[0] in english.YES and words[1:2] != ["not"], opening if alone else opening[:1]
    else:
        return []
    binding = Binding(tuple(map(spell_value, parts[1])))
    if symbol.result == "Bool":
        return [Claim(symbol, binding, value, 0, frozenset(tokens))]
    nothing = not value and turn.vocabulary.numeric(symbol) and not any(token.number for token in turn.tokens)
    if nothing and turn.vocabulary.bounds[symbol.name][0] <= 0 and not turn.vocabulary.is_age(symbol):
        return [Claim(symbol, binding, 0, 0, frozenset(tokens))]
    return []


def courtesy(words: str) -> str:
    """The reply to thanks or a farewell, which need no offer of help. Empty for any other pleasantry."""
    if re.search(r"\b(?:bye|goodbye)$", words):
        return "Goodbye."
    return "You are welcome." if re.search(r"\b(?:thanks|thank you|cheers)$", words) else ""


def resets(turn: Turn, span: range) -> bool:
    return _RESET.search(" ".join(turn.tokens[index].word for index in span)) is not None


def taken_back(turn: Turn, span: range) -> list[str]:
    """The known terms that "forget my X" names. A bare "forget that" names those of the last turn."""
    situation = turn.conversation.situation
    known = list(dict.fromkeys([*situation.facts, *(term for each in situation.conditions for term in terms_in(each))]))
    if resets(turn, span):
        return [*known, *situation.conditions]
    links = [link for link in turn.links if link.first in span and link.fit >= SURE and turn.standing(link) == 1]
    if not links and not any(turn.tokens[index].content for index in span) and turn.conversation.turns:
        turn = turn.anew(turn.conversation.turns[-1])
        values = {token.quantity.value for token in turn.tokens if token.quantity}
        numbers = [term for term, value in situation.facts.items() if not isinstance(value, bool) and value in values]
        return list(dict.fromkeys(numbers + taken_back(turn, range(len(turn.tokens))))) if turn.named else numbers
    symbols = {link.concept.name for link in links if link.concept.symbol}
    elements = {link.concept.name for link in links if link.concept.element}

    def named(term: str) -> bool:
        name, arguments = split_term(term) or ("", ())
        if arguments and elements:
            return bool(elements & set(arguments)) and (name in symbols or not symbols)
        return name in symbols or situation.facts.get(term) in elements

    return [term for term in known if named(term)]


def unresolved(turn: Turn) -> list[Doubt]:
    """A reminder, given once, of earlier words that may have been a fact and that the person has not put right."""
    following = turn.text
    for exchange in reversed(turn.conversation.history):
        answer, words = exchange.answer, ", ".join(exchange.answer.unused)
        if answer.text.startswith(_REMINDER) or _RESET.search(exchange.turn.lower()):
            break
        # A reading that was picked still names its unused words, but the person has let those go.
        if words and answer.reader == "builtin" and answer.unused[0] in exchange.turn:
            reminder = f'{_REMINDER} "{words}". If it matters, please say it another way.'
            if answer.status != "clarify":
                said = turn.anew(words)
                if may_be_fact(said, range(len(said.tokens)), turn.open_inputs):
                    return [Doubt(reminder, weight="faint")]
            elif not _replies(turn.anew(following), answer):
                # A correction that was lost leaves a false fact in force.
                said = turn.anew(exchange.turn)
                return [Doubt(reminder, weight="always" if said.corrects(len(said.tokens)) else "faint")]
        following = exchange.turn
    return []


def _replies(turn: Turn, asked: Answer) -> bool:
    """Whether a turn picks one of the readings offered, or states something in the words of our question."""
    text = turn.text.casefold().strip(" .!?")
    if text in ("", "yes", *(reply.casefold().strip(" .!?") for reply in asked.replies)) or text.isdigit():
        return True
    ours = {token.stem for token in tokenize(asked.text.partition("Understood:")[0]) if token.content or token.number}
    return any(turn.tokens[i].stem in ours for clause in turn.clauses if clause.mood == "state" for i in clause.span)


def turned_round(turn: Turn, span: range) -> list[Claim]:
    """What a bare "what if I wasn't?" supposes: the opposite of the one fact that it can be about."""
    words = [index for index in span if turn.tokens[index].mark not in (*english.BREAKS, Mark.FILLER)]
    echo, answer = _ECHO.match(" ".join(turn.tokens[index].word for index in words)), turn.conversation.answer
    if echo is None or answer is None:
        return []
    value = not echo[1]
    opposite = [term for term, known in turn.conversation.situation.facts.items() if known is (not value)]
    cited = [term for term in opposite if any(reason.term == term for reason in answer.reasons)]
    if len(terms := cited or opposite) != 1:
        return []
    symbol, parts = turn.vocabulary.kb.symbol_of(terms[0]), split_term(terms[0])
    if symbol is None or parts is None:
        return []
    return [Claim(symbol, Binding(tuple(map(spell_value, parts[1]))), value, words[0], frozenset(words))]
