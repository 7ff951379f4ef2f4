"""HTML to blocks."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement

from verus_agent.documents import prose
from verus_agent.documents.blocks import BULLET, Block, Heading, Merged, Paragraph, Table
from verus_agent.documents.limits import check_cells
from verus_agent.documents.numbering import spell_number
from verus_agent.documents.widgets import spell_out

_NOT_CONTENT = (
    "head, script, style, template, noscript, svg, nav, select, iframe, del, s, strike, [hidden], "
    "body > footer, [role=navigation], [role=banner], [role=contentinfo], [style*='display:none'], "
    "[style*='display: none'], .katex-html"
)
_INLINE = re.compile(
    "a|abbr|b|bdi|big|cite|code|data|dfn|em|font|i|ins|kbd|label|mark|q|samp|small|span|strong|sub|sup|time|tt|u|var|wbr"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_SPAN = 100

warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def read_html(html: str, *, wrapped: bool = False) -> list[Block]:
    """`wrapped` says that a line break may be mere wrapping, as in Markdown."""
    page = BeautifulSoup(html, "lxml")
    spell_out(page)
    for tag in page.select(_NOT_CONTENT):
        tag.extract()
    for header in page.select("body > header"):
        if not header.find(_HEADINGS):
            header.extract()
    return list(_Walker(wrapped).blocks(page.find("main") or page, 0))


class _Walker:
    def __init__(self, wrapped: bool) -> None:
        self._wrapped = wrapped

    def blocks(self, parent: Tag, depth: int) -> Iterator[Block]:
        run: list[PageElement] = []
        for child in parent.children:
            if isinstance(child, Tag) and not _is_inline(child):
                yield from self._paragraphs(run, depth)
                yield from self._element(child, depth)
                run = []
            else:
                run.append(child)
        yield from self._paragraphs(run, depth)

    def _element(self, tag: Tag, depth: int) -> Iterator[Block]:
        if tag.name in _HEADINGS:
            yield Heading(_text(tag), int(tag.name[1]))
        elif tag.name in ("ul", "ol"):
            yield from self._list(tag, depth + 1)
        elif tag.name == "pre":
            yield from (Paragraph(text, indent=depth) for text in self._split(tag.get_text().splitlines()))
        elif tag.name == "table" and not tag.find(["table", *_HEADINGS]):  # Else it only lays out the page.
            if tag.caption:
                yield Paragraph(_text(tag.caption), prominent=True)
            yield Table(_grid(tag))
        else:
            yield from self.blocks(tag, depth)

    def _list(self, tag: Tag, depth: int) -> Iterator[Block]:
        count = _whole(tag, "start", 1) - 1
        for child in tag.find_all(recursive=False):
            if child.name != "li":
                yield from self._element(child, depth)
                continue
            count = _whole(child, "value", count + 1)
            marker = spell_number(count, str(tag.get("type", "1"))) if tag.name == "ol" else BULLET
            blocks = list(self.blocks(child, depth))
            if blocks and isinstance(blocks[0], Paragraph):
                blocks[0] = Paragraph(blocks[0].text, blocks[0].marker or marker, blocks[0].indent)
            yield from blocks

    def _paragraphs(self, run: list[PageElement], depth: int) -> Iterator[Paragraph]:
        filled = [node for node in run if _text(node).strip()]
        bold = all(isinstance(node, Tag) and node.name in ("b", "strong") for node in filled)
        for text in self._split("".join(map(_text, run)).split("\n")):
            yield Paragraph(text, indent=depth, prominent=bold)

    def _split(self, lines: list[str]) -> list[str]:
        paragraphs = [""]
        for line in map(prose.clean, lines):
            last = paragraphs[-1]
            sibling = prose.split_marker(last)[0] and prose.split_marker(line)[0]
            joins = self._wrapped or prose.runs_on(last, line)
            if line and last and joins and not sibling and not prose.starts_item(last, line):
                paragraphs[-1] += " " + line
            else:
                paragraphs.append(line)
        return list(filter(None, paragraphs))


def _is_inline(tag: Tag) -> bool:
    inline = tag.name in ("br", "img") or _INLINE.fullmatch(tag.name)
    return bool(inline) and not tag.find(["p", "div", "table", "li", *_HEADINGS])


def _text(node: PageElement) -> str:
    """The visible text, with a line end only where the page shows one."""
    if not isinstance(node, Tag):
        return node.replace("\n", " ") if type(node) is NavigableString else ""
    if node.name == "br":
        return "\n"
    text = "".join(map(_text, node.children))
    if node.name == "sup":
        return prose.raised(text)
    return text if _INLINE.fullmatch(node.name) else f" {text} "


def _grid(table: Tag) -> list[list[str]]:
    cells: dict[tuple[int, int], str] = {}
    rows = table.find_all("tr")
    for y, row in enumerate(rows):
        x = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            while (y, x) in cells:
                x += 1
            down, across = (min(max(_whole(cell, span, 1), 1), _MAX_SPAN) for span in ("rowspan", "colspan"))
            text = Merged(_text(cell)) if across > 1 else _text(cell)
            cells |= dict.fromkeys(((y + dy, x + dx) for dy in range(down) for dx in range(across)), text)
            check_cells(len(cells))
    width = 1 + max((x for _, x in cells), default=0)
    check_cells(width * len(rows))
    return [[cells.get((y, x), "") for x in range(width)] for y in range(len(rows))]


def _whole(tag: Tag, attribute: str, default: int) -> int:
    value = str(tag.get(attribute, ""))
    return int(value) if re.fullmatch(r"\d{1,9}", value) else default
