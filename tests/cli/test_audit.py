"""`audit`, as a user calls it."""

import json
from pathlib import Path

import pytest

MACHINE = Path(__file__).parents[2] / "examples" / "machine.json"
CHAIN = """
@forall(x=Reals(low=0, high=2))
def cube(x):
    print("noise")
    return calc(x**3).le(2 * x**2, "x is at most 2").le(2 * x, "a slip", at="(4)")
"""


def test_the_exit_status_is_that_of_the_link_asked_for(claims_file, lemmacheck):
    claims_file(CHAIN)
    sound = lemmacheck("audit", "mine/cube:1", "--claims", "mine.py", "--set", "x=3/2", "--json")
    (row,) = json.loads(sound.stdout)["sections"][0]["links"]
    assert sound.returncode == 0 and (row["sides"]["lhs"], row["sides"]["slack"]) == ("27/8", 1.125)
    slip = lemmacheck("audit", "mine.py::cube:(4)")
    assert slip.returncode == 1 and "mine/cube:(4) is refuted" in slip.stdout and "noise" not in slip.stdout


def test_pomd_runs_in_floats_on_a_model_of_costs(lemmacheck):
    done = lemmacheck("audit", "pomd/theorem-1:lemma-4", "--on", MACHINE, "--episodes", 300)
    assert done.returncode == 0 and "in floats" in done.stdout and "episodes = 300" in done.stdout
    assert "NOT MET" not in done.stdout
    misspelt = lemmacheck("audit", "pomd/theorem-1:lemma4", "--on", MACHINE, "--episodes", 300)
    assert misspelt.returncode == 2 and "its links are lemma-3, lemma-4" in misspelt.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["skip/theorem-9"], "did you mean"),
        (["skip/lemma-1", "--on", MACHINE], "needs other (a model)"),
        (["skip/lemma-3", "--on", "absent.json"], "absent.json"),
        (["skip/lemma-3", "--on", MACHINE, "--set", "m"], "NAME=VALUE"),
        (["skip/lemma-3", "--on", MACHINE, "--time", 1, "--set", "t=1"], "twice"),
        (["skip/lemma-3", "--exact"], "--on"),
    ],
)
def test_bad_input_exits_with_2(lemmacheck, arguments, message):
    done = lemmacheck("audit", *arguments)
    assert (
        done.returncode == 2 and message in done.stderr and not done.stdout and "Traceback" not in done.stderr
    )
