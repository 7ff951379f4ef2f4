"""Equations of Word (OMML) and of web pages (MathML) as one line, with the brackets that their layout implied."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from bs4 import Tag

_OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ATOM = re.compile(r"[\d.,]+%?|[^\W\d]+|.|\([^()]*\)")
Element = Any


class _Fraction(str):
    """Needs brackets where a factor stands right beside it."""


def from_word(element: Element, run_text: Callable[[Element], str]) -> str:
    """`run_text` gives the visible text of a run."""
    kind = element.tag.rpartition("}")[2]
    if kind == "r":
        return run_text(element)

    def parts(name: str) -> list[str]:
        return [from_word(child, run_text) for child in element.iterchildren(_OMML + name)]

    def part(name: str) -> str:
        return "".join(parts(name))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{_OMML}{kind}Pr/{_OMML}{name}")
        return default if found is None else str(found.get(_OMML + "val", default))

    match kind:
        case "f" if setting("type", "bar") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(_grouped(part("e")), part("sub"), part("sup"))
        case "sPre":
            return _scripted("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _scripted(part("e"), part("lim"), "")
        case "limUpp":
            return _scripted(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return _scripted(setting("chr", "∫"), part("sub"), part("sup")) + _bracketed(part("e"))
        case "func":
            return part("fName").strip() + _bracketed(part("e"))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "acc" | "bar":
            return _grouped(part("e")) + setting("chr", "\u0302" if kind == "acc" else "\u0305")
        case "eqArr":
            return "; ".join(parts("e")).replace("&", " ")
        case "m" | "oMathPara":
            return "; ".join(parts("mr") + parts("oMath"))
        case "mr":
            return ", ".join(parts("e"))
    return _in_a_row(from_word(child, run_text) for child in element.iterchildren("{*}*"))


def from_mathml(tag: Tag) -> str:
    parts = [from_mathml(child) for child in tag.find_all(recursive=False)]
    match tag.name, parts:
        case (("annotation" | "annotation-xml" | "mphantom"), _):
            return ""
        case "mfrac", [above, below]:
            return _fraction(above, below)
        case (("msup" | "mover"), [base, above]):
            return _scripted(_grouped(base), "", above)
        case (("msub" | "munder"), [base, below]):
            return _scripted(_grouped(base), below, "")
        case (("msubsup" | "munderover"), [base, below, above]):
            return _scripted(_grouped(base), below, above)
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root(_in_a_row(parts), "")
        case "mfenced", _:
            return f"{tag.get('open', '(')}{', '.join(parts)}{tag.get('close', ')')}"
        case (("mtable" | "mtr"), _):
            return ("; " if tag.name == "mtable" else ", ").join(parts)
    return _in_a_row(parts) if parts else re.sub("[\u2061\u2063\u2064]", "", tag.get_text()).replace("\u2062", "×")


def beside(text: str, equation: str) -> str:
    """`equation` as it follows `text`: a whole number and a fraction must not run together."""
    return f" {equation}" if text[-1:].isalnum() else equation


def _in_a_row(pieces: Iterable[str]) -> str:
    parts = list(filter(None, pieces))
    text = ""
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if not isinstance(part, _Fraction):
            text += part
        elif text[-1:].isdigit() and re.fullmatch(r"\d+/\d+", part):
            text += beside(text, part)
        elif re.search(r"[\w)/÷]\s*$", text) or re.match(r"\s*[\w(√]", following):
            text += f"({part})"
        else:
            text += part
    return text


def _fraction(above: str, below: str) -> str:
    return _Fraction(f"{_grouped(above)}/{_grouped(below)}")


def _scripted(base: str, below: str, above: str) -> str:
    """Ends in a space, or what follows would read as part of the script."""
    return base + "".join(sign + _grouped(text) for sign, text in (("_", below), ("^", above)) if text) + " "


def _root(base: str, degree: str) -> str:
    return _scripted(_grouped(base), "", _fraction("1", degree)) if degree else "√" + _bracketed(base)


def _grouped(text: str) -> str:
    return text.strip() if _ATOM.fullmatch(text.strip()) else _bracketed(text)


def _bracketed(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"\([^()]*\)", text) else f"({text})"
