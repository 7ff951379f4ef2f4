"""Markdown, HTML and plain text, and what a passage is in any format."""

import textwrap

import pytest

from tests.documents.samples import LONG, RULES, lines, passages
from verus_agent.documents import decode_text, passage_id, read_documents
from verus_agent.documents.limits import MAX_PASSAGE
from verus_agent.logic import Upload


def test_passages_keep_their_number_lead_in_and_columns():
    lead = "§1 A member may take out a boat if:"
    assert lines("rules.md", RULES) == [
        f"§1 {LONG}",
        lead,
        f"{lead} • they can swim, and",
        f"{lead} • they have passed one of these:",
        f"{lead} • they have passed one of these: • the river test",
        f"{lead} • they have passed one of these: • the lake test",
        "§2 Boat: Single scull | Fee (€): 12.50 | Deposit (€): 100",
        "§2 Boat: Coxed four | Fee (€): 30 | Deposit (€): 250",
        "§2(1) Fees are due in advance.",
        "§2(2) Juniors pay half.",
    ]
    row = passages("rules.md", RULES)[6]
    assert (row.text, row.kind, row.headings) == ("Single scull | 12.50 | 100", "row", ("Rowing club rules", "2. Fees"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, line_end):
    text = RULES + "\nThe café’s “crème” costs £2.\n"
    assert passages("a.md", text.replace("\n", line_end).encode(encoding)) == passages("a.md", text)


def test_another_script_in_a_legacy_encoding():
    text = "Каждый член клуба должен уметь плавать и платить взнос до начала сезона."
    assert decode_text(Upload("a.txt", text.encode("cp1251"))) == text


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("---\ntitle: Rules\n---\nPay **now**.", ["Pay now."]),
        ('See [the fees]({% page "fees/" %}).<!-- draft --> ![logo](a.png)', ["See the fees."]),
        ("The fee is 2*hours*rate if age <18.", ["The fee is 2*hours*rate if age <18."]),
        ("The limit is ~~20~~ 25.", ["The limit is 25."]),
        ("#\u00a0Rules\n\nThe age is\n18 or more.", ["The age is 18 or more."]),
        ("2.5 kg is the limit.", ["2.5 kg is the limit."]),
        (f"{LONG}\x00", [LONG]),
        ("## 2026 fees\n\nPay now.", ["Pay now."]),
        ("## Article 7: Fees\n\nPay now.", ["§7 Pay now."]),
        ("# No dogs\n\n# No cats", ["No dogs", "No cats"]),
        ("**Fees**\n\n**Guests pay €5**\n\nPay now.", ["Guests pay €5", "Pay now."]),
        ("2.1 Bring:\n(a) oars;\n(b) a hat.", ["§2.1 Bring:", "§2.1(a) Bring: • oars;", "§2.1(b) Bring: • a hat."]),
    ],
)
def test_markdown(markdown, expected):
    assert lines("a.md", markdown) == expected


def test_a_typed_i_is_a_letter_only_after_h():
    text = "(a) One.\n(i) Two.\n(ii) Three.\n(h) Four.\n(i) Five."
    assert [passage.number for passage in passages("a.txt", text)] == ["a", "a(i)", "a(ii)", "h", "i"]


@pytest.mark.parametrize("width", [40, 60, 72, 1000])
def test_wrapping_of_plain_text_makes_no_difference(width):
    rules = [f"1. {LONG}", f"2. {LONG} Guests pay 5 euros. Juniors pay 2 euros."]
    text = "FEES\n\n" + "\n".join(textwrap.fill(rule, width) for rule in rules)
    assert [(p.number, p.text, p.headings) for p in passages("a.txt", text)] == [
        (rule[0], rule[3:], ("FEES",)) for rule in rules
    ]


def test_plain_text_with_a_rule_on_each_line():
    rules = ["Members must be able to swim", "Guests pay 5 euros.", "Dogs stay ashore"]
    assert lines("a.txt", "\n".join(rules)) == rules


def test_short_items_of_plain_text_are_no_headings():
    assert lines("a.txt", "Bring:\n\n1. Oars\n\n2. Hats\n\nPay now.")[1:3] == ["§1 Bring: • Oars", "§2 Bring: • Hats"]


@pytest.mark.parametrize("table", ["Boat\tFee\nScull\t12,5", "Boat    Fee\n-----   ---\nScull   12.5"])
def test_tables_in_plain_text(table):
    assert lines("a.txt", table) == ["Boat: Scull | Fee: 12.5"]


def test_html_without_what_surrounds_the_text():
    page = """<title>Club</title><nav>Home</nav><script>go()</script><h2>3 Boats</h2>
        <div>The shed is 20 m<sup>2</sup>.<p hidden>Old</p></div><ol type="a" start="2"><li>Lock
        it.</ol><table><tr><th rowspan=2>Boat<th colspan=2>Fee<tr><th>Day<th>Week
        <tr><td>Scull<td>5<td>20</table><footer>Contact us</footer>"""
    assert lines("a.html", page) == [
        "§3 The shed is 20 m².",
        "§3(b) Lock it.",
        "§3 Boat: Scull | Fee Day: 5 | Fee Week: 20",
    ]


def test_a_long_paragraph_is_split_between_sentences():
    text = " ".join([LONG] * 12)
    pieces = [passage.text for passage in passages("a.md", text)]
    assert " ".join(pieces) == text
    assert all(len(piece) <= MAX_PASSAGE and piece.endswith("waiting.") for piece in pieces)


