"""CSV and XLSX, as spreadsheets in different countries save them."""

from datetime import date

import pytest

from tests.documents.samples import lines, passages, saved, workbook
from verus_agent.errors import InputError

EXPECTED = ["Boat: Scull | Fee: 12.5 | From: 2026-01-31", "Boat: Four, coxed | Fee: 1250 | From: 2026-02-01"]


@pytest.mark.parametrize(
    "text",
    [
        'Boat,Fee,From\nScull,12.5,2026-01-31\n"Four, coxed",1250,2026-02-01',
        'Boat, Fee, From\nScull, 12.5, 1/31/2026\n"Four, coxed", "1,250", 2/1/2026\n\n',
        'Boat,Fee,From\nScull,"12,5",31/01/2026\n"Four, coxed",1.250,01/02/2026',
        "Boat;Fee;From\nScull;12,5;31.01.2026\nFour, coxed;1\u00a0250;01.02.2026",
        "sep=|\nBoat|Fee|From\nScull|12.5|2026-01-31\nFour, coxed|1'250|2026-02-01",
        "Fees, all boats\n\nBoat\tFee\tFrom\nScull\t12,5\t2026-01-31\n\nFour, coxed\t1250\t2026/02/01",
        ";Fees;;\n;Printed;2026-01-01;\n;;;\n;Boat;Fee;From\n;Scull;12,5;2026-01-31\n;Boat;Fee;From\n"
        ";Four, coxed;1250;2026-02-01",
    ],
)
def test_separators_spellings_and_title_rows_make_no_difference(text):
    assert lines("fees.csv", text) == EXPECTED


@pytest.mark.parametrize(("cell", "readings"), [("1.250", "1.250 or 1250"), ("01/02/2026", "2026-02-01 or 2026-01-02")])
def test_an_ambiguous_value_is_not_guessed(cell, readings):
    with pytest.raises(InputError, match=f'row 3 has "{cell}", which could be {readings}'):
        lines("fees.csv", f"Boat;Fee\nScull;12\nFour;{cell}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Scull,12\nFour,30", ["Scull | 12", "Four | 30"]),
        ("Boat,2025,2026\nScull,,14", ["Boat: Scull | 2026: 14"]),
        ("Boat,Length\n,(m)\nScull,8", ["Boat: Scull | Length (m): 8"]),
        (",Day,,Week,\nBoat,Min,Max,Min,Max\nScull,1,2,,", ["Boat: Scull | Day Min: 1 | Day Max: 2"]),
        ("Boat;Lanes\nScull;1,2\nFour;1,2,3", ["Boat: Scull | Lanes: 1,2", "Boat: Four | Lanes: 1,2,3"]),
        ("Juniors pay half of each fee.\nBoat,Fee\nScull,5", ["Juniors pay half of each fee.", "Boat: Scull | Fee: 5"]),
        ("A,B\nx,1\ny,2\n\nC,D\nz,3", ["A: x | B: 1", "A: y | B: 2", "C: z | D: 3"]),
    ],
)
def test_shapes_of_tables(text, expected):
    assert lines("a.csv", text) == expected


def test_a_quotation_mark_left_open_is_named():
    with pytest.raises(InputError, match="quotation mark"):
        lines("a.csv", 'Boat,Fee\nScull,5\n"Four,30\nEight,50')


def test_a_workbook_reads_like_its_csv():
    rows = [["Fees"], [], ["Boat", "Fee", "From"], ["Scull", 12.5, date(2026, 1, 31)]]
    book = workbook([*rows, ["Four, coxed", "1\u00a0250", date(2026, 2, 1)]])
    book.active.merge_cells("A1:C1")
    book.active["XFD1000000"].number_format = "0"
    book.create_sheet("Old").append(["Withdrawn"])
    book["Old"].sheet_state = "hidden"
    assert lines("a.xlsx", saved(book)) == EXPECTED
    assert passages("a.xlsx", saved(book))[0].headings == ("Sheet · Fees",)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1.125, "0.00", "1.125"),
        (0.075, "0%", "7.5%"),
        (1250.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1250.50"),
        (12, "#,##0\\ [$€-407]", "12 €"),
    ],
)
def test_a_number_keeps_its_unit_and_is_never_rounded(value, number_format, shown):
    book = workbook([["Boat", "Fee"], ["Scull", value]])
    book.active["B2"].number_format = number_format
    assert lines("a.xlsx", saved(book)) == [f"Boat: Scull | Fee: {shown}"]


def test_a_formula_without_a_result_is_not_read_as_empty():
    with pytest.raises(InputError, match=r"cell B2 .* no saved result"):
        lines("a.xlsx", saved(workbook([["Boat", "Fee"], ["Scull", "=2*6"]])))
