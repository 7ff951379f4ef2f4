"""Files that cannot be read get a message with their name and the cause."""

import io
import random
import zipfile

import pytest

from tests.documents.samples import lines, saved, workbook
from verus_agent.documents import MAX_BYTES, decode_text, read_documents
from verus_agent.documents.limits import MAX_UNPACKED_BYTES
from verus_agent.errors import InputError
from verus_agent.logic import Upload

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: b"", "empty"),
        ("a.md", lambda: "\ufeff \n<!-- later -->", "empty"),
        ("a.csv", lambda: ",,\n,,", "empty"),
        ("a.txt", lambda: random.Random(1).randbytes(2000), "binary"),
        ("a.md", lambda: bytes(100), "binary"),
        ("a.pdf", lambda: b"\x89PNG\r\n", "an image"),
        ("a.pdf", lambda: "Pay now.", "says PDF, but it holds text"),
        ("a.docx", lambda: "%PDF-1.7\n", "says DOCX, but it holds PDF"),
        ("a.xlsx", lambda: "<!DOCTYPE html><p>Sign in", "says XLSX, but it holds HTML"),
        ("a.csv", lambda: saved(workbook([["a"]])), "says CSV, but it holds XLSX"),
        ("a.docx", lambda: OLD_OFFICE, "old Office file"),
        ("a.xlsx", lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", lambda: zipped("a.txt", "a"), "ZIP archive"),
        ("a.xlsx", lambda: saved(workbook([["a"]]))[:500], "damaged"),
        ("a.pdf", lambda: "%PDF-1.7\n1 0 obj", "damaged"),
        ("a.py", lambda: "print()", "Use one of .pdf"),
        ("a.txt", lambda: b"a" * (MAX_BYTES + 1), "25 MB"),
        ("a.md", lambda: "Pay now. " * 60_000, "500,000 characters"),
        ("a.html", lambda: "<p>Pay now, or pay later." * 30_000, "500,000 characters"),
        ("a.docx", lambda: zipped("word/document.xml", "<w:t>Pay now.</w:t>" * 60_000), "500,000 characters"),
        ("a.docx", lambda: zipped("word/document.xml", bytes(MAX_UNPACKED_BYTES + 1)), "once unpacked"),
    ],
)
def test_the_cause_is_named(name, make, cause):
    with pytest.raises(InputError, match=f"Cannot read {name}: .*{cause}"):
        lines(name, make())


def test_the_limit_is_for_all_files_together():
    half = b"Pay now. " * 30_000
    with pytest.raises(InputError, match=r"a\.md with b\.md: .*500,000 characters"):
        read_documents([Upload("a.md", half), Upload("b.md", half)])


@pytest.mark.parametrize(("data", "cause"), [(b"\xef\xbb\xbf", "empty"), (b"%PDF-1.4", "PDF"), (bytes(9), "binary")])
def test_only_text_is_decoded(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_text(Upload("a.idp", data))
