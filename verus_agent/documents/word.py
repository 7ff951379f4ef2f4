"""DOCX to blocks, as the document reads with its tracked changes accepted."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from verus_agent.documents.blocks import BULLET, Block, Heading, Paragraph, Table
from verus_agent.documents.numbering import spell_number
from verus_agent.documents.prose import raised

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_NAMESPACES = {prefix: nsmap[prefix] for prefix in ("w", "m")}
_ON = "[not(@w:val='0' or @w:val='false')]"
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
    parts = []
    for run in paragraph.iter(qn("w:r"), qn("m:r")):
        if next(run.iterancestors(qn("w:p"))) is not paragraph:
            continue
        if _all(run, f"w:rPr/*[self::w:vanish or self::w:strike]{_ON}"):
            continue
        text = "".join((n.text or "") if n.tag in (qn("w:t"), qn("m:t")) else _SIGNS.get(n.tag, "") for n in run)
        parts.append(raised(text) if _value(run, "w:rPr/w:vertAlign") == "superscript" else text)
    return "".join(parts)


def _grid(table: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    for element in _all(table, "w:tr | w:sdt/w:sdtContent/w:tr"):
        row = [""] * min(int(_value(element, "w:trPr/w:gridBefore") or 0), _MAX_SPAN)
        for cell in _all(element, "w:tc | w:sdt/w:sdtContent/w:tc"):
            text = " ".join(map(_text, cell.iter(qn("w:p"))))
            if _all(cell, "w:tcPr/w:vMerge[not(@w:val='restart')]") and rows and len(row) < len(rows[-1]):
                text = rows[-1][len(row)]
            row += [text] * min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), _MAX_SPAN)
        rows.append(row)
    return rows
