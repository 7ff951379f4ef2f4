"""A Claim: one atomic statement, with its term, its value and the words that say so."""

from dataclasses import dataclass

from verus_agent.logic import Symbol, Value
from verus_agent.logic.terms import spell_fact, spell_value, split_term
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.linking.turn import Doubt


@dataclass(frozen=True)
class Claim:
    symbol: Symbol
    binding: Binding
    value: Value
    place: int
    """The token that it hangs on."""
    tokens: frozenset[int]
    sign: str = "="
    either: bool = False
    """It is an alternative to the claim before it."""
    doubts: tuple[Doubt, ...] = ()
    other: str | None = None
    """A term that stands in place of the value."""
    aside: str = ""
    """The words that say it, if they are not about this case as it is."""

    @property
    def term(self) -> str:
        return self.binding.term(self.symbol)

    @property
    def plain(self) -> bool:
        """Whether it can stand as a fact, rather than as a condition."""
        return self.sign == "=" and not (self.other or self.binding.free) and split_term(self.term) is not None

    @property
    def vague(self) -> bool:
        """Whether it is a bare verb with no object, which says nothing: "whatever I can choose"."""
        return self.value is True and bool(self.binding.free)

    @property
    def formula(self) -> str:
        if isinstance(self.value, bool) and not self.other:
            return spell_fact(self.term, self.value)
        return f"{self.term} {self.sign} {self.other or spell_value(self.value)}"
