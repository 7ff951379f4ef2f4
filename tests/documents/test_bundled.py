"""The bundled knowledge bases agree with their documents and their notes, and decide as those documents say."""

from pathlib import Path

import pytest

from tests.documents.samples import passages
from verus_agent.logic import Notes, Query

STORE = Path(__file__).parents[2] / "kb_store"
TRUCK = {"car_type()": "Truck", "car_value()": 20000}
SOBER = {"under_influence()": False, "racing()": False, "commercial_use()": False}


def load(engine, name):
    return engine.load((STORE / name / "kb.idp").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["car_insurance", "bmi"])
def test_every_rule_quotes_a_passage_and_every_symbol_has_notes(engine, name):
    kb = load(engine, name)
    notes = Notes.model_validate_json((STORE / name / "notes.json").read_bytes())
    source = passages("source.md", (STORE / name / "source.md").read_bytes())
    assert {rule.text for rule in kb.rules} <= {passage.text for passage in source}
    assert set(notes.symbols) == {symbol.name for symbol in kb.symbols}
    for symbol in kb.symbols:
        note = notes.symbols[symbol.name]
        assert bool(note.question) == (symbol.role == "input")
        assert bool(note.says and note.says_not) == (symbol.result == "Bool")


def test_eligibility(engine):
    kb = load(engine, "car_insurance")

    def eligible(facts):
        return engine.solve(kb, Query(task="propagate", formula="eligible()", facts=TRUCK | facts))

    minor, adult = eligible({"age()": 17}), eligible({"age()": 25})
    assert minor.verdict == "no"
    assert [r.text for r in minor.reasons if r.kind == "rule"] == ["Every applicant must be at least 18 years old."]
    assert (adult.verdict, list(adult.needs)) == ("depends", ["licence_years()"])
    assert eligible({"age()": 25, "licence_years()": 3}).verdict == "yes"


def test_the_cheapest_car(engine):
    query = Query(task="optimize", term="premium()", direction="min", facts={"car_value()": 20000})
    answer = engine.solve(load(engine, "car_insurance"), query)
    assert (answer.value, answer.scenarios[0]["car_type()"]) == (206, "Sedan")


@pytest.mark.parametrize(
    ("name", "term", "facts", "value"),
    [
        (
            "car_insurance",
            "amount_to_pay()",
            TRUCK | {"claim_free_years()": 5, "garage()": True, "mileage()": 10000},
            172.5,
        ),
        ("car_insurance", "payout()", TRUCK | SOBER | {"age()": 24, "damage()": 25000}, 19500),
        ("car_insurance", "payout()", {"racing()": True}, 0),
        ("bmi", "category()", {"height()": 2, "weight()": 100}, "Overweight"),
        ("bmi", "risk()", {"height()": 1.6, "weight()": 90}, "Severe"),
    ],
)
def test_values(engine, name, term, facts, value):
    assert engine.solve(load(engine, name), Query(task="propagate", term=term, facts=facts)).value == value
