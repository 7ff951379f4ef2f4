"""Times the eight tasks beside stock IDP-Z3, at 15, 150 and 1,500 rules: python benchmarks/engine_speed.py

The knowledge base is one 15-rule policy, repeated for as many products as the size asks. Every premium reads one
shared tax rate. Each call asks about a product drawn at random, with new facts; neither side keeps answers. Stock
parses once and reuses one Theory, its facts set and reset with `assert_`. The answers of the two are compared.
"""

import argparse
import multiprocessing
import random
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty

import psutil

from verus_agent.engine import Engine
from verus_agent.logic import Query

TASKS = ("propagate", "range", "explain", "optimize", "satisfy", "entail", "expand", "relevance")
HEADLINE = TASKS[:4]
SLOW_IN_STOCK = ("propagate", "range", "relevance")
LABELS = {
    "parse": "first load",
    "reopen": "reopen from disk, and one question (stock: parse)",
    "memory": "memory (stock: at the end; ours: the worker at its peak)",
}
SYMBOLS = """
    age#, years#, claims#, worth# : () -> Int
    car# : () -> Car
    garage#, eligible#, young#, referred# : () -> Bool
    band# : () -> Band
    base#, loading#, discount#, premium#, excess# : () -> Int"""
RULES = """
    0 =< age#() =< 110.
    0 =< years#() =< 60.
    0 =< claims#() =< 9.
    1 =< worth#() =< 200.
    young#() <=> age#() < 25.
    eligible#() <=> age#() >= 18 & years#() >= 1 & claims#() =< 3.
    car#() = Sport => ~young#().
    worth#() > 100 => garage#().
    base#() = 10 * worth#() + (if car#() = Sport then 300 else (if car#() = Truck then 150 else 0)).
    loading#() = 50 * claims#() + (if young#() then 200 else 0).
    discount#() = (if garage#() then 40 else 0) + (if years#() >= 5 then 60 else 0).
    premium#() = base#() + loading#() - discount#() + tax().
    band#() = (if premium#() < 600 then Low else (if premium#() < 1200 then Middle else High)).
    excess#() = (if band#() = High then 500 else 250).
    referred#() <=> band#() = High & claims#() > 1."""


