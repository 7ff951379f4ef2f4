"""Many people at once, over the real socket, against a server that this script starts on 127.0.0.1.

    python -m benchmarks.load

Each person has an account, a knowledge base and a conversation of their own, and every answer is checked.
Meanwhile one more person asks what the solver cannot finish, and a solver worker is killed.
The store is a temporary SQLite file unless --database-url names an empty database.
"""

import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click
import psutil

from tests.ui.client import Person
from tests.ui.running import PASSWORD, App, own_environment
from verus_agent import Settings, Upload, Verus

TARIFF = """
vocabulary V {{
    [the weight of the parcel (kilograms)]
    weight : () -> Int  // input
    [the fee (euros)]
    fee : () -> Int  // derived
    [the parcel is heavy]
    heavy : () -> Bool  // derived
}}
theory T:V {{
    [A parcel weighs from 1 to 1000 kg.]
    1 =< weight() =< 1000.
    [The fee is {rate} euros a kilogram, plus {base} euros.]
    fee() = {rate} * weight() + {base}.
    [A parcel is heavy exactly when it weighs more than {limit} kg.]
    heavy() <=> weight() > {limit}.
}}
"""

# The pigeonhole principle: short to state, and beyond the solver at this size.
PUZZLE = f"""
vocabulary V {{
    type Guest := {{{", ".join(f"G{n}" for n in range(25))}}}
    type Room := {{{", ".join(f"R{n}" for n in range(24))}}}
    [the room of a guest]
    room : Guest -> Room  // input
    [the booking is valid]
    valid : () -> Bool  // derived
}}
theory T:V {{
    [The booking is valid exactly when no two guests share a room.]
    valid() <=> (!a, b in Guest: a ~= b => room(a) ~= room(b)).
}}
"""


def tariff(number):
    return {"rate": number + 2, "base": 7 * number + 1, "limit": 300 + 5 * number}


class Customer:
    """Asks in rounds of three turns. The second and third rely on the fact that the first stated."""

    def __init__(self, number, tab):
        self._tariff = tariff(number)
        self._random = random.Random(number)
        self._tab = tab
        self._script = []

    def talk(self, turns, pause):
        """Gives each turn's seconds, and whether its answer was right."""
        return [self._turn(pause) for _ in range(turns)]

    def _turn(self, pause):
        time.sleep(self._random.uniform(0, 2 * pause))
        self._script = self._script or self._round()
        text, key, expected = self._script.pop(0)
        start = time.perf_counter()
        reply = self._tab.say(text)
        seconds = time.perf_counter() - start
        right = reply["metadata"].get("answer", {}).get(key) == expected
        if not right:
            print(f"{text!r} should give {expected}, but got {reply['output']!r}", file=sys.stderr)
        # The page refreshes its panel after each turn.
        self._tab.call("verus_call", {"kind": "case"})
        return seconds, right

    def _round(self):
        weight = self._random.randint(2, 1000)
        fee = self._tariff["rate"] * weight + self._tariff["base"]
        return [
            (f"The parcel weighs {weight} kg. What is the fee?", "value", fee),
            ("Is the parcel heavy?", "verdict", "yes" if weight > self._tariff["limit"] else "no"),
            ("What is the fee?", "value", fee),
        ]


def fill_store(settings, people):
    codes = {f"person{number}": TARIFF.format(**tariff(number)) for number in range(people)} | {"puzzler": PUZZLE}
    with Verus(settings) as verus:
        for name, code in codes.items():
            verus.store.accounts.add(name, PASSWORD)
            kb = verus.draft(Upload("rules.idp", code.encode()))
            verus.store.save_kb(name, kb.model_copy(update={"name": "rules"}))


def open_tab(app, name):
    return Person(app, name).open(f"{name}/rules")


