"""The eight reasoning tasks of one KB as LangChain tools, for someone else's agent."""

from collections.abc import Callable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, create_model

from verus_agent.logic import Answer, KnowledgeBase, Query, Task

_TASKS: dict[Task, tuple[str, tuple[str, ...]]] = {
    "expand": ("Give complete example cases that meet the rules.", ("count",)),
    "satisfy": ("Say whether the facts, and a formula if given, are possible under the rules.", ("formula",)),
    "optimize": ("Find the least or greatest value of a term.", ("term", "direction", "report")),
    "propagate": ("Give the value of a term, or decide a formula, for this case.", ("term", "formula")),
    "explain": ("Cite why a term or formula holds, or find changes that reach `want`.", ("term", "formula", "want")),
    "range": ("List every value that a term can take.", ("term",)),
    "relevance": ("List the unknown inputs that can change a term or formula.", ("term", "formula")),
    "entail": ("Say whether a formula must hold.", ("formula",)),
}


def task_tools(kb: KnowledgeBase, solve: Callable[[Query], Answer]) -> list[BaseTool]:
    """Each tool returns its Answer as JSON for the model, and the Answer itself as the message's artifact."""
    return [_tool(task, kb, solve) for task in _TASKS]


def _tool(task: Task, kb: KnowledgeBase, solve: Callable[[Query], Answer]) -> BaseTool:
    purpose, keys = _TASKS[task]
    fields: dict[str, Any] = {
        key: (Query.model_fields[key].annotation, Query.model_fields[key]) for key in ("facts", "assume", *keys)
    }
    schema: type[BaseModel] = create_model(f"{task}_query", **fields)

    def run(**arguments: Any) -> tuple[str, Answer]:
        answer = solve(Query(task=task, **arguments))
        return answer.model_dump_json(exclude_defaults=True, exclude={"query", "kb"}), answer

    return StructuredTool.from_function(
        run,
        name=task,
        description=f"{purpose}\n{_vocabulary(kb)}",
        args_schema=schema,
        response_format="content_and_artifact",
    )


def _vocabulary(kb: KnowledgeBase) -> str:
    lines = ["Terms are written f() or f(A, B); formulas use & | ~ => = ~= < =< > >=. The vocabulary:"]
    lines += (f"type {declared.name}: {', '.join(declared.elements) or 'open'}" for declared in kb.types)
    lines += (
        f"{symbol.name}({', '.join(symbol.arguments)}): {symbol.result}, {symbol.role}. {symbol.meaning}"
        + (f" ({symbol.unit})" if symbol.unit else "")
        for symbol in kb.symbols
    )
    return "\n".join(lines)
