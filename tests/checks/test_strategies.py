import numpy as np
import pytest
from hypothesis import HealthCheck, find, given, settings

from lemmacheck.checks import strategies
from lemmacheck.checks.strategies import policies, schedules, tvmdps
from lemmacheck.impl.errors import InputError
from lemmacheck.impl.families import FAMILIES

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)


def examples(strategy, count):
    drawn = []

    @settings(seeded, max_examples=count)
    @given(strategy)
    def collect(example):
        drawn.append(example)

    collect()
    return drawn


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_has_a_strategy_that_keeps_to_its_sizes(name):
    models = examples(getattr(strategies, name)(S=range(1, 4), A=2, T=range(2, 7, 2)), 40)
    assert {model.S for model in models} == {1, 2, 3}
    assert {(model.A, model.T) for model in models} == {(2, 2), (2, 4), (2, 6)}


def test_draws_are_varied():
    models = examples(tvmdps(S=3, A=2, T=3), 100)
    assert len({model.P.tobytes() for model in models}) > 50
    assert (
        {bool(model.drift.any()) for model in models}
        == {bool(model.P.all()) for model in models}
        == {True, False}
    )


def test_large_models_can_be_drawn():
    assert {model.P.shape for model in examples(tvmdps(30, 4, 20), 5)} == {(20, 30, 4, 30)}


def test_a_family_takes_its_options():
    assert (
        0
        < max(model.drift.max() for model in examples(strategies.slowly_drifting(3, 2, 4, rate=1e-4), 20))
        <= 1e-4
    )


def test_a_failure_shrinks_to_few_states_and_plain_numbers():
    model = find(tvmdps(), lambda model: model.drift.any() and model.r.any(), settings=seeded)
    assert (model.S, model.A, model.T) == (2, 1, 2)
    assert set(model.P.flat) | set(model.r.flat) <= {0, 0.5, 1}


def test_policies_are_distributions_both_deterministic_and_not():
    drawn = examples(policies(S=2, A=3, T=4), 40)
    assert np.shape(drawn)[1:] == (4, 2, 3) and np.min(drawn) >= 0
    np.testing.assert_allclose(np.sum(drawn, axis=-1), 1)
    assert {bool(pi.all()) for pi in drawn} == {True, False}


def test_schedules_are_all_the_increasing_ones_from_zero():
    assert set(examples(schedules(3), 50)) == {(0,), (0, 1), (0, 2), (0, 1, 2)}
    assert set(examples(schedules(1), 5)) == {(0,)}


@pytest.mark.parametrize(
    "options", [{"S": 0}, {"A": range(3)}, {"T": range(2, 2)}, {"S": 1.5}, {"family": "x"}]
)
def test_bad_arguments_are_refused_before_any_draw(options):
    with pytest.raises(InputError):
        tvmdps(**options)
