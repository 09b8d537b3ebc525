"""A run: hands every claim's shards to an executor, and gathers the outcomes."""

import linecache
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path

import msgspec

from ..impl.errors import InputError
from ..theory.claim import Claim
from . import executors
from .certificates import write_certificates
from .journal import Journal
from .results import Outcome, Results, save
from .shards import Settings, broken_shard, outcome_of, shards_of
from .worker import Task


def _tasks(claim: Claim, settings: Settings) -> list[Task]:
    path = str(claim.file) if claim.file else None
    text = path and "".join(linecache.getlines(path))
    return [Task(shard, path, text) for shard in shards_of(claim, settings)]


def _answer(future: Future[bytes]) -> bytes:
    error = future.exception()
    if error is None or isinstance(error, CancelledError):
        return future.result()
    cause = "it hung outside Python, ran out of memory or crashed"
    return msgspec.json.encode(
        broken_shard(f"the claim's process ended before it answered ({error}): {cause}")
    )


def run(
    claims: Sequence[Claim],
    settings: Settings,
    out: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Callable[[Outcome | None], None] = lambda outcome: None,
) -> Results:
    """Checks claims that are built in or in files, and writes results.json and the certificates under `out`.

    `progress` gets each outcome as it is decided, and None now and then. After Ctrl-C the results
    hold the claims that had finished, and are marked as not complete.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file; name a folder")
    tasks = {claim: _tasks(claim, settings) for claim in claims}
    journal = Journal(out, [task for own in tasks.values() for task in own], settings, resume)
    outcomes: dict[Claim, Outcome] = {}

    def settle(claim: Claim) -> None:
        if claim not in outcomes and all(map(journal.has, tasks[claim])):
            outcome = outcome_of(claim, [journal.read(task) for task in tasks[claim]])
            write_certificates(outcome, out)
            # A longer path would tell the readers of a report about the machine that made it.
            if claim.file and claim.file.is_relative_to(beside := out.resolve().parent):
                outcome.path = f"../{claim.file.relative_to(beside).as_posix()}"
            outcomes[claim] = outcome
            progress(outcome)

    try:
        for claim in claims:
            settle(claim)
        # Numerical claims tend to be the longest, so they start first.
        ordered = sorted(claims, key=lambda claim: (not claim.numerical, -claim.about.effort))
        waiting = [(claim, task) for claim in ordered for task in tasks[claim] if not journal.has(task)]
        workers = max(1, min(jobs or executors.cores(), len(waiting)))
        with executors.cluster(scheduler) if scheduler else executors.local(workers) as submit:
            pending = {submit(msgspec.json.encode(task)): (claim, task) for claim, task in waiting}
            while pending:
                finished = wait(pending, timeout=0.25, return_when=FIRST_COMPLETED).done
                for future in finished:
                    journal.write(pending[future][1], _answer(future))
                for claim in [pending.pop(future)[0] for future in finished]:
                    settle(claim)
                progress(None)
    except (KeyboardInterrupt, CancelledError):  # a scheduler that goes away cancels what it had
        pass
    done = [outcomes[claim] for claim in claims if claim in outcomes]
    results = Results(
        seed=settings.seed, profile=settings.profile, complete=len(done) == len(claims), claims=done
    )
    save(results, out / "results.json")
    if results.complete:
        journal.discard()
    return results
