"""Outside models: pinned to a revision, fetched once, then read from the cache."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from inpaint.errors import InpaintError

# Set by whoever shows progress elsewhere than the terminal: called with (repo, share done, 0 to 1).
download_listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


@dataclass(frozen=True)
class HubModel:
    repo: str
    revision: str  # a commit hash: with one, a cached file is used without asking the network
    files: tuple[str, ...]
    without_it: str  # what the user can do when it cannot be fetched

    def fetch(self) -> Path:
        """The local folder that holds `files`."""
        bar = _progress_bar(self.repo)
        try:
            paths = [
                hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=bar)
                for name in self.files
            ]
        except InpaintError:
            raise
        except Exception as error:  # the hub client lets several libraries' errors through
            raise InpaintError(
                f"The model {self.repo} could not be downloaded ({type(error).__name__}). "
                f"Check the internet connection. {self.without_it}"
            ) from error
        return Path(paths[0]).parent


def _progress_bar(repo: str) -> type[tqdm]:
    listener = download_listener.get()

    class DownloadBar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"desc": f"Downloading {repo}", "disable": False, "delay": 0.2})

        def update(self, n: float | None = 1) -> bool | None:
            shown = super().update(n)
            if listener and self.total:
                listener(repo, self.n / self.total)
            return shown

    return DownloadBar
