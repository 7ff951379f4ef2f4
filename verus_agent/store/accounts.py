"""Accounts for password sign-in. Passwords are kept as salted scrypt hashes."""

import hashlib
import hmac
import threading
import unicodedata
from secrets import token_hex

from sqlalchemy import delete, select, update

from verus_agent.errors import InputError, NotFoundError
from verus_agent.store import limits
from verus_agent.store.database import Database
from verus_agent.store.names import check_account_name
from verus_agent.store.tables import accounts, secrets

MIN_PASSWORD = 8
MAX_PASSWORD = 1024
SIGN_IN_TRIES = 10
SIGN_IN_SECONDS = 300
ADDRESS_TRIES_PER_MINUTE = 100

_COST = f"{2**15}${8}${3}"
"""scrypt's N, r and p: 32 MB a hash. Each hash carries its own, so they can be raised."""
_hashing = threading.Semaphore(2)
"""Bounds the memory and cores that a burst of sign-ins can take."""


class Accounts:
    """Names ignore case."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(select(accounts.c.name)))

    def add(self, name: str, password: str) -> None:
        check_account_name(name := name.lower())
        new = self._database.insert(accounts).values(name=name, **_credentials(password)).on_conflict_do_nothing()
        with self._database.writing() as connection:
            if not connection.execute(new.execution_options(preserve_rowcount=True)).rowcount:
                raise InputError(f"There is already an account named {name!r}.")

    def set_password(self, name: str, password: str) -> None:
        """This also signs the person out everywhere, and lifts a lock-out."""
        change = update(accounts).where(accounts.c.name == name.lower()).values(_credentials(password))
        with self._database.writing() as connection:
            if not connection.execute(change).rowcount:
                raise _unknown(name)
        limits.forget(self._database, _tries(name))

    def remove(self, name: str) -> None:
        """What the account owns stays: see `Store.erase`."""
        with self._database.writing() as connection:
            if not connection.execute(delete(accounts).where(accounts.c.name == name.lower())).rowcount:
                raise _unknown(name)

    def sign_in(self, name: str, password: str) -> str | None:
        """The account's stamp if the password is right. InputError after too many wrong ones."""
        if wait := limits.count(self._database, _tries(name), SIGN_IN_TRIES, SIGN_IN_SECONDS):
            raise InputError(f"Too many wrong passwords. Try again in {wait} seconds.")
        with self._database.reading() as connection:
            account = connection.execute(select(accounts).where(accounts.c.name == name.lower())).first()
        # An unknown name takes as long as a known one.
        stored = account.password_hash if account else _hash("", f"scrypt${_COST}$00")
        if account is None or not hmac.compare_digest(stored, _hash(password, stored.rpartition("$")[0])):
            return None
        limits.forget(self._database, _tries(name))
        return str(account.stamp)

    def count_try(self, address: str) -> None:
        """InputError when one network address tries to sign in too often, under whatever names."""
        if wait := limits.count(self._database, f"address {address}", ADDRESS_TRIES_PER_MINUTE, 60):
            raise InputError(f"Too many tries. Try again in {wait} seconds.")

    def stamp(self, name: str) -> str | None:
        """Changes with the password and goes with the account, so a session that carries it can be revoked."""
        return self._database.lookup(select(accounts.c.stamp).where(accounts.c.name == name.lower()))

    def signing_secret(self) -> str:
        """Signs the session cookies of every replica. Made on first use."""
        new = self._database.insert(secrets).values(name="sessions", value=token_hex(48))
        with self._database.writing() as connection:
            connection.execute(new.on_conflict_do_nothing())
            return str(connection.scalar(select(secrets.c.value).where(secrets.c.name == "sessions")))


def _tries(name: str) -> str:
    return f"sign-in {name.lower()}"


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(f"There is no account named {name!r}.")


def _credentials(password: str) -> dict[str, str]:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password needs {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return {"password_hash": _hash(password, f"scrypt${_COST}${token_hex(16)}"), "stamp": token_hex(16)}


def _hash(password: str, recipe: str) -> str:
    """`recipe` is `scrypt$N$r$p$SALT`; the result is the recipe and `$HASH`."""
    _, n, r, p, salt = recipe.split("$")
    data = unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
    with _hashing:
        key = hashlib.scrypt(data, salt=bytes.fromhex(salt), n=int(n), r=int(r), p=int(p), maxmem=2**30, dklen=32)
    return f"{recipe}${key.hex()}"
