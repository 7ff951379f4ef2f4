from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verus_agent.logic import Symbol
from verus_agent.understand.quantities import convert, find_quantities, unit_of


def found(text):
    return [(quantity.value, quantity.unit) for quantity in find_quantities(text, date(2026, 3, 1))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("worth 20k", [(20000, None)]),
        ("$1,500, or €20.000", [(1500, "USD"), (20000, "EUR")]),
        ("$1.2m", [(1200000, "USD")]),
        ("three thousand dollars for six years", [(3000, "USD"), (6, "year")]),
        ("a hundred and five square metres", [(105, "meter**2")]),
        ("twenty-one, three point five", [(21, None), (3.5, None)]),
        ("between two and five", [(2, None), (5, None)]),
        ("half a hectare", [(0.5, "hectare")]),
        ("a quarter of a million", [(250_000, None)]),
        ("three quarters of an hour", [(0.75, "hour")]),
        ("an hour and a half", [(1.5, "hour")]),
        ("two and a half days", [(2.5, "day")]),
        ("a 2-hour slot", [(2, "hour")]),
        ("2 hours 30 minutes", [(2.5, "hour")]),
        ("5 ft 6 and 150 lbs", [(5.5, "foot"), (150, "pound")]),
        ("5'6\" tall", [(5.5, "foot")]),
        ("1m80", [(1.8, "meter")]),
        ("im 2 m 90 kg", [(2, "meter"), (90, "kilogram")]),
        ("1,80 m", [(1.8, "meter")]),
        ("-5 °C, 30 km/h, 12%", [(-5, "degC"), (30, "kilometer/hour"), (12, "percent")]),
        ("10-20 boxes", [(10, None), (20, None)]),
        ("£500 a month", [(500, "GBP/month")]),
        ("at 3:30 pm", [(15.5, "o'clock")]),
        ("on 31 January 2026 or March 2nd", [("2026-01-31", "date"), ("2026-03-02", "date")]),
        ("2026-02-03, tomorrow", [("2026-02-03", "date"), ("2026-03-02", "date")]),
        ("a box for Room12", []),
    ],
)
def test_finds_quantities(text, expected):
    assert found(text) == expected


def test_a_quantity_knows_its_words():
    text = "I paid $1,500 a year for it"
    [quantity] = find_quantities(text)
    assert text[quantity.start : quantity.end] == "$1,500 a year"


def test_words_that_may_be_no_number_are_weak():
    assert [q.weak for q in find_quantities("which one, a day, the first, one hour")] == [True, True, True, False]


def test_a_date_in_digits_keeps_both_readings():
    [quantity] = find_quantities("3/4/2026")
    assert (quantity.value, quantity.other) == ("2026-04-03", "2026-03-04")


@pytest.mark.parametrize(
    ("value", "unit", "to_unit", "expected"),
    [
        (175, "cm", "metres", 1.75),
        (150, "minute", "hours", 2.5),
        (0.5, "hectare", "square metres", 5000),
        (86, "°F", "degrees Celsius", 30),
        (500, "USD/month", "dollars per year", 6000),
        (10, "mph", "km/h", 16.09344),
        (20, "pounds", "£", 20),
        (7, None, "points", 7),
        (7, "boxes", "points", 7),
        (7, "kg", "points", None),
        (7, "kg", "metres", None),
        (7, "USD", "euros", None),
    ],
)
def test_converts(value, unit, to_unit, expected):
    assert convert(value, unit, to_unit) == expected


def test_a_period_on_a_bare_number_is_converted():
    [quantity] = find_quantities("3,500 a month")
    assert quantity.to("EUR/year") == 42000


@pytest.mark.parametrize(("said", "unit"), [("7 hours a day", "hour/week"), ("20 euros an hour", "EUR/month")])
def test_a_daily_or_hourly_rate_is_not_spread_over_the_calendar(said, unit):
    [quantity] = find_quantities(said)
    assert quantity.to(unit) is None


def test_the_meaning_can_give_the_period():
    assert unit_of(Symbol(name="pay", result="Real", meaning="the annual pay", unit="euros")) == "EUR/year"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"0159,./-:$'k m", "one ", "half ", "a ", "ft ", "may ", "pm", "point ", "th"])))
def test_quantities_never_overlap(parts):
    text = "".join(parts)
    edges = [edge for quantity in find_quantities(text) for edge in (quantity.start, quantity.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("said", "unit", "expected"),
    [("two weeks", "nights", 14), ("3 days", "working days", 3), ("two weeks", "working days", None)],
)
def test_weeks_are_not_counted_as_nights_or_working_days(said, unit, expected):
    [quantity] = find_quantities(said)
    assert quantity.to(unit_of(Symbol(name="stay", result="Int", unit=unit))) == expected
