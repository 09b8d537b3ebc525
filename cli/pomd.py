"""`simulate pomd-known`, `simulate pomd-stochastic` and `simulate pomd-adversarial`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

Model = Annotated[str, Argument(metavar="MODEL", help="A JSON or .npz file, family:NAME or gym:ID.")]
Episodes = Annotated[
    int, Option(metavar="K", min=1, help="The number of episodes. It also tunes the algorithm.")
]
Delta = Annotated[float, Option(metavar="D", help="The probability with which the bound may fail.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The first seed.")]
Seeds = Annotated[int, Option(metavar="N", min=1, max=10_000, help="How many consecutive seeds to run.")]
Costs = Annotated[
    str, Option(metavar="KIND", help="How costs behave: fixed, bernoulli, switching, drifting or adaptive.")
]
Period = Annotated[
    int | None, Option(metavar="N", min=1, help="The episodes over which costs change. Default: K / 3.")
]
Events = Annotated[str, Option(metavar="printed|sharp", help="The failure events that the bound assumes.")]
StepSize = Annotated[float | None, Option(metavar="T", help="A step size in place of the paper's.")]
Horizon = Annotated[int | None, Option(metavar="H", help="The steps of a model with no time axis.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the curves into a .png, .svg or .pdf file.")]
Json = Annotated[bool, Option("--json", help="Write the result as JSON.")]


def simulate_known(
    model: Model,
    episodes: Episodes,
    delta: Delta = 0.1,
    seed: Seed = 0,
    seeds: Seeds = 1,
    costs: Costs = "fixed",
    period: Period = None,
    step_size: StepSize = None,
    horizon: Horizon = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """POMD with a known model (Algorithm 1): its regret beside its bound.

    Nothing in it is random, so the seed and delta do not change the result.
    """
    options = {"delta": delta, "costs": costs, "period": period, "step_size": step_size}
    _simulate("known", model, horizon, episodes, range(seed, seed + seeds), plot, as_json, **options)


def simulate_stochastic(
    model: Model,
    episodes: Episodes,
    delta: Delta = 0.1,
    seed: Seed = 0,
    seeds: Seeds = 1,
    costs: Annotated[str, Option(metavar="bernoulli|fixed", help="Whether costs are noisy.")] = "bernoulli",
    variant: Annotated[
        str, Option(metavar="paper|optimistic-model", help="The second is our reading of Remark 6.2.")
    ] = "paper",
    events: Events = "printed",
    step_size: StepSize = None,
    bonus_scale: Annotated[
        float, Option(metavar="X", help="Multiplies the bonus. Other than at 1 there is no bound.")
    ] = 1.0,
    horizon: Horizon = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """POMD for stochastic costs (Algorithm 2): its regret beside the bound of Theorem 1."""
    options = {"delta": delta, "costs": costs, "variant": variant, "events": events}
    options |= {"step_size": step_size, "bonus_scale": bonus_scale}
    _simulate("stochastic", model, horizon, episodes, range(seed, seed + seeds), plot, as_json, **options)


def simulate_adversarial(
    model: Model,
    episodes: Episodes,
    delta: Delta = 0.1,
    seed: Seed = 0,
    seeds: Seeds = 1,
    costs: Costs = "fixed",
    period: Period = None,
    variant: Annotated[
        str, Option(metavar="paper|bonus", help="The second is our reading of Remark 7.1.")
    ] = "paper",
    events: Events = "printed",
    step_size: StepSize = None,
    gamma: Annotated[float | None, Option(metavar="G", help="A gamma in place of the paper's.")] = None,
    everywhere: Annotated[
        bool,
        Option(
            "--everywhere/--visited-only",
            help="Where to find the upper occupancy bound. The second is faster and watches fewer steps.",
        ),
    ] = True,
    horizon: Horizon = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """POMD for adversarial costs (Algorithm 3): its regret beside the bound of Theorem 2."""
    options = {"delta": delta, "costs": costs, "period": period, "variant": variant, "events": events}
    options |= {"step_size": step_size, "gamma": gamma, "everywhere": everywhere}
    _simulate("adversarial", model, horizon, episodes, range(seed, seed + seeds), plot, as_json, **options)


def _simulate(
    algorithm: str,
    source: str,
    horizon: int | None,
    episodes: int,
    seeds: range,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from ..impl.errors import InputError
    from ..impl.files import write_atomically
    from ..impl.pomd.runs import run
    from ..impl.sources import load_model
    from ..reports import regret_curve

    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot.is_dir()):
        raise InputError(f"--plot is {str(plot)!r}; name a .png, .svg or .pdf file.")
    model, console = load_model(source, horizon).floats(), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Episodes", total=episodes * len(seeds))
        runs = [
            run(model, algorithm, episodes, seed=seed, progress=lambda n: bar.advance(task, n), **options)
            for seed in seeds
        ]
    typer.echo(json.dumps(regret_curve.as_document(runs)) if as_json else regret_curve.as_text(runs))
    if plot:
        write_atomically(plot, regret_curve.as_picture(runs, plot.suffix[1:].lower()))
        typer.echo(f"Wrote {plot}", err=True)
    if any(each.breaches for each in runs):
        raise typer.Exit(1)
