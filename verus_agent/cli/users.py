"""`verus-agent users`: the accounts of a shared server."""

import sys
from typing import TYPE_CHECKING

import click

from verus_agent.settings import load_settings

if TYPE_CHECKING:
    from verus_agent.store import Store


@click.group()
def users() -> None:
    """Manage accounts. While any exists, the browser app asks people to sign in."""


@users.command()
@click.argument("name")
def add(name: str) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    with _store() as store:
        store.accounts.add(name, _password())
        click.echo(f"Added {name.lower()}.")
        if len(store.accounts.names()) == 1:
            click.echo("Sign-in is on from the next start of `verus-agent chat`.")
        if store.owns_anything(name.lower()):
            click.echo("The conversations and knowledge bases already stored under that name are now theirs.")


@users.command("list")
def list_users() -> None:
    """Print the accounts' names."""
    with _store() as store:
        for name in store.accounts.names():
            click.echo(name)


@users.command()
@click.argument("name")
def passwd(name: str) -> None:
    """Set a new password, and sign the person out everywhere."""
    with _store() as store:
        store.accounts.set_password(name, _password())
    click.echo(f"Changed the password of {name.lower()}.")


@users.command()
@click.argument("name")
@click.option(
    "--erase", is_flag=True, help="Also delete their conversations, files and knowledge bases, shared ones too."
)
def remove(name: str, erase: bool) -> None:
    """Remove an account. It stops working at once; its data stays unless erased."""
    with _store() as store:
        known = name.lower() in store.accounts.names()
        if known or not (erase and store.owns_anything(name.lower())):
            store.accounts.remove(name)
        if erase:
            store.erase(name.lower())
        click.echo(f"Removed {name.lower()}. Their data is {'deleted' if erase else 'kept; --erase deletes it'}.")
        if not store.accounts.names():
            click.echo("No account is left: from its next start the app serves only this machine, without sign-in.")


def _store() -> "Store":
    from verus_agent.store import Store

    return Store(load_settings())


def _password() -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
