"""Turns that make a knowledge base: uploads, pasted text, and what they wait for."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from verus_agent.agent import MAX_TURN_CHARACTERS
from verus_agent.errors import InvalidKBError, ModelError, NoModelError, NotFoundError
from verus_agent.logic import Job, Upload
from verus_agent.models import SETUP_HELP
from verus_agent.store.names import MAX_NAME
from verus_agent.ui import markup, reading, switching
from verus_agent.ui.payloads import Ask, Build, Discard, Open
from verus_agent.ui.replies import Button, Reply
from verus_agent.ui.server import runtime

MIN_PASTED_DOCUMENT = 600
"""Characters. A turn this long, with no question near its end, may be a document."""
QUESTION_REACH = 400
MAX_NAME_WORDS = 5

_CODE = re.compile(r"^\s*vocabulary\s*\w*\s*\{", re.MULTILINE)


def name_for(text: str) -> str:
    """A name that the store takes. The same file's name gives the same one, and so its next version."""
    return "_".join(re.findall(r"[\w-]+", text.lower()))[:MAX_NAME] or "document"


def from_files(uploads: Sequence[Upload], job: Job) -> Reply:
    """The files of one message are one knowledge base, named after its formulas, or else its first file."""
    first = max(uploads, key=_is_code)
    return _receive(name_for(PurePath(first.name).stem), uploads, job)


def from_text(name: str, text: str, job: Job) -> Reply:
    return _receive(name_for(name), [_as_file(name_for(name), text)], job)


def from_waiting(request: Build, job: Job) -> Reply:
    uploads = runtime.verus().waiting().get(request.name)
    if uploads is None:
        raise NotFoundError(f"No upload named {request.name} is waiting. Attach the document again.")
    return _build(request.name, uploads, job, request.send_to)


def is_document(text: str) -> bool:
    long = len(text) >= MIN_PASTED_DOCUMENT and "?" not in text[-QUESTION_REACH:]
    return long or len(text) > MAX_TURN_CHARACTERS or bool(_CODE.search(text))


def offer(text: str) -> Reply:
    """Ask what a long turn is meant to be."""
    name = name_for(" ".join(re.findall(r"\w+", text[:200].strip().partition("\n")[0])[:MAX_NAME_WORDS]))
    verus = runtime.verus()
    verus.store.keep_upload(verus.owner, name, [_as_file(name, text)])
    buttons = [Button(label="Build a knowledge base from it", request=Build(name=name), look="primary")]
    if len(text) <= MAX_TURN_CHARACTERS:
        buttons.append(Button(label="No, it is about my case", request=Ask(turn=text, instead_of=name)))
    return Reply(["That looks like a document. Shall I turn it into rules that you can question?"], buttons)


def _receive(name: str, uploads: Sequence[Upload], job: Job) -> Reply:
    """Documents that can be read are kept until they are built, so nothing is lost to a Stop or a failing model."""
    verus = runtime.verus()
    if not any(map(_is_code, uploads)):
        with job.step("Read the documents", input="\n".join(upload.name for upload in uploads)) as step:
            step.output = reading.counted(len(verus.read(uploads)), "passage")
        verus.store.keep_upload(verus.owner, name, uploads)
    return _build(name, uploads, job)


def _build(name: str, uploads: Sequence[Upload], job: Job, agreed_host: str | None = None) -> Reply:
    verus = runtime.verus()
    if (disclosure := verus.disclosure(uploads)) and disclosure[0] != agreed_host:
        return _consent(name, *disclosure)
    try:
        kb = verus.build(uploads, name, job=job)
    except NoModelError:
        return _no_model(name)
    except InvalidKBError as error:
        return Reply([markup.remark(f"I could not load the rules of “{name}”: {error}")])
    except ModelError as error:
        again = Button(label="Try again", request=Build(name=name, send_to=agreed_host), look="primary")
        return Reply([markup.remark(str(error)), "Your upload is kept."], [again])
    return switching.to_new_version(kb, "is ready.", job)


def _is_code(upload: Upload) -> bool:
    return upload.name.lower().endswith(".idp")


def _as_file(name: str, text: str) -> Upload:
    return Upload(f"{name}.{'idp' if _CODE.search(text) else 'md'}", text.encode(errors="replace"))


def _consent(name: str, host: str, tokens: int) -> Reply:
    text = f"To turn “{name}” into rules, I would send its text to {host}: about {tokens:,} tokens. May I?"
    agree = Button(label=f"Send it to {host}", request=Build(name=name, send_to=host), look="primary")
    return Reply([markup.escape(text)], [agree, Button(label="No, discard it", call=Discard(name=name))])


def _no_model(name: str) -> Reply:
    kept = markup.escape(
        "I have kept your upload. Turning prose into rules needs a language model, and none is set up."
    )
    if runtime.shared():
        return Reply([kept, "Ask this server's operator to set one up. Then build it from the Library."])
    # The help is our own text, and its list and code spans are Markdown.
    ways = re.sub(r"(?<!`)\b[A-Z]+(?:_[A-Z]+)+(?:=\S*[^\s.])?", r"`\g<0>`", SETUP_HELP)
    set_up = Button(label="Set up a model here", opens=Open(pane="Model", waiting=name), look="primary")
    return Reply([kept, ways], [set_up])
