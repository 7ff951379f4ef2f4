"""Bytes to passages: PDF, DOCX, HTML, Markdown, text, CSV and XLSX, read alike."""

from verus_agent.documents.formats import FORMATS
from verus_agent.documents.limits import MAX_BYTES
from verus_agent.documents.opening import open_file
from verus_agent.documents.passages import passage_id, passage_line
from verus_agent.documents.reading import decode_text, read_documents

SUFFIXES = tuple(FORMATS)

__all__ = ["MAX_BYTES", "SUFFIXES", "decode_text", "open_file", "passage_id", "passage_line", "read_documents"]