def workers(app):
    """The server's own descendants that have the solver loaded."""
    found = []
    for child in psutil.Process(app.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if not child.children() and any("libz3" in part.path for part in child.memory_maps()):
                found.append(child)
    return found


def memory(app):
    """Resident megabytes of the server, and of its workers together."""
    sizes = []
    for process in (psutil.Process(app.process.pid), *workers(app)):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_info().rss / 2**20)
    return f"server {sizes[0]:.0f} MB, {len(sizes) - 1} workers {sum(sizes[1:]):.0f} MB"


@contextmanager
def trouble(app, tab, outcomes):
    """While the body runs, the puzzle is asked over and over; two seconds in, a worker is killed."""
    done = threading.Event()

    def puzzle():
        while not done.is_set():
            status = tab.say("Is the booking valid?")["metadata"].get("answer", {}).get("status")
            outcomes[f"puzzles that ended in {status}"] += 1

    def kill():
        done.wait(2)
        # The newest is the least likely to be the one that holds the puzzle, so someone's ordinary turn is hit.
        max(workers(app), key=psutil.Process.create_time).kill()
        outcomes["workers killed"] += 1

    with ThreadPoolExecutor(2) as pool:
        running = [pool.submit(puzzle), pool.submit(kill)]
        try:
            yield
        finally:
            done.set()
        for task in running:
            task.result()


def measure(label, customers, turns, pause, outcomes):
    start = time.perf_counter()
    with ThreadPoolExecutor(len(customers)) as pool:
        talks = pool.map(lambda customer: customer.talk(max(2, turns // len(customers)), pause), customers)
        seconds, right = zip(*(turn for talk in talks for turn in talk), strict=True)
    outcomes.update(right=sum(right), wrong=len(right) - sum(right))
    median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    rate = len(right) / (time.perf_counter() - start)
    print(f"| {label} | {sum(right)} of {len(right)} | {median:.2f} s | {p95:.2f} s | {rate:.1f} |", flush=True)
    return len(right)


@click.command(help=__doc__)
@click.option("--people", default=50, type=click.IntRange(1, 90), show_default=True)
@click.option("--turns", default=5000, type=click.IntRange(20, 50_000), show_default=True)
@click.option(
    "--pause", default=10.0, show_default=True, help="Mean seconds between turns, in the first tenth of them."
)
@click.option("--database-url")
def main(people, turns, pause, database_url):
    outcomes = Counter()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        fill_store(Settings(home=folder / "home", llm="none", database_url=database_url), people)
        variables = {"VERUS_TURNS_PER_MINUTE": str(turns), "VERUS_DATABASE_URL": database_url or ""}
        app = App(folder / "work", own_environment(folder / "home", **variables)).start()
        cleanup.callback(lambda: print(app.log, file=sys.stderr) if outcomes["wrong"] else None)
        cleanup.callback(app.kill)
        customers = [Customer(n, cleanup.enter_context(open_tab(app, f"person{n}"))) for n in range(people)]
        puzzler = cleanup.enter_context(open_tab(app, "puzzler"))
        # Starts the workers and loads the reader, which the first turn after a start pays for.
        outcomes.update("right" if right else "wrong" for _, right in customers[0].talk(3, 0))

        print(f"{os.cpu_count()} cores, {'PostgreSQL' if database_url else 'SQLite'}\n")
        print("| conversations | right | median | p95 | turns a second |\n|---|---|---|---|---|")
        measure("1 alone", customers[:1], turns // 50, 0, outcomes)
        with trouble(app, puzzler, outcomes):
            first = measure(f"{people}, pausing about {pause:g} s", customers, turns // 10, pause, outcomes)
            early = memory(app)
        with trouble(app, puzzler, outcomes):
            rest = measure(f"{people}, with no pause", customers, turns - first, 0, outcomes)
            late = memory(app)
        print(f"\nAfter {first} turns: {early}\nAfter {first + rest} turns: {late}")
        print(", ".join(f"{name}: {count}" for name, count in outcomes.items()))
    sys.exit(bool(outcomes["wrong"]) or not outcomes["puzzles that ended in timeout"])


if __name__ == "__main__":
    main()
