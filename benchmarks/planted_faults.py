"""Plants faults in the reference KBs, and counts how many the checks flag.

    python -m benchmarks.planted_faults [--seed N]

Each fault is one random edit to one rule, which the solver confirms changes the KB's meaning. It is flagged when the
checks give a finding that the clean KB lacks. With an LLM set up, test cases written from the passages are run too.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from verus_agent import KnowledgeBase, Upload, Verus
from verus_agent.errors import InvalidKBError
from verus_agent.formalize import check_examples
from verus_agent.logic import Finding

DOMAINS = Path(__file__).parent / "domains"
EACH_KIND = 10

_FLIPPED = {">=": "=<", "=<": ">=", ">": "<", "<": ">"}
_EDITS: dict[str, tuple[str, Callable[[str], str]]] = {
    "flipped comparison": (r"(?<= )(>=|=<|>|<)(?= )", _FLIPPED.__getitem__),
    "wrong number": (r"(?<![\w.])\d+(?=[\s.)])", lambda digits: str(int(digits) + max(1, int(digits) // 10))),
    "dropped exception": (r" & ~\w+\([^()]*\)| \+ \(if [^()]*\(\w*\)[^()]*\)| \| \w+\(\w*\)(?=[).])", lambda _: ""),
    "one-way implication": ("<=>", lambda _: "=>"),
}


def load(verus: Verus, domain: Path, code: str) -> KnowledgeBase:
    """Roles are pinned to the clean KB's, as they are in a built KB, where symbol extraction declares them."""
    for symbol in verus.kb(domain / "kb.idp").symbols:
        code = re.sub(rf"(?m)^(\s*{symbol.name} :.*)$", rf"\1 // {symbol.role}", code)
    return verus.draft([Upload("kb.idp", code.encode()), domain / "source.md"])


def candidates(kind: str, domain: Path) -> Iterator[tuple[Path, str, str]]:
    pattern, change = _EDITS[kind]
    code = (domain / "kb.idp").read_text(encoding="utf-8")
    for line in re.finditer(r"(?m)^ +[^\[\s].*\.$", code):
        for found in re.finditer(pattern, line[0]):
            faulty = line[0][: found.start()] + change(found[0]) + line[0][found.end() :]
            yield domain, code[: line.start()] + faulty + code[line.end() :], faulty.strip()


def findings(verus: Verus, kb: KnowledgeBase) -> dict[str, list[Finding]]:
    found = {"solver": [*kb.report.findings, *verus.engine.audit(kb)], "examples": []}
    if verus.llm:
        checked = check_examples(kb, verus.cached_llm(), verus.engine)
        found["examples"] = [each for each in checked.report.findings if each not in kb.report.findings]
    return {check: [each for each in some if each.severity != "advice"] for check, some in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng = random.Random(parser.parse_args().seed)
    domains = sorted(file.parent for file in DOMAINS.glob("*/kb.idp"))
    with Verus() as verus:
        clean = {domain: load(verus, domain, (domain / "kb.idp").read_text(encoding="utf-8")) for domain in domains}
        with ThreadPoolExecutor(len(domains)) as pool:
            alarms = dict(zip(domains, pool.map(lambda kb: findings(verus, kb), clean.values()), strict=True))
        for domain, found in alarms.items():
            for check, some in found.items():
                print(*(f"False alarm, {domain.name}, {check}: {each.message}\n" for each in some), sep="", end="")
        counts: dict[str, Counter[str]] = {kind: Counter() for kind in _EDITS}
        for kind, count in counts.items():
            edits = [each for domain in domains for each in candidates(kind, domain)]
            for domain, code, line in rng.sample(edits, len(edits)):
                if count["planted"] == EACH_KIND:
                    break
                try:
                    kb = load(verus, domain, code)
                except InvalidKBError:
                    continue
                if verus.diff(clean[domain], kb).status != "different":
                    continue
                flags = [check for check, some in findings(verus, kb).items() if _gained(some, alarms[domain][check])]
                count.update(["planted", *flags, *(["either"] if flags else [])])
                if not flags:
                    print(f"Missed, {domain.name}, {kind}: {line}")
    columns = ("planted", "solver", "examples", "either")
    print("\n| fault | " + " | ".join(columns) + " |\n" + "|---" * 5 + "|")
    for kind, count in {**counts, "all": sum(counts.values(), Counter())}.items():
        print(f"| {kind} | " + " | ".join(str(count[column]) for column in columns) + " |")
    print(f"\nFalse alarms on the clean KBs: {sum(len(some) for found in alarms.values() for some in found.values())}")


def _gained(found: list[Finding], clean: list[Finding]) -> bool:
    return bool({each.message for each in found} - {each.message for each in clean})


if __name__ == "__main__":
    main()
