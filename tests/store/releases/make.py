"""Makes this release's data folder, through the Python API and the running app. See README.md."""

import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import closing, suppress
from pathlib import Path

from tests import scripted_build
from tests.scripted_llm import ScriptedLLM
from tests.ui.client import Person
from tests.ui.running import PASSWORD, App, own_environment
from verus_agent import Settings, Upload, Verus
from verus_agent.errors import NoModelError

RULES = """vocabulary V {
    [the weight of the parcel (kilograms)]
    weight : () -> Int
    [the fee (euros)]
    fee : () -> Int
}
theory T:V {
    [The fee is RATE euros a kilogram.]
    fee() = RATE * weight().
}
"""


def parcels(rate):
    return Upload("parcels.idp", RULES.replace("RATE", str(rate)).encode())


def fill(home):
    with Verus(Settings(home=home, llm="none"), "ann") as verus:
        verus.store.accounts.add("ann", PASSWORD)
        app = App(home.with_name("work"), own_environment(home)).start()
        try:
            with (person := Person(app, "ann")).open() as tab:
                tab.say("", files=[parcels(3)])
                assert tab.value("The weight is 5 kg. What is the fee?") == 15
                person.thread(tab.thread_id)
        finally:
            app.kill()
        verus.resume(verus.store.history.thread("ann", tab.thread_id).conversation_id).save_test()
        verus.build(parcels(4), "parcels")
        verus.share("parcels")
        with suppress(NoModelError):
            verus.build(Upload("later.md", b"Every parcel must weigh less than 30 kg."), "later")
        with ScriptedLLM() as llm:
            llm.respond = scripted_build.respond
            verus.use_models(Settings(home=home, llm="openai:scripted", openai_base_url=llm.url, openai_api_key="none"))
            verus.build(Upload("boats.md", scripted_build.DOCUMENT.encode()), "boats")


if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    target = Path(__file__).parent / project["version"]
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder, "home"))
        with closing(sqlite3.connect(Path(folder, "home", "verus.db"))) as database:
            # No signing key belongs in a repository; the store makes a new one.
            database.executescript("DELETE FROM secrets; PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024; VACUUM")
        target.mkdir()
        shutil.copy(Path(folder, "home", "verus.db"), target)
