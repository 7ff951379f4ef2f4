"""The FO(·) that is accepted, what it means, and what is refused with a remedy."""

from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.engine.writing import Asker, cited, code
from verus_agent.engine.language.tokens import tokenize
from verus_agent.errors import InvalidKBError
from verus_agent.logic import Query

SYMBOLS = "type P := {Ann, Bob} x, y : () -> Int  r : () -> Real  p, q : () -> Bool  age : P -> Int  d : () -> Date"


def refusal(engine, text):
    with pytest.raises(InvalidKBError) as caught:
        engine.load(text)
    return caught.value


@pytest.mark.parametrize(
    ("sentence", "remedy"),
    [
        ("x() <= 18", "`=<`"),
        ("x() != 1", "`~=`"),
        ("x() == 1", "`=`"),
        ("p() -> q()", "`=>`"),
        ("p() && q()", "`&`"),
        ("!p()", "`~`"),
        ('x() = "Ann"', "no strings"),
        ("x() = 1,000", "separators"),
        ("x > 3", "`x()`"),
        ("age(a) > 3", "unknown name `a`"),
        ("age(Anne) > 3", "did you mean `Ann`"),
        ("ages(Ann) > 3", "did you mean `age`"),
        ("!a: age(a) > 3", "`!x in T: ...`"),
        ("!a in Q: age(a) > 3", "unknown name `Q`"),
        ("!a in {Ann}: p()", "ranges over a type"),
        ("x() ^ 2 = 4", "`x() * x()`"),
        ("x() = max(1, y())", "if a >= b"),
        ("x() = round(r())", "declare an Int"),
        ("x() = sum{age(a) | a in P}", "double braces"),
        ("x() = min{y(), 3}", "the lesser of two"),
        ("x() in {1..5}", "as a comparison"),
        ("x() = count{a in P: p()}", "`#{x in T: c(x)}`"),
        ("p() <- q()", "definition"),
        ("~x() = 3", "`x() ~= 3`"),
        ("x() + 1", "a formula is needed"),
        ("d() > 2024", "compared with a date"),
        ("d() = d() * 2", "cannot be multiplied"),
        ("p() | x() < d()", "compared with a date"),
        ("if p() then q()", "`else`"),
        ("p() => q() => p()", "bracket"),
        ("r() = x() * 10%", "0.10"),
        ("d() > 2024-01-31", "#2024-01-31"),
        ("d() > #2024-02-30", "calendar"),
        ("x() is less than 5", "`<`"),
        ("age(1) = 2", "P expected"),
        ("d() = d() + 0.5", "whole days"),
    ],
)
def test_a_slip_gets_its_remedy_in_a_kb_and_in_a_query(engine, sentence, remedy):
    message = str(refusal(engine, code(SYMBOLS, f"{sentence}.")))
    assert message.startswith("line 2: ")
    assert remedy in message
    assert engine.check(engine.load(code(SYMBOLS)), Query(task="entail", formula=sentence))


@pytest.mark.parametrize(
    ("vocabulary", "remedy"),
    [
        ("f : Int", "() -> C"),
        ("type P := {A} f : (P, P) -> Bool", "A * B"),
        ("type A = {B}", "`:=`"),
        ("type A := Int", "use Int"),
        ("type A := {Other} type B := {Other}", "declared twice"),
        ("f : () -> String", "unknown type `String`"),
        ("f : () -> Int.", "no full stop"),
        ("type A := {Pick up}", "single quotes"),
    ],
)
def test_a_bad_declaration_gets_its_remedy(engine, vocabulary, remedy):
    assert remedy in str(refusal(engine, code(vocabulary)))


def test_every_failing_sentence_is_reported(engine):
    theory = "p().\nx() <= 1.\nq().\nnothing().\n[unfinished] x() > 1\n[fine] y() > 1.\nage(Cy) = 1."
    assert [finding.line for finding in refusal(engine, code(SYMBOLS, theory)).findings] == [3, 5, 6, 8]


def test_a_procedure_is_refused_and_not_run(engine, tmp_path):
    text = code("p : () -> Bool") + f'\nprocedure main() {{ open("{tmp_path}/ran", "w") }}'
    assert "line 3: a `procedure` block is never run" in str(refusal(engine, text))
    assert not (tmp_path / "ran").exists()


