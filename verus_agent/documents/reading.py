"""Files to passages: checks every file, then hands each to the reader of its format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verus_agent.documents import formats, limits
from verus_agent.documents.blocks import Block
from verus_agent.documents.encoding import decode
from verus_agent.documents.passages import cut_passages, with_ids
from verus_agent.errors import InputError
from verus_agent.logic import Passage, Upload


def read_documents(uploads: Sequence[Upload]) -> tuple[Passage, ...]:
    """The passages of all files, in order. An `InputError` names the file and the cause."""
    if not uploads:
        raise InputError("There is no file to read.")
    passages: list[Passage] = []
    for upload, kind in zip(uploads, _checked_formats(uploads), strict=True):
        with _naming(upload.name):
            found = list(cut_passages(_blocks(upload.data, kind), upload.name))
            if not found:
                raise InputError("it is empty: it has no text.")
        passages += found
    return with_ids(passages)


def decode_text(upload: Upload) -> str:
    """The text of a file that should be plain text, whatever its encoding, with `\\n` line ends."""
    with _naming(upload.name):
        _check_bytes([upload])
        if kind := formats.binary_format(upload.data):
            raise InputError(f"it holds {kind}, not plain text.")
        text = decode(upload.data)
        if not text.strip():
            raise InputError("it is empty.")
        limits.check_characters(len(text))
        return text


def _checked_formats(uploads: Sequence[Upload]) -> list[str]:
    with _naming(" with ".join(upload.name for upload in uploads)):
        _check_bytes(uploads)
    kinds, characters = [], 0
    for count, upload in enumerate(uploads, 1):
        with _naming(upload.name):
            kinds.append(formats.format_of(upload))
            characters += formats.count_characters(upload.data, kinds[-1])
        with _naming(" with ".join(counted.name for counted in uploads[:count])):
            limits.check_characters(characters)
    return kinds


def _check_bytes(uploads: Sequence[Upload]) -> None:
    if sum(len(upload.data) for upload in uploads) > limits.MAX_BYTES:
        raise limits.too_large(f"{limits.MAX_BYTES >> 20} MB")


def _blocks(data: bytes, kind: str) -> list[Block]:
    """Each reader is imported only when needed, as their libraries are slow to load."""
    if kind == "PDF":
        from verus_agent.documents.pdf import read_pdf

        return read_pdf(data)
    if kind == "DOCX":
        from verus_agent.documents.word import read_docx

        return read_docx(data)
    if kind in ("XLSX", "CSV"):
        from verus_agent.documents.sheets import read_csv, read_xlsx

        return read_xlsx(data) if kind == "XLSX" else read_csv(decode(data))
    from verus_agent.documents.markdown import read_markdown
    from verus_agent.documents.markup import read_html
    from verus_agent.documents.plain import read_plain

    text = decode(data)
    return read_html(text) if kind == "HTML" else read_markdown(text) if kind == "Markdown" else read_plain(text)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Put the file's name before each refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}") from error
    except ImportError:
        raise
    except Exception as error:  # On a damaged file the parsing libraries raise errors of every class.
        raise InputError(f"Cannot read {name}: it is damaged or incomplete. Open it and save it again.") from error
