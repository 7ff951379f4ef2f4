"""Makes the files that the tests read."""

import io

import openpyxl

from verus_agent.documents import passage_line, read_documents
from verus_agent.logic import Upload

LONG = (
    "A member who returns a boat after closing time pays a late fee for each hour that has begun, unless the harbour "
    "master has called all boats to wait outside, in which case no fee is due for the time spent waiting."
)
RULES = f"""# Rowing club rules

## 1. Members

{LONG}

A member may take out a boat if:

- they can swim, and
- they have passed one of these:
  - the river test
  - the lake test

## 2. Fees

| Boat | Fee (€) | Deposit (€) |
|---|---|---|
| Single scull | 12.50 | 100 |
| Coxed four | 30 | 250 |

1. Fees are due in advance.
2. Juniors pay half.
"""


def passages(name, content):
    return read_documents([Upload(name, content.encode() if isinstance(content, str) else content)])


def lines(name, content):
    return [passage_line(passage) for passage in passages(name, content)]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book
