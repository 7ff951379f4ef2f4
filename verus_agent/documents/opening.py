"""A path to an Upload."""

from pathlib import Path

from verus_agent.documents.limits import MAX_BYTES
from verus_agent.errors import InputError
from verus_agent.logic import Upload
from verus_agent.logic.record import encodable


def open_file(path: Path) -> Upload:
    """Reads at most one byte past the size limit, which is enough for a reader to refuse the file."""
    try:
        with path.open("rb") as file:
            return Upload(encodable(path.name), file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {(error.strerror or str(error)).lower()}.") from error
