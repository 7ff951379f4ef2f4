"""Markdown to blocks, by way of HTML. Signs that people type without meaning markup stay as typed."""

import re

from markdown_it import MarkdownIt

from verus_agent.documents.blocks import Block
from verus_agent.documents.markup import read_html

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n[\w-]+ ?[:=].*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TEMPLATE_TAG = re.compile(r'\{%[^"%\n]{0,200}(?:"([^"\s]{0,500})")?[^%\n]{0,500}%\}|\{[:#][^{}\n]{1,80}\}')
_TIMES_SIGN = re.compile(r"(?<=[^\W_]|\))\*(?=[^\W_]|\()")
_MORE_THAN = re.compile(r"(?m)^( *(?:[-*+] +)?)>(?==| ?[$€£¥]? ?\d(?!\d*[.)] ))|(?:^ *>.*\n?)+")
"""A line that opens with a comparison, or else a whole quotation."""
_OPENING = re.compile(r"(?<!\\)(?<!\]\()<([A-Za-z][A-Za-z\d-]*)(?=[\s/>])")
_ATTRIBUTES = re.compile(
    r"""(?:\s+(?:[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
    r"|open|hidden|checked|disabled|selected|controls|markdown|nowrap|reversed|async|defer|allowfullscreen|data-[\w-]+))*"
    r"\s*/?>"
)
_NEEDS_NO_END = ("br", "hr", "wbr", "img", "p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody")
_TIMES, _LESS, _MORE = "\U0010fffb", "\U0010fffc", "\U0010fffd"
"""Private-use characters, which Markdown leaves alone in prose and in code alike."""
_AS_HTML = str.maketrans({_TIMES: "*", _LESS: "&lt;", _MORE: "&gt;"})


def read_markdown(text: str) -> list[Block]:
    text = _TEMPLATE_TAG.sub(lambda tag: tag[1] or "", _FRONT_MATTER.sub("", text))
    # People indent text without meaning code.
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    return read_html(parser.render(_protected(text)).translate(_AS_HTML), wrapped=True)


def _protected(text: str) -> str:
    """With stand-ins for the signs in `2*a*b`, `a<b and c>d`, `<name>` and `> 65 years`."""
    ended = {*_NEEDS_NO_END, *re.findall(r"</([a-z\d-]+)\s*>", text.lower())}

    def unless_tag(opening: re.Match[str]) -> str:
        rest = _ATTRIBUTES.match(opening.string, opening.end())
        is_tag = rest and (opening[1].lower() in ended or re.search(r"=\s*[\"']|/>", rest[0]))
        return opening[0] if is_tag else _LESS + opening[1]

    text = _OPENING.sub(unless_tag, _TIMES_SIGN.sub(_TIMES, text))
    return _MORE_THAN.sub(lambda line: line[0] if line[1] is None else line[1] + _MORE, text)
