"""Small typed knowledge bases, each with a plain Python meaning, so that every scenario can be listed."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

VOCABULARY = """vocabulary V {
    type Colour := {Red, Green, Blue}
    type Box := {Tin, Jar}
    type Size := {0, 1, 3}
    type Load := {1..2}
    type Score := {0..3}
    p : () -> Bool // input
    colour : () -> Colour // input
    size : () -> Size // input
    full : Box -> Bool // input
    load : Box -> Load // input
    good : () -> Bool // derived
    score : () -> Score // derived
}
"""
BOXES = ("Tin", "Jar")
INPUTS = {
    "p()": (False, True),
    "colour()": ("Red", "Green", "Blue"),
    "size()": (0, 1, 3),
    **{f"full({box})": (False, True) for box in BOXES},
    **{f"load({box})": (1, 2) for box in BOXES},
}
DOMAINS = INPUTS | {"good()": (False, True), "score()": (0, 1, 2, 3)}
WORLDS = [dict(zip(DOMAINS, values, strict=True)) for values in product(*DOMAINS.values())]
COMPARISONS = {"=": operator.eq, "~=": operator.ne, "<": operator.lt, "=<": operator.le, ">": operator.gt}
COMPARISONS[">="] = operator.ge
CONNECTIVES = {"&": operator.and_, "|": operator.or_, "=>": operator.le, "<=": operator.ge, "<=>": operator.eq}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Expr(NamedTuple):
    text: str
    at: Callable
    """Its value in a world, which also holds the value of `b` under a quantifier."""

    def __repr__(self):
        return self.text


def constant(value, text=None):
    return Expr(text or str(value), lambda _: value)


def lookup(key):
    return Expr(key, lambda world: world[key])


def combine(table, sign, left, right):
    return Expr(f"({left.text} {sign} {right.text})", lambda world: table[sign](left.at(world), right.at(world)))


def choice(condition, then, otherwise):
    text = f"(if {condition.text} then {then.text} else {otherwise.text})"
    return Expr(text, lambda world: (then if condition.at(world) else otherwise).at(world))


def each(world):
    return [world | {"b": box} for box in BOXES]


class Grammar(NamedTuple):
    draw: Callable
    derived: bool = False
    bound: bool = False

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def applied(self, symbol, depth):
        box = self.pick(*map(constant, BOXES), *[lookup("b")] * 4 * self.bound)
        if depth > 0 and self.pick(False, False, True):
            box = choice(self.formula(0), box, constant(self.pick(*BOXES)))
        return Expr(f"{symbol}({box.text})", lambda world: world[f"{symbol}({box.at(world)})"])

    def whole(self, depth):
        kind = self.pick("load", "size", "constant", *["operator", "if", "aggregate", "division", "abs"] * (depth > 0))
        if kind == "load":
            return self.applied("load", depth)
        if kind == "size":
            return lookup(self.pick("size()", *["score()"] * self.derived))
        if kind == "constant":
            return constant(self.pick(0, 1, 2, 3, -1))
        if kind == "if":
            return choice(self.formula(depth - 1), self.whole(depth - 1), self.whole(depth - 1))
        if kind == "aggregate":
            return self.aggregate(depth - 1)
        left = self.whole(depth - 1)
        if kind == "abs":
            return Expr(f"abs({left.text})", lambda world: abs(left.at(world)))
        if kind == "division":
            divisor = self.pick(constant(2), lookup("load(Tin)"))
            return combine({"/": operator.floordiv, "%": operator.mod}, self.pick("/", "%"), left, divisor)
        return combine(ARITHMETIC, self.pick(*ARITHMETIC), left, self.whole(depth - 1))

    def aggregate(self, depth):
        inner, name = self._replace(bound=True), self.pick("#", "sum", "min", "max")
        held = inner.formula(depth)
        if name == "#":
            return Expr(f"#{{b in Box: {held.text}}}", lambda world: sum(map(held.at, each(world))))
        term = inner.whole(depth)
        if name != "sum":
            held = combine(CONNECTIVES, "|", held, Expr("b = Jar", lambda world: world["b"] == "Jar"))
        fold = {"sum": sum, "min": min, "max": max}[name]
        text = f"{name}{{{{({term.text}) | b in Box: {held.text}}}}}"
        return Expr(text, lambda world: fold(term.at(one) for one in each(world) if held.at(one)))

    def number(self, depth):
        term, kind = self.whole(depth), self.pick("whole", "whole", "half", "scaled", "ratio")
        if kind == "half":
            return combine(ARITHMETIC, "+", term, constant(Fraction(1, 2), "0.5"))
        if kind == "whole":
            return term
        divisor = combine(
            ARITHMETIC, "*", constant(Fraction(2), "2.0"), lookup("load(Jar)") if kind == "ratio" else constant(2)
        )
        return combine({"/": operator.truediv}, "/", term, divisor)

    def formula(self, depth):
        kind = self.pick("atom", "full", "colour", "compare", *["connect", "connect", "not", "quantify"] * (depth > 0))
        if kind == "atom":
            return lookup(self.pick("p()", *["good()"] * self.derived))
        if kind == "full":
            return self.applied("full", depth)
        if kind == "colour":
            return combine(COMPARISONS, self.pick("=", "~="), lookup("colour()"), constant(self.pick("Red", "Blue")))
        if kind == "compare":
            return combine(COMPARISONS, self.pick(*COMPARISONS), self.number(depth), self.number(0))
        if kind == "connect":
            return combine(CONNECTIVES, self.pick(*CONNECTIVES), self.formula(depth - 1), self.formula(depth - 1))
        if kind == "not":
            inner = self.formula(depth - 1)
            return Expr(f"~({inner.text})", lambda world: not inner.at(world))
        return self.quantified(depth - 1)

    def quantified(self, depth):
        inner, sign = self._replace(bound=True), self.pick("!", "?", "?=1 ", "distinct")
        if sign == "distinct":
            term = inner.whole(depth)
            text = f"distinct{{{{({term.text}) | b in Box}}}}"
            return Expr(text, lambda world: len({term.at(one) for one in each(world)}) == len(BOXES))
        body, domain = inner.formula(depth), self.pick("Box", "full")
        fold = {"!": all, "?": any, "?=1 ": lambda truths: sum(truths) == 1}[sign]

        def at(world):
            return fold(body.at(one) for one in each(world) if domain == "Box" or world[f"full({one['b']})"])

        return Expr(f"({sign}b in {domain}: {body.text})", at)


@dataclass
class Example:
    """Every rule is annotated with its name: `s0`… for sentences, `d0`… for the rules that define `good`."""

    sentences: list[Expr]
    bodies: list[Expr]
    facts: dict
    formula: Expr
    term: Expr

    @property
    def code(self):
        sentences = "".join(f"[s{index}] {each.text}.\n" for index, each in enumerate(self.sentences))
        rules = "".join(f"[d{index}] good() <- {each.text}.\n" for index, each in enumerate(self.bodies))
        return f"{VOCABULARY}theory T:V {{\n{sentences}{{\n{rules}}}\n}}"

    @cached_property
    def _allowed(self):
        """For each rule and fact, the worlds that it allows."""

        def where(holds):
            return {index for index, world in enumerate(WORLDS) if holds(world)}

        allowed = {f"s{index}": where(each.at) for index, each in enumerate(self.sentences)}
        allowed |= {
            f"d{i}": where(lambda w, body=body: w["good()"] or not body.at(w)) for i, body in enumerate(self.bodies)
        }
        allowed |= {term: where(lambda w, term=term: w[term] == self.facts[term]) for term in self.facts}
        return allowed, where(lambda world: not world["good()"] or any(body.at(world) for body in self.bodies))

    @property
    def rules(self):
        return [name for name in self._allowed[0] if name not in self.facts]

    def worlds(self, names=None):
        """Those that these rules and facts allow. A definition is closed only when all its rules are there."""
        allowed, closed = self._allowed
        names = list(allowed) if names is None else names
        kept = set(range(len(WORLDS))).intersection(*(allowed[name] for name in names))
        if all(f"d{index}" in names for index in range(len(self.bodies))):
            kept &= closed
        return [WORLDS[index] for index in sorted(kept)]


@st.composite
def examples(draw):
    inputs, anything = Grammar(draw), Grammar(draw, derived=True)
    score = combine({"%": operator.mod}, "%", inputs.whole(2), constant(4))
    sentences = [combine(COMPARISONS, "=", lookup("score()"), score)]
    sentences += [anything.formula(2) for _ in range(draw(st.integers(0, 2)))]
    bodies = [inputs.formula(2) for _ in range(draw(st.integers(1, 2)))]
    bodies = [body if any(map(body.at, WORLDS)) else lookup("p()") for body in bodies]
    stated = draw(st.lists(st.sampled_from(list(DOMAINS)), unique=True, max_size=5))
    facts = {term: draw(st.sampled_from(DOMAINS[term])) for term in stated}
    formula = anything.pick(lookup("good()"), anything.formula(2))
    return Example(sentences, bodies, facts, formula, anything.pick(lookup("score()"), anything.number(2)))