def test_any_name_works(engine):
    ask = Asker(
        engine,
        "type Status := {is_open, open, ast, ctx, 'Pick up', Zoë, notable} notice_period, sum, größe : () -> Int\n"
        "status : () -> Status iced, noticed : () -> Bool",
        "noticed(). !note in Status: status() = note => "
        "notice_period() = (if note = 'Pick up' then sum() else größe()).",
    )
    assert ask.value("notice_period()", {"status()": "Pick up", "sum()": 4}) == 4
    assert ask("range", term="status()").options == ("is_open", "open", "ast", "ctx", "Pick up", "Zoë", "notable")
    assert ask.holds("iced()") == "depends"


def test_an_element_may_look_like_a_number_or_a_keyword(engine):
    ask = Asker(engine, "type Room := {'12', 'in'} free : Room -> Bool", "free('12') <=> free('in').")
    assert ask("propagate", {"free(12)": True}).scenarios == ({"free(in)": True},)


def test_annotations_ids_and_roles(engine):
    vocabulary = "[the fee: all in (euros a year)] fee : () -> Int // table\n[is a member (paid up)] p : () -> Bool\n"
    theory = "[At 10:30] fee() ~= 1.\n[again] fee()  ~=  1.\n/* a */ [block] { p() <- fee() > 2. } /* b */"
    kb = engine.load(code(vocabulary, theory))
    assert [(s.meaning, s.unit, s.role) for s in kb.symbols] == [
        ("the fee: all in", "euros a year", "table"),
        ("is a member (paid up)", None, "derived"),
    ]
    assert [(rule.text, rule.line) for rule in kb.rules] == [("At 10:30", 4), ("again", 5), ("block", 6)]
    assert len({rule.id for rule in kb.rules}) == 3
    assert engine.load(code(vocabulary, "p(). [reworded] fee()~=1.")).rules[1].id == kb.rules[0].id


def test_roles_are_inferred(engine):
    kb = engine.load(
        code(
            "type Band := {Low, High} a, rate, total, guarded : () -> Real band : () -> Band  big, warned : () -> Bool",
            "a() > 0. rate() = 2. total() = a() * rate(). a() > 0 => guarded() = 1 / a(). band() = Low <=> a() < 5."
            " a() > 9 => big(). a() =< 9 => ~big(). a() > 9 => warned().",
        )
    )
    assert {symbol.name: symbol.role for symbol in kb.symbols} == {
        **dict.fromkeys(["a", "warned"], "input"),
        **dict.fromkeys(["total", "guarded", "band", "big"], "derived"),
        "rate": "table",
    }


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("150 / 100", 1),
        ("x() / (2.0 * 50)", 1.5),
        ("x() / 100 * 2.0", 3),
        ("x() / r()", 75),
        ("0.1 + 0.2", 0.3),
        ("1e3 - x()", 850),
        ("-x() % 7", 4),
        ("x() in {2, 150}", True),
        ("sum{{age(a) | a in P: a in {Bob}}} + #{a in P: a in {Ann, Bob}}", 4),
        ("#{a in P: age(a) > 0} > 1.5", True),
        ("#{a in P: age(a) > 0} < 0", False),
        ("max{x(), y()}", 150),
        ("distinct{{age(a) | a in P}}", True),
        ("#2024-03-01 - d()", 30),
        ("1.5 * (#2024-03-01 - d())", 45),
        ("d() + 30", "2024-03-01"),
        ("#TODAY + 1", (date.today() + timedelta(1)).isoformat()),
    ],
)
def test_arithmetic_is_exact_with_structure_values(engine, term, value):
    structure = "x := 150. y := -1. r := 2. age := {Ann -> 1} else 2. d := #2024-01-31."
    assert Asker(engine, SYMBOLS, "", structure).value(term) == value


@pytest.mark.parametrize(
    ("theory", "kinds"),
    [
        ("r() = x() / 100.", ["integer-division"]),
        ("r() = x() / 100.0.", []),
        ("r() = 1.0 / x().", ["undefined"]),
        ("x() > 0. r() = 1.0 / x().", []),
        ("x() ~= 0 => r() = 1.0 / x().", []),
        ("y() = x() % 0.", ["undefined"]),
        ("x() = min{age(a) | a in P: age(a) > 3}.", ["undefined"]),
        ("(?a in P: age(a) > 3) => x() = min{age(a) | a in P: age(a) > 3}.", []),
        ("{ x() = 1 <- p(). }", ["gap"]),
        ("{ x() = 1 <- p(). x() = 2 <- ~p(). }", []),
    ],
)
def test_warnings(engine, theory, kinds):
    assert [finding.kind for finding in engine.load(code(SYMBOLS, theory)).report.findings] == kinds


