"""The manual's examples run, its links lead somewhere, and its command reference is the program's own."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from verus_agent import Answer, Query, Settings
from verus_agent.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND_LINE = ROOT / "docs" / "command-line.md"
GENERATED = "## Reference\n"


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8")))
    ]


def reference():
    def sections(command, parent):
        context = click.Context(command, parent, command.name, terminal_width=110, help_option_names=[])
        if parent:
            yield f"\n### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
        for child in getattr(command, "commands", {}).values():
            yield from sections(child, context)

    return "".join(sections(cli, None))


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_print_what_their_comments_say(code):
    result = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8")
    assert result.stdout.splitlines() == re.findall(r"(?m)^ *# (.*)$", code), result.stderr


@pytest.mark.parametrize("session", blocks("console"))
def test_console_examples_print_what_is_shown(session):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        piped, _, words = command.rpartition(" | ")
        result = CliRunner().invoke(cli, shlex.split(words)[1:], piped and shlex.split(piped)[1])
        assert result.stdout.strip() == shown.strip()


@pytest.mark.parametrize("code", blocks("fodot"))
def test_logic_examples_load_and_can_hold(engine, code):
    assert engine.solve(engine.load(code), Query(task="satisfy")).verdict == "yes"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_key_and_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [key for key in (*Query.model_fields, *Answer.model_fields) if f"`{key}`" not in manual] == []
    assert [name for name in Settings.model_fields if name.upper() not in manual] == []


def test_the_command_reference_is_current():
    assert COMMAND_LINE.read_text("utf-8").partition(GENERATED)[2] == reference(), "Run: python -m tests.test_docs"


if __name__ == "__main__":
    COMMAND_LINE.write_text(COMMAND_LINE.read_text("utf-8").partition(GENERATED)[0] + GENERATED + reference(), "utf-8")
