"""An empty database in the cluster that VERUS_TEST_POSTGRES names. `.ci/postgres` starts one."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import pytest


@contextmanager
def empty_database():
    cluster = os.environ.get("VERUS_TEST_POSTGRES")
    if not cluster:
        pytest.skip("VERUS_TEST_POSTGRES is not set: export VERUS_TEST_POSTGRES=$(.ci/postgres start)")
    import psycopg

    name = f"test_{uuid4().hex}"
    with psycopg.connect(cluster, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(cluster)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