def test_a_query_carries_its_own_warnings(engine):
    ask = Asker(engine, SYMBOLS)
    assert "rounds down" in ask("propagate", {"x()": 150}, term="x() / 100").warnings[0]
    assert "can be zero" in ask("propagate", {"x()": 0}, formula="1.0 / x() = 5").warnings[0]


def test_an_unused_minimum_does_not_demand_members(engine):
    ask = Asker(engine, SYMBOLS, "p() => x() = min{age(a) | a in P: age(a) > 3}.")
    assert ask("satisfy", {"p()": False, "age(Ann)": 1, "age(Bob)": 1}).verdict == "yes"


def test_an_argument_outside_its_type_is_warned_of(engine):
    symbols = "type N := {1..3} f : N -> Bool"
    assert Asker(engine, symbols, "!n in N: f(n) => f(n + 1).").kb.report.findings[0].kind == "undefined"
    guarded = Asker(engine, symbols, "!n in N: n < 3 & f(n) => f(n + 1).")
    assert not guarded.kb.report.findings
    assert guarded.holds("f(3)", {"f(1)": True}) == "yes"


def test_a_recursive_definition_has_no_self_support(engine):
    ask = Asker(
        engine,
        "type N := {A, B, C, D} edge : N * N -> Bool  reached : N -> Bool",
        "{ [start] reached(A). [step] !n, m in N: reached(m) <- reached(n) & edge(n, m). }",
        "edge := {(A, B), (C, D), (D, C)}.",
    )
    answer = ask("propagate", term="reached")
    assert (answer.options, answer.possible) == (("A", "B"), ())
    assert "own negation" in str(refusal(engine, code(SYMBOLS, "{ p() <- ~q(). q() <- ~p(). }")))


def test_a_definition_is_cited_rule_by_rule(engine):
    ask = Asker(engine, SYMBOLS, "{ [old] p() <- x() > 64. [young] p() <- x() < 12. }")
    assert cited(ask("explain", {"x()": 70}, formula="p()")) == ["x()", "old"]
    assert set(cited(ask("explain", {"x()": 30}, formula="p()"))) == {"x()", "old", "young"}
    assert ask.holds("p()", {"x()": 70}, without=(ask.kb.rules[0].id,)) == "no"


def test_subtypes_long_ranges_and_functions_of_numbers(engine):
    ask = Asker(
        engine,
        "type P := {Ann, Bob, Cy} type Staff := {Bob, Cy} <: P  type Amount := {1..100000000}  type Floor := {1..3}\n"
        "boss : () -> Staff  paid : P -> Bool  amount : () -> Amount  floor_of : Int -> Floor",
        "!s in Staff: paid(s).",
    )
    assert ask("range", term="boss()").options == ("Bob", "Cy")
    assert ask.holds("paid(boss())") == "yes"
    assert ask("optimize", term="amount()", direction="max").value == 100_000_000
    assert ask.holds("!a in Amount: a > 0") == "yes"
    assert ask("range", term="floor_of(77)").options == (1, 2, 3)


def test_a_type_can_be_listed_in_a_structure(engine):
    ask = Asker(engine, "type P  ok : P -> Bool", "", "P := {Ann, Bob}. ok := {Ann}.")
    assert not ask.kb.types[0].open
    assert ask.holds("~ok(Bob)") == "yes"


def _elements(count):
    return "type T := {" + ", ".join(f"e{index}" for index in range(count)) + "}"


@pytest.mark.parametrize(
    "text",
    [
        code("p : () -> Bool", "p(). " * 5001),
        code(_elements(2001)),
        code(f"{_elements(100)} f : T -> Int", "!a, b, c in T: f(a) + f(b) > f(c)."),
        code(f"{_elements(100)} f : T -> Int", "!a in T: ?b in T: #{c in T: f(c) > f(a)} > f(b)."),
        code(f"{_elements(1000)} f : T * T -> Int"),
        code("p : () -> Bool", "(" * 1000 + "p()" + ")" * 1000 + "."),
        code("x : () -> Int", f"x() = {'9' * 5000}."),
        " " * 2_000_001,
    ],
    ids=range(8),
)
def test_past_a_limit_is_refused(engine, text):
    assert refusal(engine, text).findings[0].kind == "limit"


