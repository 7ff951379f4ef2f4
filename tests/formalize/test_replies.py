"""Reading and mending what a model writes."""

import pytest

from verus_agent.formalize.draft import Draft
from verus_agent.formalize.excerpts import excerpts_of
from verus_agent.formalize.folint import folint_advice
from verus_agent.formalize.mending import mend
from verus_agent.formalize.replies import read_edit, read_objects
from verus_agent.formalize.vocabulary import Vocabulary
from verus_agent.logic import Job, Passage

VOCABULARY = Vocabulary.of("""
    type T := {Red, Dark_Blue, 'a <= b'}
    x, y : () -> Int
    p : () -> Bool
    q : T -> Bool
    c : () -> T
""")
DRAFT = Draft(excerpts_of(Passage(id=str(n), text=f"Passage {n}") for n in range(1, 5)))


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("x() <= 3", "x() =< 3."),
        ("1 <= x <= (y + 1).", "1 =< x() =< (y() + 1)."),
        ("x() != 3 && y() == 2 || !p().", "x() ~= 3 & y() = 2 | ~p()."),
        ("p() -> (q(Red()) <-> True).", "p() => (q(Red) <=> true)."),
        ("x() > 1,000,000.", "x() > 1000000."),
        ("x() / 100 > y() / 2.5.", "x() / 100.0 > y() / 2.5."),
        ("x() ^ 2 > 4.", "(x() * x()) > 4."),
        ('c() = "Dark Blue".', "c() = Dark_Blue."),
        ("~c() = Red.", "c() ~= Red."),
        ("sum{1 | t in T} = count{t in T: q(t)}.", "sum{{1 | t in T}} = #{t in T: q(t)}."),
        ("d() > 2030-01-31.", "d() > #2030-01-31."),
    ],
)
def test_slips_are_mended(slip, mended):
    assert mend(slip, VOCABULARY) == mended
    assert mend(mended, VOCABULARY) == mended


@pytest.mark.parametrize(
    "formula",
    [
        "p() <= q(Red).",
        "p() <- x() > 1.",
        "~p() => x() in {1,100}.",
        "~p() <=> x() < -1.",
        "!x, y in T: x = y | q(x).",
        "sum{{x | x in N: x > 0}} = 1.",
        "c() = 'a <= b'.",
        "f := {Red -> 1}.",
    ],
)
def test_what_is_right_is_left_alone(formula):
    assert mend(formula, VOCABULARY) == formula


def test_a_reply_laid_out_as_a_whole_file_among_prose():
    edit = read_edit(
        """Sure, here is the theory (in FO(.)):
        ```fodot
        vocabulary V {
            type T = {A,
                B
            }
            [a size (metres)]
            size : Real. // input P1-P2
            near : (T, T) -> Bool
        }
        theory T:V {
            [P1]
            size() > 1 &  // at least
                size() < 2.
            near(A, B).
            { [P2, P9] p() <- q(). }
            - [P3, P4] Not a rule: a greeting
            [Sizes are positive] size() > 0
        }
        ```
        Note that size() is in metres.""",
        DRAFT,
    )
    assert [declared.code for declared in edit.declarations] == [
        "type T := {A, B}",
        "[a size (metres)] size : () -> Real  // input",
        "near : T * T -> Bool",
    ]
    assert [(sentence.formula, sentence.text, sentence.flags) for sentence in edit.added] == [
        ("size() > 1 & size() < 2.", "Passage 1", ()),
        ("near(A, B).", "Passage 1", ()),
        ("p() <- q().", "Passage 2", ()),
        ("size() > 0", "Sizes are positive", ("assumed",)),
    ]
    assert [(remark.kind, len(remark.sources)) for remark in edit.remarks] == [("not a rule", 2)]


def test_json_objects_are_found_in_any_layout_and_a_bad_one_costs_only_itself():
    reply = 'Cases:\n```json\n[{"a": {"b": 1}},\n {\n"a": 2\n}]\n{"a": oops}\n{"a": 3}\n```'
    assert read_objects(reply) == [{"a": {"b": 1}}, {"a": 2}, {"a": 3}]


def test_folint_advises_from_its_own_process():
    pytest.importorskip("folint", reason="needs the extra `lint`")
    code = "vocabulary V {\n    type T := {A}\n    p : T -> Bool\n}\ntheory T:V {\n    !x in T, y in T: p(x).\n}\n"
    [advice] = folint_advice(code, Job())
    assert (advice.line, advice.severity, advice.message) == (6, "advice", "FOLINT: Unused variable y.")
