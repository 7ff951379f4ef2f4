"""Reads the LLM's replies. Every format is one item a line, so prose around it and a bad line cost only themselves."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from verus_agent.formalize.draft import Draft, Edit, Remark, RemarkKind, Sentence
from verus_agent.formalize.excerpts import Excerpt
from verus_agent.formalize.vocabulary import SymbolDeclaration, is_declaration, read_declarations
from verus_agent.logic.terms import NAME, QUOTED

_LABELLED = re.compile(r"\[([^\]]*)\]\s*(.*)")
_LABELS = re.compile(r"\s*[PSE]\d+\b")
_REMARK = re.compile(r"(not a rule|in vocabulary|left out|drop|contradiction|wrong|keep)\s*(?:[:.–—-]\s*(.*))?", re.I)
_NOTHING = re.compile(r"^\W*(none|keep)\W*$", re.I | re.M)
_SCAFFOLD = re.compile(r"```.*|[{}]|(vocabulary|theory|structure)\b[\w\s:]*\{|//.*|")
_PROSE = re.compile(r"(?:\b(?!(?:in|if|then|else)\b)[A-Za-z]+,? ){3}")


def read_edit(reply: str, draft: Draft) -> Edit:
    """The changes in a reply. Raises ValueError, worded for the model, if nothing in it has a known form."""
    edit = Edit()
    items = list(_items(reply))
    for item in items:
        if is_declaration(item):
            sources = cited(item.rpartition("//")[2], draft.excerpts) if "//" in item else ()
            edit.declarations += [
                declared.citing(sources) if isinstance(declared, SymbolDeclaration) else declared
                for declared in read_declarations(item)
            ]
        elif labelled := _LABELLED.fullmatch(item):
            _read_statement(labelled[1], labelled[2], draft, edit)
    if edit == Edit() and not any(map(_is_remark, items)) and not _NOTHING.search(reply):
        raise ValueError("No line of the reply has one of the forms asked for.")
    return edit


def read_objects(reply: str) -> list[dict[str, Any]]:
    """Each JSON object in a reply, on one line or several, in a list or not."""
    objects = []
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for start in re.finditer(r'(?:^|[\[,])\s*(\{)\s*"', reply, re.M):
        if start.start(1) >= end:
            try:
                found, end = decoder.raw_decode(reply, start.start(1))
            except (ValueError, RecursionError):
                continue
            objects.append(found)
    if not objects and not _NOTHING.search(reply):
        raise ValueError("The reply holds no JSON object.")
    return objects


def cited(labels: str, excerpts: tuple[Excerpt, ...]) -> tuple[Excerpt, ...]:
    """The excerpts that labels such as `P2, P5-P7` name."""
    return tuple(excerpts[number - 1] for number in _numbers("P", labels, len(excerpts)))


def _numbers(letter: str, labels: str, highest: int) -> list[int]:
    spans = re.findall(rf"\b{letter}(\d{{1,9}})(?:\s*(?:-|–|\.\.)\s*{letter}?(\d{{1,9}}))?", labels)
    numbers = (n for first, last in spans for n in range(max(int(first), 1), min(int(last or first), highest) + 1))
    return list(dict.fromkeys(numbers))


def _is_remark(item: str) -> bool:
    labelled = _LABELLED.fullmatch(item)
    return bool(labelled and _REMARK.fullmatch(labelled[2]))


def _items(reply: str) -> Iterator[str]:
    """Declarations and labelled statements, each joined onto one line."""
    item = label = ""
    for raw in reply.splitlines():
        line = re.sub(r"^(?:[-*] |\{\s*)(?=\[)", "", raw.strip())
        if line.startswith("```") and item:
            yield item
            item = ""
        if _SCAFFOLD.fullmatch(line) and not (line == "}" and item.count("{") > item.count("}")):
            continue
        if item and not line.startswith(("[", "type ")) and _goes_on(item, line):
            item = f"{_uncommented(item)} {line}"
            continue
        if item:
            yield item
        if labelled := _LABELLED.fullmatch(line):
            item, label = line, labelled[1]
        elif line.startswith("type ") or is_declaration(line):
            item = line
        else:
            is_formula = re.search(rf"{NAME}\(", line) and not _PROSE.search(line)
            item = f"[{label}] {line}" if is_formula and _LABELS.match(label) else ""
    if item:
        yield item


def _goes_on(item: str, line: str) -> bool:
    if item.startswith("type "):
        return item.count("{") > item.count("}")
    if item.endswith("]"):
        return True
    finished = is_declaration(item) or _is_remark(item) or _uncommented(item).rstrip(" }").endswith(".")
    return not finished and not is_declaration(line) and not _PROSE.search(line)


def _uncommented(line: str) -> str:
    return re.sub(rf"(\[[^\]]*\]|{QUOTED})|//.*", r"\1", line).strip()


def _read_statement(label: str, body: str, draft: Draft, edit: Edit) -> None:
    labels = label if _LABELS.match(label) else ""
    sources = cited(labels, draft.excerpts)
    targets = [draft.sentences[number - 1] for number in _numbers("S", labels, len(draft.sentences))]
    if remark := _REMARK.fullmatch(body):
        kind, reason = remark[1].lower(), remark[2] or ""
        if kind == "wrong":
            edit.wrong_examples.update(map(int, re.findall(r"\bE(\d{1,9})", labels)))
        elif kind != "keep":
            sources = sources or tuple(source for target in targets for source in target.sources)
            symbols = tuple(name for target in targets for name in target.symbols)
            edit.remarks.append(Remark(cast(RemarkKind, kind), sources, reason, symbols))
            for target in targets if kind != "contradiction" else ():
                edit.replaced.setdefault(target, [])
        return
    formula = re.sub(r"\.\s*\}$", ".", _uncommented(body)).strip("` {")
    if not formula or _PROSE.match(formula):
        return
    if targets:
        for target in targets:
            edit.replaced.setdefault(target, [])
        edit.replaced[targets[0]].append(_replacement(targets[0], formula, sources))
    elif sources:
        edit.added.append(Sentence(formula, sources))
    else:
        # Whatever names no passage is not known to be in the document.
        claim = re.sub(r"^\s*assumed\b\W*", "", "" if labels else label, flags=re.I)
        edit.added.append(Sentence(formula, flags=("assumed",), wording=claim or "A rule that no passage states."))


def _replacement(old: Sentence, formula: str, sources: tuple[Excerpt, ...]) -> Sentence:
    if sources and sources[:1] != old.sources[:1]:
        return Sentence(formula, sources)
    return replace(old, formula=formula, sources=sources or old.sources)
