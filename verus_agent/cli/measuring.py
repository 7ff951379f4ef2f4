"""`eval`: scoring a folder of domains or a benchmark file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verus_agent.cli.common import json_option, open_verus

if TYPE_CHECKING:
    from verus_agent.evaluation.benchmarks import Split


@click.command("eval")
@click.argument("path", type=Path)
@click.option("--from-source", is_flag=True, help="Build each domain from its source.md first.")
@click.option("--limit", type=click.IntRange(1), help="Score at most this many cases.")
@click.option("--score-only", is_flag=True, help="Show no case, so that a held-out set stays unseen.")
@click.option("--split", type=click.Choice(["all", "tuning", "final"]), default="all", help="A benchmark's part.")
@click.option("--seed", type=int, default=0, help="Decides a benchmark's split, and the sample under --limit.")
@click.option("--ablation", is_flag=True, help="Also score a benchmark at each lesser level of refinement.")
@click.option("--baseline", is_flag=True, help="Also score the LLM answering a benchmark alone.")
@json_option
def evaluate(
    path: Path,
    from_source: bool,
    limit: int | None,
    score_only: bool,
    split: "Split",
    seed: int,
    ablation: bool,
    baseline: bool,
    as_json: bool,
) -> None:
    """Score a folder of domains, or a benchmark file."""
    from verus_agent.evaluation import benchmarks, domains
    from verus_agent.evaluation.report import markdown
    from verus_agent.evaluation.scores import Result, summarize

    if not path.exists():
        raise click.UsageError(f"There is no file or folder {path}.")
    verus = open_verus(replay=True)
    others: dict[str, list[Result]] = {}
    if path.is_dir():
        if ablation or baseline or split != "all":
            raise click.UsageError("--split, --ablation and --baseline are for a benchmark file, not a folder.")
        results = domains.score(verus, path, from_source=from_source, limit=limit)
    else:
        items = benchmarks.select(path, split, seed)[:limit]
        results = benchmarks.score(verus, items, "full")
        if ablation:
            others = {level: benchmarks.score(verus, items, level) for level in benchmarks.LESSER_LEVELS}
        if baseline:
            others["baseline"] = benchmarks.score_alone(verus, items)
    report = summarize(results, others, model=verus.llm.name if verus.llm else None)
    misses = [] if score_only else [result for result in results if result.outcome != "right"]
    if as_json:
        for line in (*misses, report):
            click.echo(line.model_dump_json())
    else:
        click.echo(markdown(report, misses))


COMMANDS = [evaluate]
