"""How hard to try. A profile counts operations, not seconds, so one seed gives one result."""

from typing import NamedTuple

from ..impl.errors import InputError


class Profile(NamedTuple):
    name: str
    operations: float
    """Float operations in one shard of the search, with other work charged at its equivalent."""
    shards: int
    runs: float
    """A factor on the runs of a numerical claim, in each shard."""
    patience: float
    """Seconds after which a shard is taken to hang."""
    proving: float = 0
    """The budget of a claim's proof shard, in the units of Z3's `rlimit`."""


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("quick", 4e8, shards=1, runs=0.2, patience=120),
        Profile("ci", 4e9, shards=1, runs=1, patience=300, proving=3e6),
        Profile("deep", 5e10, shards=8, runs=2, patience=7200, proving=1e8),
    )
}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise InputError(f"there is no profile {name!r}; choose from {', '.join(PROFILES)}")
    return PROFILES[name]
