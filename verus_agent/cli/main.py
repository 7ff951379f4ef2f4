"""The `verus-agent` command: its subcommands, and how errors become exit statuses."""

import io
import sys
from typing import Any

import click

from verus_agent.cli import asking, library, measuring, setup
from verus_agent.cli.users import users
from verus_agent.errors import InputError, VerusError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, click.UsageError) as error:
            message = error.format_message() if isinstance(error, click.UsageError) else str(error)
            click.echo(f"error: {' '.join(message.split())}", err=True)
            ctx.exit(2)
        except VerusError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(1)


@click.group(
    "verus-agent",
    cls=_Group,
    commands=[*asking.COMMANDS, *library.COMMANDS, *measuring.COMMANDS, *setup.COMMANDS, users],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="verus-agent")
def cli() -> None:
    """Answers questions about a rules document with a solver, and shows why.

    KB is a stored name (NAME, NAME@2, OWNER/NAME), a bundled name, or the path of a .idp file.
    """


def main() -> None:
    # Pipes carry UTF-8 whatever the locale, and a stray byte is not worth a crash.
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    cli()
