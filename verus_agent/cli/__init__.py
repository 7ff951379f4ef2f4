"""The command line. Each command imports what it needs when it runs, so that `--help` starts at once."""

from verus_agent.cli.main import main

__all__ = ["main"]
