"""The one door to idp-engine, which parses a sentence, checks its types and expands its quantifiers.

It is adapted on import, in this worker only (docs/fo-dot.md has the wrong answers that this prevents): it no longer
simplifies or rewrites aggregates, takes a difference of dates for a number, and leaves divisors to the solver.
It never sees an author's names, only `q0_`, `q1_`…, so no name can clash with its grammar or with Z3.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import product
from types import SimpleNamespace
from typing import Any, TypeAlias

import idp_engine.Expression as Expr
from idp_engine import Annotate, Interpret, Parse
from textx import TextXSyntaxError

from verus_agent.engine.formula import Literal
from verus_agent.engine.language.tokens import (
    AGGREGATES,
    END,
    SourceError,
    Token,
    compound_terms,
    spell,
    spell_out_memberships,
)
from verus_agent.engine.language.vocabulary import BUILT_IN, NUMERIC, Vocabulary, suggest

Tree: TypeAlias = Any
"""A node of the library's syntax tree."""

_ROOTS = {"𝔹": "Bool", "ℤ": "Int", "ℝ": "Real"}
_ALIAS = re.compile(r"\bq(\d+)_")
_REMEDIES = {
    "not associative": "bracket each `=>` and `<=>`",
    "Bool value expected": "a formula is needed here; 'at most' is `=<`, since `<=` is an implication",
    "Int expected (Real": "an argument must have its declared type, and `abs` takes an Int: use `if … then … else`",
    "same name as another symbol": "give the variable another name",
}


def _keep(self: Tree, parts: Iterable[Tree]) -> Tree:
    self.sub_exprs = list(parts)
    return self


def _annotate_aggregate(self: Tree, vocabulary: Tree, variables: dict[str, Tree]) -> Tree:
    if isinstance(self, Expr.AAggregate):
        Annotate.annotate_aquantification(self, vocabulary, variables)
        Annotate.base_type(self.sub_exprs[1:], [Expr.BOOL_SETNAME])
        terms = self.sub_exprs[:1]
    else:
        terms = Annotate.annotate_expression(self, vocabulary, variables).sub_exprs
    self.annotated = True
    if self.aggtype.name == "DISTINCT":
        Annotate.base_type(terms)
        self.type = Expr.BOOL_SETNAME
    elif self.aggtype.name == "CARD":
        self.type = Expr.INT_SETNAME
    else:
        self.type = Annotate.base_type(terms, [Expr.INT_SETNAME, Expr.REAL_SETNAME, Expr.DATE_SETNAME])
    return self


def _type_of_sum(self: Tree) -> Tree:
    """The library takes a difference of dates for a date."""
    Annotate.fill_attributes_and_check_asumminus(self)
    signed = zip(["+", *self.operator], self.sub_exprs, strict=True)
    dates = [1 if sign == "+" else -1 for sign, part in signed if part.type.root_set[0] == Expr.DATE_SETNAME]
    if dates:
        has_fraction = any(part.type.root_set[0] == Expr.REAL_SETNAME for part in self.sub_exprs)
        self.check(sum(dates) in (0, 1) and not (sum(dates) and has_fraction), "Only whole days can be added to a date")
        self.type = Expr.DATE_SETNAME if sum(dates) else Expr.REAL_SETNAME if has_fraction else Expr.INT_SETNAME
    return self


def _hold_blocks(self: Tree, **blocks: Tree) -> None:
    """Blocks are only parsed, so that one vocabulary can serve each sentence in turn."""
    self.__dict__.update(dict.fromkeys(blocks, ()), blocks=blocks)


def _adapt() -> None:
    kinds: list[Tree] = [Expr.Expression]
    for kind in kinds:
        kinds += kind.__subclasses__()
        kind.update_exprs = _keep
        kind.merge_WDFs = lambda self: self
    Expr.AAggregate.annotate = Expr.AExtAggregate.annotate = _annotate_aggregate
    Expr.ASumMinus.fill_attributes_and_check = _type_of_sum
    Expr.Brackets.annotate = lambda self, vocabulary, variables: self.f.annotate(vocabulary, variables)
    Expr.AppliedSymbol._interpret = Expr.Expression._interpret
    Interpret._finalize = lambda tree, _: tree
    Parse.IDP.__init__ = _hold_blocks


_adapt()


