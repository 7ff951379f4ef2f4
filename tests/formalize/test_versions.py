"""Imports, revised documents and corrections."""

import pytest

from tests import scripted_build as boats
from tests.scripted_build import label_of, part_of
from verus_agent.errors import InputError
from verus_agent.formalize import check_examples, correct, import_kb
from verus_agent.logic import Query
from verus_agent.resources import folder
from verus_agent.wording.review import review

WRITTEN = """vocabulary V {
    type Size
    [the size] size : () -> Size
    [the price of a size (euros)]
    price : Size -> Int
    a, b : () -> Bool
    free : () -> Bool
}
theory T:V {
    {
        [A makes it free.]
        free() <- a().
        [B makes it free.]
        free() <-
            b().
    }
    [Nothing large is free.]
    size() = Large => ~free().
}
structure S:V {
    Size := {Small, Large}.
    price := {Small -> 1, Large -> 2}.
}
"""


def ids(kb):
    return {rule.id for rule in kb.rules}


def may_take_boat(engine, kb, age):
    facts = {"age()": age, "owes_fine()": False}
    return engine.solve(kb, Query(task="propagate", formula="may_take_boat()", facts=facts))


@pytest.fixture
def corrected(script, model, engine):
    def run(kb, instruction="The minimum age is 18, not 16.", reply=boats.respond):
        script(correction=reply)
        return correct(kb, instruction, model, engine)

    return run


def test_annotations_become_passages(engine):
    kb = import_kb(WRITTEN, engine)
    assert [passage.text for passage in kb.passages[:3]] == [
        "A makes it free.",
        "B makes it free.",
        "Nothing large is free.",
    ]
    assert all(kb.passage(rule.passage).text == rule.text for rule in kb.rules if rule.text)


def test_rules_are_tied_to_the_passages_that_they_quote(engine, passages_of):
    passages = passages_of("Welcome!\n\nA makes it *free*. B makes it free.\n\n1. Nothing LARGE is free")
    kb = import_kb(WRITTEN, engine, passages=passages)
    assert kb.passages[:3] == passages
    assert [(rule.text, rule.passage) for rule in kb.rules[:3]] == [
        ("A makes it free.", passages[1].id),
        ("B makes it free.", passages[1].id),
        ("Nothing LARGE is free", passages[2].id),
    ]
    assert [entry.status for entry in kb.report.coverage[:3]] == ["left_out", "formalized", "formalized"]


def test_an_edited_file_keeps_passages_notes_and_coverage(build, engine):
    kb = build()
    edited = import_kb(kb.code.replace("12 * loan", "13 * loan"), engine, previous=kb)
    assert (edited.passages, edited.notes) == (kb.passages, kb.notes)
    assert edited.report.coverage[3].status == "not_a_rule"
    assert len(ids(edited) - ids(kb)) == 1


def test_editing_a_figure_but_not_its_annotation_is_flagged(build, engine):
    kb = build(refinement="both")
    edited = import_kb(kb.code.replace("12 * loan", "13 * loan"), engine, previous=kb)
    [finding] = edited.report.findings
    assert "still says 12" in finding.message
    assert edited.rule(finding.rules[0]).flags == ("suspect",)
    assert import_kb(kb.code.replace("12", "13"), engine, previous=kb).report.findings == ()


def test_the_same_document_again_costs_nothing(build, llm):
    kb = build()
    again = build(previous=kb)
    assert llm.prompts == []
    assert again.model_dump(exclude={"report": {"usage"}}) == kb.model_dump(exclude={"report": {"usage"}})


def test_a_revision_pays_only_for_the_changed_passage(build, asked, llm):
    kb = build()
    revised = build(
        boats.DOCUMENT.replace("12 euros", "15 euros"),
        previous=kb,
        symbols="hire_charge : () -> Real // derived P3",
        revision="[P3] hire_charge() = 15 * loan_days().",
        examples=boats.json_lines(boats.EXAMPLES[3:]).replace("24", "30"),
    )
    assert len(llm.prompts) == 3
    assert "Members aged" not in part_of(asked("symbols")[0], "PASSAGES")
    assert "12 euros" in part_of(asked("revision")[0], "REMOVED PASSAGES")
    assert (len(ids(revised) - ids(kb)), len(ids(kb) - ids(revised))) == (1, 1)
    assert (revised.symbols, revised.notes, revised.report.findings) == (kb.symbols, kb.notes, ())
    assert len(revised.report.examples) == 4


def test_a_new_exception_reaches_a_rule_that_was_kept(build, engine):
    def revision(prompt):
        guarded = "age() < 70 => hire_charge() = 12 * loan_days()."
        return f"[{label_of(prompt, '12 *')}] {guarded}\n[P5] age() >= 70 => hire_charge() = 0."

    document = boats.DOCUMENT + "5. From 70, hire is free.\n"
    replies = {"symbols": "hire_charge : () -> Real // derived P5", "revision": revision}
    kb = build(document, previous=build(), refinement="both", **replies)
    assert engine.solve(kb, Query(task="propagate", term="hire_charge()", facts={"age()": 70})).value == 0


