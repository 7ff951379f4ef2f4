import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

import verus_agent
from tests.ferry import FERRY
from verus_agent import Job, Query, Settings, Upload
from verus_agent.errors import InputError, NoModelError, NotFoundError
from verus_agent.logic import Plan, Situation, Step

STRICTER = Upload("ferry.idp", FERRY.replace("age() >= 16", "age() >= 18").encode())
CUBES = "vocabulary V { x, y, z : () -> Int }\ntheory T:V { x()*x()*x() + y()*y()*y() + z()*z()*z() = 33. }"
ALONE_AT_17 = Plan(
    stated=Situation(facts={"age()": 17, "rough()": False}),
    steps=(Step(query=Query(task="propagate", formula="alone()")),),
)


def test_the_public_names():
    names = {
        "Answer",
        "Chat",
        "Job",
        "Judgement",
        "KnowledgeBase",
        "Query",
        "Settings",
        "Upload",
        "Verus",
        "VerusError",
    }
    assert {getattr(verus_agent, name).__name__ for name in verus_agent.__all__} == names


def test_the_caller_loads_neither_the_solver_nor_the_page():
    script = (
        "import sys; from verus_agent import Verus\n"
        "with Verus() as verus: verus.chat('bmi').ask('I weigh 70 kg')\n"
        "print(sorted({'z3', 'idp_engine', 'chainlit', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_conversation_keeps_its_version_and_its_facts(verus, ferry_file):
    chat = verus.chat(verus.build(ferry_file, "ferry"))
    chat.follow(ALONE_AT_17)
    assert verus.build(STRICTER, "ferry").version == 2
    assert verus.resume(chat.id).follow(Plan(intent="again")).verdict == "yes"
    assert verus.chat("ferry").follow(ALONE_AT_17).verdict == "no"
    assert verus.chat("ferry@1").follow(ALONE_AT_17).verdict == "yes"


def test_a_saved_answer_is_rerun_on_each_version(verus, ferry_file):
    chat = verus.chat(verus.build(ferry_file, "ferry"))
    chat.follow(ALONE_AT_17)
    chat.save_test()
    assert "saved-test" in {finding.kind for finding in verus.build(STRICTER, "ferry").report.findings}
    assert "saved-test" not in {finding.kind for finding in verus.build(ferry_file, "ferry").report.findings}


def test_a_corrected_bundled_kb_keeps_the_original_as_its_first_version(llm, verus):
    llm.respond = lambda _: "[assumed: nobody is] age() ~= 77."
    original = verus.kb("bmi")
    assert verus.correct("bmi", "Nobody is 77.").version == 2
    assert verus.kb("bmi@1").code == original.code
    assert verus.diff("bmi@1", "bmi").status == "different"


def test_a_case_says_when_the_solver_ran_out_of_time(monkeypatch):
    monkeypatch.setenv("VERUS_SOLVER_TIMEOUT", "0.5")
    with verus_agent.Verus() as verus:
        assert verus.chat(verus.engine.load(CUBES), keep=False).case().timed_out


def test_one_version_cannot_be_deleted(verus, ferry_file):
    verus.build(ferry_file, "ferry")
    with pytest.raises(InputError, match="One version"):
        verus.delete("ferry@1")
    assert verus.kb("ferry@1").version == 1


def test_prose_waits_for_a_model(verus):
    upload = Upload("rules.md", b"Dogs travel free.")
    with pytest.raises(NoModelError, match="Ollama"):
        verus.build(upload, "dogs")
    assert verus.waiting() == {"dogs": [upload]}
    verus.delete("dogs")
    assert verus.waiting() == {}


def test_another_owner_reaches_neither_files_nor_unshared_kbs(verus, ferry_file):
    verus.build(ferry_file, "ferry")
    guest = verus.as_owner("guest")
    for name in (str(ferry_file), "ferry", "local/ferry"):
        with pytest.raises(NotFoundError):
            guest.kb(name)
    verus.share("ferry")
    with pytest.raises(InputError, match="owner"):
        guest.chat("local/ferry").save_test()


def test_the_record_has_facts_answers_passages_and_version(verus, ferry_file):
    chat = verus.chat(verus.build(ferry_file, "<b>ferry"))
    chat.follow(ALONE_AT_17)
    record = chat.record()
    for part in (r"\<b\>ferry, version 1", "passenger is 17", "Yes, the passenger can travel alone.", "16 or over"):
        assert part in record


@pytest.mark.parametrize(
    ("statement", "result", "quoted"),
    [
        ("I am 17. I can get a policy.", "refuted", "at least 18"),
        ("The premium for a sedan worth €20,000 is €206.", "proved", "1% of the car's value"),
        ("I am 30. I can get a policy.", "depends", ""),
        ("I can get a policy. I am 30. My excess is 300.", "depends", "excess"),
        ("", "not_covered", ""),
        ("The office opens on Sundays.", "not_covered", ""),
    ],
)
def test_a_claim_is_judged_by_the_solver(verus, statement, result, quoted):
    judgement = verus.check("car_insurance", statement)
    assert judgement.result == result
    assert quoted in " ".join(judgement.passages)


@pytest.mark.parametrize(
    ("turns", "statement", "result"),
    [
        (["I'm 17. Can I get a policy?", "What if I were 30?"], "My excess is 300.", "refuted"),
        (["I'm 30."], "I am 17. My excess is 500.", "refuted"),
        (["I'm 30."], "I am 30. My excess is 300.", "proved"),
        (["I drive a truck."], "I am 30. The premium for a sedan worth €20,000 is €206.", "proved"),
        (["I'm 20. I have held my licence for 25 years."], "My excess is 500.", "not_covered"),
    ],
)
def test_a_claim_is_held_against_the_stated_case(verus, turns, statement, result):
    chat = verus.chat("car_insurance")
    for turn in turns:
        chat.ask(turn)
    assert chat.check(statement).result == result


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        (lambda code: code.replace("alone()", "solo()").replace("alone :", "solo :"), "Only the first"),
        (lambda code: code.replace("the fare (euros)", "the fare (pounds)"), "was euros, and is now pounds"),
        (
            lambda code: code.replace("alone : () -> Bool", "alone : () -> Int").replace("alone() <", "alone() = 1 <"),
            "types",
        ),
    ],
)
def test_versions_are_not_called_the_same_when_a_symbol_could_not_be_compared(verus, engine, edit, note):
    found = verus.diff(engine.load(FERRY), engine.load(edit(FERRY)))
    assert found.status == "partial"
    assert "could not be compared" in found.text
    assert note in found.warnings[0]