class Library:
    """The library, set up with the part of a vocabulary that some tokens use."""

    def __init__(self, vocabulary: Vocabulary, tokens: Iterable[Token]) -> None:
        self.vocabulary = vocabulary
        self._names: list[str] = []
        self._aliases: dict[str, str] = {}
        self._extensions: dict[str, tuple[list[list[Tree]] | None, None]] = {}
        parsed = Parse.idpparser.model_from_str(f"vocabulary {{\n{self._declarations(tokens)}\n}}")
        self._declared = parsed.blocks["vocabularies"][0]
        self._declared.annotate_block(parsed)

    def name(self, alias: str) -> str:
        """The author's name for one of the library's."""
        return _ALIAS.sub(lambda match: self._names[int(match[1])], _ROOTS.get(alias, alias))

    def root(self, tree: Tree) -> str:
        return self.name(tree.type.root_set[0].name)

    def expression(self, tokens: Sequence[Token]) -> Tree:
        """A formula or term, checked and expanded. See `_prepare` for the shape of quantifiers and aggregates."""
        return self._run(tokens, "theory { ", " . }", self._expression)

    def rule(self, tokens: Sequence[Token]) -> Tree:
        """A rule, checked and expanded like a quantifier over its head, its value and its body."""
        return self._run(tokens, "theory { { ", " . } }", self._rule)

    def _expression(self, theory: Tree) -> Tree:
        (tree,) = theory.constraints
        return tree.annotate(self._declared, {})

    def _rule(self, theory: Tree) -> Tree:
        (rule,) = theory.definitions[0].rules
        variables: dict[str, Tree] = {}
        for quantee in rule.quantees:
            quantee.annotate_quantee(self._declared, variables, {})
        parts = (rule.definiendum, rule.out or Expr.TRUE, rule.body)
        head, value, body = (part.annotate(self._declared, variables) for part in parts)
        Annotate.base_type([head, value])
        Annotate.base_type([body], [Expr.BOOL_SETNAME])
        whole = Expr.FORALL(rule.quantees, body)
        whole.sub_exprs = [head, value, body]
        return whole

    def _run(self, tokens: Sequence[Token], before: str, after: str, check: Any) -> Tree:
        tokens = spell_out_memberships(tokens)
        text, ends = self._text(tokens, before)
        try:
            tree = check(Parse.idpparser.model_from_str(text + after).blocks["theories"][0])
            self._prepare(tree)
            return tree.interpret(SimpleNamespace(extensions=self._extensions), {})
        except TextXSyntaxError as error:
            raise SourceError(_misread(tokens, sum(end < error.col for end in ends))) from error
        except RecursionError as error:
            raise SourceError("the sentence is nested too deeply", kind="limit") from error
        except Exception as error:  # The library also raises AssertionError, KeyError, ValueError and more.
            raise SourceError(self._explained(str(getattr(error, "message", error))), kind="type") from error

    def _explained(self, message: str) -> str:
        message = self.name(re.sub("[𝔹ℤℝ]", lambda match: _ROOTS[match[0]], message))[:300]
        if unknown := re.search(r'(?:Symbol not in vocabulary|Undeclared symbol name): "?(.*?)"?$', message):
            hint = suggest(unknown[1], [*self.vocabulary.elements, *self.vocabulary.sorts])
            return f"unknown name `{unknown[1]}`{hint}: declare it, or quantify it as in `!x in T: ...`"
        if bare := re.search(r"(.*) should be applied to arguments", message):
            return f"`{bare[1]}` needs its arguments, in brackets"
        remedy = next((f": {remedy}" for cause, remedy in _REMEDIES.items() if cause in message), "")
        return f"the types do not fit. {message.rstrip('.')}{remedy}"

    def _alias(self, name: str) -> str:
        if name in BUILT_IN:
            return name
        if name not in self._aliases:
            self._aliases[name] = f"q{len(self._names)}_"
            self._names.append(name)
        return self._aliases[name]

    def _text(self, tokens: Sequence[Token], text: str) -> tuple[str, list[int]]:
        """The text for the library, and where each token ends in it."""
        ends, compound = [], dict(compound_terms(tokens))
        lasts = set(compound.values())
        for index, token in enumerate(tokens):
            text += "(" * (index in compound)
            following = tokens[index + 1].text if index + 1 < len(tokens) else ""
            is_built_in = token.text == "abs" and "abs" not in self.vocabulary.symbols and following == "("
            if token.name is not None and not is_built_in and not (token.text in AGGREGATES and following == "{"):
                brackets = "()" if following != "(" and self.vocabulary.is_name(token.name) else ""
                text += f" {self._alias(token.name)}{brackets} "
            elif token.kind == "number" and "e" in token.text:
                text += f" {_decimal(token.text)}"
            else:
                text += " " * (token.start != tokens[index - 1].end) + token.text
            text += ")" * (index in lasts)
            ends.append(len(text.rstrip()))
        return text, ends

    def _declarations(self, tokens: Iterable[Token]) -> str:
        """Only root types are types here. A subtype or a range is a predicate whose extension we supply."""
        vocabulary, alias = self.vocabulary, self._alias
        used = dict.fromkeys(token.name for token in tokens if token.name)
        symbols = [vocabulary.symbols[name] for name in used if name in vocabulary.symbols]
        sorts = [vocabulary.sorts[name] for name in used if name in vocabulary.sorts]
        roots = {vocabulary.root(sort) for symbol in symbols for sort in (*symbol.arguments, symbol.result)}
        roots |= {sort.root for sort in sorts} | {vocabulary.elements[n] for n in used if n in vocabulary.elements}
        lines = [
            f"type {alias(root)} := {{{', '.join(alias(str(e)) for e in vocabulary.sorts[root].values or ())}}}"
            for root in sorted(roots - set(BUILT_IN))
        ]
        lines += [f"{alias(sort.name)} : {alias(sort.root)} -> Bool" for sort in sorts if sort.name != sort.root]
        for symbol in symbols:
            arguments = " * ".join(alias(vocabulary.root(sort)) for sort in symbol.arguments)
            lines.append(f"{alias(symbol.name)} : {arguments or '()'} -> {alias(vocabulary.root(symbol.result))}")
        return "\n".join(lines)

    def _prepare(self, tree: Tree) -> None:
        """Give each quantifier its extension, and one more part: that the variables are in what they range over.

        Expansion then leaves `width` equal runs in `sub_exprs`: each part, for every instance.
        """
        for part in tree.sub_exprs:
            self._prepare(part)
        if not isinstance(tree, Expr.AQuantification | Expr.AAggregate) or hasattr(tree, "width"):
            return
        guards = []
        for quantee in tree.quantees:
            domain = quantee.sub_exprs[0]
            name = self.name(domain.name)
            symbol = self.vocabulary.symbols.get(name)
            if domain.name not in self._extensions:
                rows = self._extension(symbol.arguments if symbol else (name,))
                self._extensions[domain.code] = self._extensions[domain.name] = (rows, None)
            if symbol or self.vocabulary.sorts[name].spans:
                guards += [
                    Expr.AppliedSymbol.make(domain.decl.symbol_expr, row, type_check=False) for row in quantee.vars
                ]
        tree.sub_exprs = [*tree.sub_exprs, Expr.AND(guards)]
        tree.width = len(tree.sub_exprs)

    def _extension(self, names: Sequence[str]) -> list[list[Tree]] | None:
        sorts = [self.vocabulary.sorts[name] for name in names]
        if any(sort.values is None for sort in sorts):
            return None
        columns = ([self._value(value, sort.root) for value in sort.values or ()] for sort in sorts)
        return [list(row) for row in product(*columns)]

    def _value(self, value: Literal, root: str) -> Tree:
        if root in NUMERIC:
            return Expr.Date.make(value) if root == "Date" else Expr.Number(number=str(value))
        name = str(value).lower() if root == "Bool" else self._alias(str(value))
        return Expr.UnappliedSymbol.construct(self._declared.symbol_decls[name])


def _decimal(text: str) -> str:
    written = format(Decimal(text), "f")
    return written if "." in written else f"{written}.0"


def _misread(tokens: Sequence[Token], index: int) -> str:
    found = tokens[index] if index < len(tokens) else END
    before = spell(tokens[max(0, index - 8) : index])
    texts = [token.text for token in tokens]
    if texts.count("if") > texts.count("else"):
        remedy = "every `if` needs `then` and `else`; an implication is `a => b`"
    elif found.text == "," and index and tokens[index - 1].kind == "number":
        remedy = "write numbers without separators: `1000`"
    elif found.text == "%" or texts[index - 1 : index] == ["%"]:
        remedy = "`%` is the remainder: write ten percent as `0.10`"
    elif found.text == "..":
        remedy = "write a range as a comparison: `1 =< x() =< 5`"
    elif AGGREGATES & set(texts[:index]):
        remedy = "an aggregate is `sum{{t(x) | x in T: c(x)}}`; the lesser of two is `if a =< b then a else b`"
    else:
        remedy = "look for a missing operator, bracket or full stop"
    place = f" after `{before}`" if before else ""
    return f"cannot read {f'`{found.text[:40]}`' if found.text else 'the end'}{place}: {remedy}"
