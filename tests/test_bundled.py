"""The bundled assistants, with no model set up."""

import re

import pytest

from verus_agent.store.bundled import bundled_notes

STARTERS = [(name, starter) for name, notes in bundled_notes().items() for starter in notes.starters]


@pytest.mark.parametrize(("name", "starter"), STARTERS)
def test_each_starter_and_its_why_are_answered_in_plain_words(verus, name, starter):
    chat = verus.chat(name)
    for answer in (chat.ask(starter), chat.ask("why?")):
        assert answer.status == "answered", answer.text
        assert not re.search(r"\(\)|\w_\w|=>|=<|~", answer.text)


@pytest.mark.parametrize("name", bundled_notes())
def test_each_rule_quotes_its_document_and_the_checks_find_nothing(verus, name):
    kb = verus.kb(name)
    assert all(kb.passage(rule.passage).source == "source.md" for rule in kb.rules)
    assert not [finding for finding in (*kb.report.findings, *verus.engine.audit(kb)) if finding.severity != "advice"]


def test_a_whole_dialogue(verus):
    chat = verus.chat("car_insurance")

    refused = chat.ask("I'm 17 and drive a truck worth 20k. Can I get a policy?")
    assert refused.verdict == "no"
    assert '"Every applicant must be at least 18 years old." (§2)' in refused.text
    assert "Understood: age 17 · car type Truck · car value €20,000" in refused.text

    assert chat.ask("what if I were 25").text.startswith(
        "Supposing age 25, it depends on one thing: how many years have you held your licence?"
    )

    cheapest = chat.ask("three. and what's the cheapest car to insure then?")
    assert (cheapest.steps[0].verdict, cheapest.value) == ("yes", "Sedan")
    assert "€206.00 a year" in cheapest.text

    why = chat.ask("why?").text
    for part in ("1% of the car's value", "= 206", '"Sedan | 1.03" (§4, table)', "€220.00", "€230.00"):
        assert part in why
