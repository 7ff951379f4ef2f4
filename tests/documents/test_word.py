"""DOCX."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from tests.documents.samples import LONG, RULES, lines, passages, saved


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            table.cell(y, x).text = text
    return table


def test_a_document_gives_the_passages_of_its_markdown():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Rowing club rules", 0)
    document.add_heading("1. Members")
    document.add_paragraph(LONG)
    document.add_paragraph("A member may take out a boat if:")
    for text in ("they can swim, and", "they have passed one of these:"):
        document.add_paragraph(text, "List Bullet")
    for text in ("the river test", "the lake test"):
        document.add_paragraph(text, "List Bullet 2")
    document.add_heading("2. Fees")
    add_table(
        document, [["Boat", "Fee (€)", "Deposit (€)"], ["Single scull", "12,50", "100"], ["Coxed four", "30", "250"]]
    )
    for text in ("Fees are due in advance.", "Juniors pay half."):
        document.add_paragraph(text, "List Number")
    expected = [passage.model_copy(update={"source": "a.docx"}) for passage in passages("a.md", RULES)]
    assert list(passages("a.docx", saved(document))) == expected


def test_tracked_changes_are_read_as_accepted():
    document = docx.Document()
    document.element.body.insert(
        0,
        parse_xml(
            f"""<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">The age is </w:t></w:r>
            <w:del><w:r><w:delText>18</w:delText></w:r></w:del><w:ins><w:r><w:t>21</w:t></w:r></w:ins>
            <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r></w:p>"""
        ),
    )
    assert lines("a.docx", saved(document)) == ["The age is 21¹"]


def test_a_merged_cell_belongs_to_each_of_its_rows():
    document = docx.Document()
    table = add_table(document, [["Boat", "Day", "Fee"], ["Scull", "Monday", "5"], ["", "Sunday", "8"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    assert lines("a.docx", saved(document))[1] == "Boat: Scull | Day: Sunday | Fee: 8"


def math(**parts):
    """OMML for each part: a text, or what this function made."""
    return "".join(
        f"<m:{name}>{part if part.startswith('<m:') else run(part)}</m:{name}>" for name, part in parts.items()
    )


def run(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


HALF = math(f=math(num="1", den="2"))


def sentence(before, xml, after):
    document = docx.Document()
    paragraph = document.add_paragraph(before)
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    paragraph.add_run(after)
    return lines("a.docx", saved(document))


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (HALF, "1/2"),
        (run("2") + HALF, "2 1/2"),
        (HALF + run("x"), "(1/2)x"),
        (math(f=math(num="a+b", den="2c")), "(a+b)/(2c)"),
        (math(f=math(num="a", den=HALF)), "a/(1/2)"),
        (math(sSup=math(e="10", sup="3")) + run("5"), "10^3 5"),
        (math(sSup=math(e=math(d=math(e="1+r")), sup="n-1")), "(1+r)^(n-1)"),
        (math(f=math(num="w", den=math(sSup=math(e="h", sup="2")))), "w/(h^2)"),
        (math(rad=math(deg="", e="a+b")), "√(a+b)"),
        (math(rad=math(deg="3", e="a")), "a^(1/3)"),
        (math(nary='<m:naryPr><m:chr m:val="∑"/></m:naryPr>' + math(sub="i=1", sup="n", e="x")), "∑_(i=1)^n (x)"),
        (math(func=math(fName="max", e=math(d=math(e="a, b")))), "max(a, b)"),
        (math(eqArr=math(e="a=1") + math(e="b=2")), "a=1; b=2"),
    ],
)
def test_an_equation_keeps_its_structure(equation, text):
    assert sentence("Pay ", math(oMath=equation), " now.") == [f"Pay {text} now."]


def test_a_fraction_does_not_join_the_number_before_it():
    assert sentence("Pay 1", math(oMath=HALF), " times.") == ["Pay 1 1/2 times."]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('<w:sym w:font="Symbol" w:char="F0B3"/>', "≥"),
        ('<w:sym w:font="Symbol" w:char="00B4"/>', "×"),
        ('<w:sym w:font="Wingdings" w:char="F0FB"/>', "✗"),
        ('<w:sym w:font="Wingdings" w:char="F021"/>', "\ufffd"),
        ('<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>\uf0a3</w:t>', "≤"),
        ('<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>£</w:t>', "≤"),
        ('<w:rPr><w:rFonts w:ascii="Segoe UI Symbol"/></w:rPr><w:t>£</w:t>', "£"),
        ('<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>n+1</w:t>', "^(n+1)"),
        ('<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-3</w:t>', "⁻³"),
        ('<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>nd</w:t>', "nd"),
        ('<w:object><OLEObject ProgID="Equation.3"/></w:object>', "(an equation that was not read)"),
    ],
)
def test_a_sign_is_read_as_it_is_shown(content, text):
    assert sentence("Take 2", f"<w:r>{content}</w:r>", " here.") == [f"Take 2{text} here."]


def test_a_row_across_the_table_leads_the_rows_below_it():
    document = docx.Document()
    rows = [["Boat", "Crew"], ["River", ""], ["Scull", "one"], ["Lake", ""], ["Eight", "Eight"], ["Ask first.", ""]]
    table = add_table(document, rows)
    for y in (1, 3, 5):
        table.cell(y, 0).merge(table.cell(y, 1))
    expected = ["River • Boat: Scull | Crew: one", "Lake • Boat: Eight | Crew: Eight", "Ask first."]
    assert lines("a.docx", saved(document)) == expected


def test_a_picture_in_a_cell_is_read_by_its_description():
    document, picture = docx.Document(), io.BytesIO()
    Image.new("L", (8, 8)).save(picture, "PNG")
    table = add_table(document, [["Boat", "Cox"], ["Four", ""], ["Scull", ""]])
    tick, _ = (table.cell(y, 1).paragraphs[0].add_run().add_picture(picture) for y in (1, 2))
    tick._inline.docPr.set("descr", "Yes")
    assert lines("a.docx", saved(document)) == ["Boat: Four | Cox: Yes", "Boat: Scull | Cox: (picture)"]
