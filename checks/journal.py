"""The finished shards of a run, kept on disk until it ends so that it can be resumed."""

import hashlib
import shutil
from pathlib import Path

import msgspec

from ..impl.errors import InputError
from ..impl.files import write_atomically
from .results import Outcome
from .shards import Settings
from .worker import Task


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _fingerprint(tasks: list[Task]) -> str:
    """Changes with the claims chosen, their files, and lemmacheck's own source."""
    root = Path(__file__).parents[1]
    own = [
        path.read_bytes()
        for name in ("impl", "theory", "checks")
        for path in sorted((root / name).rglob("*.py"))
    ]
    return _digest(
        b"".join(own) + msgspec.json.encode(sorted({(task.shard.claim, task.text or "") for task in tasks}))
    )


class Journal:
    """Each run has a folder named after its options and its claims, so no other run can spoil it."""

    def __init__(self, out: Path, tasks: list[Task], settings: Settings, resume: bool) -> None:
        self.root, options = out / ".unfinished", _digest(msgspec.json.encode(settings))
        self.folder = self.root / f"{options}-{_fingerprint(tasks)}"
        if resume and not self.folder.is_dir():
            if any(self.root.glob(f"{options}-*")):
                raise InputError(
                    "the claims or lemmacheck have changed since the unfinished run; leave out --resume"
                )
            if any(self.root.glob("*")):
                raise InputError(
                    "the unfinished run had other options; give its --profile, --seed and --seconds"
                )
            raise InputError(f"{out} holds no unfinished run to resume; leave out --resume")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.finished = {path.name for path in self.folder.iterdir()} if resume else set()

    def _name(self, task: Task) -> str:
        return f"{_digest(msgspec.json.encode(task.shard))}.json"

    def has(self, task: Task) -> bool:
        return self._name(task) in self.finished

    def read(self, task: Task) -> list[Outcome]:
        return msgspec.json.decode((self.folder / self._name(task)).read_bytes(), type=list[Outcome])

    def write(self, task: Task, answer: bytes) -> None:
        write_atomically(self.folder / self._name(task), answer)
        self.finished.add(self._name(task))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.root.is_dir() and not any(self.root.iterdir()):
            self.root.rmdir()
