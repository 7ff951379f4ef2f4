"""What is exported runs in stock IDP-Z3, and still means the same here."""

import json
import subprocess
import sys

from tests.engine.writing import code
from verus_agent.logic import Query

STOCK = """
import json, sys
from idp_engine import IDP, Theory
for text in json.load(sys.stdin):
    parsed = IDP.from_str(text)
    theory = Theory(*parsed.theories.values(), *parsed.structures.values())
    found = theory.propagate().assignments.get("x()")
    print(float(found.value.py_value) if found else None)
"""
NUMBERS = "type P := {A, B} x, w, h : () -> Real  n : () -> Int"
TEXTS = {
    code(NUMBERS, "h() = 2. w() = 80. x() = w() / (h() * h())."): 20,
    code(NUMBERS, "n() = 150. h() = 2. x() = 1 + -n() / 100 * 2.0 / h() / 3 * #{p in P: true}."): 0,
    code(NUMBERS, "/* one */ x() = 3. /* two */", "[given] n := 2."): 3,
    code(
        "[kinds] type S := {is_open, open, ctx} [a: b] [c] notice, x : () -> Int  s : () -> S",
        "[At 10:30] s() = is_open. notice() = 5. x() = if s() = ctx then 0 else notice().",
    ): 5,
    code("type Thing ann : () -> Thing red : Thing -> Bool", "red(ann). ?t in Thing: ~red(t)."): None,
    code(NUMBERS, "x() = #{p in P: p in {A, B}}."): 2,
    code(NUMBERS, "h() = 2. x() = sum{{3 × h() / h() | p in P}} − 1."): 5,
    code("type N\n x : () -> Int", "x() = sum{{n | n in N}}.", "N := {1..3}."): 6,
    "vocabulary W { p : () -> Bool }": None,
}


def test_exports_run_in_stock_idp(engine):
    exported = [engine.export(engine.load(text)) for text in TEXTS]
    run = subprocess.run([sys.executable, "-c", STOCK], input=json.dumps(exported), capture_output=True, text=True)
    assert run.stdout.split() == [str(value if value is None else float(value)) for value in TEXTS.values()], run.stderr
    for text, value in zip(exported, TEXTS.values(), strict=True):
        assert engine.solve(engine.load(text), Query(task="propagate", term="x()")).value == value
    assert "// Thing is an open type" in exported[4]


def test_text_that_stock_accepts_is_unchanged(engine):
    text = code(NUMBERS, "// A comment.\n[Guarded.] h() > 0 => x() = w() / h().")
    assert engine.export(engine.load(text)) == text
