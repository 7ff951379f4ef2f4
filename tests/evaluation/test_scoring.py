import json

import pytest

from verus_agent.errors import InputError
from verus_agent.evaluation import benchmarks, domains
from verus_agent.evaluation.report import markdown
from verus_agent.evaluation.scores import summarize, wilson


def test_cases_are_right_wrong_or_abstained(verus, tmp_path):
    turns = ["I'm 17.", "Can I get a policy?"]
    cases = [
        {"id": "a", "task": "propagate", "tags": ["x"], "turns": turns, "expect": {"verdict": "no"}},
        {"id": "b", "task": "entail", "tags": ["x"], "turns": turns, "expect": {"verdict": "yes"}},
        {"id": "c", "task": None, "turns": ["Who painted the Mona Lisa?"], "expect": {"verdict": "yes"}},
    ]
    (tmp_path / "car_insurance").mkdir()
    (tmp_path / "car_insurance" / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    results = domains.score(verus, tmp_path)
    summary = summarize(results, {}, None)
    assert [result.outcome for result in results] == ["right", "wrong", "abstained"]
    assert (summary.cases, summary.task_accuracy, summary.by_tag["x"].wrong) == (3, 0.5, 1)
    assert "- b: wrong. Missed verdict" in markdown(summary, results[1:])
    assert len(domains.score(verus, tmp_path, limit=2)) == 2


def test_the_wilson_interval():
    assert wilson(45, 50) == pytest.approx((0.786, 0.957), abs=0.001)


@pytest.fixture
def file(tmp_path):
    items = [
        {"id": n, "context": f"Text {n // 3}.", "question": f"Q{n}?", "options": ["A) Yes", "B) No"], "answer": "A"}
        for n in range(99)
    ]
    (tmp_path / "set.json").write_text(json.dumps(items))
    return tmp_path / "set.json"


def test_no_context_is_in_both_parts_and_the_seed_decides(file):
    final, tuning = (benchmarks.select(file, part, 0) for part in ("final", "tuning"))
    assert len(final) == 50
    assert {item.context for item in final}.isdisjoint(item.context for item in tuning)
    assert final == benchmarks.select(file, "final", 0) != benchmarks.select(file, "final", 1)


def test_a_context_that_cannot_be_formalized_abstains_and_never_sees_its_questions(llm, verus, file):
    llm.respond = lambda prompt: "Answer: A"
    results = benchmarks.score(verus, benchmarks.select(file, "final", 0)[:3], "both")
    assert [(result.outcome, result.executed) for result in results] == [("abstained", False)] * 3
    assert not any("A) Yes" in prompt for prompt in llm.prompts)


def test_the_baseline_is_scored_by_its_last_line_and_resumes_for_free(llm, verus, file):
    items = benchmarks.select(file, "all", 0)[:3]
    replies = dict(
        zip((item.question for item in items), ["Answer: B? Answer: A", "Answer: **B**", "Hm."], strict=True)
    )
    llm.respond = lambda prompt: next(reply for question, reply in replies.items() if question in prompt)
    for _ in range(2):
        assert [result.outcome for result in benchmarks.score_alone(verus, items)] == ["right", "wrong", "abstained"]
    assert len(llm.prompts) == 3


def test_a_benchmark_with_a_repeated_id_is_refused(tmp_path):
    item = {"id": 1, "context": "c", "question": "q", "options": ["A) a"], "answer": "A"}
    (tmp_path / "twice.json").write_text(json.dumps([item, item]))
    with pytest.raises(InputError, match="one id"):
        benchmarks.select(tmp_path / "twice.json", "all", 0)
