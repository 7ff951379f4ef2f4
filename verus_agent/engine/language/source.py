"""Splits a file into its declarations and statements, so that each can be checked, and can fail, alone."""

from dataclasses import dataclass, field

from verus_agent.engine.language.tokens import Cursor, SourceError, Token, tokenize
from verus_agent.engine.limits import MAX_SENTENCES


@dataclass
class Statement:
    """A sentence, a rule of a definition or an interpretation, without its full stop."""

    tokens: list[Token]
    note: str = ""
    definition: int | None = None
    """Which definition a rule belongs to."""

    @property
    def line(self) -> int:
        return self.tokens[0].line

    @property
    def is_interpretation(self) -> bool:
        return len(self.tokens) > 1 and self.tokens[1].text in (":=", ":>")


@dataclass
class Source:
    declarations: list[Token] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)
    """By line."""
    errors: list[SourceError] = field(default_factory=list)


def split(code: str) -> Source:
    tokens = tokenize(code)
    source = Source(comments={token.line: token.text for token in tokens if token.kind == "comment"})
    cursor = Cursor([token for token in tokens if token.kind != "comment"])
    if cursor.done:
        raise SourceError("there is no `vocabulary { ... }` block", 1)
    while not cursor.done:
        _block(cursor, source)
    if len(source.statements) > MAX_SENTENCES:
        line = source.statements[MAX_SENTENCES].line
        raise SourceError(f"there are more sentences than the limit of {MAX_SENTENCES:,}", line, "limit")
    return source


def _block(cursor: Cursor, source: Source) -> None:
    kind = cursor.peek().text
    if kind in ("procedure", "display", "template"):
        raise SourceError(f"a `{kind}` block is never run here: remove it", cursor.line)
    if not cursor.take("vocabulary", "theory", "structure"):
        raise cursor.fail("`vocabulary`, `theory` or `structure`")
    while cursor.peek().kind == "name" or cursor.peek().text == ":":
        cursor.next()
    cursor.expect("{")
    if kind == "vocabulary":
        _declarations(cursor, source)
    else:
        _statements(cursor, source)


def _declarations(cursor: Cursor, source: Source) -> None:
    depth, line = 0, cursor.line
    while (token := cursor.next()).text != "}" or depth:
        if not token.text:
            raise SourceError("the vocabulary is not closed: a `}` is missing", line)
        depth += (token.text == "{") - (token.text == "}")
        source.declarations.append(token)


def _statements(cursor: Cursor, source: Source, definition: int | None = None, heading: str = "") -> None:
    """Read up to and with the `}` that closes a theory, structure or definition."""
    while True:
        note = cursor.note()
        if cursor.take("}"):
            return
        if cursor.done:
            source.errors.append(SourceError("a block is not closed: a `}` is missing", cursor.line))
            return
        if definition is None and cursor.take("{"):
            _statements(cursor, source, cursor.position, note)
            continue
        tokens = _statement(cursor)
        if not cursor.take("."):
            source.errors.append(SourceError("the sentence does not end: add a full stop", tokens[0].line))
        elif tokens:
            source.statements.append(Statement(tokens, note or heading, definition))


def _statement(cursor: Cursor) -> list[Token]:
    tokens: list[Token] = []
    depth = 0
    while (token := cursor.peek()).text not in (".", ""):
        closes_block = token.text == "}" and not depth and (token.line > tokens[-1].line or not cursor.peek(1).text)
        if closes_block or (token.kind == "note" and tokens[-1].ends_operand):
            break
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        if cursor.next().kind != "note":
            tokens.append(token)
    return tokens
