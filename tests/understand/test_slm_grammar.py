"""For any vocabulary, the grammar loads in llama.cpp and admits only well-typed facts with numbers from the turn."""

import ctypes
import math
import random
from contextlib import contextmanager
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.smollm import smollm
from verus_agent.logic import KnowledgeBase, Symbol, Task, Type
from verus_agent.logic.terms import spell_term, spell_value, split_term
from verus_agent.understand.slm.grammar import Grammar

NAMES = st.from_regex(r"[a-cé_Ж][a-c_é0-9ß]{0,5}", fullmatch=True) | st.sampled_from(["root", "fact", "min", "none"])
ELEMENTS = NAMES | st.text('ab é"\\()[]{}|=,?*:-’中', min_size=1, max_size=6).map("x{}".format)
AMOUNTS = {"17": 17, "2.5": 2.5, "three": 3, "1,500": 1500, "20k": 20000, "40 cm": 40, "2031-05-20": "2031-05-20"}


@st.composite
def vocabularies(draw):
    elements = draw(st.lists(ELEMENTS, min_size=2, max_size=6, unique=True))
    types = (
        Type(name="A", elements=elements[::2]),
        Type(name="B_é", elements=elements[1::2]),
        Type(name="Few", elements=("1", "2", "3"), base="Int"),
        Type(name="Open", open=True),
    )
    kinds = [declared.name for declared in types]
    symbols = [
        Symbol(
            name=name,
            arguments=draw(st.lists(st.sampled_from([*kinds, "Int"]), max_size=2)),
            result=draw(st.sampled_from([*kinds, "Bool", "Int", "Real", "Date"])),
        )
        for name in draw(st.lists(NAMES, max_size=5, unique=True))
    ]
    return KnowledgeBase(code="", types=types, symbols=symbols)


class Llama:
    """llama.cpp's own grammar sampler, fed one byte at a time."""

    def __init__(self):
        path = smollm()
        import llama_cpp

        self.api = llama_cpp
        self.model = llama_cpp.Llama(str(path), vocab_only=True, verbose=False)
        self.vocab = llama_cpp.llama_model_get_vocab(self.model.model)
        pieces = {token: self.model.detokenize([token]) for token in range(400)}
        self.tokens = {piece: token for token, piece in pieces.items() if len(piece) == 1}
        self.tokens[b""] = self.model.token_eos()

    @contextmanager
    def sampler(self, gbnf):
        sampler = self.api.llama_sampler_init_grammar(self.vocab, gbnf.encode(), b"root")
        assert sampler, gbnf
        yield sampler
        self.api.llama_sampler_free(sampler)

    def allowed(self, sampler):
        data = (self.api.llama_token_data * len(self.tokens))(*((token, 0, 0) for token in self.tokens.values()))
        self.api.llama_sampler_apply(sampler, ctypes.byref(self.api.llama_token_data_array(data, len(data), -1, False)))
        return [piece for piece, entry in zip(self.tokens, data, strict=True) if math.isfinite(entry.logit)]

    def walk(self, gbnf, rng):
        text = b""
        with self.sampler(gbnf) as sampler:
            while piece := rng.choice(self.allowed(sampler)):
                self.api.llama_sampler_accept(sampler, self.tokens[piece])
                text += piece
        return text.decode()

    def admits(self, gbnf, text):
        with self.sampler(gbnf) as sampler:
            for piece in (bytes([byte]) for byte in text.encode()):
                if piece not in self.allowed(sampler):
                    return False
                self.api.llama_sampler_accept(sampler, self.tokens[piece])
            return b"" in self.allowed(sampler)


@pytest.fixture(scope="module")
def llama():
    return Llama()


def assert_well_typed(kb, line, said):
    name, arguments = split_term(line.term)
    symbol = kb.symbol(name)
    assert all(given in kb.type(kind).elements for given, kind in zip(arguments, symbol.arguments, strict=True))
    if line.direction:
        assert symbol.result in ("Int", "Real", "Date", "Few")
    if line.choice:
        value = line.choice.value
        if declared := kb.type(symbol.result):
            assert str(value) in declared.elements
        else:
            assert type(value) in {"Bool": [bool], "Int": [int], "Real": [int, float], "Date": [str]}[symbol.result]
        if symbol.result in ("Int", "Real", "Date", "Few"):
            assert value in [AMOUNTS[amount] for amount in said]


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(vocabularies(), st.lists(st.sampled_from(list(AMOUNTS)), max_size=3), st.sampled_from([None, *get_args(Task)]))
def test_whatever_the_grammar_admits_is_well_typed(llama, kb, said, task):
    grammar = Grammar(kb, kb.symbols, "; then ".join(said), task)
    rng = random.Random(0)
    for _ in range(4):
        reply = llama.walk(grammar.gbnf(), rng)
        facts, goal = grammar.parse(reply)
        *stated, asked = reply.split("\n")
        assert len(facts) == len(set(stated))
        assert (goal is None) == (asked == "? none")
        for line in filter(None, [*facts, goal]):
            assert_well_typed(kb, line, said)


@settings(max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(NAMES, st.lists(ELEMENTS, min_size=2, max_size=2, unique=True))
def test_true_facts_are_admitted_and_invented_ones_are_not(llama, name, elements):
    types = (Type(name="A", elements=elements[:1]), Type(name="B", elements=elements[1:]))
    symbols = (Symbol(name=name, arguments=("A",), result="B"), Symbol(name="size", result="Real", unit="metres"))
    grammar = Grammar(KnowledgeBase(code="", types=types, symbols=symbols), symbols, "It is 40 cm and 3 kg", "range")
    term, (first, second) = spell_term(name, elements[0]), map(spell_value, elements)

    good = f"{term} = {second}\nsize() = 40 cm\n? {term}"
    assert llama.admits(grammar.gbnf(), good)
    assert [line.choice.value for line in grammar.parse(good)[0]] == [elements[1], 0.4]
    for bad in (f"{term} = {first}", "size() = 41 cm", "size() = 3 kg", "size() = true"):
        assert not llama.admits(grammar.gbnf(), f"{bad}\n? none")
