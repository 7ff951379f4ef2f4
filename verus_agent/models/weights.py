"""Where a local model's GGUF file is, and its download, which only ever starts on request."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from verus_agent.errors import NoModelError, SetupError, StoppedError
from verus_agent.logic import Job


class Download(NamedTuple):
    """A file on Hugging Face."""

    repo: str
    file: str
    gigabytes: float | None = None

    def __str__(self) -> str:
        size = f"about {self.gigabytes:g} GB" if self.gigabytes else "possibly several GB"
        return f"{self.file} from {self.repo} on Hugging Face ({size})"


DEFAULT_LLM = Download("unsloth/Qwen3.5-9B-GGUF", "Qwen3.5-9B-Q4_K_M.gguf", 5.7)
DEFAULT_SLM = Download("unsloth/Qwen3.5-4B-GGUF", "Qwen3.5-4B-Q4_K_M.gguf", 2.7)

Weights = Path | Download


def parse_weights(setting: str, default: Download) -> Weights:
    """`local` for the default, `OWNER/REPO:FILE`, or a path."""
    if setting == "local":
        return default
    repo, _, file = setting.partition(":")
    path = Path(setting).expanduser()
    return Download(repo, file) if file and repo.count("/") == 1 and not path.exists() else path


def on_disk(weights: Weights) -> Path | None:
    """The file, if it is on this machine. The network is not used."""
    if isinstance(weights, Path):
        return weights if weights.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(weights.repo, weights.file)
    except ValueError:
        return None
    return Path(found) if isinstance(found, str) else None


def require(weights: Weights) -> Path:
    if path := on_disk(weights):
        return path
    if isinstance(weights, Path):
        raise SetupError(f"The model file {weights} does not exist. Give a .gguf path, or REPO:FILE on Hugging Face.")
    raise NoModelError(f"The local model is not downloaded yet. Run `verus-agent download` to fetch {weights}.")


def download(
    wanted: Download, job: Job | None = None, *, progress: Callable[[int, int | None], None] | None = None
) -> Path:
    """Fetch a file that the person has agreed to. `progress` gets the bytes done and in all, in place of a bar."""
    from huggingface_hub import hf_hub_download

    job = job or Job()
    with job.step(f"Download {wanted.file}", input=str(wanted)) as step:
        try:
            path = hf_hub_download(wanted.repo, wanted.file, tqdm_class=_bar(job, progress))
        except StoppedError:
            raise
        except Exception as error:
            job.check()
            cause = str(error).strip().partition("\n")[0]
            raise SetupError(f"Could not download {wanted}: {cause}") from error
        step.output = "Downloaded."
    return Path(path)


def _bar(job: Job, progress: Callable[[int, int | None], None] | None) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def update(self, n: float = 1) -> None:
            job.check()
            super().update(n)

        def display(self, *arguments: Any, **options: Any) -> None:
            if progress:
                progress(int(self.n), self.total)
            else:
                super().display(*arguments, **options)

    return Bar
