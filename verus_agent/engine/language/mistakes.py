"""What can be refused from a sentence's tokens alone: likely slips, with their remedies, and sizes past the limits."""

import re
from collections.abc import Sequence
from math import prod

from verus_agent.engine.language.tokens import AGGREGATES, CLOSING, END, OPENING, SourceError, Token, number_of, spell
from verus_agent.engine.language.vocabulary import Vocabulary, suggest
from verus_agent.engine.limits import MAX_BRANCHES, MAX_NESTING

_SIGNS = {
    "!=": "write `~=` for `!=`",
    "==": "write `=` for `==`",
    "->": "write `=>` for `->`",
    "&&": "write `&` for `&&`",
    "||": "write `|` for `||`",
    "^": "there is no `^`: write `x() * x()`",
    '"': "there are no strings: write an element as it is declared, bare or in single quotes",
    "'": "a quote is not closed on its line",
    "$": "`$` is not supported: write a number without its unit, and name each symbol directly",
    "`": "concepts are not supported: name each symbol directly",
    ";": "end a sentence with a full stop, not `;`",
}
_FUNCTIONS = {
    "min": "write `if a =< b then a else b`, or `min{t(x) | x in T}`",
    "max": "write `if a >= b then a else b`, or `max{t(x) | x in T}`",
    **dict.fromkeys(("round", "floor", "ceil"), "declare an Int `n` and bound it: `n() =< x() < n() + 1`"),
}
_PHRASES = {
    r"\bis (strictly )?(less|greater) than\b": "comparisons in words are easily misread: write `<`, `=<`, `>` or `>=`",
    r"(?<![#\w.])\d{4}-\d\d-\d\d\b": "a date without `#` would be a subtraction: write it as `#2024-01-31`",
    r"\b(sum|distinct) ?\{(?!\{)": "this aggregate takes double braces: `sum{{t(x) | x in T: c(x)}}`",
    r"[!?] ?\w+ in ?\{[^{}]*\} ?:": "a variable ranges over a type: write `!x in T: x in {A, B} => ...`",
    r"\bcount ?\{": "write a count as `#{x in T: c(x)}`",
    r"! ?\w+ ?\(": "`!` means 'for all': write `~` for 'not'",
    r"(?<![<=>~])[!?] ?\w+( ?, ?\w+)* ?:": "give each variable its type: `!x in T: ...`",
}


def refuse_slips(tokens: Sequence[Token], vocabulary: Vocabulary, *, is_rule: bool = False) -> None:
    """Raise for text that the library would misread, or would refuse without saying how to mend it."""
    text = spell([token._replace(text="''") if token.kind == "quoted" else token for token in tokens])
    for pattern, remedy in _PHRASES.items():
        if re.search(pattern, text):
            raise SourceError(remedy)
    for token, following in zip(tokens, [*tokens[1:], END], strict=True):
        if token.kind in ("number", "date"):
            number_of(token)
        elif token.text in _SIGNS:
            raise SourceError(_SIGNS[token.text])
        elif token.text == "<-" and not is_rule:
            raise SourceError(
                "a rule with `<-` belongs in a definition, between `{` and `}`; for 'less than' write `< -`"
            )
        elif token.kind == "name":
            _check_name(token.text, following.text, vocabulary)


def _check_name(name: str, following: str, vocabulary: Vocabulary) -> None:
    symbol = vocabulary.symbols.get(name)
    if following == "(" and not (symbol or name in vocabulary.sorts or name == "abs"):
        if name in vocabulary.elements:
            raise SourceError(f"`{name}` is an element: write it without brackets")
        remedy = _FUNCTIONS.get(name, "declare it, or use a declared one")
        raise SourceError(f"unknown symbol `{name}`{suggest(name, vocabulary.symbols)}: {remedy}")
    is_aggregate = following == "{" and name in AGGREGATES
    if symbol and not symbol.arguments and following != "(" and not vocabulary.is_name(name) and not is_aggregate:
        raise SourceError(f"`{name}` is a symbol: write `{name}()`, and give variables other names")


def count_instances(tokens: Sequence[Token], vocabulary: Vocabulary) -> int:
    """How many instances grounding will make, at most. A quantifier reaches to the end of its brackets."""
    # For each open bracket: the instances of its own variables, and of the largest thing inside it.
    scopes = [[1, 0]]
    branches = 0
    for index, token in enumerate(tokens):
        if token.text in vocabulary.symbols:
            branches += prod(own for own, _ in scopes) * _branches(tokens, index, vocabulary)
        elif token.text in OPENING:
            scopes.append([1, 0])
        elif token.text in CLOSING and len(scopes) > 1:
            own, inner = scopes.pop()
            scopes[-1][1] += own * max(inner, 1) if own > 1 else inner
        elif token.text == "in" and index + 1 < len(tokens):
            name = tokens[index + 1].text
            symbol = vocabulary.symbols.get(name)
            sorts = symbol.arguments if symbol else [name] if name in vocabulary.sorts else []
            scopes[-1][0] *= max(vocabulary.size(sorts), 1) ** min(_variables_before(tokens, index), MAX_NESTING)
        if len(scopes) > MAX_NESTING:
            raise SourceError(f"brackets are nested deeper than the limit of {MAX_NESTING}", kind="limit")
    if len(scopes) > 1:
        raise SourceError("a bracket is not closed")
    refuse_branches(branches)
    return scopes[0][0] * max(scopes[0][1], 1)


def refuse_branches(count: int) -> None:
    if count > MAX_BRANCHES:
        raise SourceError(f"nested terms make more instances than the limit of {MAX_BRANCHES:,}", kind="limit")


def _branches(tokens: Sequence[Token], index: int, vocabulary: Vocabulary) -> int:
    """How many ground terms the symbol at this place chooses between, because its arguments hold other symbols."""
    symbol = vocabulary.symbols[tokens[index].text]
    nested, depth, position = set(), 0, 0
    for at in range(index + 1, len(tokens)):
        text = tokens[at].text
        if (depth := depth + (text in OPENING) - (text in CLOSING)) <= 0:
            break
        position += depth == 1 and text == ","
        if text in vocabulary.symbols:
            nested.add(position)
    sorts = [sort for position, sort in enumerate(symbol.arguments) if position in nested]
    return vocabulary.size(sorts) if sorts and vocabulary.is_listed(symbol) else 0


def _variables_before(tokens: Sequence[Token], index: int) -> int:
    """The length of the list `x, y, z` that ends before this `in`."""
    found = 1
    while index > 3 and tokens[index - 2].text == "," and tokens[index - 3].name and tokens[index - 4].text != "in":
        found, index = found + 1, index - 2
    return found
