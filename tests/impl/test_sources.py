import json
from pathlib import Path

import numpy as np
import pytest

from lemmacheck.impl.errors import InputError
from lemmacheck.impl.families import slowly_drifting
from lemmacheck.impl.solving import solve
from lemmacheck.impl.sources import load_model

SHARED = Path(__file__).parents[3] / "shared" / "models"


@pytest.mark.skipif(not SHARED.is_dir(), reason="the third-party models are absent")
@pytest.mark.parametrize(
    ("source", "name"),
    [
        *(
            (None, name)
            for name in ("puterman_inventory", "forest_staged_rewards", "frozenlake_4x4", "riverswim")
        ),
        ("family:riverswim", "riverswim"),
    ],
)
def test_third_party_models_have_their_known_values(source, name):
    model = load_model(source or SHARED / f"{name}.json")
    expected = json.loads((SHARED / "expected.json").read_text())[name]["values"]
    for twin in (model.floats(), model.exact()):
        np.testing.assert_allclose(solve(twin)[0][0].astype(float), expected, rtol=1e-11)


def test_a_family_takes_sizes_a_seed_and_its_own_options():
    model = load_model("family:slowly-drifting,S=3,A=4,seed=7,rate=1/4", horizon=5)
    assert np.array_equal(model.P, slowly_drifting(np.random.default_rng(7), 3, 4, 5, rate=0.25).P)


def test_arrays_dicts_and_models_are_taken_as_they_are():
    P, r = np.ones((1, 1, 1)), np.array([[2]])
    model = load_model((P, r), 3)
    assert solve(model)[0][0] == [6] and load_model(model) is model
    assert load_model({"transitions": P, "rewards": r, "horizon": 3}, 5).T == 5


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("family:rivers", "Choose from .*riverswim"),
        ("family:dense,rate=1", "for S, A, T, seed"),
        ("family:dense,S=0", "S is '0'"),
        ("family:sticky,stay=2", "stay is 2"),
        ("absent.json", "No such file"),
        (np.ones((1, 1, 1)), "not a model"),
    ],
)
def test_an_unusable_source_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        load_model(source)
