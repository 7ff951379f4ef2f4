"""CSV and XLSX, as spreadsheets in different countries save them."""

from datetime import date

import pytest
from openpyxl.styles import Font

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


@pytest.mark.parametrize(
    "titles",
    [
        "Valid from:,2026-01-01\nCurrency:,EUR\n\n",
        "Valid from:,2026-01-01\nCurrency:,EUR\n",
        "Owner:,The club\n\n",
        "Owner:,The club\n",
        "Fees\nCurrency,EUR\nValid from,2026-01-01\n\n",
        "Currency,EUR\n\n",
        "Version,3\n\n",
    ],
)
@pytest.mark.parametrize("more", ["", ",Cox"])
def test_titles_of_two_cells_are_not_the_header(titles, more):
    text = f"{titles}Boat,Fee{more}\nScull,5\nFour,12"
    assert lines("a.csv", text) == ["Boat: Scull | Fee: 5", "Boat: Four | Fee: 12"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A,B\nx,1\n\nC,D\nz,3", ["A: x | B: 1", "C: z | D: 3"]),
        ("A,B\nx,1\n\nC,D,E\nz,3,4", ["A: x | B: 1", "C: z | D: 3 | E: 4"]),
        ("A,B,C\nx,1,2\n\nMore\n\nD,E\nz,3", ["A: x | B: 1 | C: 2", "D: z | E: 3"]),
        ("A,B\nx,1\n\nC,D\nz,w", ["A: x | B: 1", "C: z | D: w"]),
        ("A,B\nx,y\n\nC,D\nz,3", ["A: x | B: y", "C: z | D: 3"]),
        ("A,B\nx,1\n\nC,2025,2026\nz,3,4", ["A: x | B: 1", "C: z | 2025: 3 | 2026: 4"]),
        ("A,B\nx,1\n\ny,2000\nz,3", ["A: x | B: 1", "A: y | B: 2000", "A: z | B: 3"]),
        ("A,B\nx,1\n\nNo dogs\n\nC,D\nz,3", ["A: x | B: 1", "No dogs", "C: z | D: 3"]),
        ("A,2026-01-01\nx,1", ["A: x | 2026-01-01: 1"]),
        ("A,B\nx,1\n\ny,Free\nz,3", ["A: x | B: 1", "A: y | B: Free", "A: z | B: 3"]),
        ("A,B\nx,1\n\ny,ask us\nz,3", ["A: x | B: 1", "A: y | B: ask us", "A: z | B: 3"]),
        ("A,B\n\ny,Free\nz,3", ["A: y | B: Free", "A: z | B: 3"]),
        ("A,B\nx,p\n\ny,q\nz,r", ["A: x | B: p", "A: y | B: q", "A: z | B: r"]),
        ("A,B,,C,D\nx,1,,z,3\ny,2,,,", ["A: x | B: 1", "A: y | B: 2", "C: z | D: 3"]),
        ("Fees\nA,B,,C,D\nx,1,,z,3", ["A: x | B: 1", "C: z | D: 3"]),
        ("A,B,,C,D\nx,1,,2,3", ["A: x | B: 1 | C: 2 | D: 3"]),
        ("A,B,,C,D\nx,p,,q,3", ["A: x | B: p | C: q | D: 3"]),
        ("A,B\nx,1\nJuniors pay half.", ["A: x | B: 1", "Juniors pay half."]),
        ("A,B\nx,1\n\nBefore tax", ["A: x | B: 1", "Before tax"]),
        ("A,B\nRiver,\nx,1\nLake,\nx,2", ["River • A: x | B: 1", "Lake • A: x | B: 2"]),
        ("A,B\nw,\nx,1\ny,\nz,2", ["A: w", "A: x | B: 1", "A: y", "A: z | B: 2"]),
        ("Least:,18\nMost:,65\nFee:,5", ["Least: | 18", "Most: | 65", "Fee: | 5"]),
    ],
)
def test_each_table_of_a_sheet_keeps_its_own_columns(text, expected):
    assert lines("a.csv", text) == expected
    assert (
        lines("a.xlsx", saved(workbook([cell or None for cell in row.split(",")] for row in text.split("\n"))))
        == expected
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('A,B,C\nx,"1,2",5.50\ny,"2,5",6.25', ["1,2", "2,5"]),
        ('A,B,C\nx,"10,20",5.50\ny,30,6.25', ["10,20", "30"]),
        ('A,B\nx,"1,3"\ny,4', ["1,3", "4"]),
        ('A,B\nx,"101,102"\ny,"103,104"', ["101,102", "103,104"]),
        ("A;B;C\nx;1,2;5,50\ny;3,4;6,25", ["1,2", "3,4"]),
        ("A;B\nx;1,5\ny;2,5", ["1.5", "2.5"]),
        ('A,B,C\nx,"1,5","7,5"', ["1.5"]),
        ('A,B,C\nx,"1,250",7.5', ["1250"]),
    ],
)
def test_what_may_be_a_list_stays_as_written(text, values):
    assert [passage.text.split(" | ")[1] for passage in passages("a.csv", text)] == values


@pytest.mark.parametrize(
    ("cell", "plain"),
    [
        ("10.001 - 20.000", "10001 - 20000"),
        ("€ 1.000–€ 2.000,50", "€ 1000–€ 2000.50"),
        ("1,5% to 2,5%", "1.5% to 2.5%"),
        ("up to 10.000", "up to 10000"),
        (">= 10.000", ">= 10000"),
        ("20.000 or more", "20000 or more"),
        ("20.000+", "20000+"),
        ("2,50 per day", "2.50 per day"),
        ("1,2 and 3", "1,2 and 3"),
        ("9.00 - 17.30", "9.00 - 17.30"),
        ("see clause 1.100", "see clause 1.100"),
    ],
)
def test_ranges_and_bounds_are_respelled_with_their_table(cell, plain):
    assert lines("a.csv", f"Band;Rate\n{cell};7,5%") == [f"Band: {plain} | Rate: 7.5%"]
    assert lines("a.md", f"|Band|Rate|\n|-|-|\n|{cell}|7,5%|") == [f"Band: {plain} | Rate: 7.5%"]


def test_a_range_that_nothing_settles_stays_as_written():
    assert lines("a.csv", "Band;Rate\n1.000 - 2.000;7") == ["Band: 1.000 - 2.000 | Rate: 7"]


def test_bands_and_ticks_in_a_workbook():
    book = workbook([["Boat", "Cox"], [2026], ["Four", "ü"], ["Lake"], ["Four", "û"]])
    for y in (2, 4):
        book.active.merge_cells(f"A{y}:B{y}")
        book.active[f"B{y + 1}"].font = Font(name="Wingdings")
    assert lines("a.xlsx", saved(book)) == ["2026 • Boat: Four | Cox: ✓", "Lake • Boat: Four | Cox: ✗"]
