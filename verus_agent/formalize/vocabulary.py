"""The vocabulary of a draft: read from FO(·), merged across sections, and shown within the prompt budget."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from verus_agent.formalize.budget import SYMBOLS_CHARS, TYPES_CHARS, clip, fit
from verus_agent.formalize.excerpts import Excerpt
from verus_agent.logic.terms import NAME, QUOTED

MAX_LISTED_CHARS = 1_000
"""A longer type is shown with only the elements that the passages mention."""

_TYPE = rf"""\btype[ \t]+(?P<type>{NAME})
    (?:\s*(?::=|=|≜)\s*(?P<constructed>constructed\s+from\s*)?\{{(?P<elements>[^}}]*)\}})?
    (?:\s*(?:<:|⊆)\s*(?P<supertype>{NAME}))?"""
_SYMBOL = rf"""(?P<names>{NAME}(?:\s*,\s*{NAME})*)(?:\(\))?\s*:[ \t]*
    (?:(?P<arguments>[\w\s*⨯×,()]*?)\s*(?:->|→)\s*)?(?P<result>{NAME})(?P<domain>[ \t]*\([^)\n]*\))?
    \.?(?:[ \t]*//(?P<comment>.*))?"""
_DECLARATION = re.compile(rf"//.*|(?:\[(?P<meaning>[^\]]*)\]\s*)?(?:{_TYPE}|{_SYMBOL})", re.VERBOSE)
_ELEMENT = re.compile(rf"(?:{QUOTED}|\([^)]*\)|[^,])+")
_ROLE = re.compile(r"\b(input|derived|table)\b")
_BLOCK = re.compile(r"\[[^\]]*\]|//.*|\b(?P<start>theory|structure)\b[\w\s:]*\{")


def annotation(text: str) -> str:
    """The nearest spelling of the text that an annotation can hold."""
    return "[" + " ".join(text.replace("[", "(").replace("]", ")").split()).lstrip("/ ") + "]"


def words_of(text: str) -> set[str]:
    """Rough stems, to rank by what two texts share."""
    return {word.removesuffix("s")[:6] for word in re.findall(r"[^\W_]+", text.casefold())}


@dataclass(frozen=True)
class TypeDeclaration:
    name: str
    elements: tuple[str, ...] = ()
    """As written: names, numbers or ranges."""
    constructed: bool = False
    supertype: str | None = None

    @property
    def code(self) -> str:
        listing = f" := {'constructed from ' * self.constructed}{{{', '.join(self.elements)}}}" if self.elements else ""
        return f"type {self.name}{listing}" + (f" <: {self.supertype}" if self.supertype else "")

    def joined(self, other: "TypeDeclaration") -> "TypeDeclaration":
        if any(".." in element for element in other.elements):
            return other
        return replace(self, elements=tuple(dict.fromkeys(self.elements + other.elements)))

    def shown(self, words: set[str]) -> str:
        if len(self.code) <= MAX_LISTED_CHARS:
            return self.code
        mentioned = (element for element in self.elements if words_of(element) <= words)
        return replace(self, elements=(*fit(mentioned, " {}".format, TYPES_CHARS // 2), "...")).code


@dataclass(frozen=True)
class SymbolDeclaration:
    name: str
    signature: str
    meaning: str = ""
    role: str = ""
    sources: tuple[Excerpt, ...] = ()
    """The excerpts that decide or limit it, or make an exception to those that do."""

    @property
    def code(self) -> str:
        meaning = f"{annotation(self.meaning)} " if self.meaning else ""
        return f"{meaning}{self.name} : {self.signature}" + (f"  // {self.role}" if self.role else "")

    @property
    def result(self) -> str:
        return self.signature.partition("-> ")[2].split()[0]

    def citing(self, sources: Iterable[Excerpt]) -> "SymbolDeclaration":
        return replace(self, sources=tuple(sorted({*self.sources, *sources})))


Declaration = TypeDeclaration | SymbolDeclaration


def read_declarations(text: str) -> Iterator[Declaration]:
    """Every declaration in the text, forgiving the usual slips in a signature."""
    for match in _DECLARATION.finditer(text):
        if match["type"]:
            listing = re.sub(rf"({QUOTED})|//.*", r"\1", match["elements"] or "").replace('"', "'")
            elements = (" ".join(element.split()) for element in _ELEMENT.findall(listing))
            listed = tuple(element for element in elements if element.strip(".…"))
            yield TypeDeclaration(match["type"], listed, bool(match["constructed"]), match["supertype"])
        elif match["names"]:
            arguments = re.findall(NAME, match["arguments"] or "")
            partial = "partial " if arguments[:1] == ["partial"] else ""
            types = " * ".join(name for name in arguments if name not in ("partial", "total")) or "()"
            signature = f"{partial}{types} -> {match['result']} {(match['domain'] or '').strip()}".strip()
            role = _ROLE.search(match["comment"] or "")
            for name in re.findall(NAME, match["names"]):
                yield SymbolDeclaration(name, signature, match["meaning"] or "", role[0] if role else "")


def is_declaration(line: str) -> bool:
    match = _DECLARATION.match(line)
    if match is None or not (match["type"] or match["names"]):
        return False
    rest = line[match.end() :].partition("//")[0].strip(" .")
    return not rest and bool(match["type"] or match["meaning"] or match["arguments"] is not None)


@dataclass(frozen=True)
class Vocabulary:
    types: dict[str, TypeDeclaration] = field(default_factory=dict)
    symbols: dict[str, SymbolDeclaration] = field(default_factory=dict)

    @classmethod
    def of(cls, code: str) -> "Vocabulary":
        """The vocabulary of a whole FO(·) file."""
        end = next((match.start() for match in _BLOCK.finditer(code) if match["start"]), len(code))
        return cls().declaring(read_declarations(code[:end]))

    def declaring(self, declarations: Iterable[Declaration], *, shrink: bool = False) -> "Vocabulary":
        """With these added or replaced. A type only gains elements, unless `shrink` and the LLM saw all of it."""
        types, symbols = dict(self.types), dict(self.symbols)
        for new in declarations:
            if isinstance(new, TypeDeclaration):
                known = types.get(new.name)
                whole = known is None or (shrink and len(known.code) <= MAX_LISTED_CHARS)
                types[new.name] = new if whole else types[new.name].joined(new)
            else:
                old = symbols.get(new.name, new)
                kept = replace(new, meaning=new.meaning or old.meaning, role=new.role or old.role)
                symbols[new.name] = kept.citing(old.sources)
        return Vocabulary(types, symbols)

    def without(self, declarations: Iterable[object]) -> "Vocabulary":
        gone = set(declarations)
        return Vocabulary(
            {name: declared for name, declared in self.types.items() if declared not in gone},
            {name: declared for name, declared in self.symbols.items() if declared not in gone},
        )

    def decided_by(self, excerpts: Iterable[Excerpt]) -> list[str]:
        among = set(excerpts)
        return [name for name, symbol in self.symbols.items() if not among.isdisjoint(symbol.sources)]

    def show(self, text: str, needed: Sequence[str] = ()) -> str:
        """All of it if it fits; else the `needed` symbols, then those that share most words with the text."""
        words = words_of(text)

        def distance(symbol: SymbolDeclaration) -> tuple[bool, float]:
            own = words_of(f"{symbol.name} {symbol.meaning}")
            return symbol.name not in needed, len(own - words) / max(len(own), 1)

        symbols = fit(sorted(self.symbols.values(), key=distance), lambda symbol: clip(symbol.code), SYMBOLS_CHARS)
        used = [name for symbol in symbols for name in re.findall(NAME, symbol.signature) if name in self.types]
        types = fit(dict.fromkeys([*used, *self.types]), lambda name: self.types[name].shown(words), TYPES_CHARS)
        chosen = {symbol.name for symbol in symbols}
        return "\n".join(
            [declared.shown(words) for name, declared in self.types.items() if name in types]
            + [clip(declared.code) for name, declared in self.symbols.items() if name in chosen]
        )
