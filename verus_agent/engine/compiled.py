"""A knowledge base as a worker holds it: the program, its Z3 terms, and the phrases already read."""

from functools import cached_property, lru_cache

from verus_agent.engine.formula import conjuncts
from verus_agent.engine.language.phrases import Phrase, read_phrase
from verus_agent.engine.language.program import Program
from verus_agent.engine.language.tokens import SourceError
from verus_agent.engine.limits import ANALYSIS_SECONDS, MAX_STUDIED
from verus_agent.engine.solving.backdrop import Backdrop
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.encoder import Encoder
from verus_agent.engine.solving.theory import Theory

MAX_PHRASES = 4_096


class Compiled:
    """Nothing here depends on the facts of any call."""

    def __init__(self, code: str, program: Program) -> None:
        self.code, self.program, self.vocabulary = code, program, program.vocabulary
        self.backdrop: Backdrop | None = None
        self._read = lru_cache(MAX_PHRASES)(lambda text: read_phrase(text, program.vocabulary))

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.vocabulary)

    @cached_property
    def theory(self) -> Theory:
        return Theory(self.program, self.encoder)

    @cached_property
    def size(self) -> int:
        program = self.program
        clauses = sum(len(rule.clauses) for rules in program.definitions for rule in rules)
        return clauses + sum(len(conjuncts(formula)) for formula in program.sentences.values())

    def prepare(self) -> None:
        """A large theory is encoded and solved once while it loads; a small one within the time of its questions."""
        if self.size > MAX_STUDIED // 4:
            for constraint in self.theory.constraints:
                self.encoder.formula(constraint.formula)
            with (clock := Clock(ANALYSIS_SECONDS)).at_most(ANALYSIS_SECONDS):
                self.backdrop = Backdrop(self.theory, clock)

    def without(self, rules: tuple[str, ...]) -> Theory:
        """The theory with some rules left out."""
        if unknown := [rule for rule in rules if rule not in self.program.rules]:
            raise SourceError(f"there is no rule with the id `{unknown[0]}`")
        return Theory(self.program, self.encoder, frozenset(rules)) if rules else self.theory

    def read(self, text: str) -> Phrase:
        try:
            return read_phrase(text, self.vocabulary) if "#TODAY" in text else self._read(text)
        except SourceError as error:
            raise SourceError(f"in `{text[:200]}`: {error}") from error
