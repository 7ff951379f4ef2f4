"""Each file in traps/ makes idp-engine's own methods answer wrongly, crash or hang."""

import json
from pathlib import Path

import pytest

from verus_agent.engine import Engine
from verus_agent.errors import InvalidKBError
from verus_agent.logic import Expectation, Query

TRAPS = Path(__file__).parent / "traps"
CASES = [json.loads(line) for line in (TRAPS / "cases.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def hasty():
    with Engine(timeout=2) as engine:
        yield engine


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kb'][:-4]}-{case['query']['task']}")
def test_trap(engine, hasty, case):
    engine = hasty if case["expect"].get("status") == ["timeout"] else engine
    try:
        kb = engine.load((TRAPS / case["kb"]).read_text())
    except InvalidKBError as error:
        assert "refused" in case.get("or", ())
        assert str(error).startswith("line ")
        return
    answer = engine.solve(kb, Query(**case["query"]))
    if not ("warned" in case.get("or", ()) and kb.report.findings):
        assert not Expectation(**case["expect"]).misses(answer)
    for end, expected in case["expect"].get("bounds", {}).items():
        assert getattr(answer.bounds, end) == expected
