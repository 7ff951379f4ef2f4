"""A compiled knowledge base as plain data, and its JSON form. Reopening one needs neither the parser nor the solver."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from verus_agent.engine.formula import Node, conjuncts, from_json, to_json
from verus_agent.engine.language.definitions import Clause, DefiningRule, complete
from verus_agent.engine.language.vocabulary import BUILT_IN, Sort, Vocabulary
from verus_agent.logic import Finding, Rule, Symbol


@dataclass
class Program:
    vocabulary: Vocabulary
    rules: dict[str, Rule] = field(default_factory=dict)
    """By id, in the order of the text."""
    sentences: dict[str, Node] = field(default_factory=dict)
    """The ground formula of each rule that is not in a definition."""
    definitions: list[list[DefiningRule]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def constraints(self, without: frozenset[str] = frozenset()) -> Iterator[tuple[Node, tuple[str, ...]]]:
        """Each ground conjunct, with the ids of the rules that it rests on."""
        formulas = [(formula, (rule,)) for rule, formula in self.sentences.items() if rule not in without]
        completed = [part for rules in self.definitions for part in complete(rules, self.vocabulary, without)]
        for formula, rules in [*formulas, *completed]:
            yield from ((part, rules) for part in conjuncts(formula))

    def outline(self) -> dict[str, Any]:
        """The fields of a KnowledgeBase that the engine fills in."""
        sorts = self.vocabulary.sorts.values()
        return {
            "types": [sort.outline().model_dump() for sort in sorts if sort.name not in BUILT_IN],
            "symbols": [symbol.model_dump() for symbol in self.vocabulary.symbols.values()],
            "rules": [rule.model_dump() for rule in self.rules.values()],
            "report": {"findings": [finding.model_dump() for finding in self.findings]},
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "outline": self.outline(),
            "sorts": [
                [sort.name, sort.root, sort.values and [to_json(value) for value in sort.values], sort.spans, sort.open]
                for sort in self.vocabulary.sorts.values()
            ],
            "elements": self.vocabulary.elements,
            "sentences": {rule: to_json(formula) for rule, formula in self.sentences.items()},
            "definitions": [
                [[rule.id, rule.symbol, [_clause_to_json(clause) for clause in rule.clauses]] for rule in rules]
                for rules in self.definitions
            ],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Program":
        outline = data["outline"]
        sorts = {
            name: Sort(name, root, None if values is None else _nodes(values), tuple(map(tuple, spans)), is_open)
            for name, root, values, spans, is_open in data["sorts"]
        }
        symbols = {symbol["name"]: Symbol.model_validate(symbol) for symbol in outline["symbols"]}
        return cls(
            Vocabulary(sorts, symbols, data["elements"]),
            {rule["id"]: Rule.model_validate(rule) for rule in outline["rules"]},
            {rule: from_json(formula) for rule, formula in data["sentences"].items()},
            [
                [
                    DefiningRule(rule, symbol, [_clause_from_json(*c) for c in clauses])
                    for rule, symbol, clauses in rules
                ]
                for rules in data["definitions"]
            ],
            [Finding.model_validate(finding) for finding in outline["report"]["findings"]],
        )


def _nodes(data: list[Any]) -> tuple[Any, ...]:
    return tuple(map(from_json, data))


def _clause_to_json(clause: Clause) -> list[Any]:
    return [[to_json(node) for node in nodes] for nodes in (clause.variables, clause.args, (clause.value, clause.body))]


def _clause_from_json(variables: list[Any], args: list[Any], rest: list[Any]) -> Clause:
    return Clause(_nodes(variables), _nodes(args), *_nodes(rest))
