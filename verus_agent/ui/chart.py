"""A Chart as a Plotly figure. It has no background of its own, so it suits the light and the dark theme."""

from html import escape
from typing import Any

from verus_agent.logic import Chart

HEIGHT = 300

_LINE = "#1a9c92"
_GRID = "rgba(128, 128, 128, 0.22)"
_CLEAR = "rgba(0, 0, 0, 0)"


def figure(chart: Chart) -> Any:
    """Only the marked points were solved, so the line between them is dotted."""
    from plotly import graph_objects

    xs, ys = zip(*chart.points, strict=True)
    points = graph_objects.Scatter(
        x=xs,
        y=ys,
        mode="lines+markers",
        line={"color": _LINE, "width": 1.5, "dash": "dot"},
        marker={"size": 7},
        hovertemplate="%{x:,~f}: %{y:,.2~f}<extra></extra>",
    )
    layout = {
        "template": "none",
        "height": HEIGHT,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "xaxis": _axis(chart.x_label),
        "yaxis": _axis(chart.y_label),
    }
    return graph_objects.Figure(points, layout)


def _axis(label: str) -> dict[str, Any]:
    # Plotly reads tags in a title.
    title = {"text": escape(label, quote=False), "standoff": 12}
    return {"title": title, "gridcolor": _GRID, "zeroline": False, "automargin": True, "fixedrange": True}
