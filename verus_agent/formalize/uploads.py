"""Tells FO(·) from prose among the files of one build."""

from collections.abc import Sequence

from verus_agent.documents import decode_text
from verus_agent.errors import InputError
from verus_agent.logic import Upload


def split_uploads(uploads: Sequence[Upload]) -> tuple[str | None, list[Upload]]:
    """The text of the `.idp` file, if there is one, and the other files."""
    code = [upload for upload in uploads if upload.name.lower().endswith(".idp")]
    if not uploads:
        raise InputError("No file was given.")
    if len(code) > 1:
        raise InputError(f"A knowledge base is one .idp file, but {len(code)} were given. Build them one at a time.")
    return decode_text(code[0]) if code else None, [upload for upload in uploads if upload not in code]
