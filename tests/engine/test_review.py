"""The solver's checks of a knowledge base, and the comparison of two."""

from pathlib import Path

import pytest

from tests.ferry import FERRY
from verus_agent.errors import InputError
from verus_agent.logic import Query

DOMAINS = sorted((Path(__file__).parents[2] / "benchmarks" / "domains").glob("*/kb.idp"))
BANDS = """vocabulary V {
    type Size := {Small, Large}
    [weight (kg)] weight : () -> Real // input
    [fragile] fragile : () -> Bool // input
    [size] size : () -> Size // derived
    [fee (euros)] fee : () -> Int // derived
    [packed by hand] by_hand : () -> Bool // derived
}
theory T:V {
    [range] 0 < weight() =< 30.
    [small] size() = Small <=> weight() < 10.
    [large] size() = Large <=> weight() >= 10.
    [light] weight() =< 5 => fee() = 3.
    [heavy] weight() > 5 => fee() = (if weight() > 20 then 9 else 6).
    [hand] by_hand() <=> fragile() | size() = Large.
}"""


def edited(code, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return code


@pytest.mark.parametrize("code", [BANDS, FERRY.replace("deck() ~= Sun_Deck", "deck() ~= Sun_Deck & ~brings(Bicycle)")])
def test_sound_rules_give_no_finding(engine, code):
    assert engine.audit(engine.load(code)) == ()


@pytest.mark.parametrize(
    ("old", "new", "kind", "cited", "case"),
    [
        ("weight() > 5 =>", "weight() >= 5 =>", "overlap", ["light", "heavy"], {"weight()": 5}),
        ("weight() < 10", "weight() =< 10", "overlap", ["small", "large"], {"weight()": 10}),
        ("weight() >= 10", "weight() > 10", "gap", ["small", "large"], {"weight()": 10}),
        ("weight() =< 5", "weight() < 5", "open-outcome", ["light", "heavy"], {"weight()": 5}),
        ("by_hand() <=>", "by_hand() =>", "open-outcome", ["hand"], None),
        ("weight() =< 5", "weight() =< 0", "dead-rule", ["light"], {}),
        ("weight() > 20", "weight() > 200", "dead-rule", ["heavy"], {}),
        ("fragile() | size() = Large", "size() = Large", "unused-symbol", [], {}),
        ("fragile() | size()", "fragile() & size() = Small & size()", "dead-outcome", ["hand"], {}),
        ("[range]", "[never] ~by_hand(). [range]", "impossible-input", ["hand"], {}),
        ("0 < weight()", "40 < weight()", "contradiction", ["range"], {}),
    ],
)
def test_each_kind_of_fault_is_found_with_its_rules_and_a_case(engine, old, new, kind, cited, case):
    kb = engine.load(edited(BANDS, old, new))
    finding = next(finding for finding in engine.audit(kb) if finding.kind == kind)
    assert [kb.rule(rule).text for rule in finding.rules] == cited
    assert case in (None, finding.case)


@pytest.mark.parametrize("file", DOMAINS, ids=lambda file: file.parent.name)
def test_a_kb_is_the_same_as_itself(engine, file):
    kb = engine.load(file.read_text())
    assert engine.diff(kb, kb).status == "same"


@pytest.mark.parametrize(
    "edits",
    [
        ("age() >= 16 & ~rough()", "~(rough() | age() =< 15)"),
        ("price", "tariff"),
        (
            "age() >= 16",
            "grown()",
            "type Bag",
            "grown : () -> Bool\ntype Bag",
            "[Children",
            "grown() <=> age() > 15. [Children",
        ),
    ],
)
def test_rewording_is_proved_to_change_nothing(engine, edits):
    assert engine.diff(engine.load(FERRY), engine.load(edited(FERRY, *edits))).status == "same"


@pytest.mark.parametrize(
    ("edits", "facts"),
    [
        (("age() >= 16", "age() >= 17"), {"age()": 16, "rough()": False}),
        (("price(Upper) = 15", "price(Upper) = 16"), {"deck()": "Upper"}),
        (("& ~rough().", "& ~rough() & ~ill().", "type Bag", "ill : () -> Bool\ntype Bag"), {"ill()": True}),
    ],
)
def test_a_changed_outcome_comes_with_a_case_that_each_version_confirms(engine, edits, facts):
    before, after = engine.load(FERRY), engine.load(edited(FERRY, *edits))
    found = engine.diff(before, after)
    assert found.facts.items() >= facts.items()
    assert found.before != found.after
    for kb, outcome in ((before, found.before), (after, found.after)):
        ((term, value),) = outcome.items()
        known = {key: each for key, each in found.facts.items() if kb.symbol_of(key)}
        assert engine.solve(kb, Query(task="propagate", term=term, facts=known)).value == value


@pytest.mark.parametrize(
    ("edits", "facts", "before", "after"),
    [
        (("=< 110", "=< 109"), {"age()": 110}, {}, None),
        (("=< 110", "=< 111"), {"age()": 111}, None, {}),
        (("Upper, Sun_Deck}", "Upper, Sun_Deck, Hold}"), {"deck()": "Hold"}, None, {}),
    ],
)
def test_a_case_that_only_one_version_allows(engine, edits, facts, before, after):
    found = engine.diff(engine.load(FERRY), engine.load(edited(FERRY, *edits)))
    assert (found.facts, found.before, found.after) == (facts, before, after)


def test_an_outcome_that_is_no_longer_decided(engine):
    found = engine.diff(engine.load(FERRY), engine.load(edited(FERRY, "alone() <=>", "alone() =>")))
    assert (found.before, found.after) == ({"alone()": True}, {})


def test_rules_over_an_open_type(engine):
    code = "vocabulary V { type T\n a : () -> T\n p, q : T -> Bool }\ntheory T:V { p(a()). !x in T: p(x) => q(x). }"
    kb = engine.load(code)
    assert engine.diff(kb, engine.load(edited(code, "p(x) => q(x)", "q(x) | ~p(x)"))).status == "same"
    assert engine.diff(kb, engine.load(edited(code, "=> q(x)", "=> ~q(x)"))).status == "different"


def test_unrelated_kbs_are_not_called_the_same(engine):
    with pytest.raises(InputError, match="no symbol in common"):
        engine.diff(engine.load(FERRY), engine.load(BANDS))


def test_demanding_a_value_of_a_defined_term_is_no_overlap(engine):
    kb = engine.load(edited(FERRY, "[Children", "[Every fare is 15.] fare() = 15. [Children"))
    assert "overlap" not in {finding.kind for finding in engine.audit(kb)}
