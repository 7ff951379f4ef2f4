"""Every later release opens what an earlier one stored."""

import shutil
from pathlib import Path

import pytest

from tests.ui.running import PASSWORD
from verus_agent import Query, Verus

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/verus.db"))


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_past_releases_data_folder_still_works(release, home):
    shutil.copytree(release, home)
    with Verus(owner="ann") as verus:
        store = verus.store
        assert store.accounts.sign_in("ann", PASSWORD)
        assert [(entry.ref.name, entry.ref.version) for entry in store.list_kbs("bob")] == [("parcels", 2)]
        assert list(verus.waiting()) == ["later"]

        boats = verus.kb("boats")
        answer = verus.solve(boats, Query(task="explain", term="hire_charge()", facts={"loan_days()": 3}))
        assert any("12 euros for each day" in reason.text for reason in answer.reasons)
        assert (boats.notes.title, bool(boats.report.coverage)) == ("Boat club", True)

        [example] = store.tests("ann", "parcels")
        assert example.expect.misses(verus.solve("parcels@1", example.query)) == []

        [thread] = store.history.threads("ann", 10)
        assert any("What is the fee?" in step["output"] for step in store.history.steps("ann", thread.id))
        [element] = store.history.elements("ann", thread.id)
        assert b"vocabulary" in store.history.element("ann", thread.id, element["id"])[1]
        chat = verus.resume(thread.conversation_id)
        assert any("3 euros a kilogram" in reason.text for reason in chat.ask("Why?").reasons)
        assert chat.ask("What is the fee?").value == 15
