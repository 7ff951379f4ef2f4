"""The records that every part shares."""

from verus_agent.logic.answer import (
    Answer,
    AnswerKB,
    Bounds,
    Case,
    Chart,
    Difference,
    Judgement,
    Reason,
    Status,
    Table,
    Verdict,
)
from verus_agent.logic.conversation import Conversation
from verus_agent.logic.expectation import Example, Expectation
from verus_agent.logic.job import Job, Progress
from verus_agent.logic.kb import KBEntry, KBRef, KnowledgeBase, Notes, Passage, Role, Rule, Symbol, SymbolNote, Type
from verus_agent.logic.plan import Intent, Option, Plan, Situation, Step
from verus_agent.logic.query import Query, Task
from verus_agent.logic.record import Facts, Record, Value
from verus_agent.logic.report import Coverage, Finding, Report, Usage
from verus_agent.logic.upload import Upload

__all__ = [
    "Answer",
    "AnswerKB",
    "Bounds",
    "Case",
    "Chart",
    "Conversation",
    "Coverage",
    "Difference",
    "Example",
    "Expectation",
    "Facts",
    "Finding",
    "Intent",
    "Job",
    "Judgement",
    "KBEntry",
    "KBRef",
    "KnowledgeBase",
    "Notes",
    "Option",
    "Passage",
    "Plan",
    "Progress",
    "Query",
    "Reason",
    "Record",
    "Report",
    "Role",
    "Rule",
    "Situation",
    "Status",
    "Step",
    "Symbol",
    "SymbolNote",
    "Table",
    "Task",
    "Type",
    "Upload",
    "Usage",
    "Value",
    "Verdict",
]
