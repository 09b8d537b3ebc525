"""Calls a claim in plain floats: a numerical claim, or an exact one with too many branches to record."""

from types import FunctionType
from typing import Any

import numpy as np

from ..theory.bounds import Bound
from ..theory.claim import Claim
from ..theory.domains import Fields, Scope
from ..theory.exact.source import MARK, rewritten
from ..theory.statement import Chain, Notes, Step, notes


class FloatScope(Scope):
    def limit(self, bound: Bound) -> Any:
        return float(super().limit(bound))


def _stated(lhs: Any, relation: str, rhs: Any) -> Chain:
    return Chain(rhs, (Step(lhs, relation, rhs, "", None, None),))


def keeping_sides(function: Any, **names: Any) -> FunctionType:
    """The function with extra globals. It passes the comparisons that it returns to `_lc_state`."""
    code = rewritten(function.__code__, numerical=True)[0]
    twin = FunctionType(code, function.__globals__ | names, None, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = (function.__kwdefaults__ or {}) | {MARK: None}
    return twin


class InFloats:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.parameters = claim, claim.parameters
        self.function = keeping_sides(claim.function, _lc_state=_stated)

    def __call__(
        self, given: dict[str, Any], blocks: dict[str, Fields], said: Notes
    ) -> tuple[Any, dict[str, Fields]]:
        """What the claim returns, and its variables. `given` holds its sizes and anything else that it may take."""
        scope, given, token = FloatScope(given, self.claim.domains), dict(given), notes.set(said)
        try:
            with np.errstate(all="ignore"):
                for name, domain in self.claim.domains.items():
                    scope.fields[name] = domain.project(blocks[name], scope)
                    given[name] = domain.value(
                        {field: x.copy() for field, x in scope.fields[name].items()}, scope
                    )
                self.claim.require_arguments(given)
                return self.function(
                    **{name: given[name] for name in self.parameters if name in given}
                ), scope.fields
        finally:
            notes.reset(token)