def test_ids_survive_a_revision_but_not_a_change_of_lead_in():
    before = passages("a.md", RULES)
    after = passages("b.md", "Be kind.\n\n" + RULES.replace("may take", "may not take"))
    kept = {passage.id for passage in before} & {passage.id for passage in after}
    assert kept == {passage.id for passage in (before[0], *before[6:])}
    assert before[0].id == passage_id(LONG)


def test_several_files_are_read_as_one_with_unique_ids():
    read = read_documents([Upload("a.md", b"Pay now.\n\nPay now."), Upload("b.txt", b"Pay now.")])
    assert [passage.source for passage in read] == ["a.md", "a.md", "b.txt"]
    assert len({passage.id for passage in read}) == 3


def test_marks_that_are_not_markup_stay_as_typed():
    typed = "Pay 2*base*rate, <b>or</b> $5 at ![the desk](http://example.org/desk.png) _now_."
    assert lines("a.txt", typed) == [typed]
    assert lines("a.md", "Pay 2*base*rate, or `3*base*rate` late.") == ["Pay 2*base*rate, or 3*base*rate late."]


@pytest.mark.parametrize(
    "typed",
    [
        "Pay if income<limit and age>18.",
        "Pay if a<b and c>d, or if x<p or y=2 and z>1.",
        "A claim needs <age>, <time> and <the full name>.",
        "<address> is where the bill goes.",
        "Give the <title> and the <script> to us.",
        "> 65 years: free.",
        ">= 3 boats: half price.",
    ],
)
def test_comparisons_and_placeholders_in_markdown_stay_as_typed(typed):
    assert lines("a.md", typed + "\n\nPay **now**.") == [typed, "Pay now."]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('Pay <b>if</b> a<b and <span class="x">c>d</span>.', ["Pay if a<b and c>d."]),
        ("Write to <desk@example.org> or `<name>` or \\<name>.", ["Write to desk@example.org or <name> or <name>."]),
        ("<details open><summary>Dogs?</summary>No.</details>", ["Dogs?", "No."]),
        ("> Return it within\n> 30 days.", ["Return it within 30 days."]),
        ("> 65: free.\n\n> Be kind.", ["> 65: free.", "Be kind."]),
        ("| A | B |\n|-|-|\n| x<y | ![Yes](y.png)<br>now |", ["A: x<y | B: Yes now"]),
    ],
)
def test_markup_beside_typed_signs_is_still_markup(markdown, expected):
    assert lines("a.md", markdown) == expected


@pytest.mark.parametrize(
    ("icon", "text"),
    [
        ('<img src="y.png" alt="Yes">', "Yes"),
        ("<svg><title>Included</title><path/></svg>", "Included"),
        ('<span role="img" aria-label="No"></span>', "No"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<i class="bi icon-cross"></i><span class="sr-only">No</span>', "No"),
        ('<input type="checkbox" checked>', "☑"),
        ('<font face="Wingdings">û</font>', "✗"),
        ('<img src="y.png">', "(picture)"),
    ],
)
def test_an_icon_in_a_cell_is_read_by_its_label(icon, text):
    assert lines("a.html", f"<table><tr><th>Boat<th>Cox<tr><td>Four<td>{icon}</table>") == [f"Boat: Four | Cox: {text}"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<button>Dogs?</button><div>Yes.</div><button>Print</button>", ["Dogs?", "Yes."]),
        ("<button aria-controls=a>Dogs</button><p id=a hidden>Yes.<p hidden>Old.", ["Dogs", "Yes."]),
        ('<button class="accordion">Dogs</button><div style="display:none">Yes.</div>', ["Dogs", "Yes."]),
        ("<h3><button aria-expanded=false>3. Dogs</button></h3><div hidden>Yes.</div>", ["§3 Yes."]),
        ("<p>Press <button>Cancel</button> in time.", ["Press Cancel in time."]),
        ('<img alt="Logo"><p>Age <img alt="≥"> 18.', ["Age ≥ 18."]),
        ("<p>Age <span style='font-family:Symbol'>³</span> 18.", ["Age ≥ 18."]),
        ("<p>Pay (1+r)<sup>n</sup> on the 1<sup>st</sup>.", ["Pay (1+r)^n on the 1st."]),
        ("<p>Pay <math><mfrac><mi>w</mi><msup><mi>h</mi><mn>2</mn></msup></mfrac></math> now.", ["Pay w/(h^2) now."]),
    ],
)
def test_html_that_is_more_than_plain_text(html, expected):
    assert lines("a.html", html) == expected


def test_a_number_that_wrapping_puts_in_front_opens_no_item_in_plain_text():
    text = (
        "1. A member who is late with a boat\npays a fee that is never above EUR\n250. It is due in a period of 10-\n"
    )
    joined = text[3:].replace("-\n", "-").replace("\n", " ")
    assert lines("a.txt", text + "15 days.\n2. Be kind.") == [f"§1 {joined}15 days.", "§2 Be kind."]


def test_a_band_may_stand_above_each_copy_of_the_header():
    parts = (f"<tr><th colspan=2>{band}<tr><th>Boat<th>Fee<tr><td>Four<td>5" for band in ("River", "Lake"))
    assert lines("a.html", "<table>" + "".join(parts)) == ["River • Boat: Four | Fee: 5", "Lake • Boat: Four | Fee: 5"]
