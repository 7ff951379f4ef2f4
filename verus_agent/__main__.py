"""`python -m verus_agent` is the `verus-agent` command."""

from verus_agent.cli import main

main()
