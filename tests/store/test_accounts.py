import pytest
from click.testing import CliRunner
from sqlalchemy import select

from verus_agent.cli.users import users
from verus_agent.errors import InputError, NotFoundError
from verus_agent.logic import KnowledgeBase
from verus_agent.settings import Settings
from verus_agent.store import Store, accounts, tables

PASSWORD = "long enough é"


@pytest.fixture
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_COST", "16$1$1")


def test_only_the_right_password_signs_in_and_it_is_not_stored(store):
    store.accounts.add("Ann", PASSWORD)
    assert store.accounts.sign_in("ANN", PASSWORD) == store.accounts.stamp("ann") is not None
    assert store.accounts.sign_in("ann", "wrong \0") is None
    with store._database.reading() as connection:
        assert "enough" not in str(connection.execute(select(tables.accounts)).all())


def test_an_unknown_name_never_signs_in(store, cheap_hashes):
    assert [store.accounts.sign_in(name, "") for name in ("nobody", "", "\0", "x" * 9000)] == [None] * 4


def test_a_new_password_or_account_has_a_new_stamp(store, cheap_hashes):
    store.accounts.add("ann", PASSWORD)
    stamps = [store.accounts.stamp("ann")]
    store.accounts.set_password("ann", "another one")
    assert store.accounts.sign_in("ann", PASSWORD) is None
    stamps.append(store.accounts.sign_in("ann", "another one"))
    store.accounts.remove("ann")
    assert store.accounts.stamp("ann") is None
    store.accounts.add("ann", PASSWORD)
    assert len({*stamps, store.accounts.stamp("ann")} - {None}) == 3


def test_guessing_locks_one_account_until_its_password_is_reset(store, cheap_hashes):
    for name in ("ann", "bob"):
        store.accounts.add(name, PASSWORD)
    for _ in range(accounts.SIGN_IN_TRIES):
        store.accounts.sign_in("Ann", "guess")
    with pytest.raises(InputError, match="Too many"):
        store.accounts.sign_in("ann", PASSWORD)
    assert all(store.accounts.sign_in("bob", PASSWORD) for _ in range(accounts.SIGN_IN_TRIES + 1))
    store.accounts.set_password("ann", PASSWORD)
    assert store.accounts.sign_in("ann", PASSWORD)


def test_one_address_cannot_try_without_end(store):
    for _ in range(accounts.ADDRESS_TRIES_PER_MINUTE):
        store.accounts.count_try("one")
    with pytest.raises(InputError, match="Too many"):
        store.accounts.count_try("one")
    store.accounts.count_try("another")


def test_bad_names_and_passwords_are_refused(store, cheap_hashes):
    store.accounts.add("ann", PASSWORD)
    for name, password in [("ANN", PASSWORD), ("a/b", PASSWORD), ("аnn", PASSWORD), ("", PASSWORD), ("bob", "short")]:
        with pytest.raises(InputError):
            store.accounts.add(name, password)
    with pytest.raises(NotFoundError):
        store.accounts.set_password("bob", PASSWORD)
    assert store.accounts.names() == ["ann"]


def test_replicas_share_the_signing_secret(store, settings):
    with Store(settings) as replica:
        assert replica.accounts.signing_secret() == store.accounts.signing_secret()


def test_the_command_line_manages_accounts(cheap_hashes):
    def run(*arguments, password=""):
        return CliRunner().invoke(users, arguments, input=f"{password}\n", catch_exceptions=False).output

    assert "Sign-in is on" in run("add", "Ann", password=PASSWORD)
    run("passwd", "ann", password=" spaces count ")
    assert run("list") == "ann\n"
    with Store(Settings()) as store:
        assert store.accounts.sign_in("ann", " spaces count ")
        store.save_kb("ann", KnowledgeBase(name="k", code=""))
        assert "kept" in run("remove", "ann")
        assert "now theirs" in run("add", "ann", password=PASSWORD)
        run("remove", "ann")
        run("remove", "ann", "--erase")
        assert (store.accounts.names(), store.list_kbs("ann")) == ([], [])
    with pytest.raises(NotFoundError):
        run("remove", "ann", "--erase")
