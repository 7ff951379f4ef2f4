"""Mends the mechanical slips that language models make in FO(·), which need no second call."""

import re
from collections.abc import Callable, Container
from dataclasses import replace

from verus_agent.formalize.draft import Draft, Edit, Sentence
from verus_agent.formalize.vocabulary import Vocabulary
from verus_agent.logic.terms import NAME, QUOTED, spell_value

_SPELLINGS = [
    (r"<->|<==>", "<=>"),
    (r"==>|(?<!<)->", "=>"),
    (r"!=|<>|=/=", "~="),
    (r"==", "="),
    (r"&&", "&"),
    (r"\|\|", "|"),
    (r"×", "*"),
    (r"−", "-"),
    (rf"!(?=\s*(?:{NAME}\s*\(|\((?![\w\s,]*\)\s*in\b)))", "~"),
    (r"\bcount\s*\{", "#{"),
    (r"\bsum\s*\{([^{}]*)\}", r"sum{{\1}}"),
    (r"(?<![#\w.-])(\d{4}-\d\d-\d\d)\b", r"#\1"),
    (rf"({NAME}\([^()]*\))\s*(?:\^|\*\*)\s*2\b(?!\.\d)", r"(\1 * \1)"),
    (r"/\s*(\d+)\b(?!\.\d)", r"/ \1.0"),
    (rf"~\s*({NAME}\([^()]*\))\s*=(?![<>])", r"\1 ~="),
]
_GROUPED_NUMBER = re.compile(r"(?<=[=<>*/+-])\s*\d{1,3}(?:,\d{3})+\b")
_LEFT_ARROW = re.compile(rf"<=(?!>)(?=[\s(]*(?P<next>{NAME}|.))")
_BARE_NAME = re.compile(rf"\b({NAME})\b(?!\s*[({{])")
_EMPTY_CALL = re.compile(rf"\b({NAME})\(\)")
_VARIABLES = re.compile(rf"[!?∀∃{{|,]\s*((?:{NAME}\s*,\s*)*{NAME})\s+in\s+{NAME}")


def mend_draft(draft: Draft, spared: Container[Sentence]) -> Draft:
    slips = (sentence for sentence in draft.sentences if sentence not in spared)
    return draft.edited(Edit(replaced={s: [replace(s, formula=mend(s.formula, draft.vocabulary))] for s in slips}))


def mend(formula: str, vocabulary: Vocabulary) -> str:
    """The formula as it was surely meant. An interpretation has a syntax of its own, and is left alone."""
    if ":=" in formula:
        return formula
    elements = {element for declared in vocabulary.types.values() for element in declared.elements}
    variables = {name for names in _VARIABLES.findall(formula) for name in re.findall(NAME, names)}

    def element(match: re.Match[str]) -> str:
        joined = match[1].replace(" ", "_")
        return joined if joined in elements else spell_value(match[1])

    def comparison(match: re.Match[str]) -> str:
        following = vocabulary.symbols.get(match["next"])
        implies = match["next"] in "~!?¬∀∃" or (following is not None and following.result == "Bool")
        return "<=" if implies else "=<"

    def bare_name(match: re.Match[str]) -> str:
        name, symbol = match[1], vocabulary.symbols.get(match[1])
        if name in variables or name in elements:
            return name
        if symbol is not None and symbol.signature.startswith("()"):
            return f"{name}()"
        return name.lower() if name in ("True", "False") else name

    def unquoted(text: str) -> str:
        text = _BARE_NAME.sub(bare_name, text)
        text = _EMPTY_CALL.sub(lambda match: match[1] if match[1] in elements else match[0], text)
        for slip, spelling in _SPELLINGS:
            text = re.sub(slip, spelling, text)
        text = _GROUPED_NUMBER.sub(lambda match: match[0].replace(",", ""), text)
        return _LEFT_ARROW.sub(comparison, text)

    return _outside_quotes(re.sub(r'"([^"]*)"', element, formula), unquoted).rstrip(" .;") + "."


def _outside_quotes(text: str, change: Callable[[str], str]) -> str:
    pieces = re.split(f"({QUOTED})", text)
    return "".join(piece if index % 2 else change(piece) for index, piece in enumerate(pieces))
