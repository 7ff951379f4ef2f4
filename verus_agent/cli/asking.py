"""`ask`, `solve` and `check`: questions from the command line."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verus_agent.cli.common import json_option, open_verus, warn_of_findings

if TYPE_CHECKING:
    from verus_agent import KnowledgeBase, Verus


@click.command()
@click.argument("kb")
@click.argument("turns", metavar="[TURN]...", nargs=-1)
@click.option("--batch", type=Path, metavar="FILE", help='Many conversations, a line each: {"id": …, "turns": […]}.')
@json_option
def ask(kb: str, turns: tuple[str, ...], batch: Path | None, as_json: bool) -> None:
    """Hold one conversation; without TURNs, a turn for each line of standard input."""
    if batch and turns:
        raise click.UsageError("Give either TURNs or --batch, not both.")
    verus = open_verus()
    found = _open_kb(verus, kb)
    if batch:
        _ask_batch(verus, found, batch)
        return
    if found.notes.notice and not as_json:
        click.echo(found.notes.notice, err=True)
    chat = verus.chat(found, keep=False)
    for turn in turns or filter(str.strip, sys.stdin):
        answer = chat.ask(turn)
        click.echo(answer.model_dump_json() if as_json else f"{answer.text}\n")


def _ask_batch(verus: "Verus", kb: "KnowledgeBase", file: Path) -> None:
    from verus_agent.evaluation.files import Dialogue, read_lines

    def hold(dialogue: Dialogue) -> str:
        chat = verus.chat(kb, keep=False)
        answers = [chat.ask(turn).model_dump(mode="json") for turn in dialogue.turns]
        return json.dumps({"id": dialogue.id, "answers": answers}, ensure_ascii=False)

    with ThreadPoolExecutor(verus.settings.llm_concurrency) as pool:
        for line in pool.map(hold, read_lines(file, Dialogue)):
            click.echo(line)


@click.command()
@click.argument("kb")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def solve(kb: str) -> None:
    """Run each line of standard input as a Query, and print its Answer as JSON."""
    from pydantic import ValidationError

    from verus_agent.errors import describe_invalid
    from verus_agent.logic import Answer, AnswerKB, Query

    verus = open_verus()
    found = _open_kb(verus, kb)
    for line in filter(str.strip, sys.stdin):
        try:
            answer = verus.solve(found, Query.model_validate_json(line))
        except ValidationError as error:
            text = f"That is not a Query: {describe_invalid(error)}"
            answer = Answer(status="clarify", text=text, kb=AnswerKB(name=found.name, version=found.version))
        click.echo(answer.model_dump_json())


@click.command()
@click.argument("kb")
@click.argument("statement")
@json_option
def check(kb: str, statement: str, as_json: bool) -> None:
    """Judge a claim: proved, refuted, depends or not_covered."""
    verus = open_verus()
    judgement = verus.check(_open_kb(verus, kb), statement)
    click.echo(judgement.model_dump_json() if as_json else f"{judgement.result}\n{judgement.answer.text}")


def _open_kb(verus: "Verus", name: str) -> "KnowledgeBase":
    """A stored KB gave its warnings when it was built; a file gives them now."""
    kb = verus.kb(name)
    if kb.owner is None:
        warn_of_findings(kb)
    return kb


COMMANDS = [ask, solve, check]