def test_the_range_of_a_statement_is_not_a_verdict(verus, ferry_file):
    for goal in ({"formula": "alone()"}, {"term": "alone()"}):
        text = verus.solve(ferry_file, Query(task="range", **goal)).text
        assert text == "It may or may not be that the passenger can travel alone."


def test_a_saved_answer_notices_a_small_change(verus, ferry_file):
    chat = verus.chat(verus.build(ferry_file, "ferry"))
    chat.follow(Plan(steps=(Step(query=Query(task="propagate", term="price(Lower)")),)))
    chat.save_test()
    dearer = Upload("ferry.idp", FERRY.replace("(Lower) = 10", "(Lower) = 10.01").encode())
    assert "saved-test" in {finding.kind for finding in verus.build(dearer, "ferry").report.findings}


def test_a_finding_goes_when_a_further_rule_mends_it(verus):
    code = "vocabulary V { p : () -> Bool // input\n q : () -> Bool // derived\n}\ntheory T:V { p() => q(). %s }"
    kinds = [
        {finding.kind for finding in verus.build(Upload("a.idp", (code % rule).encode()), "a").report.findings}
        for rule in ("", "~p() => ~q().")
    ]
    assert kinds == [{"open-outcome"}, set()]


def test_a_symbol_with_a_new_meaning_loses_its_old_notes(verus):
    previous = verus.kb("car_insurance")
    code = previous.code.replace("[the applicant can get a policy]", "[the applicant gets a quote]")
    notes = verus.draft(Upload("a.idp", code.encode()), previous=previous).notes
    assert previous.notes.symbols.keys() - notes.symbols.keys() == {"eligible"}


def test_a_chat_outlives_its_kb_but_saves_no_test_for_it(verus, ferry_file):
    chat = verus.chat(verus.build(ferry_file, "ferry"))
    verus.delete("ferry")
    assert chat.follow(ALONE_AT_17).verdict == "yes"
    with pytest.raises(NotFoundError):
        chat.save_test()


def test_a_deleted_chat_stays_deleted(verus, ferry_file):
    chat = verus.chat(ferry_file)
    chat.delete()
    chat.follow(ALONE_AT_17)
    with pytest.raises(NotFoundError):
        verus.resume(chat.id)


def test_a_tilde_in_the_data_folder_is_the_home_folder():
    assert Settings(home="~/rules").home == Path.home() / "rules"


def test_cancelling_an_async_call_stops_its_job(verus, engine):
    hard = engine.load(CUBES)
    job = Job()
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(verus.asolve(hard, Query(task="satisfy"), job), 0.3))
    assert job.stopped
    assert asyncio.run(verus.chat("car_insurance").aask("I'm 17. Can I get a policy?")).verdict == "no"


def test_the_tasks_are_tools_in_a_langchain_agent(verus, ferry_file):
    class ScriptedModel(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

    call = {"name": "propagate", "id": "1", "args": {"term": "fare()", "facts": {"age()": 8, "deck()": "Upper"}}}
    model = ScriptedModel(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Done.")]))
    tools = verus.tools(ferry_file)
    result = create_agent(model, tools).invoke({"messages": [("user", "What does a child pay upstairs?")]})
    assert len(tools) == 8
    assert "the fare (euros)" in tools[0].description
    assert result["messages"][2].artifact.value == 7.5
    assert "€7.50" in result["messages"][2].content
