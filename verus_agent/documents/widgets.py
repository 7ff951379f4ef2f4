"""What a web page says without plain text: icons, equations, signs of a symbol font, and parts that fold open."""

import re
from itertools import islice

from bs4 import Tag

from verus_agent.documents import prose
from verus_agent.documents.blocks import PICTURE
from verus_agent.documents.equations import beside, from_mathml
from verus_agent.documents.symbols import as_shown, is_symbol_font

_FOLDS = re.compile(r"aria-(expanded|controls)|data-(bs-)?toggle|accordion|collaps")
"""Among the attributes of a control that opens a panel."""
_TITLES = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary")
_NEIGHBOURS = 10
_CELLS = ("td", "th")
_ICON_CLASSES = {"✓": r"check(?:mark)?|tick|yes", "✗": r"times|xmark|cross|close|no"}


def spell_out(page: Tag) -> None:
    """Puts text in their place, and drops the buttons that only act."""
    _unfold(page)
    for tag in page.find_all():
        if (font := _font(tag)) and is_symbol_font(font):
            tag.string = as_shown(tag.get_text(), font)
    for equation in page.find_all("math"):
        before = equation.previous_sibling
        _fill(equation, beside(before.get_text() if before else "", from_mathml(equation)))
    for icon in page.find_all(["img", "svg", "input", "i", "span"]):
        if (icon.name == "svg" or _is_empty(icon)) and (text := _meaning(icon)):
            _fill(icon, f" {text} ")


def _is_empty(tag: Tag) -> bool:
    return all(isinstance(child, str) and not child.strip() for child in tag.contents)


def _fill(tag: Tag, text: str) -> None:
    tag.name, tag.string = "span", text


def _unfold(page: Tag) -> None:
    """A folded answer is part of the text, and so is the question that opens it."""
    tags = page.find_all()
    by_id = {str(tag.get("id")): tag for tag in tags}
    panels: list[Tag | None] = [t for t in tags if t.get("role") == "tabpanel" or t.get("hidden") == "until-found"]
    for button in (tag for tag in tags if tag.name == "button" or tag.has_attr("aria-expanded")):
        title = button.find_parent(_TITLES)
        opens = _FOLDS.search(str(button.attrs)) and not button.has_attr("aria-haspopup")
        if opens or button.get_text().strip().endswith("?"):
            named = [by_id.get(name) for name in str(button.get("aria-controls", "")).split()]
            panels += named or [(title or button).find_next_sibling()]
        elif button.name == "button" and not (title or button.find_parent(["p", *_CELLS])):
            button.extract()
        if button.name == "button" and button.find_parent(["p", *_TITLES, *_CELLS]):
            button.name = "span"
    for panel in filter(None, panels):
        del panel["hidden"], panel["style"]


def _font(tag: Tag) -> str:
    styled = re.search(r"(?<![\w-])font-family:([^;]+)", str(tag.get("style", "")))
    return styled[1] if styled else str(tag.get("face", ""))


def _meaning(icon: Tag) -> str:
    """The label of an icon that fills a cell or is part of a sentence. Other pictures only illustrate."""
    if icon.name == "input":
        return ("☑" if icon.has_attr("checked") else "☐") if icon.get("type") == "checkbox" else ""
    title = icon.title.get_text() if icon.title else ""
    label = str(icon.get("alt") or icon.get("aria-label") or icon.get("title") or title)
    cell = icon.find_parent(_CELLS)
    if cell is None:
        return label if label and _in_sentence(icon) else ""
    if label or any(cell.stripped_strings):
        return label
    classes = " ".join(icon.get_attribute_list("class"))
    signs = (sign for sign, names in _ICON_CLASSES.items() if re.search(rf"\b(?:{names})\b", classes))
    return next(signs, PICTURE if icon.name in ("img", "svg") and icon.get("alt") != "" else "")


def _in_sentence(icon: Tag) -> bool:
    if icon.parent is None or icon.parent.name not in ("p", "li", "dd", "span"):
        return False
    before, after = (
        next(filter(None, (node.get_text().strip() for node in islice(side, _NEIGHBOURS))), "")
        for side in (icon.previous_siblings, icon.next_siblings)
    )
    return bool(after or before.endswith(":") or (before and not prose.ends_sentence(before)))
