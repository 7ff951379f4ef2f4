"""Text stays text in Markdown."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verus_agent.logic import KBRef, Table
from verus_agent.ui import markup

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKED = st.text("ab1 \n*_`<>[]()!#|&;:$\\~-.", min_size=1).filter(str.strip)


def shown(markdown):
    """The text of each paragraph, cell and code block, as a reader sees it."""
    return [
        "".join(child.content for child in token.children) if token.children else token.content
        for token in MARKDOWN.parse(markdown)
        if token.type in ("inline", "fence")
    ]


@settings(derandomize=True, database=None, deadline=None)
@given(MARKED)
def test_any_text_shows_as_typed(text):
    line = " ".join(text.split())
    assert shown(markup.inline(text)) == shown(markup.aside(text)) == [line]
    assert shown(markup.table(Table(columns=(text,), rows=((text,),)))) == [line, line]
    assert shown(markup.quotation(text, KBRef(name=text), "p1", text)) == [f"“{line}” {line}"]
    assert shown(markup.fenced(text)) == [f"{text}\n"]


def test_a_command_in_a_message_is_code():
    assert MARKDOWN.renderInline(markup.remark("Run `a-b *c*`, *now*.")) == "Run <code>a-b *c*</code>, *now*."
