"""PDF, written by ReportLab and printed by Chromium."""

import io
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle, getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.documents.samples import LONG, RULES, lines, passages
from verus_agent.errors import InputError

BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=6)
CLAUSES = [f"Clause {number} says this. {LONG} {LONG}".replace(". A", ", a") for number in range(40)]


def decorate(canvas, _):
    canvas.setFont("Helvetica", 10)
    canvas.drawString(72, 800, "Rowing club rules, edition 3")
    canvas.drawString(72, 50, f"Rules, sheet {canvas.getPageNumber()}")
    canvas.saveState()
    canvas.rotate(45)
    canvas.drawString(400, 100, "DRAFT")
    canvas.restoreState()


def typeset(story, columns=1, on_page=decorate):
    file = io.BytesIO()
    width = 450 / columns
    frames = [platypus.Frame(72 + width * column, 72, width, 700) for column in range(columns)]
    platypus.BaseDocTemplate(file, pageTemplates=[platypus.PageTemplate(frames=frames, onPage=on_page)]).build(story)
    return file.getvalue()


def bare(story):
    return typeset(story, on_page=lambda *_: None)


def drawn(pages, **options):
    """Each page is its lines, or None for a scan."""
    canvas = Canvas(None, **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
        for index, line in enumerate(page or []):
            canvas.drawString(72, 780 - 14 * index, line)
        canvas.showPage()
    return canvas.getpdfdata()


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("alignment", [0, 4], ids=["ragged", "justified"])
def test_paragraphs_are_rejoined_across_pages_without_headers_and_footers(columns, alignment):
    style = ParagraphStyle("clause", BODY, alignment=alignment)
    heading = platypus.Paragraph("4. Late fees", getSampleStyleSheet()["Heading2"])
    read = passages("a.pdf", typeset([heading, *(platypus.Paragraph(text, style) for text in CLAUSES)], columns))
    assert [passage.text for passage in read] == CLAUSES
    assert {(passage.number, passage.headings) for passage in read} == {("4", ("4. Late fees",))}
    assert read[0].page == 1
    assert read[-1].page > 2


@pytest.mark.parametrize("style", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black")]], ids=["unruled", "ruled"])
@pytest.mark.parametrize("repeat", [0, 1], ids=["one header", "repeated header"])
def test_a_table_keeps_its_columns_across_pages(style, repeat):
    rows = [[f"Boat {number}", str(number * 3), "in stock"] for number in range(90)]
    table = platypus.Table([["Name", "Fee", "State"], *rows], repeatRows=repeat, style=style)
    assert lines("a.pdf", typeset([table])) == [f"Name: {a} | Fee: {b} | State: {c}" for a, b, c in rows]


def test_a_hyphen_at_the_end_of_a_line_goes_unless_it_joins_words():
    page = ["Any time is fine for a mem-", "ber who works part-", "time at the club."]
    assert lines("a.pdf", drawn([page])) == ["Any time is fine for a member who works part-time at the club."]


def test_separate_lines_stay_separate():
    page = ["Members must be able to swim a hundred metres.", "Guests pay 5 euros.", "Dogs stay ashore."]
    assert lines("a.pdf", drawn([page])) == page


def test_a_scanned_page_among_others_is_pointed_out():
    assert "Page 2 is a picture" in lines("a.pdf", drawn([["Pay now."], None, ["Row later."]]))[1]


@pytest.mark.parametrize(
    ("pages", "options", "cause"),
    [
        ([None], {}, "scanned"),
        ([[]], {}, "no text"),
        ([["Pay now."]], {"encrypt": "secret"}, "encrypted"),
        ([[]] * 1001, {}, "1,000 pages"),
        ([[LONG[:80]] * 50] * 130, {}, "500,000 characters"),
    ],
)
def test_refusals_name_the_cause(pages, options, cause):
    with pytest.raises(InputError, match=cause):
        lines("a.pdf", drawn(pages, **options))


@pytest.mark.parametrize(
    "style",
    ["", "table {border-collapse: collapse} td, th {border-bottom: 1px solid} tr:nth-child(even) {background: #eee}"],
    ids=["plain", "striped"],
)
def test_a_page_printed_by_a_browser_gives_the_passages_of_its_markdown(tmp_path, style):
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs Chromium")
    page = tmp_path / "rules.html"
    head = f"<meta charset=utf-8><style>{style}</style>"
    page.write_text(head + MarkdownIt().enable("table").render(RULES), encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}/profile"]
    subprocess.run([chromium, *options, f"--print-to-pdf={tmp_path}/rules.pdf", page], check=True, timeout=120)
    assert lines("a.pdf", (tmp_path / "rules.pdf").read_bytes()) == lines("a.md", RULES)


@pytest.mark.parametrize("bullet", ["bulletchar", "circle", "square", "diamond", "rarrowhead", "-"])
def test_a_bullet_list_is_no_table(bullet):
    items = [platypus.Paragraph(text, BODY) for text in ("a hat;", "the oars.")]
    story = [platypus.Paragraph("Bring:", BODY), platypus.ListFlowable(items, bulletType="bullet", start=bullet)]
    assert lines("a.pdf", bare(story)) == ["Bring:", "Bring: • a hat;", "Bring: • the oars."]


def test_signs_and_powers_are_read_as_shown():
    story = [
        platypus.Paragraph("If 18 ≤ age ≠ 20 and x ≥ 2 ✓, pay (1+r)<super>n</super> by the 2<super>nd</super>.", BODY)
    ]
    assert lines("a.pdf", bare(story)) == ["If 18 ≤ age ≠ 20 and x ≥ 2 ✓, pay (1+r)^n by the 2nd."]


def test_ticks_and_crosses_stay_with_their_items():
    assert lines("a.pdf", drawn([["Cover:", "✓   Fire", "✗   Theft"]]))[1:] == ["Cover: • ✓ Fire", "Cover: • ✗ Theft"]


def test_a_number_that_wrapping_puts_in_front_stays_in_its_sentence():
    page = [
        "1. A member who is late with a boat pays the fee that is given in section",
        "4. That fee is due at once and may never be above EUR",
        "250. Loans run for 10-",
        "15 days, and for guests at most",
        "3 days.",
        "2. Boats that are kept in the shed by the river, with their oars and covers",
        "3. Boats that are kept outside",
    ]
    first = " ".join(page[:5]).replace("- ", "-")
    assert lines("a.pdf", drawn([page])) == [f"§{text[0]} {text[3:]}" for text in (first, *page[5:])]


def test_a_band_goes_on_after_a_page_break():
    rows = [[f"Boat {number}", str(number)] for number in range(60)]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SPAN", (0, 1), (1, 1))]
    table = platypus.Table([["Name", "Fee"], ["River", ""], *rows], repeatRows=1, style=style)
    assert lines("a.pdf", typeset([table])) == [f"River • Name: {a} | Fee: {b}" for a, b in rows]
