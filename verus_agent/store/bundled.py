"""The knowledge bases that ship with the product, a folder each under `kb_store`."""

from functools import cache

from verus_agent import resources
from verus_agent.logic import KBEntry, KBRef, Notes, Upload


@cache
def bundled_notes() -> dict[str, Notes]:
    files = sorted(resources.folder("kb_store").glob("*/notes.json"))
    return {file.parent.name: Notes.model_validate_json(file.read_bytes()) for file in files}


def bundled_entries() -> list[KBEntry]:
    return [KBEntry(ref=KBRef(name=name), title=notes.title) for name, notes in bundled_notes().items()]


def bundled_files(name: str) -> list[Upload]:
    """The formulas and the document."""
    folder = resources.folder("kb_store") / name
    return [Upload(file, (folder / file).read_bytes()) for file in ("kb.idp", "source.md")]
