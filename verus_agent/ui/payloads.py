"""All that the browser may send. A Request is a turn of the chat; a Call leaves no trace in it."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, HttpUrl, SecretStr, StringConstraints, TypeAdapter, ValidationError

from verus_agent.errors import InputError
from verus_agent.logic import Record, Value

MAX_NAME = 1_000
MAX_TEXT = 500_000
MAX_ARGUMENTS = 10

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]
Pane = Literal["Your case", "Document", "Review", "Library", "Model"]
T = TypeVar("T")


class Payload(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=MAX_TEXT)


class Ask(Payload):
    kind: Literal["ask"] = "ask"
    turn: Text
    instead_of: Name | None = None
    """The waiting upload that this text was taken for."""


class AboutTerm(Payload):
    term: Name
    arguments: tuple[Value, ...] = Field(default=(), max_length=MAX_ARGUMENTS)
    """When given, `term` is a symbol's name."""


class SetFact(AboutTerm):
    kind: Literal["set"]
    value: Value
    supposed: bool = False


class OnTerm(AboutTerm):
    kind: Literal["remove", "explain", "outcome"]


class Follow(Payload):
    kind: Literal["follow"] = "follow"
    intent: Literal["why", "change", "reset"]


class Use(Payload):
    kind: Literal["use"]
    kb: Name


class Paste(Payload):
    kind: Literal["paste"]
    name: Name
    text: Text


class Build(Payload):
    kind: Literal["build"] = "build"
    name: Name
    send_to: Name | None = None
    """The host that the person has agreed to send the documents to."""


class Correct(Payload):
    kind: Literal["correct"] = "correct"
    kb: Name
    instruction: Text
    send_to: Name | None = None


class LocalModel(Payload):
    kind: Literal["local_model"]


class OnChat(Payload):
    kind: Literal["case", "library", "model", "record", "save_test"]


class OnKB(Payload):
    kind: Literal["document", "review", "export"]
    kb: Name | None = None
    """None for the one that is answering."""


class ChangeKB(Payload):
    kind: Literal["share", "delete"]
    kb: Name
    shared: bool = False


class Discard(Payload):
    kind: Literal["discard"] = "discard"
    name: Name


class Connect(Payload):
    kind: Literal["connect"]
    base_url: HttpUrl
    model: Name
    key: SecretStr = SecretStr("")


class Open(Payload):
    """Shows a pane of the side panel."""

    pane: Pane
    kb: Name | None = None
    passage: Name | None = None
    waiting: Name | None = None
    """The upload to go on with once a model is set up."""


Request = Ask | SetFact | OnTerm | Follow | Use | Paste | Build | Correct | LocalModel
Call = OnChat | OnKB | ChangeKB | Discard | Connect

REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="kind")])
CALL: TypeAdapter[Call] = TypeAdapter(Annotated[Call, Field(discriminator="kind")])
OPEN = TypeAdapter(Open)


def parse(shape: TypeAdapter[T], payload: Any) -> T:
    """The payload as a record. The error never repeats what was sent, which may be a key."""
    try:
        return shape.validate_python(payload)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][:2][-1]).replace("_", " ") if first["loc"] else "request"
        raise InputError(f"The {field} is not valid: {first['msg'][:200]}.") from None
