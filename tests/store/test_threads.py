import pytest
from sqlalchemy import func, select

from verus_agent.errors import NotFoundError
from verus_agent.logic import Conversation, KBRef
from verus_agent.store import tables


def begin(store, thread_id, name="hello", owner="a", conversation_id=None):
    conversation = Conversation(id=conversation_id or f"of-{thread_id}", owner=owner, kb=KBRef(name="k"))
    store.save_conversation(conversation)
    store.history.tie(owner, thread_id, conversation.id)
    store.history.update(owner, thread_id, name=name)
    store.history.put_step(owner, thread_id, {"id": "s", "output": "nul \0"})
    store.history.put_element(owner, thread_id, {"id": "e"}, b"\0file")


def rows(store):
    with store._database.reading() as connection:
        counted = (tables.threads, tables.steps, tables.elements, tables.conversations)
        return [connection.scalar(select(func.count()).select_from(table)) for table in counted]


def test_a_step_that_is_written_again_keeps_its_place(store):
    for step_id, output in [("z", ""), ("a", "second"), ("z", "first")]:
        store.history.put_step("a", "t", {"id": step_id, "output": output})
    assert [step["output"] for step in store.history.steps("a", "t")] == ["first", "second"]


def test_knowing_a_threads_id_gives_nobody_else_anything(store):
    begin(store, "t")
    history = store.history
    assert (history.thread("b", "t"), history.element("b", "t", "e")) == (None, None)
    assert history.steps("b", "t") == history.elements("b", "t") == history.threads("b", 10, after="t") == []
    for write in (
        lambda: history.put_step("b", "t", {"id": "s"}),
        lambda: history.put_element("b", "t", {"id": "e"}, b""),
        lambda: history.tie("b", "t", "other"),
        lambda: history.tie_first("b", "t", "other"),
        lambda: history.open("b", "t"),
    ):
        with pytest.raises(NotFoundError):
            write()
    history.update("b", "t", name="taken")
    history.delete_step("b", "t", "s")
    history.delete_element("b", "t", "e")
    history.delete("b", "t")
    begin(store, "own", owner="b")
    assert history.thread("a", "t").name == "hello"
    assert history.steps("a", "t") == [{"id": "s", "output": "nul \0"}]
    assert history.element("a", "t", "e") == ({"id": "e"}, b"\0file")


def test_a_late_first_conversation_does_not_replace_the_one_in_use(store):
    for conversation_id in ("early", "late"):
        store.save_conversation(Conversation(id=conversation_id, owner="a", kb=KBRef(name="k")))
        assert store.history.tie_first("a", "t", conversation_id) == "early"
    assert store.history.thread("a", "t").conversation_id == store.load_conversation("a", "early").id
    with pytest.raises(NotFoundError):
        store.load_conversation("a", "late")


def test_a_thread_and_its_conversation_go_together(store):
    for thread_id in "tuv":
        begin(store, thread_id)
    store.history.delete("a", "t")
    store.delete_conversation("a", "of-u")
    assert rows(store) == [1, 1, 1, 1]
    assert store.load_conversation("a", store.history.thread("a", "v").conversation_id).id == "of-v"


def test_tying_a_new_conversation_deletes_the_old_one(store):
    for conversation_id in ("old", "new", "new"):
        begin(store, "t", conversation_id=conversation_id)
    assert rows(store) == [1, 1, 1, 1]
    assert store.load_conversation("a", "new").id == "new"


def test_threads_are_listed_newest_first_in_pages_and_by_name(store):
    for number, name in enumerate(["100% Sure", "1000 times", "third", None]):
        begin(store, str(number), name)

    def listed(limit=10, **options):
        return [thread.id for thread in store.history.threads("a", limit, **options)]

    assert (listed(2), listed(after="1"), listed(search="0% s"), listed(search="'\0")) == (["2", "1"], ["0"], ["0"], [])


def test_only_old_threads_that_nobody_used_are_swept(store):
    begin(store, "used")
    begin(store, "unused", name=None)
    store.sweep()
    assert rows(store) == [2, 2, 2, 2]
    store.history.delete_unused(0)
    assert rows(store) == [1, 1, 1, 1]
    assert store.history.owner_of("used") == "a"
