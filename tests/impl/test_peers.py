import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
from gmpy2 import mpq

from lemmacheck.impl.errors import InputError
from lemmacheck.impl.peers import from_gymnasium, from_pymdptoolbox, from_quantecon
from lemmacheck.impl.solving import solve


def values(model):
    return solve(model.floats())[0][0]


def test_repeated_states_are_summed_and_termination_ends_reward():
    table = {
        0: {0: [(0.25, 0, 1, False), (0.25, 0, 1, False), (0.5, 1, 3, True)]},
        1: {0: [(1, 1, 7, False)]},
    }
    model = from_gymnasium(SimpleNamespace(unwrapped=SimpleNamespace(P=table), spec=None), 2)
    assert model.P[0, 0, 0].tolist() == [0.5, 0, 0.5]
    assert values(model).tolist() == [3, 14, 0]


def test_frozen_lake_has_sixteen_states_and_exact_thirds():
    pytest.importorskip("gymnasium")
    model = from_gymnasium("FrozenLake-v1").exact()
    assert (model.T, model.S) == (100, 16)
    assert set(model.P[0].flat) == {0, mpq(1, 3), mpq(2, 3), 1} and set(model.r[0].flat) == {0, mpq(1, 3)}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("FrozenLak-v1", "cannot make"),
        ("CartPole-v1", "no table"),
        ("CliffWalking-v1", "--horizon"),
        ("json:FrozenLake-v1", "names a module"),
    ],
)
def test_an_unusable_environment_is_refused(name, message):
    pytest.importorskip("gymnasium")
    with pytest.raises(InputError, match=message):
        from_gymnasium(name)


def test_a_missing_gymnasium_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(InputError, match=r"lemmacheck\[gym\]"):
        from_gymnasium("FrozenLake-v1")


@pytest.mark.parametrize("reward_shape", [(3,), (3, 3), (3, 3, 3)])
@pytest.mark.parametrize("sparse", [False, True])
def test_pymdptoolbox_order_is_converted_even_when_sizes_are_equal(reward_shape, sparse):
    rng = np.random.default_rng(0)
    P, r = rng.dirichlet(np.ones(3), (3, 3)), rng.random(reward_shape)
    expected, mean = np.zeros(3), (P * r).sum(axis=-1) if r.ndim == 3 else r.T
    for _ in range(3):
        expected = (mean + 0.9 * P @ expected).max(axis=0)
    given = [scipy.sparse.csr_matrix(matrix) for matrix in P] if sparse else P
    np.testing.assert_allclose(values(from_pymdptoolbox(given, r, 3, discount=0.9)), expected)


def test_the_forest_has_the_values_that_pymdptoolbox_publishes():
    forest = pytest.importorskip("mdptoolbox.example").forest(is_sparse=True)
    exact = solve(from_pymdptoolbox(*forest, 3, discount=0.9).exact())[0][0]
    assert exact.tolist() == [mpq("2.6973"), mpq("5.9373"), mpq("9.9373")]


def test_quantecon_agrees_in_both_formulations_with_an_infeasible_action():
    markov = pytest.importorskip("quantecon.markov")
    product = markov.DiscreteDP([[5, 10], [-1, -np.inf]], [[[0.5, 0.5], [0, 1]], [[0, 1], [0, 0]]], 0.95)
    for ddp in (product, product.to_sa_pair_form(), product.to_sa_pair_form(sparse=False)):
        np.testing.assert_allclose(
            values(from_quantecon(ddp, 6)), markov.backward_induction(product, 6)[0][0]
        )
