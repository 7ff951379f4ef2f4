from concurrent.futures import ThreadPoolExecutor

import pytest

from verus_agent.errors import InputError, NotFoundError
from verus_agent.logic import Conversation, Example, KBRef, KnowledgeBase, Notes, Passage, Query, Situation, Upload
from verus_agent.store import Store
from verus_agent.store.store import MAX_WAITING_UPLOADS

AWKWARD = "nul \0 half \ud800 '; DROP TABLE kbs; -- %s :x 😀"
EXAMPLE = Example(query=Query(task="range", term="n()"), expect={"bounds": {"max": None}})


def kb(name="rules", code="one", **more):
    return KnowledgeBase(name=name, code=code, **more)


def test_versions_count_up_and_stay_as_they_were(store):
    first, second = store.save_kb("a", kb()), store.save_kb("a", kb(code="two", notes=Notes(title="Two")))
    assert (first.ref, second.version) == (KBRef(name="rules", version=1, owner="a"), 2)
    assert store.load_kb("a", "rules") == second
    assert store.load_kb("a", "rules", 1) == first
    assert [(entry.ref, entry.title) for entry in store.list_kbs("a")] == [(second.ref, "Two")]


@pytest.mark.parametrize("version", [0, -1, 2, 10**30])
def test_an_unknown_version_is_not_found(store, version):
    store.save_kb("a", kb())
    with pytest.raises(NotFoundError, match=f"rules@{version}"):
        store.load_kb("a", "rules", version)


def test_a_rebuilt_name_does_not_reuse_versions_tests_or_sharing(store):
    store.save_kb("a", kb())
    store.share_kb("a", "rules", True)
    store.add_test("a", "rules", EXAMPLE)
    store.delete_kb("a", "rules")
    assert store.list_kbs("a") == []
    with pytest.raises(NotFoundError):
        store.delete_kb("a", "rules")
    assert store.save_kb("a", kb(code="other")).version == 2
    with pytest.raises(NotFoundError):
        store.load_kb("a", "rules", 1)
    assert (store.tests("a", "rules"), store.list_kbs("b")) == ([], [])


def test_a_kb_is_private_until_shared_and_only_its_owner_changes_it(store):
    saved = store.save_kb("a", kb())
    with pytest.raises(NotFoundError):
        store.load_kb("b", "rules", owner="a")
    store.share_kb("a", "rules", True)
    assert store.load_kb("b", "rules", owner="a") == saved
    for change in (lambda: store.delete_kb("b", "rules"), lambda: store.share_kb("b", "rules", False)):
        with pytest.raises(NotFoundError):
            change()
    store.save_kb("b", saved.model_copy(update={"code": "mine"}))
    assert store.load_kb("a", "rules") == saved
    assert [(entry.ref.owner, entry.shared) for entry in store.list_kbs("b")] == [("b", False), ("a", True)]
    store.share_kb("a", "rules", False)
    with pytest.raises(NotFoundError):
        store.load_kb("b", "rules", 1, owner="a")


def test_builds_at_once_get_different_versions(store, settings):
    with Store(settings) as replica, ThreadPoolExecutor(8) as pool:
        saved = list(pool.map(lambda n: (store, replica)[n % 2].save_kb("a", kb(code=str(n))), range(24)))
    assert sorted(one.version for one in saved) == list(range(1, 25))
    assert all(store.load_kb("a", "rules", one.version) == one for one in saved)


@pytest.mark.parametrize("name", ["", " x", "a/b", "a@2", "a\0", "a\n", "\ud800", "x" * 101])
def test_a_name_that_could_not_be_typed_back_is_refused(store, name):
    with pytest.raises(InputError, match="cannot name"):
        store.save_kb("a", kb().model_copy(update={"name": name}))
    with pytest.raises(NotFoundError):
        store.load_kb("a", name)


def test_any_text_is_kept_exactly(store):
    saved = store.save_kb(
        "a", kb("o'neil 100%_é", AWKWARD, passages=[Passage(id="p", text=AWKWARD)], notes=Notes(title=AWKWARD))
    )
    assert store.load_kb("a", saved.name) == saved
    store.call_cache("a").put(AWKWARD * 500, AWKWARD)
    assert store.call_cache("a").get(AWKWARD * 500) == AWKWARD


def test_a_conversation_is_its_owners_alone_and_keeps_its_types(store):
    facts = {"a()": True, "b()": 1, "c()": 1.0, "d()": "1", "e()": 10**30}
    conversation = Conversation(id="c", owner="a", kb=KBRef(name="k"), stated=Situation(facts=facts), turns=[AWKWARD])
    store.save_conversation(conversation)
    store.save_conversation(Conversation(id="c", owner="b", kb=KBRef(name="other")))
    store.delete_conversation("b", "c")
    loaded = store.load_conversation("a", "c")
    assert loaded == conversation
    assert [type(value) for value in loaded.stated.facts.values()] == [bool, int, float, str, int]
    with pytest.raises(NotFoundError):
        store.load_conversation("b", "c")


def test_the_call_cache_is_per_person_and_overwrites(store):
    store.call_cache("a").put("key", "first")
    store.call_cache("a").put("key", "")
    assert (store.call_cache("a").get("key"), store.call_cache("b").get("key")) == ("", None)


def test_a_saved_test_is_kept_once_with_only_the_keys_it_gave(store):
    store.add_test("a", "rules", EXAMPLE)
    store.add_test("a", "rules", EXAMPLE)
    [loaded] = store.tests("a", "rules")
    assert (loaded.expect.model_fields_set, loaded.expect.bounds.model_fields_set) == ({"bounds"}, {"max"})
    assert store.tests("b", "rules") == []


def test_uploads_wait_in_order_until_replaced_or_dropped(store):
    files = [Upload(f"z{AWKWARD}", b"\0\xff"), Upload("a.md", b"")]
    store.keep_upload("a", "rules", [*files, *files])
    store.keep_upload("a", "rules", files)
    assert (store.waiting_uploads("a"), store.waiting_uploads("b")) == ({"rules": files}, {})
    store.drop_upload("a", "rules")
    assert store.waiting_uploads("a") == {}


def test_only_so_many_uploads_wait(store):
    for number in range(MAX_WAITING_UPLOADS):
        store.keep_upload("a", str(number), [Upload("a.md", b"x")])
    with pytest.raises(InputError, match="already wait"):
        store.keep_upload("a", "more", [Upload("a.md", b"x")])


def test_erasing_a_person_leaves_the_others(store):
    for owner in "ab":
        store.save_kb(owner, kb())
        store.share_kb(owner, "rules", True)
        store.history.put_step(owner, owner, {"id": "s"})
    store.erase("a")
    assert (store.owns_anything("a"), store.owns_anything("b")) == (False, True)
    assert [entry.ref.owner for entry in store.list_kbs("a")] == ["b"]
