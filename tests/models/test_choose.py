"""Which models the settings name. No model is called here."""

import huggingface_hub.constants
import pytest

from verus_agent.errors import SetupError, StoppedError
from verus_agent.logic import Job
from verus_agent.models import Download, choose, download, open_llm, open_slm, pending_downloads
from verus_agent.settings import Settings


@pytest.fixture(autouse=True)
def empty_hub(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("VERUS_LLM")


def test_a_key_makes_openai_the_default():
    llm = open_llm(Settings(openai_api_key="k"))
    assert (llm.name, llm.destination) == (choose.DEFAULT_OPENAI, "api.openai.com")
    assert open_llm(Settings(openai_api_key="k", llm="none")) is None


def test_without_a_key_or_the_extra_there_is_no_model(monkeypatch):
    monkeypatch.setattr(choose, "llama_installed", lambda: False)
    assert (open_llm(Settings()), open_slm(Settings()), pending_downloads(Settings())) == (None, None, [])


def test_the_extra_is_the_default_once_its_file_is_downloaded(monkeypatch, tmp_path):
    monkeypatch.setattr(choose, "llama_installed", lambda: True)
    (wanted,) = pending_downloads(Settings())
    assert "5.7 GB" in str(wanted)
    assert open_llm(Settings()) is None

    repo = tmp_path / "hub" / f"models--{wanted.repo.replace('/', '--')}"
    for path, text in {repo / "refs/main": "abc", repo / "snapshots/abc" / wanted.file: ""}.items():
        path.parent.mkdir(parents=True)
        path.write_text(text)
    assert open_llm(Settings()).name == f"local:{wanted.file}"
    assert pending_downloads(Settings(slm="some/repo:small.gguf")) == [Download("some/repo", "small.gguf")]


@pytest.mark.parametrize(
    ("url", "host"),
    [("http://localhost:1/v1", None), ("http://[::1]:1", None), ("https://me:pw@llm.example/v1", "llm.example")],
)
def test_the_destination_is_the_host_that_gets_the_text(url, host):
    assert open_llm(Settings(llm="openai:any", openai_base_url=url)).destination == host


def test_a_name_without_a_provider_is_refused():
    with pytest.raises(SetupError, match="PROVIDER:MODEL"):
        open_llm(Settings(llm="some-model"))


def test_a_download_reports_progress_and_can_be_stopped(monkeypatch):
    def fetch(repo, file, tqdm_class):
        with tqdm_class(total=20, mininterval=0) as bar:
            bar.update(10)
            bar.update(10)
        return file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    seen, job, wanted = [], Job(), Download("some/repo", "small.gguf")
    assert download(wanted, progress=lambda *done: seen.append(done)).name == "small.gguf"
    assert {(10, 20), (20, 20)} <= set(seen)
    with pytest.raises(StoppedError):
        download(wanted, job, progress=lambda *_: job.stop())
