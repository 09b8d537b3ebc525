"""The finished shards of a run, kept on disk until it ends so that it can be resumed."""

import hashlib
import shutil
from pathlib import Path

import msgspec

from ..impl.errors import InputError
from ..impl.files import write_atomically
from .shards import Settings
from .worker import Task


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


class _Header(msgspec.Struct):
    settings: Settings
    claims: str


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
    def __init__(self, out: Path, tasks: list[Task], settings: Settings, resume: bool) -> None:
        self.folder = out / ".unfinished"
        header, path = _Header(settings, _fingerprint(tasks)), self.folder / "run.json"
        if not resume:
            self.discard()
            write_atomically(path, msgspec.json.encode(header))
            return
        if not path.is_file():
            raise InputError(f"{out} holds no unfinished run to resume; run without --resume")
        earlier = msgspec.json.decode(path.read_bytes(), type=_Header)
        if earlier.settings != settings:
            raise InputError(f"the unfinished run had other options, {earlier.settings}; give the same ones")
        if earlier.claims != header.claims:
            raise InputError(
                "the claims or lemmacheck have changed since the unfinished run; run without --resume"
            )

    def _path(self, task: Task) -> Path:
        return self.folder / f"{_digest(msgspec.json.encode(task.shard))}.json"

    def read(self, task: Task) -> bytes | None:
        return self._path(task).read_bytes() if self._path(task).is_file() else None

    def write(self, task: Task, answer: bytes) -> None:
        write_atomically(self._path(task), answer)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
