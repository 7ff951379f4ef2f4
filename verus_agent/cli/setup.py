"""`chat`, `doctor` and `download`: starting the app and looking after its models."""

from collections.abc import Callable

import click

from verus_agent.cli.common import open_verus
from verus_agent.errors import SetupError, VerusError


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs sign-in.")
@click.option("--headless", is_flag=True, help="Do not open a browser.")
def chat(port: int, host: str, headless: bool) -> None:
    """Serve the browser app."""
    from verus_agent.settings import load_settings
    from verus_agent.ui import serve

    serve(load_settings(), host, port, headless)


@click.command()
def doctor() -> None:
    """Say which models and store are in use, and try them."""
    from verus_agent import Query
    from verus_agent.models import SETUP_HELP, LanguageModel, probe
    from verus_agent.models.classifier import classify

    verus = open_verus()

    def solver() -> str:
        name = verus.kbs()[0].ref
        if (status := verus.solve(name, Query(task="satisfy")).status) == "timeout":
            raise SetupError(f"a first question ended in {status}.")
        return f"IDP-Z3 answers, in up to {verus.settings.solver_workers} worker processes"

    def model(found: LanguageModel | None) -> str:
        if found is None:
            return "none"
        tried = probe(found)
        if not tried.ok:
            raise SetupError(tried.text)
        return f"{tried.text} Text goes to {found.destination or 'no other machine'}."

    checks: dict[str, Callable[[], str]] = {
        "Data folder": lambda: str(verus.settings.home),
        "Store": lambda: f"{verus.store.describe()}; knowledge bases: {len(verus.kbs())}",
        "Solver": solver,
        "Classifier": lambda: f"SetFit takes “Why?” for {classify('Why?')[0][0]}",
        "Reader": lambda: verus.settings.reader,
        "LLM": lambda: model(verus.llm),
        "SLM": lambda: model(verus.slm),
    }
    healthy = [_try(name, run) for name, run in checks.items()]
    if verus.llm is None:
        click.echo(f"\nThe bundled assistants and .idp files need no language model; prose does.\n{SETUP_HELP}")
    click.get_current_context().exit(0 if all(healthy) else 1)


def _try(name: str, run: Callable[[], str]) -> bool:
    try:
        click.echo(f"{name + ':':13}{run()}")
    except VerusError as error:
        click.echo(f"{name + ':':13}FAILED: {error}")
        return False
    return True


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
def download(yes: bool) -> None:
    """Fetch the local models that the settings name."""
    from verus_agent import models
    from verus_agent.settings import load_settings

    pending = models.pending_downloads(load_settings())
    if not pending:
        click.echo("The settings name no local model that is missing.")
    for wanted in pending:
        if yes or click.confirm(f"Download {wanted}?"):
            click.echo(f"Saved {models.download(wanted)}")


COMMANDS = [chat, doctor, download]
