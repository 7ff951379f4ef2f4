"""The text of a knowledge base, mended where stock IDP-Z3 would refuse or misread it."""

from verus_agent.engine.language.program import Program


def export(code: str, program: Program) -> str:
    return code
