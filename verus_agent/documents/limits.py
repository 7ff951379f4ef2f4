"""How much is read. Sizes are checked before any parsing, so a refusal is quick."""

from verus_agent.errors import InputError

MAX_BYTES = 25 * 1024 * 1024
"""All files of one knowledge base together."""
MAX_CHARACTERS = 500_000
"""Their text together."""
MAX_UNPACKED_BYTES = 100 * 1024 * 1024
"""One DOCX or XLSX file, unzipped."""
MAX_PAGES = 1000
"""One PDF."""
MAX_TAGS = 300_000
"""One HTML file."""
MAX_CELLS = 1_000_000
"""One table or workbook, empty cells included."""
MAX_PASSAGE = 1000
"""Characters in a passage; a longer paragraph is split at its sentences."""


def too_large(limit: str) -> InputError:
    return InputError(f"it is too large: the limit is {limit}. Keep only the part that has the rules.")


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise too_large(f"{MAX_CHARACTERS:,} characters of text")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large(f"{MAX_CELLS:,} table cells")
