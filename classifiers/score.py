"""Score the exported classifier on the last turns of a folder of evaluation domains.

It runs in the product's environment, and prints totals only so that the questions stay unseen.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from verus_agent.models.classifier import classify


def outcome(case: dict[str, Any]) -> str:
    """How the best label for a case's last turn compares with its task."""
    label, _ = classify(case["turns"][-1])[0]
    if "nested" in case.get("tags", ()):
        return "nested, recognized" if label == "nested" else "nested, missed"
    if len(case["turns"]) > 1 and label in ("again", "tell"):
        return "follow-up, task left to the conversation"
    return "task right" if label == case["task"] else "task wrong"


def main() -> None:
    """Print how many cases had each outcome."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = parser.parse_args().folder.rglob("cases.jsonl")
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
    outcomes = Counter(outcome(case) for case in map(json.loads, lines) if case.get("task"))
    for name, count in outcomes.most_common():
        print(f"{count:5}  {name}")


if __name__ == "__main__":
    main()
