"""What the page's controls send, and what a faulty page might, over the real socket."""

import pytest

from tests.ui.client import Person

FARM = b"""vocabulary V {
    type Animal
    type Pen := {1..3}
    [the weight of an animal (kilograms)] weight : Animal -> Real  // input
    [the pen in use] pen : () -> Pen  // input
    [the day of the sale] sale : () -> Date  // input
    [an animal is heavy] heavy : Animal -> Bool  // derived
}
theory T:V {
    [An animal over 100 kg is heavy.]
    !a in Animal: heavy(a) <=> weight(a) > 100.
    [Pen 3 is shut from 2027.]
    sale() >= #2027-01-01 => pen() ~= 3.
}"""


@pytest.fixture
def tab(app):
    with Person(app).open("car_insurance") as opened:
        yield opened


def call(tab, **payload):
    return tab.call("verus_call", payload)


def test_every_kind_of_input_has_its_control_and_can_be_set(tab):
    tab.say("", files=[("farm.idp", FARM)])
    case = call(tab, kind="case")
    assert {row["term"]: row["field"]["control"] for row in case["others"]} == {"pen()": "select", "sale()": "date"}
    assert [blank["symbol"] for blank in case["blank_inputs"] + case["blank_outcomes"]] == ["weight", "heavy"]

    tab.say("Weight", request={"kind": "set", "term": "weight", "arguments": ["Old Bess"], "value": 120.5})
    tab.say("Sale", request={"kind": "set", "term": "sale()", "value": "2027-02-01"})
    asked = tab.say("Heavy?", request={"kind": "outcome", "term": "heavy", "arguments": ["Old Bess"]})
    assert asked["metadata"]["answer"]["verdict"] == "yes"
    assert (
        tab.say("Pen", request={"kind": "set", "term": "pen()", "value": 3})["metadata"]["answer"]["status"]
        == "conflict"
    )
    assert call(tab, kind="case")["conflict"]


@pytest.mark.parametrize(
    "request_",
    [
        "why",
        {"kind": "nothing"},
        {"kind": "set", "term": "age()"},
        {"kind": "set", "term": "age()", "value": [1]},
        {"kind": "set", "term": "age()", "value": float("inf")},
        {"kind": "set", "term": "age()", "value": "1 | true"},
        {"kind": "set", "term": "age() = 3 | age()", "value": 1},
        {"kind": "set", "term": "car_type()", "value": "Tank"},
        {"kind": "explain", "term": "nothing()"},
        {"kind": "build", "name": "never_uploaded"},
        {"kind": "use", "kb": "nobody/nothing"},
    ],
    ids=str,
)
def test_a_faulty_request_is_explained_and_changes_nothing(tab, request_):
    reply = tab.say("From a control", request=request_)
    assert reply["output"] and "Something went wrong" not in reply["output"]
    assert call(tab, kind="case")["said"] == []


def test_a_path_on_the_server_is_not_a_knowledge_base(tab, app):
    (app.folder / "private.idp").write_bytes(FARM)
    for kind in ("document", "review", "export"):
        assert "has no knowledge base" in call(tab, kind=kind, kb="private.idp")["error"]


def test_a_refused_form_does_not_repeat_the_key(tab):
    refusal = call(tab, kind="connect", base_url="not a URL", model="any", key="top-secret")
    assert "base url is not valid" in refusal["error"] and "top-secret" not in refusal["error"]


def test_turns_sent_at_once_are_taken_in_order(tab):
    for age in range(20, 25):
        tab.send("Age", request={"kind": "set", "term": "age()", "value": age})
    assert [str(age) in tab.reply()["output"] for age in range(20, 25)] == [True] * 5
    assert [row["value"] for row in call(tab, kind="case")["said"]] == [24]


def test_only_a_number_of_the_rules_makes_a_turn_a_correction(tab):
    assert "Shall I correct" in tab.say("The minimum age is 21, not 18")["output"]
    tab.say("I am 18")
    assert "Shall I correct" not in tab.say("The age is 21, not 18")["output"]
