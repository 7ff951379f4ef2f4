import json
import sys
from pathlib import Path

import pytest

from tests.ferry import FERRY
from verus_agent import Answer


def lines(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_ask_prints_one_whole_answer_for_each_line_of_input(run):
    told, asked = lines(run("ask", "car_insurance", "--json", stdin="I'm 17.\n\nCan I get a policy?\n"))
    assert told.keys() == asked.keys() == Answer.model_fields.keys()
    assert (asked["verdict"], asked["facts"]) == ("no", {"age()": 17})
    assert asked["kb"] == {"name": "car_insurance", "version": 1}
    assert list(Path.cwd().iterdir()) == []


def test_a_batch_keeps_its_conversations_apart(run, tmp_path):
    dialogues = [{"id": age, "turns": [f"I'm {age}.", "Can I get a policy?"]} for age in (17, 40, 12)]
    (tmp_path / "batch.jsonl").write_text("\r\n".join(map(json.dumps, dialogues)), encoding="utf-8-sig")
    out = lines(run("ask", "car_insurance", "--batch", tmp_path / "batch.jsonl", "--json"))
    assert [(each["id"], each["answers"][1]["verdict"]) for each in out] == [(17, "no"), (40, "depends"), (12, "no")]


def test_solve_answers_every_line_even_after_a_bad_one(run, ferry_file):
    queries = [
        "not json",
        '{"task": "guess"}',
        '{"task": "range", "term": "colour()"}',
        '{"task": "range", "term": "age()"}',
    ]
    *bad, good = lines(run("solve", ferry_file, stdin="\n".join(queries)))
    assert [answer["status"] for answer in bad] == ["clarify"] * 3
    assert "colour" in bad[2]["text"]
    assert good["bounds"] == {"min": 0, "max": 110, "min_open": False, "max_open": False}


def test_a_silent_trap_in_a_file_is_warned_of(run, ferry_file):
    ferry_file.write_text(FERRY.replace("(if age() < 12 then 0.5 else 1.0)", "(age() / 12)"))
    assert run("solve", ferry_file, stdin="").stderr.startswith("warning: line 19")


def test_a_kb_is_built_listed_shown_exported_compared_and_deleted(run, ferry_file):
    assert lines(run("build", ferry_file, "--name", "ferry", "--json"))[0]["version"] == 1
    ferry_file.write_text(run("export", "ferry").stdout.replace("age() >= 16", "age() >= 17"))
    assert "ferry@2" in run("build", ferry_file, "--name", "ferry").stdout
    assert {"name": "ferry", "version": 2, "origin": "stored", "title": ""} in lines(run("list", "--json"))
    assert "Children under 12 pay half." in run("show", "ferry@1").stdout
    assert "is 16" in run("diff", "ferry@1", "ferry@2").stdout
    assert lines(run("diff", "ferry", ferry_file, "--json"))[0]["status"] == "same"
    assert run("delete", "ferry").exit_code == 0
    assert "ferry" not in run("list").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_file_name_that_is_not_utf8_still_gives_json(run):
    Path("k\udcff.idp").write_text(FERRY)
    Path("s\udcff.md").write_text("Children under 12 pay half.")
    assert lines(run("show", "k\udcff.idp", "--json"))[0]["name"] == "k?.idp"
    lines(run("build", "k\udcff.idp", "s\udcff.md", "--name", "ferry", "--json"))
    assert lines(run("show", "ferry", "--json"))[0]["passages"][0]["source"] == "s?.md"


def test_read_prints_a_passage_a_line(run, tmp_path):
    (tmp_path / "rules.md").write_text("Dogs travel\nfree.\n\nCats pay.\n")
    assert run("read", tmp_path / "rules.md").stdout == "Dogs travel free.\nCats pay.\n"


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        (["ask", "nowhere", "hello"], None, "no knowledge base named"),
        (["ask", "missing.idp", "hello"], None, "cannot be read"),
        (["ask", "bmi", "--batch", "bad.idp"], b'{"id": 1}', "line 1: turns"),
        (["solve", "bad.idp"], b"vocabulary V { p : () -> Bool }\ntheory T:V { p() && }", "line 2"),
        (["build", "bad.idp", "--name", "x"], b"", "empty"),
        (["build", "bad.idp", "--name", "a/b"], b"x", "cannot name"),
        (["build", "bad.idp"], b"x", "--name"),
        (["delete", "bmi"], None, "cannot be deleted"),
        (["eval", "."], None, "no cases.jsonl"),
    ],
)
def test_refused_input_is_status_2_and_one_line(run, words, content, cause):
    if content is not None:
        Path("bad.idp").write_bytes(content)
    result = run(*words)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr


def test_doctor_tries_the_model_named_in_dot_env_and_hides_its_key(llm, run, monkeypatch):
    for name in llm.environment:
        monkeypatch.delenv(name)
    Path(".env").write_text("\n".join(f"{name}={value}" for name, value in llm.environment.items()))
    llm.script("ready")
    result = run("doctor")
    assert (result.exit_code, len(llm.prompts)) == (0, 1)
    assert "test-key" not in result.output
    assert run("doctor").exit_code == 1


def test_a_bad_setting_is_named(run, monkeypatch):
    monkeypatch.setenv("VERUS_LLM_TIMEOUT", "soon")
    assert "VERUS_LLM_TIMEOUT" in run("list").stderr
