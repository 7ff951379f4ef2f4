"""The exported classifier and the meaning vectors, on the real model files."""

import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from verus_agent.models.classifier import classify, embed
from verus_agent.models.encoder import vector

ROOT = Path(__file__).parents[2]
TASKS = {"expand", "satisfy", "optimize", "propagate", "explain", "range", "relevance", "entail"}
LABELS = TASKS | {"tell", "again", "change", "nested", "social", "off_topic"}


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def words(text):
    return tuple(re.findall(r"\w+", text.lower()))


@pytest.fixture(scope="module")
def written():
    with (ROOT / "classifiers/data/turns.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Show me two sample ferry crossings.", "expand"),
        ("Is there any way a lorry crosses for free?", "satisfy"),
        ("wich crossing is the cheapest", "optimize"),
        ("I'm 70 and on foot. What is my fare?", "propagate"),
        ("Why do I pay extra for the trailer?", "explain"),
        ("Which sailings could I take?", "range"),
        ("Does the length of my van matter?", "relevance"),
        ("Does every cyclist always pay less than a driver?", "entail"),
        ("My van is six metres long.", "tell"),
        ("and with a caravan?", "again"),
        ("What would I have to change to get the islander rate?", "change"),
        ("For the cheapest sailing, how long is the crossing?", "nested"),
        ("thanks a million", "social"),
        ("Who composed the Four Seasons?", "off_topic"),
    ],
)
def test_each_kind_of_turn_is_recognized(text, label):
    assert classify(text)[0][0] == label


@pytest.mark.parametrize("text", ["", " \n", "\x00", "\udcff", "🙂 你好", "[SEP] [CLS]", "a" * 100_000], ids=range(7))
def test_any_text_gets_a_ranked_distribution_and_a_unit_vector(text):
    labels, probabilities = zip(*classify(text), strict=True)
    assert sorted(labels) == sorted(LABELS)
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1)
    assert np.linalg.norm(embed([text])) == pytest.approx(1, abs=1e-5)


def test_a_question_at_the_end_of_a_long_turn_is_still_read():
    assert classify("I have a van and we travel in June. " * 300 + "Why is the fare so high?")[0][0] == "explain"


def test_the_export_agrees_with_the_trained_model():
    recorded = json_lines(ROOT / "classifiers/agreement.jsonl")
    gaps = [abs(dict(classify(row["text"]))[row["label"]] - row["probability"]) for row in recorded]
    assert np.mean(gaps) < 0.03
    assert all(classify(row["text"])[0][0] == row["label"] for row in recorded if row["probability"] > 0.8)


@pytest.mark.parametrize(
    ("phrase", "meant"), [("lorry", "a heavy truck"), ("what's the bill", "the total price"), ("my puppy", "a dog")]
)
def test_a_phrase_is_nearest_to_what_it_means(phrase, meant):
    descriptions = ["a heavy truck", "the total price", "a dog", "the day of the week", "the passenger's age"]
    assert descriptions[np.argmax(embed(descriptions) @ embed([phrase])[0])] == meant


def test_no_texts_give_no_rows():
    assert embed([]).shape == (0, embed(["one"]).shape[1])


def test_changing_a_result_does_not_change_the_next():
    embed(["deck"])[:] = 0
    assert embed(["deck"]).any()


def test_a_vector_depends_on_neither_its_neighbours_nor_other_threads():
    texts = [f"a crossing with {count} passengers" for count in range(16)]
    together = embed(texts)
    vector.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        apart = np.vstack(list(pool.map(lambda text: embed([text]), texts)))
    np.testing.assert_array_equal(together, apart)


def test_the_data_is_large_varied_and_without_repeats(written):
    assert {row["label"] for row in written} == LABELS
    assert len({row["text"].lower() for row in written}) == len(written) >= 1500
    assert len({row["domain"] for row in written}) >= 30


def test_no_evaluation_question_is_in_the_data(written):
    cases = [case for path in (ROOT / "benchmarks").rglob("cases.jsonl") for case in json_lines(path)]
    asked = {words(turn) for case in cases for turn in case["turns"]}
    assert asked
    phrases = re.split(r"\t|\n| \| ", (ROOT / "classifiers/data/concepts.tsv").read_text(encoding="utf-8"))
    texts = [*(row["text"] for row in written), *(phrase for phrase in phrases if " " in phrase)]
    assert [text for text in texts if words(text) in asked] == []
