"""The files of a published model, in a folder or on the Hugging Face Hub.

What has been downloaded once is read from the hub's cache, without the network.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import ClassicError
from .extra import library

CONFIG = "config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class ModelFiles:
    """The files of the model that a user has named. A revision is a branch, a tag or a commit."""

    def __init__(self, name: str, revision: str = "main") -> None:
        self.name, self.revision, self.folder = name, revision, Path(name).expanduser()
        self.is_online = False  # whether to ask the hub for a file that the folder lacks
        self._absent: Path | None = None  # where the cache lists the files that the hub has not
        if not (name and self.folder.is_dir()):
            self._find_in_hub()
        if not self.find(CONFIG):
            raise ClassicError(f"{name} has no {CONFIG}. Name the folder of a published model.")

    def find(self, file: str) -> Path | None:
        """Return the path of one of the model's files, or None if it has none of that name."""
        if Path(file).is_absolute() or ".." in Path(file).parts:
            raise ClassicError(f"{self.name} names {file}, which is outside its folder.")
        if (path := self.folder / file).is_file():
            return path
        if not self.is_online or (self._absent and (self._absent / file).exists()):
            return None
        return self._download(file)

    def require(self, file: str) -> Path:
        """Return the path of a file that the model must have."""
        if path := self.find(file):
            return path
        self.require_online()
        raise ClassicError(f"{self.name} has no {file}.")

    def require_online(self) -> None:
        """Raise the error for a missing file if the cause may be that the hub is out of reach."""
        if self._absent and not self.is_online:
            raise self._unreachable()

    def require_known(self, file: str) -> None:
        """Refuse to go on without a file that the hub may have, and cannot be asked for."""
        if self.find(file) or self.is_online or not self._absent or (self._absent / file).exists():
            return
        raise ClassicError(
            f"The Hugging Face Hub is out of reach, and its cache does not show whether "
            f"{self.name} has a {file}. Use the model once with the network. If you know that it "
            f"has none, name its folder, {self.folder}."
        )

    def read_json(self, file: str, default: Any) -> Any:
        """Return what a JSON file holds, which must be of the default's type."""
        if not (path := self.find(file)):
            return default
        with self.reading(file):
            if not isinstance(value := json.loads(path.read_bytes()), type(default)):
                raise TypeError(f"it holds a {type(value).__name__}")
        return value

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """Turn whatever a bad file causes into one clear error. `tokenizers` raises Exception."""
        try:
            yield
        except (ClassicError, MemoryError):
            raise
        except Exception as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
            raise ClassicError(
                f"{self.folder / file} is damaged ({cause}). Delete it, and get it again."
            ) from None

    def _find_in_hub(self) -> None:
        """The cache is read by its documented layout, since importing its reader takes 0.2 s."""
        if not _HUB_NAME.fullmatch(self.name):
            raise ClassicError(f"There is no folder {self.name!r}, and that is no name on the hub.")
        cache = Path(library("huggingface_hub.constants").HF_HUB_CACHE)
        cache /= f"models--{self.name.replace('/', '--')}"
        if (ref := cache / "refs" / self.revision).is_file():
            self.revision = ref.read_text().strip()
        self.folder, self.is_online = cache / "snapshots" / self.revision, True
        if not (config := self.find(CONFIG)):
            raise self._unknown() if self.is_online else self._unreachable()
        self.folder, self.revision = config.parent, config.parent.name
        self._absent = cache / ".no_exist" / self.revision

    def _download(self, file: str) -> Path | None:
        hub, errors = library("huggingface_hub"), library("huggingface_hub.errors")
        try:
            return Path(hub.hf_hub_download(self.name, file, revision=self.revision))
        except errors.LocalEntryNotFoundError as error:  # also if a mirror answers without a reason
            status = getattr(getattr(error.__cause__, "response", None), "status_code", None)
            self.is_online = status in (401, 403, 404)
            if status == 404 and self._absent:
                with suppress(OSError):
                    (self._absent / file).parent.mkdir(parents=True, exist_ok=True)
                    (self._absent / file).touch()
        except errors.EntryNotFoundError:
            pass
        except (errors.HfHubHTTPError, errors.HFValidationError):
            raise self._unknown() from None
        except Exception as error:
            raise ClassicError(f"Cannot download {file} of {self.name}: {error}") from None
        return None

    def _unknown(self) -> ClassicError:
        return ClassicError(
            f"{self.name!r} is neither a folder nor a model that the Hugging Face Hub will give "
            f"(revision {self.revision}). Check the name. For a private one, run `hf auth login`."
        )

    def _unreachable(self) -> ClassicError:
        return ClassicError(
            f"{self.name!r} is no folder, and it cannot be fetched from the Hugging Face Hub. "
            "Check the name and the network, or download the model elsewhere and name its folder."
        )
