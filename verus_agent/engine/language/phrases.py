"""Reads the terms, formulas and values of a Query. Plain ones are read here, without the slow parser."""

import re
from contextlib import suppress
from datetime import date
from math import isfinite
from typing import NamedTuple

from verus_agent.engine.formula import Literal, Node, all_of, compare, differ, negate
from verus_agent.engine.language.mistakes import count_instances, refuse_slips
from verus_agent.engine.language.tokens import Cursor, SourceError, Token, tokenize
from verus_agent.engine.language.vocabulary import NUMERIC, Vocabulary, exact, suggest
from verus_agent.engine.limits import MAX_DIGITS, MAX_INSTANCES
from verus_agent.logic import Value


class Phrase(NamedTuple):
    """A term or formula of a Query."""

    node: Node
    root: str
    premise: Node | None = None
    """For an implication: that its premise holds, for something."""
    warnings: tuple[str, ...] = ()


def read_phrase(text: str, vocabulary: Vocabulary) -> Phrase:
    tokens = [token for token in tokenize(text) if token.kind not in ("note", "comment")]
    if tokens and tokens[-1].text == ".":
        tokens.pop()
    if not tokens or any(token.text in (".", ":=", ":>") for token in tokens):
        raise SourceError("one formula or term is needed")
    with suppress(SourceError):
        return _plain(Cursor(tokens), vocabulary)
    return _general(tokens, vocabulary)


def _general(tokens: list[Token], vocabulary: Vocabulary) -> Phrase:
    refuse_slips(tokens, vocabulary)
    if count_instances(tokens, vocabulary) > MAX_INSTANCES:
        raise SourceError(f"it has more ground instances than the limit of {MAX_INSTANCES:,}")
    # Importing the library takes a second, and most queries do without it.
    from verus_agent.engine.language.grounding import Grounder

    grounder = Grounder(vocabulary, tokens)
    return Phrase(*grounder.expression(tokens), tuple(grounder.warnings))


def _plain(cursor: Cursor, vocabulary: Vocabulary) -> Phrase:
    """A term; or literals and comparisons with a value, joined by `&`. Anything else raises."""
    parts = [_plain_part(cursor, vocabulary)]
    while cursor.take("&"):
        parts.append(_plain_part(cursor, vocabulary))
    if not cursor.done or (len(parts) > 1 and any(part.root != "Bool" for part in parts)):
        raise cursor.fail("the end")
    return parts[0] if len(parts) == 1 else Phrase(all_of(part.node for part in parts), "Bool")


def _plain_part(cursor: Cursor, vocabulary: Vocabulary) -> Phrase:
    negated = cursor.take("~")
    term, root = _plain_term(cursor, vocabulary)
    if root == "Bool":
        return Phrase(negate(term) if negated else term, root)
    sign = cursor.peek().text
    if negated:
        raise cursor.fail("a formula")
    if not cursor.take("=", "~=", *(("<", "=<", ">", ">=") if root in NUMERIC else ())):
        return Phrase(term, root)
    value = _plain_value(cursor, root, vocabulary, mixed=True)
    return Phrase(differ(term, value) if sign == "~=" else compare(sign, term, value), "Bool")


def _plain_term(cursor: Cursor, vocabulary: Vocabulary) -> tuple[Node, str]:
    symbol = vocabulary.symbols.get(cursor.next().text)
    if symbol is None:
        raise cursor.fail("a symbol")
    cursor.expect("(")
    args: list[Node] = []
    for sort in (vocabulary.sorts[name] for name in symbol.arguments):
        if args:
            cursor.expect(",")
        args.append(_plain_value(cursor, sort.root, vocabulary))
        if sort.contains(args[-1]) is not True:
            raise cursor.fail(f"an element of {sort.name}")
    cursor.expect(")")
    return vocabulary.term(symbol, args), vocabulary.root(symbol.result)


def _plain_value(cursor: Cursor, root: str, vocabulary: Vocabulary, *, mixed: bool = False) -> Node:
    if vocabulary.elements.get(text := cursor.peek().text.removeprefix("#")) == root:
        # In the key of a fact, even an element that looks like a number or a keyword has no quotes.
        cursor.next()
        return text
    value, kind = cursor.value()
    if isinstance(value, str) and vocabulary.is_name(value) and vocabulary.symbols[value].result == root:
        if cursor.take("("):
            cursor.expect(")")
        return vocabulary.term(vocabulary.symbols[value], ())
    found = vocabulary.elements.get(value) if isinstance(value, str) else kind
    if found != root and not (mixed and {found, root} == {"Int", "Real"}):
        raise cursor.fail(f"a value of type {root}")
    return value


def read_value(value: Value, sort_name: str, vocabulary: Vocabulary) -> Node:
    """The value of a fact, checked against the type of its term."""
    sort = vocabulary.sorts[sort_name]
    if sort.root == "Bool":
        if not isinstance(value, bool):
            raise SourceError(f"{value!r} is neither true nor false")
        return value
    if sort.root not in NUMERIC:
        return _element(value, sort_name, vocabulary)
    number = _date(value) if sort.root == "Date" else _number(value, whole=sort.root == "Int")
    if sort.contains(number) is not True:
        listed = sort.outline().elements
        known = ", ".join(listed) if len(listed) <= 12 else f"{listed[0]} … {listed[-1]}"
        raise SourceError(f"{value} is not among its values" + (f" ({known})" if known else ""))
    return number


def _element(value: Value, sort: str, vocabulary: Vocabulary) -> Node:
    named = {node if isinstance(node, str) else vocabulary.spell(node) or "": node for node in vocabulary.named(sort)}
    if isinstance(value, str) and value in named:
        return named[value]
    alike = [node for name, node in named.items() if _loosely(name) == _loosely(str(value))]
    if len(alike) != 1:
        hint = suggest(str(value), named) or f" ({', '.join(list(named)[:12])})"
        raise SourceError(f"{value!r} is not a known {sort}{hint}")
    return alike[0]


def _loosely(name: str) -> str:
    return re.sub(r"[\s_'()]", "", name).casefold()


def _date(value: Value) -> int:
    with suppress(ValueError):
        if isinstance(value, str) and re.fullmatch(r"#?\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value.lstrip("#")).toordinal()
    raise SourceError(f"{value!r} is not a date such as 2026-01-31")


def _number(value: Value, *, whole: bool) -> Literal:
    is_text = isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,40}(\.[0-9]{1,40})?", value)
    if not (is_text or type(value) is int or (isinstance(value, float) and isfinite(value))):
        raise SourceError(f"{value!r} is not a number")
    number = value if isinstance(value, int) else exact(value)
    if not -(10**MAX_DIGITS) < number < 10**MAX_DIGITS:
        raise SourceError(f"the number is longer than the limit of {MAX_DIGITS} digits")
    if whole and number.denominator != 1:
        raise SourceError(f"{value} is not a whole number")
    return int(number) if whole else number
