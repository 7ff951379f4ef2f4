"""Scenarios, comparisons and sweeps as tables and charts."""

from collections.abc import Sequence

from verus_agent.logic import Answer, Chart, Facts, Table, Value
from verus_agent.wording.numbers import amount
from verus_agent.wording.words import Words, capital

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
        return ", ".join(words.value(term, option) for option in answer.options)
    return words.span(term, answer.bounds) if answer.bounds else answer.verdict or "none"


def sweep(words: Words, over: str, goal: str, rows: Sequence[tuple[Value, Answer]]) -> Table | Chart:
    """A chart when a number is fixed for many values of a number; otherwise a table that joins equal runs."""
    numeric = len(rows) > MAX_TABULATED_NUMBERS and not any(isinstance(value, str) for value, _ in rows)
    points = tuple((value, answer.value) for value, answer in rows)
    if numeric and any(type(result) in (int, float) for _, result in points):
        return Chart(x_label=_axis(words, over), y_label=_axis(words, goal), points=points)
    runs: list[tuple[list[Value], str]] = []
    for value, answer in rows:
        text = cell(words, answer)
        if numeric and runs and runs[-1][1] == text:
            runs[-1][0].append(value)
        else:
            runs.append(([value], text))
    return Table(
        columns=(capital(words.label(over)), capital(words.label(goal))),
        rows=tuple(
            (" to ".join(dict.fromkeys(words.value(over, end) for end in (values[0], values[-1]))), text)
            for values, text in runs
        ),
    )


def chart_table(chart: Chart) -> Table:
    """A chart's points, for where it cannot be drawn."""

    def shown(value: Value | None) -> str:
        return amount(value).removeprefix("about ") if isinstance(value, int | float) else value or ""

    return Table(columns=(chart.x_label, chart.y_label), rows=tuple((shown(x), shown(y)) for x, y in chart.points))


def table_lines(table: Table) -> list[str]:
    """A table as aligned plain text."""
    widths = [max(len(row[index]) for row in (table.columns, *table.rows)) for index in range(len(table.columns))]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (table.columns, *table.rows)]


def _axis(words: Words, term: str) -> str:
    symbol = words.symbol(term)
    return capital(words.label(term)) + (f" ({symbol.unit})" if symbol and symbol.unit else "")
