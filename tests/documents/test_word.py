"""DOCX."""

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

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
