"""FO(·) text to a Program. Every failing sentence is reported, since only those go back for repair."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256

from verus_agent.engine.formula import make
from verus_agent.engine.language import structure
from verus_agent.engine.language.declarations import Declarations
from verus_agent.engine.language.definitions import DefiningRule, complete
from verus_agent.engine.language.mistakes import count_instances, refuse_slips
from verus_agent.engine.language.program import Program
from verus_agent.engine.language.source import Statement, split
from verus_agent.engine.language.tokens import SourceError, spell, tokenize
from verus_agent.engine.limits import MAX_INSTANCES
from verus_agent.errors import InvalidKBError
from verus_agent.logic import Finding, Rule

_ADVICE_FOR_THE_STOCK_INTERFACE = ("goal_symbol", "relevant")


def compile_code(code: str, elements: Mapping[str, Sequence[str]], symbols: Sequence[str]) -> tuple[Program, set[str]]:
    """The program, with a Query's further elements and symbols, and the symbols whose role is declared."""
    try:
        source = split(code)
        declared = Declarations(source, elements)
        declared.read(source.declarations, source.comments)
        groups = declared.name_things()
        for text in symbols:
            declared.read_further(text)
        compiler = _Compiler(declared)
        compiler.run()
    except SourceError as error:
        raise _refusal([error]) from error
    if source.errors:
        raise _refusal(source.errors)
    for group in groups:
        if len(group) > 1:
            compiler.add_distinct_names([symbol.name for symbol in group])
    return compiler.program, declared.with_role


def _refusal(errors: Sequence[SourceError]) -> InvalidKBError:
    ordered = sorted(errors, key=lambda error: error.line or 0)
    findings = [Finding(kind=e.kind, message=str(e), severity="error", line=e.line) for e in ordered]
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    place = f"line {findings[0].line}: " if findings[0].line else ""
    return InvalidKBError(f"{place}{findings[0].message}{more}", findings)


class _Compiler:
    def __init__(self, declared: Declarations) -> None:
        self.source, self.vocabulary, self.failed = declared.source, declared.vocabulary, declared.failed
        self.program = Program(self.vocabulary)
        self.definitions: dict[int, list[DefiningRule]] = defaultdict(list)

    def run(self) -> None:
        statements = list(self._screened())
        if any(error.kind == "limit" for error in self.source.errors):
            return
        # The library takes a second to import, which a refusal for size should not wait for.
        from verus_agent.engine.language.grounding import Grounder

        self.grounder = Grounder(self.vocabulary, (token for statement in statements for token in statement.tokens))
        for statement in statements:
            with self._reporting(statement.line):
                self._add(statement)
        for rules in self.definitions.values():
            with self._reporting(self.program.rules[rules[0].id].line):
                list(complete(rules, self.vocabulary))
                self.program.definitions.append(rules)

    def add_distinct_names(self, names: Sequence[str]) -> None:
        formula = f"distinct{{{{{', '.join(f'{name}()' for name in names)}}}}}"
        rule = self._rule(formula, f"{', '.join(names[:-1])} and {names[-1]} are different.", 0)
        things = (self.vocabulary.term(self.vocabulary.symbols[name], ()) for name in names)
        self.program.sentences[rule.id] = make("distinct", *things)

    @contextmanager
    def _reporting(self, line: int) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self.source.errors.append(SourceError(str(error), line, error.kind))

    def _screened(self) -> Iterator[Statement]:
        """The statements that are safe to hand to the library."""
        instances = 0
        for statement in self.source.statements:
            first = statement.tokens[0].text
            is_advice = first in _ADVICE_FOR_THE_STOCK_INTERFACE and first not in self.vocabulary.symbols
            if is_advice or any(token.name in self.failed for token in statement.tokens):
                continue
            with self._reporting(statement.line):
                if not statement.is_interpretation:
                    refuse_slips(statement.tokens, self.vocabulary, is_rule=statement.definition is not None)
                    size = count_instances(statement.tokens, self.vocabulary)
                    if instances + size > MAX_INSTANCES:
                        message = (
                            f"with this sentence, there are more ground instances than the limit of {MAX_INSTANCES:,}"
                        )
                        raise SourceError(f"{message}: use fewer variables or smaller types", kind="limit")
                    instances += size
                yield statement

    def _add(self, statement: Statement) -> None:
        if statement.is_interpretation:
            for entry in structure.entries(statement, self.vocabulary):
                rule = self._rule(entry.formula, statement.note or entry.text, statement.line)
                self.program.sentences[rule.id] = entry.node
            return
        rule = self._rule(spell(statement.tokens), statement.note, statement.line)
        if statement.definition is None:
            self.program.sentences[rule.id] = self.grounder.sentence(statement.tokens)
        else:
            defining = DefiningRule(rule.id, *self.grounder.rule(statement.tokens))
            self.definitions[statement.definition].append(defining)
        self.program.findings += [
            Finding(
                kind="integer-division", message=f"in `{rule.formula}`, {warning}", line=rule.line, rules=(rule.id,)
            )
            for warning in self.grounder.warnings
        ]

    def _rule(self, formula: str, text: str, line: int) -> Rule:
        """Register a rule. Its id comes from its tokens alone, and a repeat gets a number."""
        tokens = tokenize(formula)
        rule_id = stem = "r" + sha256(" ".join(token.text for token in tokens).encode(errors="replace")).hexdigest()[:8]
        repeat = 1
        while rule_id in self.program.rules:
            rule_id = f"{stem}-{(repeat := repeat + 1)}"
        symbols = dict.fromkeys(token.text for token in tokens if token.text in self.vocabulary.symbols)
        self.program.rules[rule_id] = Rule(id=rule_id, formula=formula, text=text, line=line, symbols=tuple(symbols))
        return self.program.rules[rule_id]
