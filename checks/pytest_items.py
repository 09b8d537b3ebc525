"""Claims as pytest items. The words of a failure come from `describe`, which the plugin passes in."""

import contextlib
import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from ..impl.errors import InputError
from ..theory import catalog
from ..theory.claim import Claim
from .certificates import file_name, write_certificates
from .profiles import profile_named
from .results import Certificate, Outcome, load
from .shards import check

Describe = Callable[[Outcome, Path, Path | None], str]


def require_valid_options(options: Namespace) -> None:
    if options.lemmacheck_seed < 0:
        raise pytest.UsageError(f"--lemmacheck-seed is {options.lemmacheck_seed}, and must be 0 or more")
    try:
        profile_named(options.lemmacheck_profile)
        if options.lemmacheck:
            catalog.select(options.lemmacheck)
    except InputError as error:
        raise pytest.UsageError(f"lemmacheck: {error}") from None


class ClaimItem(pytest.Item):
    """Passes when the claim's verdict is the one that it expects."""

    def __init__(self, *, claim: Claim, describe: Describe, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim, self.describe = claim, describe
        self.add_marker("lemmacheck")
        for holder in (claim.function, claim):  # markers stand below or above @forall
            for mark in getattr(holder, "pytestmark", ()):
                self.own_markers.append(mark)
                self.keywords[mark.name] = mark
        self.out = self.config.rootpath / self.config.option.lemmacheck_out
        # Test files in different folders can share a name, and then so do the ids of their claims.
        folders = Path(self.nodeid.partition("::")[0]).parent.parts
        self.folder = "/".join(part for part in folders if part != "..") or "."

    def _saved(self) -> list[dict[str, Any]]:
        """The instances of an earlier failure. A built-in claim is always searched afresh."""
        if self.claim.file and not self.claim.numerical:
            with contextlib.suppress(InputError):  # without a readable certificate there is only the search
                saved = load(self.out / self.folder / file_name(self.claim.id), Certificate, "a certificate")
                return [each.instance for each in (saved, saved.worst) if each]
        return []

    def runtest(self) -> None:
        # One instance says nothing of the other links, so it cannot show that a false claim is as expected.
        saved = self._saved() if self.claim.expected != "refuted" else []
        options = self.config.option
        outcome = check(
            self.claim, profile=options.lemmacheck_profile, seed=options.lemmacheck_seed, saved=saved
        )
        self.user_properties.append(("verdict", outcome.verdict))
        if outcome.as_expected:
            return
        write_certificates(outcome, self.out, self.folder)
        here = self.config.invocation_params.dir
        file = self.claim.file and Path(os.path.relpath(self.claim.file, here))
        pytest.fail(self.describe(outcome, Path(os.path.relpath(self.out, here)), file), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        code = self.claim.function.__code__
        return Path(code.co_filename), code.co_firstlineno - 1, self.name


class NamedClaims(pytest.Collector):
    """The claims named by `--lemmacheck`."""

    def __init__(self, *, describe: Describe, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.describe = describe

    def collect(self) -> list[ClaimItem]:
        return [
            ClaimItem.from_parent(self, name=claim.id, claim=claim, describe=self.describe)
            for claim in catalog.select(self.config.option.lemmacheck)
        ]
