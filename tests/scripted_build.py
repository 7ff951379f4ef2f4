"""A small document, and the replies with which a scripted LLM builds it the hard way.

    llm.respond = respond

The first formulas have a syntax error, their repair is unsatisfiable, and the second repair is right.
"""

import json
import re

DOCUMENT = """# Boat club

1. Members aged 16 or over may take out a boat, unless they owe a fine.
2. A loan lasts from 1 to 14 days.
3. The hire charge is 12 euros for each day of the loan.
4. Ask at the desk for a map of the lake.
"""

SYMBOLS = """
[the age of the member (years)] age : () -> Int // input
[the member owes a fine] owes_fine : () -> Bool // input
[the length of the loan (days)] loan_days : () -> Int // input P2
[the member may take out a boat] may_take_boat : () -> Bool // derived P1
[the hire charge (euros)] hire_charge : () -> Real // derived P3
"""

FORMULAS = """
[P1] may_take_boat() <=> (age() >= 16 & ~owes_fine()).
[P2] 1 =< loan_days() =< 14.
[P3] hire_charge() = 12 * loan_days().
[P4] not a rule: it says where to get a map
[assumed: An age is never negative.] age() >= 0.
"""

EXAMPLES = [
    {
        "from": ["P1"],
        "case": "Just 16",
        "given": {"age()": 16, "owes_fine()": False},
        "then": {"may_take_boat()": True},
    },
    {"from": ["P1"], "case": "Aged 15", "given": {"age()": 15}, "then": {"may_take_boat()": False}},
    {"from": ["P2"], "case": "Too long", "given": {"loan_days()": 15}, "then": "impossible"},
    {"from": ["P3"], "case": "Two days", "given": {"loan_days()": 2}, "then": {"hire_charge()": 24}},
]

NOTES = [
    {
        "title": "Boat club",
        "summary": "Who may take out a boat, and what it costs.",
        "starters": ["I'm 15. May I take out a boat?", "What is the hire charge for 3 days?"],
    },
    {"symbol": "age", "label": "age", "synonyms": ["old", "years old"], "question": "How old are you?"},
    {
        "symbol": "owes_fine",
        "label": "unpaid fine",
        "synonyms": ["fine", "owe"],
        "question": "Do you owe a fine?",
        "says": "you owe a fine",
        "says_not": "you do not owe a fine",
    },
    {"symbol": "loan_days", "label": "loan length", "synonyms": ["days"], "question": "For how many days?"},
    {
        "symbol": "may_take_boat",
        "label": "taking out a boat",
        "synonyms": ["take out a boat", "borrow a boat"],
        "says": "you may take out a boat",
        "says_not": "you may not take out a boat",
    },
    {"symbol": "hire_charge", "label": "hire charge", "synonyms": ["cost", "price", "pay"]},
]

_STEPS = {
    "symbols": "This is step 1",
    "formulas": "This is step 2",
    "syntax": "This is step 3",
    "conflict": "This is step 4",
    "duplicates": "declared the same thing twice",
    "examples": "You write test cases",
    "review": "review what the checks found",
    "notes": "Now write the notes",
    "revision": "has been revised",
    "correction": "has sent a correction",
}


def step_of(prompt):
    """Which of the build's prompts this is; None for any other."""
    first_line = prompt.partition("\n")[0]
    return next((step for step, marker in _STEPS.items() if marker in first_line), None)


def part_of(prompt, title):
    """The text under a title of the request."""
    return prompt.rpartition(f"\n{title}\n")[2].partition("\n\n")[0] if f"\n{title}\n" in prompt else ""


def label_of(prompt, fragment):
    """The label of the sentence shown that holds the fragment."""
    return re.search(rf"^\[(S\d+)\b.*{re.escape(fragment)}", part_of(prompt, "SENTENCES"), re.M)[1]


def json_lines(objects):
    return "\n".join(map(json.dumps, objects))


def respond(prompt):
    match step_of(prompt):
        case "symbols":
            return SYMBOLS
        case "formulas":
            return FORMULAS.replace("1 =< loan_days() =< 14", "loan_days() between 1 14")
        case "syntax":
            return f"[{label_of(prompt, 'between')}] 14 =< loan_days() =< 1."
        case "conflict":
            return f"[{label_of(prompt, '14 =<')}] 1 =< loan_days() =< 14."
        case "examples":
            return json_lines(EXAMPLES)
        case "notes":
            return json_lines(NOTES)
        case "correction":
            return f"[{label_of(prompt, '>= 16')}] may_take_boat() <=> (age() >= 18 & ~owes_fine())."
        case _:
            return "keep"
