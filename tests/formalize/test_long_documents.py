"""Section by section over one vocabulary."""

import re

from tests.scripted_build import json_lines, part_of
from verus_agent.formalize import PROMPT_BUDGET, budget
from verus_agent.formalize.asking import TAIL_CHARS
from verus_agent.logic import Query
from verus_agent.resources import prompt

FILLER = "and this sentence goes on about the history of the scheme at some length " * 25


def chapters(count):
    return "\n\n".join(f"# Chapter {n}\n\nGrant {n} needs a score of {n}, {FILLER}" for n in range(count))


def grants(text):
    return re.findall(r"^(P\d+): (?:§\d+ )?Grant (\d+) ", part_of(text, "PASSAGES"), re.M)


def symbols(text):
    declared = (f"[grant number {n} is given] grant_{n} : () -> Bool // derived {label}" for label, n in grants(text))
    return "\n".join(["[the score] score : () -> Int // input", *declared])


def formulas(text):
    return "\n".join(f"[{label}] grant_{n}() <=> score() >= {n}." for label, n in grants(text)) or "none"


GRANTS = {"symbols": symbols, "formulas": formulas, "examples": "none", "duplicates": "none", "notes": "none"}


def test_ten_times_the_document_costs_about_ten_times_the_calls(build, llm):
    calls = []
    for count in (8, 80):
        kb = build(chapters(count), **GRANTS)
        assert len(kb.rules) == len(kb.symbols) - 1 == count
        assert max(map(len, llm.prompts)) <= PROMPT_BUDGET
        calls.append(len(llm.prompts))
    assert 7 <= calls[1] / calls[0] <= 11


def test_the_parts_of_the_largest_prompt_fit_the_budget():
    instructions = sum(len(prompt(f"build_{name}")) for name in ("review", "edits", "language"))
    parts = budget.TYPES_CHARS + budget.SYMBOLS_CHARS + budget.PASSAGES_CHARS + budget.SENTENCES_CHARS
    assert instructions + parts + budget.PROBLEMS_CHARS + 2 * TAIL_CHARS <= PROMPT_BUDGET


def test_neither_a_huge_vocabulary_nor_an_endless_sentence_outgrows_the_budget(build, llm):
    many = "\n".join(f"[the {'very ' * 150}odd number {n}] odd_{n} : () -> Int // input" for n in range(100))
    kb = build("word " * 14_000, symbols=[many, "none"], formulas="[P1] odd_1() > 0.", refinement="syntax")
    assert len(kb.symbols) == 100
    assert max(map(len, llm.prompts)) <= PROMPT_BUDGET


def test_a_distant_exception_is_formalized_with_its_rule(build, engine):
    def declare(text):
        exception = re.search(r"^(P\d+): Staff", part_of(text, "PASSAGES"), re.M)
        if not exception:
            return symbols(text)
        return f"{symbols(text)}\nstaff : () -> Bool // input\ngrant_0 : () -> Bool // derived {exception[1]}"

    def write(text):
        exception = re.search(r"^(P\d+): Staff", part_of(text, "PASSAGES"), re.M)
        if not exception:
            return formulas(text)
        guarded = formulas(text).replace("grant_0() <=> score() >= 0", "~staff() => (grant_0() <=> score() >= 0)")
        return f"{guarded}\n[{exception[1]}] staff() => ~grant_0()."

    document = chapters(12) + "\n\n# Exceptions\n\nStaff never get the first grant."
    kb = build(document, **GRANTS | {"symbols": declare, "formulas": write}, refinement="both")
    answer = engine.solve(kb, Query(task="explain", formula="grant_0()", facts={"score()": 5, "staff()": True}))
    assert answer.verdict == "no"
    assert [reason.text for reason in answer.reasons if reason.rule] == ["Staff never get the first grant."]


def test_sections_that_declare_one_thing_twice_share_it_and_namesakes_stay_apart(build, asked):
    def declare(text):
        extra = {
            "4": "[the age of the applicant (years)] age : () -> Int // input\n"
            "[the most books on loan] limit : () -> Int // input\ntype Book := {Novel, Other}",
            "8": "[the applicant's age (years)] applicant_age : () -> Int // input\n"
            "[the top speed] limit : () -> Int // input\ntype Road := {Lane, Other, 1st, not paved}\n"
            "[notice was given] notified : () -> Bool // input",
        }
        return symbols(text) + "\n" + extra.get(grants(text)[0][1], "")

    def judge(text):
        pairs = re.findall(r"^(\d+)\. (.*)", part_of(text, "PAIRS"), re.M)
        return json_lines({"pair": int(number), "same": " age : " in first} for number, first in pairs)

    kb = build(chapters(12), **GRANTS | {"symbols": declare, "duplicates": judge}, refinement="none")
    names = {symbol.name for symbol in kb.symbols if not symbol.name.startswith("grant")}
    assert names == {"score", "age", "limit", "limit_2", "is_notified"}
    assert kb.type("Road").elements == ("Lane", "Other_Road", "1st", "Not_paved")
    assert all("score : () -> Int" in part_of(text, "VOCABULARY SO FAR") for text in asked("symbols")[1:])
