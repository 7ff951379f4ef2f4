"""Reads JSON input files, naming the line at fault."""

from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue, TypeAdapter, ValidationError

from verus_agent.documents import decode_text, open_file
from verus_agent.errors import InputError, describe_invalid
from verus_agent.logic import Record

_Record = TypeVar("_Record", bound=Record)


class Dialogue(Record):
    id: JsonValue
    turns: tuple[str, ...]


def read_lines(file: Path, kind: type[_Record]) -> list[_Record]:
    """A record for each line."""
    records = []
    for number, line in enumerate(decode_text(open_file(file)).split("\n"), 1):
        try:
            records += [kind.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(f"{file}, line {number}: {describe_invalid(error)}") from error
    return records


def read_list(file: Path, records: TypeAdapter[list[_Record]]) -> list[_Record]:
    """One JSON list of records."""
    try:
        return records.validate_json(decode_text(open_file(file)))
    except ValidationError as error:
        raise InputError(f"{file} is not a list of questions: {describe_invalid(error)}") from error
