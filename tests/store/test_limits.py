import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert

from verus_agent.errors import InputError
from verus_agent.store import Store, limits, tables


def test_a_person_runs_one_build_at_a_time_across_replicas(store, settings):
    with Store(settings) as replica:
        with (
            store.building("a"),
            replica.building("b"),
            pytest.raises(InputError, match="still running"),
            replica.building("a"),
        ):
            pass
        with pytest.raises(KeyError), replica.building("a"):
            raise KeyError
        with store.building("a"):
            pass


def test_the_lease_of_a_dead_machine_runs_out(store):
    with store._database.writing() as connection:
        for owner, left in (("a", -1), ("b", 600)):
            lease = {"owner": owner, "token": owner, "host": "elsewhere", "pid": 1, "expires_at": time.time() + left}
            connection.execute(insert(tables.builds).values(lease))
    with store.building("a"), pytest.raises(InputError), store.building("b"):
        pass


def test_a_long_build_keeps_its_lease(store, monkeypatch):
    monkeypatch.setattr(limits, "LEASE_SECONDS", 1.5)
    with store.building("a"):
        time.sleep(1.7)
        with pytest.raises(InputError), store.building("a"):
            pass


def test_turns_past_the_rate_are_refused_exactly_and_only_for_a_while(settings, monkeypatch):
    def admitted(store, owner="a"):
        try:
            store.count_turn(owner)
        except InputError as error:
            assert "more than 5 turns in a minute" in str(error)
            return False
        return True

    slow = settings.model_copy(update={"turns_per_minute": 5})
    with Store(slow) as one, Store(slow) as other, ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(admitted, [one, other] * 10)) == 5
        assert admitted(one, "b")
        later = time.time() + 61
        monkeypatch.setattr(time, "time", lambda: later)
        assert admitted(one)
