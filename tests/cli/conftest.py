import pytest
from click.testing import CliRunner

from verus_agent.cli.main import cli


@pytest.fixture
def run():
    return lambda *words, stdin=None: CliRunner().invoke(cli, list(map(str, words)), stdin, catch_exceptions=False)