def test_a_thousand_elements_load(engine):
    ask = Asker(engine, f"{_elements(1000)} f : T -> Int  c : () -> T", "!a in T: a ~= e7 => f(a) = 1.")
    assert ask.holds("f(c()) = 1", {"c()": "e500"}) == "yes"


VALID = code(
    "type P := {Ann, 'B b'} type N := {1..3} type Thing\n[age (years)] age : P -> Int // input\n"
    "n : () -> N  ok : P -> Bool  r : () -> Real  d : () -> Date  red : Thing -> Bool  it : () -> Thing",
    "[a] !a in P: age(a) >= 0 & (ok(a) => age(a) < 99).\n{ [b] !a in P: ok(a) <- age(a) > n(). }\n"
    "r() = sum{{age(a) | a in P: ok(a)}} / 2.0 + (if n() in {1, 2} then min{age(a) | a in P} else 0).\n"
    "d() > #2024-01-31 | ?=1 t in Thing: red(t) & t ~= it().",
    "age :> {Ann -> 3}.",
)
PIECES = sorted({token.text for token in tokenize(VALID)} | set("'\"[]`$\\\0é@^%") | {"/*", "not", "abs", "true", "<:"})


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(tokenize(VALID)), st.sampled_from(["", *PIECES]), st.booleans()), max_size=2))
def test_any_mutation_loads_or_is_refused_cleanly(engine, edits):
    text = VALID
    for token, piece, replaces in edits:
        text = f"{text[: token.start]}{piece} {text[token.end if replaces else token.start :]}"
    try:
        kb = engine.load(text)
    except InvalidKBError as error:
        assert str(error).startswith("line ")
        assert "object has no attribute" not in str(error)
    else:
        assert engine.solve(kb, Query(task="satisfy")).status in ("answered", "conflict")
        assert engine.export(kb)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("sum{{age(a) * 2 | a in P}}", 16),
        ("sum{{if age(a) > 4 | p() then 1 else 0 | a in P}}", 1),
        ("max{age(a) - age(b) | a, b in P: a ~= b}", 2),
        ("sum{{1 + #{b in P: age(b) > age(a) | a = b} | a in P}}", 5),
        ("2 × age(Bob) − 1", 9),
    ],
)
def test_terms_as_people_write_them(engine, term, value):
    facts = {"age(Ann)": 3, "age(Bob)": 5, "p()": False}
    assert Asker(engine, SYMBOLS, f"x() = {term}.").value("x()", facts) == value
    assert Asker(engine, SYMBOLS).value(term, facts) == value


def test_a_partial_function_has_a_value_where_one_is_given(engine):
    parts = "type P := {A, B} f : partial P -> Int  g : P -> Int", "!p in P: g(p) = if dom_f(p) then f(p) else 0."
    listed = Asker(engine, *parts, "f := {A -> 3}.")
    assert (listed.value("g(A)"), listed.value("g(B)")) == (3, 0)
    begun = Asker(engine, *parts, "f :> {A -> 3}.")
    assert (begun.value("g(A)"), begun.value("g(B)"), begun.value("g(B)", {"f(B)": 4})) == (3, None, 4)


@pytest.mark.parametrize(
    ("structure", "other"), [("ok :> {A}.", "depends"), ("ok := {A}.", "no"), ("ok :> {A -> true, B -> false}.", "no")]
)
def test_only_a_complete_listing_makes_the_others_false(engine, structure, other):
    ask = Asker(engine, "type P := {A, B} ok : P -> Bool", "", structure)
    assert (ask.holds("ok(A)"), ask.holds("ok(B)")) == ("yes", other)


def test_oversized_nested_terms_are_refused_before_any_is_expanded(engine):
    text = code(f"{_elements(1000)} f : T -> T  g : T -> Int", "!a in T: g(f(a)) > 0. ~g(e1).")
    assert [finding.kind for finding in refusal(engine, text).findings] == ["limit"]
