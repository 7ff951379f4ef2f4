"""What the commands share: opening the product, and reporting on standard error."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from verus_agent import KnowledgeBase, Verus
    from verus_agent.logic import Progress

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")


def open_verus(*, replay: bool = False) -> "Verus":
    """The product, closed when the command ends."""
    from verus_agent import Verus

    return click.get_current_context().with_resource(Verus(replay=replay))


def warn_of_findings(kb: "KnowledgeBase") -> None:
    for finding in kb.report.findings:
        if finding.severity != "advice":
            place = f"line {finding.line}: " if finding.line else ""
            click.echo(f"warning: {place}{' '.join(finding.message.split())}", err=True)


def show_progress(progress: "Progress") -> None:
    if not progress.done:
        click.echo(f"{progress.name}…", err=True)