def knowledge_base(rules, tied):
    """With `tied`, a constraint links each product to the shared tax, so that no part can be left aside."""
    text = RULES.replace("=< 200.", "=< 200 + tax().") if tied else RULES
    products = [str(number) for number in range(rules // 15)]
    return (
        "vocabulary V {\ntype Car := {Sedan, Truck, Sport}\ntype Band := {Low, Middle, High}\ntax : () -> Int"
        + "".join(SYMBOLS.replace("#", product) for product in products)
        + "\n}\ntheory T:V {"
        + "".join(text.replace("#", product) for product in products)
        + "\n}\n"
    )


def queries(task, rules):
    """An endless, repeatable stream."""
    draw = random.Random(f"{task}{rules}")
    while True:
        n = draw.randrange(rules // 15)
        facts = {"tax()": draw.randint(10, 30), f"age{n}()": draw.randint(25, 90), f"years{n}()": draw.randint(1, 7)}
        facts |= {f"claims{n}()": draw.randint(0, 3), f"worth{n}()": draw.randint(5, 100)}
        if task == "propagate":
            facts |= {f"car{n}()": draw.choice(["Sedan", "Truck"]), f"garage{n}()": draw.random() < 0.5}
        goal = {
            "propagate": {"term": f"premium{n}()"},
            "range": {"term": f"band{n}()"},
            "optimize": {"term": f"premium{n}()", "direction": "min"},
            "relevance": {"term": f"premium{n}()"},
            "expand": {"count": 3},
        }
        yield Query(task=task, facts=facts, **goal.get(task, {"formula": f"eligible{n}()"}))


def gist(answer):
    """The part of an Answer that stock also gives."""
    if answer.task in ("propagate", "optimize"):
        return answer.value
    return {"range": set(answer.options), "expand": len(answer.scenarios), "relevance": True}.get(
        answer.task, answer.verdict == "yes"
    )


def ask_stock(theory, query):
    import z3

    for term, value in query.facts.items():
        theory.assert_(term, value)
    goal = theory.assignments[query.term or query.formula].sentence if query.task != "expand" else None
    match query.task:
        case "propagate":
            found = theory.propagate().assignments[query.term].value.py_value
        case "range":
            found = set(theory.get_range(query.term))
        case "explain":
            found = bool(theory.explain(query.formula)[1])
        case "optimize":
            found = theory.optimize(query.term, minimize=True).assignments[query.term].value.py_value
            theory.assert_(query.term, None)
        case "expand":
            found = sum(not isinstance(model, str) for model in theory.expand(max=3, timeout_seconds=0, complete=True))
        case "relevance":
            found = bool(theory.propagate().determine_relevance())
        case _:
            # Stock's own check ignores facts, so they are added to its warm solver by hand.
            solver, claim = theory.solver, goal.translate(theory)
            solver.push()
            solver.add([theory.assignments[term].formula().translate(theory) for term in query.facts])
            solver.add(claim if query.task == "satisfy" else z3.Not(claim))
            found = (solver.check() == z3.sat) == (query.task == "satisfy")
            solver.pop()
    for term in query.facts:
        theory.assert_(term, None)
    return found


def run_stock(code, rules, options, results):
    from idp_engine import IDP, Theory

    clock = time.perf_counter if options.clock == "wall" else time.process_time
    started = clock()
    parsed = IDP.from_str(code)
    results.put(("parse", clock() - started, psutil.Process().memory_info().rss))
    for task in sorted(options.tasks, key=SLOW_IN_STOCK.__contains__):
        theory = Theory(*parsed.theories.values(), extended=task == "relevance")
        stream = queries(task, rules)
        answers, times = [ask_stock(theory, next(stream))], []
        while len(times) < options.calls and sum(times) < options.seconds:
            started = clock()
            answers.append(ask_stock(theory, next(stream)))
            times.append(clock() - started)
        results.put((task, statistics.mean(times), answers))
    results.put(("memory", None, psutil.Process().memory_info().rss))


def stock(code, rules, options):
    """By task, the time of a call and the answers. Tasks that are not done within the patience are left out."""
    context = multiprocessing.get_context("spawn")
    results, found = context.Queue(), {}
    process = context.Process(target=run_stock, args=(code, rules, options, results))
    process.start()
    deadline = time.monotonic() + options.patience
    with suppress(Empty):
        while "memory" not in found:
            name, *result = results.get(timeout=max(0, deadline - time.monotonic()))
            found[name] = result
    process.kill()
    return found


def ours(code, rules, options):
    with tempfile.TemporaryDirectory() as cache:
        with Engine(cache_dir=Path(cache), timeout=120) as engine:
            engine.load(knowledge_base(15, tied=False) + "// warm")
            clock = clock_of(engine, options)
            started = clock()
            kb = engine.load(code)
            found = {"parse": (clock() - started, None)}
            for task in options.tasks:
                stream = queries(task, rules)
                answers, started = [gist(engine.solve(kb, next(stream)))], clock()
                while len(answers) <= 10 * options.calls and clock() - started < options.seconds:
                    answers.append(gist(engine.solve(kb, next(stream))))
                found[task] = ((clock() - started) / (len(answers) - 1), answers)
            found["memory"] = (None, peak_memory(engine.pool.pids[0]))
        with Engine(cache_dir=Path(cache)) as engine:
            engine.load(knowledge_base(15, tied=False) + "// warm")
            clock = clock_of(engine, options)
            started = clock()
            engine.solve(engine.load(code), next(queries("propagate", rules)))
            found["reopen"] = (clock() - started, None)
    return found


def clock_of(engine, options):
    """CPU time counts both this process and the worker."""
    worker = psutil.Process(engine.pool.pids[0])
    return time.perf_counter if options.clock == "wall" else lambda: time.process_time() + sum(worker.cpu_times()[:2])


def peak_memory(pid):
    """Linux keeps the peak; elsewhere this is the size at the end."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return psutil.Process(pid).memory_info().rss


def cell(name, mine, theirs):
    if name == "memory":
        return " / ".join(f"{side[name][1] / 2**20:.0f} MB" if name in side else "–" for side in (theirs, mine))
    seconds, other = mine[name][0], theirs.get("parse" if name == "reopen" else name)
    if other is None:
        return f"– / {seconds * 1000:,.1f}"
    if name in TASKS and any(a != b for a, b in zip(mine[name][1], other[1], strict=False)):
        raise SystemExit(f"The answers to {name} differ: {mine[name][1]} and {other[1]}")
    return f"{other[0] * 1000:,.1f} / {seconds * 1000:,.1f} ({other[0] / seconds:.1f}×)"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rules", type=int, nargs="+", default=[15, 150, 1500])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="use cpu on a busy machine")
    parser.add_argument("--tied", action="store_true", help="link all rules by constraints: our worst case")
    parser.add_argument("--calls", type=int, default=20, help="of stock, for each task; ten times as many of ours")
    parser.add_argument("--seconds", type=float, default=3, help="after which no further call of a task starts")
    parser.add_argument("--patience", type=float, default=110, help="seconds to wait for stock at each size")
    options = parser.parse_args()
    codes = {rules: knowledge_base(rules, options.tied) for rules in options.rules}
    runs = {rules: (ours(code, rules, options), stock(code, rules, options)) for rules, code in codes.items()}
    print(f"| stock / ours, ms | {' | '.join(f'{rules:,} rules' for rules in runs)} |\n|{'---|' * (len(runs) + 1)}")
    for name in ("parse", "reopen", *options.tasks, "memory"):
        print(f"| {LABELS.get(name, name)} | {' | '.join(cell(name, *run) for run in runs.values())} |")
    for rules, (mine, theirs) in runs.items():
        if all(task in theirs for task in HEADLINE):
            mean = statistics.geometric_mean(theirs[task][0] / mine[task][0] for task in HEADLINE)
            print(f"{rules:,} rules, geometric mean of {', '.join(HEADLINE)}: {mean:.1f}×")


if __name__ == "__main__":
    main()
