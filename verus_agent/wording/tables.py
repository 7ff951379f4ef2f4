"""Scenarios, comparisons and sweeps as tables and charts."""

from collections.abc import Sequence
from itertools import groupby

from verus_agent.logic import Answer, Chart, Facts, Table, Value
from verus_agent.wording.numbers import amount, day
from verus_agent.wording.words import Words, capital, listed, through

MAX_ROWS = 60
MAX_TABULATED_NUMBERS = 8


def scenario_table(words: Words, scenarios: Sequence[Facts]) -> Table | None:
    """A row for each term and a column for each scenario; terms that differ come first."""
    terms = list(dict.fromkeys(term for scenario in scenarios for term in scenario))
    terms.sort(key=lambda term: len({scenario.get(term) for scenario in scenarios}) == 1)
    rows = tuple(
        (capital(words.label(term)), *(words.value(term, each[term]) if term in each else "" for each in scenarios))
        for term in terms[:MAX_ROWS]
    )
    heads = ["Value"] if len(scenarios) == 1 else [f"Case {number}" for number in range(1, len(scenarios) + 1)]
    return Table(columns=("", *heads), rows=rows) if rows else None


def cell(words: Words, answer: Answer) -> str:
    """One Answer in a few words."""
    term = (answer.query.report or answer.query.term) if answer.query else None
    if answer.status != "answered":
        return "not allowed" if answer.status == "conflict" else "not known"
    if answer.value is not None:
        return words.value(term, answer.value, cents=True)
    if answer.options and (answer.bounds is None or len(answer.options) <= 2):
        every = words.is_set(term) if term else True
        return listed([words.value(term, option) for option in answer.options], "and" if every else "or")
    return words.span(term, answer.bounds) if answer.bounds else answer.verdict or "none"


def sweep(words: Words, over: str, goal: str, rows: Sequence[tuple[Value, Answer]]) -> Table | Chart:
    """A chart when a number is fixed for most values of a number; otherwise a table that joins equal runs."""
    ordered = len(rows) > MAX_TABULATED_NUMBERS and all(not isinstance(value, str) or day(value) for value, _ in rows)
    possible = [answer for _, answer in rows if answer.status == "answered"]
    plotted = 2 * sum(type(answer.value) in (int, float) for answer in possible) > len(possible)
    if ordered and plotted and not isinstance(rows[0][0], str):
        points = tuple((value, answer.value) for value, answer in rows)
        return Chart(x_label=_axis(words, over), y_label=_axis(words, goal), points=points)
    cells = [(words.value(over, value), cell(words, answer)) for value, answer in rows]
    columns = (capital(words.label(over)), capital(words.label(goal)))
    return Table(columns=columns, rows=_joined(cells) if ordered else tuple(cells))


def chart_table(chart: Chart) -> Table:
    """A chart's points, for where it cannot be drawn."""

    def shown(value: Value | None) -> str:
        return amount(value).removeprefix("about ") if isinstance(value, int | float) else value or "–"

    cells = [(shown(x), shown(y)) for x, y in chart.points]
    return Table(columns=(chart.x_label, chart.y_label), rows=_joined(cells))


def _joined(cells: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """One row for each run of values with the same result."""
    runs = (([value for value, _ in run], result) for result, run in groupby(cells, key=lambda pair: pair[1]))
    return tuple((through(values[0], values[-1]), result) for values, result in runs)


def table_lines(table: Table) -> list[str]:
    """A table as aligned plain text."""
    widths = [max(len(row[index]) for row in (table.columns, *table.rows)) for index in range(len(table.columns))]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (table.columns, *table.rows)]


def _axis(words: Words, term: str) -> str:
    symbol = words.symbol(term)
    return capital(words.label(term)) + (f" ({symbol.unit})" if symbol and symbol.unit else "")
