import pytest

from tests.ferry import FERRY
from verus_agent.logic import Answer, Bounds, Chart, Coverage, KnowledgeBase, Passage, Query, Reason, Report, Symbol
from verus_agent.wording import Words, lead
from verus_agent.wording.cautions import cautions
from verus_agent.wording.formulas import UNREADABLE, be
from verus_agent.wording.numbers import amount
from verus_agent.wording.reply import finish


@pytest.fixture(scope="module")
def words(engine):
    return Words(engine.load(FERRY))


@pytest.mark.parametrize(
    ("number", "unit", "text"),
    [
        (20000, "euros", "€20,000"),
        (3.5, "dollars per hour", "$3.50 an hour"),
        (-2.25, "GBP", "-£2.25"),
        (1 / 3, None, "about 0.333"),
        (24.996, None, "about 25"),
        (1, "months", "1 month"),
        (1, "inches", "1 inch"),
        (12.5, "percent", "12.5%"),
        (2026, None, "2026"),
        (0.00004, "grams", "0.00004 grams"),
        (0, "km", "0 km"),
    ],
)
def test_numbers_are_written_as_people_write_them(number, unit, text):
    assert amount(number, unit) == text


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("age() > 60", "the age of the passenger is more than 60 years"),
        ("~(fare() =< 12.5)", "the fare is more than €12.50"),
        ("~alone()", "the passenger cannot travel alone"),
        ("~(~rough())", "the sea is rough"),
        ("rough() => deck() ~= Sun_Deck", "if the sea is rough, then the deck is not Sun Deck"),
        ("brings(Bicycle)", "the passenger brings Bicycle"),
        ("!b in Bag: brings(b)", "for every bag, the passenger brings that bag"),
        ("fare() = (1.0 / 4.0)", "the fare is €0.25"),
        ("~(rough() | alone())", "the sea is not rough and the passenger cannot travel alone"),
        ("~(rough() & alone())", "it is not true at once that the sea is rough and the passenger can travel alone"),
        ("sum{{price(d) | d in Deck}} > 3", "the total of the price of that deck over each deck is more than 3"),
        ("deck() = Lower | deck() = Upper", "the deck is Lower or Upper"),
        ("age( > ]", UNREADABLE),
    ],
)
def test_formulas_are_read_aloud(words, formula, text):
    assert words.formula(formula) == text


def test_an_open_end_is_not_passed_off_as_reached(words):
    assert words.span("age()", Bounds(min=2, max=5)) == "from 2 to 5 years"
    assert words.span("age()", Bounds(min=2, max=5, max_open=True)) == "at least 2 years and less than 5 years"
    assert words.span(None, Bounds(min="2026-01-31", min_open=True)) == "after 31 January 2026"


def test_the_lead_is_the_text_without_its_added_lines():
    answer = Answer(text="No.", verdict="no", reasons=(Reason(kind="rule", text="a\nb"),), understood=("x",))
    assert finish(answer).text == 'No.\n"a\nb"\nUnderstood: x'
    assert lead(finish(answer)) == "No."


def test_an_answer_near_a_left_out_passage_or_on_a_flagged_rule_says_so(words):
    report = Report(coverage=(Coverage(passage="p", status="left_out", symbols=("fare",)),))
    kb = words.kb.model_copy(update={"report": report, "passages": (Passage(id="p", text="Groups may haggle."),)})
    flagged = Reason(kind="rule", text="Ages are not negative.", flags=("assumed",))
    first, second = cautions(kb, Answer(query=Query(task="propagate", term="fare()"), reasons=(flagged,)))
    assert "common sense" in first
    assert "Groups may haggle." in second
    assert cautions(kb, Answer(query=Query(task="propagate", formula="alone()"))) == []


def test_a_closed_set_is_said_once(words):
    facts = {"brings(Suitcase)": False, "brings(Bicycle)": True, "deck()": "Lower"}
    assert words.facts(facts) == ["the passenger brings only Bicycle", "deck Lower"]


def test_a_meaning_that_is_a_clause_takes_no_article():
    symbol = Symbol(name="wait", result="Int", meaning="how long the parcel has waited", unit="days")
    assert Words(KnowledgeBase(code="", symbols=(symbol,))).statement("wait()", 3).startswith("how long")


def test_a_chart_in_plain_text_keeps_every_digit():
    chart = Chart(x_label="Size", y_label="Price", points=((1500000.0, 1234567.5), (2, None)))
    assert finish(Answer(chart=chart)).text.split() == ["Size", "Price", "1,500,000", "1,234,567.5", "2", "–"]


@pytest.mark.parametrize(
    ("subject", "verb"),
    [
        ("the weekly working hours", "are"),
        ("the years with a permit", "are"),
        ("the number of guests", "is"),
        ("the bonus", "is"),
        ("the excess", "is"),
        ("Charles", "is"),
    ],
)
def test_the_verb_agrees_with_the_head_of_its_subject(subject, verb):
    assert be(subject) == verb


def test_half_a_cent_rounds_up():
    assert [amount(number, "euros") for number in (6.975, 8.775)] == ["about €6.98", "about €8.78"]
