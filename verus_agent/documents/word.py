"""DOCX to blocks, as the document reads with its tracked changes accepted."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from verus_agent.documents.blocks import BULLET, PICTURE, Block, Heading, Merged, Paragraph, Table
from verus_agent.documents.equations import beside, from_word
from verus_agent.documents.numbering import spell_number
from verus_agent.documents.prose import raised
from verus_agent.documents.symbols import as_shown

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_NAMESPACES = {prefix: nsmap[prefix] for prefix in ("w", "m", "wp")}
_ON = "[not(@w:val='0' or @w:val='false')]"
_EQUATIONS = (qn("m:oMathPara"), qn("m:oMath"))
_UNREAD_EQUATION = "(an equation that was not read)"
_BODY_LEVEL = 9
_MAX_SPAN = 63
Element = Any


def read_docx(data: bytes) -> list[Block]:
    document = docx.Document(io.BytesIO(data))
    parts = {
        relation.reltype.rpartition("/")[2]: relation.target_part
        for relation in document.part.rels.values()
        if not relation.is_external
    }
    numbering, footnotes, endnotes = (
        parse_xml(parts[name].blob) if name in parts else None for name in ("numbering", "footnotes", "endnotes")
    )
    notes = {
        (kind, note.get(qn("w:id"))): note
        for kind, part in (("footnote", footnotes), ("endnote", endnotes))
        for note in _all(part, f"w:{kind}")
    }
    body = document.element.body
    # A text box is stored twice, the second time for older programs.
    etree.strip_elements(body, "{*}Fallback", qn("w:del"), qn("w:moveFrom"))
    return list(_Reader(document.styles.element, _Lists(numbering), notes).blocks(body))


def _all(element: Element, path: str, **variables: str) -> list[Any]:
    return [] if element is None else list(etree.ElementBase.xpath(element, path, namespaces=_NAMESPACES, **variables))


def _value(element: Element, path: str) -> str | None:
    return next(map(str, _all(element, f"{path}/@w:val")), None)


class _Lists:
    """Counts the items of automatic lists, as Word does when it shows them."""

    def __init__(self, numbering: Element) -> None:
        self._lists = {item.get(qn("w:numId")): item for item in _all(numbering, "w:num")}
        self._designs = {item.get(qn("w:abstractNumId")): item for item in _all(numbering, "w:abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, level: int) -> str | None:
        """The label of the next item; empty for an item without one, and None outside a list."""
        design = self._level(list_id, level)
        if design is None:
            return None
        pattern = (_value(design, "w:lvlText") or "").strip()
        if _value(design, "w:numFmt") == "bullet":
            return pattern and BULLET
        counts = self._count(list_id, level)

        def spelled(place: re.Match[str]) -> str:
            depth = int(place[1]) - 1
            style = _STYLES.get(_value(self._level(list_id, depth), "w:numFmt") or "", "1")
            return spell_number(counts.get(depth, 1), style)

        return re.sub(r"%(\d)", spelled, pattern)

    def _count(self, list_id: str, level: int) -> dict[int, int]:
        counts = self._counts[_value(self._lists[list_id], "w:abstractNumId")]
        restart = _value(self._lists[list_id], f"w:lvlOverride[@w:ilvl={level}]/w:startOverride")
        if level in counts and not (restart and (list_id, level) not in self._started):
            counts[level] += 1
        else:
            counts[level] = int(restart or _value(self._level(list_id, level), "w:start") or 1)
        self._started.add((list_id, level))
        for deeper in [depth for depth in counts if depth > level]:
            del counts[deeper]
        return counts

    def _level(self, list_id: str, level: int) -> Element:
        instance = self._lists.get(list_id)
        design = self._designs.get(_value(instance, "w:abstractNumId"))
        path = f"w:lvl[@w:ilvl={level}]"
        return next(iter(_all(instance, f"w:lvlOverride/{path}") + _all(design, path)), None)


class _Reader:
    def __init__(self, styles: Element, lists: _Lists, notes: dict[tuple[str, str], Element]) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in _all(styles, "w:style")}
        self._lists = lists
        self._notes = notes

    def blocks(self, parent: Element) -> Iterator[Block]:
        for child in parent:
            if child.tag == qn("w:p"):
                yield from self._paragraph(child)
                for inner in _all(child, ".//w:txbxContent") + self._notes_of(child):
                    yield from self.blocks(inner)
            elif child.tag == qn("w:tbl") and _all(child, "w:tr/w:tc[2]"):
                yield Table(_grid(child))
                for note in self._notes_of(child):
                    yield from self.blocks(note)
            else:
                yield from self.blocks(child)

    def _notes_of(self, element: Element) -> list[Element]:
        keys = [
            (kind, str(key)) for kind in ("footnote", "endnote") for key in _all(element, f".//w:{kind}Reference/@w:id")
        ]
        return [self._notes.pop(key) for key in keys if key in self._notes]

    def _paragraph(self, element: Element) -> Iterator[Block]:
        formats = self._formats(element)

        def setting(path: str) -> str | None:
            return next(filter(None, (_value(source, path) for source in formats)), None)

        name = (setting("w:name") or "").lower()
        if re.match(r"toc\b", name):
            return
        text = _text(element)
        depth = int(setting("w:pPr/w:numPr/w:ilvl") or 0)
        label = self._lists.next_label(setting("w:pPr/w:numPr/w:numId") or "", depth)
        named = re.fullmatch(r"heading (\d)", name)
        level = int(named[1]) - 1 if named else int(setting("w:pPr/w:outlineLvl") or _BODY_LEVEL)
        runs = _all(element, ".//w:r[normalize-space(w:t)]")
        bold = all(_all(run, f"w:rPr/w:b{_ON} | w:rPr/w:rStyle[@w:val='Strong']") for run in runs)
        if name == "title":
            yield Heading(text, 0)
        elif level < _BODY_LEVEL:
            yield Heading(f"{label or ''} {text}", level + 1)
        elif label is None:
            yield Paragraph(text, prominent=bold)
        else:
            # The built-in styles "List Bullet 2" and so on are separate lists that only look nested.
            nested = re.fullmatch(r"list \w+ (\d)", name)
            marker = re.sub(r"^(?:[^\W\d]{2,} |§ ?)", "", label).strip("().") or None
            yield Paragraph(text, marker, max(depth + 1, int(nested[1]) if nested else 0))

    def _formats(self, paragraph: Element) -> list[Element]:
        """The paragraph, its style, and the styles which that is based on."""
        formats = [paragraph]
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        while style is not None and style not in formats:
            formats.append(style)
            style = self._styles.get(_value(style, "w:basedOn"))
        return formats


def _text(paragraph: Element) -> str:
    pieces = [
        piece
        for piece in paragraph.iter(qn("w:r"), *_EQUATIONS)
        if next(piece.iterancestors(qn("w:p"), *_EQUATIONS)) is paragraph
    ]
    text = ""
    for position, group in groupby(pieces, key=lambda piece: _value(piece, "w:rPr/w:vertAlign")):
        part = ""
        for piece in group:
            part += beside(part, from_word(piece, _run_text)) if piece.tag in _EQUATIONS else _run_text(piece)
        text += raised(part) if position == "superscript" else part
    return text


def _run_text(run: Element) -> str:
    if _all(run, f"w:rPr/*[self::w:vanish or self::w:strike]{_ON}"):
        return ""
    font = next(map(str, _all(run, "w:rPr/w:rFonts/@w:ascii | w:rPr/w:rFonts/@w:hAnsi")), "")
    return "".join(_shown(node, font) for node in run)


def _shown(node: Element, font: str) -> str:
    if node.tag in (qn("w:t"), qn("m:t")):
        return as_shown(node.text or "", font)
    if node.tag == qn("w:sym"):
        return as_shown(chr(int(node.get(qn("w:char"), "FFFD"), 16)), node.get(qn("w:font"), font))
    # The editors before Word 2007 store an equation as a picture with binary data.
    if node.tag == qn("w:object") and _all(node, "*[starts-with(@ProgID, 'Equation')]"):
        return _UNREAD_EQUATION
    return _SIGNS.get(node.tag, "")


def _cell_text(cell: Element) -> str:
    """A cell that holds only a picture, such as a tick, is read by the picture's description."""
    text = " ".join(map(_text, cell.iter(qn("w:p"))))
    return text.strip() or " ".join(picture.get("descr") or PICTURE for picture in _all(cell, ".//wp:docPr"))


def _grid(table: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    for element in _all(table, "w:tr | w:sdt/w:sdtContent/w:tr"):
        row = [""] * min(int(_value(element, "w:trPr/w:gridBefore") or 0), _MAX_SPAN)
        for cell in _all(element, "w:tc | w:sdt/w:sdtContent/w:tc"):
            text = _cell_text(cell)
            if _all(cell, "w:tcPr/w:vMerge[not(@w:val='restart')]") and rows and len(row) < len(rows[-1]):
                text = rows[-1][len(row)]
            span = min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), _MAX_SPAN)
            row += [Merged(text) if span > 1 else text] * span
        rows.append(row)
    return rows