def test_a_removed_passage_takes_its_rule_symbols_and_assumptions_along(build):
    without_first = "\n".join(line for line in boats.DOCUMENT.splitlines() if "Members" not in line)
    kb = build(without_first, previous=build())
    assert [symbol.name for symbol in kb.symbols] == list(kb.notes.symbols) == ["loan_days", "hire_charge"]
    assert len(kb.rules) == 2


def test_a_correction_changes_one_rule_and_its_quotation_says_so(build, corrected, engine, llm):
    kb = build()
    after = corrected(kb)
    assert len(llm.prompts) == after.report.usage.calls == 1
    answer = may_take_boat(engine, after, 17)
    assert (may_take_boat(engine, kb, 17).verdict, answer.verdict) == ("yes", "no")
    [quoted] = [reason.text for reason in answer.reasons if reason.rule]
    assert quoted == f"{kb.passages[0].text} (Corrected: The minimum age is 18, not 16.)"
    assert after.passages[-1].text == "The minimum age is 18, not 16."
    assert (len(ids(after) - ids(kb)), len(after.report.examples), after.report.findings) == (1, 3, ())


def test_a_correction_outlives_a_revision_of_other_passages(build, corrected, engine):
    after = corrected(build())
    revised = build(
        boats.DOCUMENT.replace("map", "chart"),
        previous=after,
        symbols="none",
        examples="none",
        revision="[P4] not a rule: where to get a chart",
    )
    assert may_take_boat(engine, revised, 17).verdict == "no"
    assert revised.passages[-1] == after.passages[-1]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("[P5] left out: It names no rule.", "It names no rule"),
        ("[P5] loan_days() > 20.", "from 1 to 14 days"),
        ("[P5] nonsense() > 20.", "could not be written"),
    ],
)
def test_a_correction_that_cannot_be_made_changes_nothing(build, corrected, reply, cause):
    with pytest.raises(InputError, match=cause):
        corrected(build(), "Make it better.", reply)


def test_a_correction_settles_a_contradiction(build, corrected):
    kb = build(
        boats.DOCUMENT + "5. Every loan lasts at least 20 days.\n",
        formulas=boats.FORMULAS + "[P5] loan_days() >= 20.",
        conflict="[P2, P5] contradiction: the lengths differ",
        examples="none",
    )
    after = corrected(kb, "The limit of 14 days is right.", "[P2] 1 =< loan_days() =< 14.")
    assert after.report.findings == ()
    assert "Overruled by the correction" in after.report.coverage[4].reason


def test_a_written_file_survives_a_correction_with_its_definition_and_structure(engine, corrected):
    kb = import_kb(WRITTEN, engine)
    after = corrected(kb, "Small is never free.", lambda p: f"[{label_of(p, '= Large')}] size() = Small => ~free().")
    assert engine.diff(kb, after).status == "different"
    undone = corrected(after, "Large, I mean.", lambda p: f"[{label_of(p, '= Small')}] size() = Large => ~free().")
    assert engine.diff(kb, undone).status == "same"


@pytest.mark.parametrize("name", ["bmi", "car_insurance"])
def test_a_bundled_knowledge_base_keeps_its_rules_through_a_correction(engine, corrected, name):
    kb = import_kb((folder("kb_store") / name / "kb.idp").read_text(encoding="utf-8"), engine)
    after = corrected(kb, "Nobody is 77.", "[assumed: x] age() ~= 77.")
    assert (ids(kb) - ids(after), after.symbols) == (set(), kb.symbols)
    assert "Nobody is 77." in review(after)


def test_examples_alone_find_a_planted_fault_without_seeing_the_formulas(build, script, model, engine, llm):
    kb = build(refinement="both")
    faulty = import_kb(kb.code.replace("<=>", "=>"), engine, passages=kb.passages)
    script()
    assert check_examples(kb, model, engine).report.findings == ()
    checked = check_examples(faulty, model, engine)
    assert llm.prompts[0] == llm.prompts[1]
    assert [rule.text for rule in checked.rules if "suspect" in rule.flags] == [kb.passages[0].text]


def test_the_knowledge_base_in_the_manual_loads_and_passes_the_audit(engine):
    manual = (folder("docs") / "knowledge-bases.md").read_text(encoding="utf-8")
    kb = import_kb(manual.split("```fodot")[1].split("```")[0], engine)
    assert [rule.flags for rule in kb.rules] == [(), (), (), ("assumed",)]
    assert [finding for finding in engine.audit(kb) if finding.severity != "advice"] == []
