"""The commands that make, inspect and delete knowledge bases."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verus_agent.cli.common import json_option, open_verus, show_progress, warn_of_findings

if TYPE_CHECKING:
    from verus_agent import KnowledgeBase

files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)


@click.command()
@files_argument
@click.option("--name", required=True, help="The KB's name; an existing one gets a new version.")
@click.option("--rebuild", is_flag=True, help="Start afresh, without the cache of model calls.")
@json_option
def build(files: tuple[Path, ...], name: str, rebuild: bool, as_json: bool) -> None:
    """Formalize documents, or import a .idp file, into the store."""
    from verus_agent import Job

    job = Job(show_progress)
    _announce(open_verus().build(files, name, rebuild=rebuild, job=job), job.usage.model_dump(), as_json)


@click.command()
@click.argument("name")
@click.argument("instruction")
@json_option
def correct(name: str, instruction: str, as_json: bool) -> None:
    """Make a new version with one change, given in words."""
    from verus_agent import Job

    job = Job(show_progress)
    _announce(open_verus().correct(name, instruction, job), job.usage.model_dump(), as_json)


def _announce(kb: "KnowledgeBase", usage: dict[str, int], as_json: bool) -> None:
    warn_of_findings(kb)
    if as_json:
        click.echo(json.dumps({"name": kb.name, "version": kb.version, "rules": len(kb.rules)} | usage))
        return
    cost = "Model calls: {calls} ({tokens_in:,} tokens in, {tokens_out:,} out), and {cached} from the cache."
    click.echo(f"Stored {kb.name}@{kb.version}. Rules: {len(kb.rules)}. {cost.format_map(usage)}")


@click.command()
@files_argument
def read(files: tuple[Path, ...]) -> None:
    """Print the text that `build` would formalize, a passage or table row a line."""
    from verus_agent.documents import open_file, passage_line, read_documents

    for passage in read_documents([open_file(file) for file in files]):
        click.echo(passage_line(passage))


@click.command("list")
@json_option
def list_kbs(as_json: bool) -> None:
    """List the knowledge bases: name, newest version, origin and title."""
    verus = open_verus()
    entries = verus.kbs()
    names = [f"{e.ref.owner}/{e.ref.name}" if e.ref.owner not in (None, verus.owner) else e.ref.name for e in entries]
    for name, entry in zip(names, entries, strict=True):
        origin = "bundled" if entry.ref.owner is None else "shared" if entry.shared else "stored"
        row = {"name": name, "version": entry.ref.version, "origin": origin, "title": entry.title}
        line = f"{name:{max(map(len, names))}}  v{entry.ref.version}  {origin:7}  {entry.title}"
        click.echo(json.dumps(row, ensure_ascii=False) if as_json else line.rstrip())


@click.command()
@click.argument("kb")
@json_option
def show(kb: str, as_json: bool) -> None:
    """Print a KB's report, with each passage beside its formulas."""
    from verus_agent.wording.review import review

    found = open_verus().kb(kb)
    click.echo(found.model_dump_json() if as_json else review(found))


@click.command()
@click.argument("kb")
def export(kb: str) -> None:
    """Print a KB as plain FO(·)."""
    click.echo(open_verus().export(kb).rstrip("\n"))


@click.command()
@click.argument("before", metavar="KB")
@click.argument("after", metavar="KB")
@json_option
def diff(before: str, after: str, as_json: bool) -> None:
    """Find a case that two KBs or versions decide differently, or prove that there is none."""
    found = open_verus().diff(before, after)
    notes = (f"Note: {warning}" for warning in found.warnings)
    click.echo(found.model_dump_json() if as_json else "\n".join([found.text, *notes]))


@click.command()
@click.argument("name", metavar="KB")
def delete(name: str) -> None:
    """Delete a stored KB with all its versions."""
    open_verus().delete(name)
    click.echo(f"Deleted {name}.")


COMMANDS = [build, correct, read, list_kbs, show, export, diff, delete]
