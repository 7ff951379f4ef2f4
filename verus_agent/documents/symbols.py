"""Fonts that draw signs in the place of letters, to the signs that a reader sees."""

import re

UNKNOWN = "\ufffd"
_PRIVATE = 0xF000
"""Office stores a sign of such a font as its code plus this."""
_CODE = re.compile("[!-\x9f\xa1-\xff\uf021-\uf0ff]")


def _from(code: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, code))


_SIGNS = {
    "symbol": _from(0x21, "!∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾")
    | _from(0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑")
    | _from(0xF1, "⟩∫"),
    "wingdings": _from(0x4A, "☺😐☹")
    | _from(0x6C, "●○■□□□□◆◆◆❖")
    | _from(0x9E, "·•▪○")
    | _from(0xA7, "▪☐")
    | _from(0xDF, "←→↑↓")
    | _from(0xFB, "✗✓☒☑")
    | {0x78: "☒", 0xAB: "★", 0xD8: "➢", 0xE8: "→", 0xF0: "⇒"},
    "wingdings2": _from(0x4F, "✗✓☒☑☒☒") | {0x97: "●", 0xA3: "☐"},
    "wingdings3": {},
    "webdings": {0x61: "✓", 0x72: "✗"},
    "zapfdingbats": _from(0x33, "✓✔✕✖✗✘") | _from(0x6C, "●○■□□□□▲▼◆❖") | {0x48: "★", 0xD5: "→", 0xE2: "➢", 0xE4: "➤"},
}


def is_symbol_font(font: str) -> bool:
    return _family(font) in _SIGNS


def as_shown(text: str, font: str) -> str:
    """`text` as `font` draws it. A sign that is not known leaves a mark, so that it is not lost unseen."""
    signs = _SIGNS.get(_family(font))
    if signs is None:
        return text
    return _CODE.sub(lambda char: signs.get(ord(char[0]) % _PRIVATE, UNKNOWN), text.replace("\uf020", " "))


def _family(font: str) -> str:
    return re.sub(r"^\w+\+|[\s'\"]|mt$|[-,].*", "", font.lower())
