"""Whole commands by the wall clock: start-up against importing NumPy, the budgets, and two workers against one."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
LEMMACHECK = Path(sys.executable).with_name("lemmacheck")


def _seconds(*command, repeats=1):
    def once():
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def ratios():
    numpy = _seconds(sys.executable, "-c", "import numpy", repeats=21)
    for argument, allowed in (("--help", 2), ("list", 6)):
        ours = _seconds(LEMMACHECK, argument, repeats=21)
        yield (
            f"{allowed} imports of NumPy ({numpy:.3f} s each) over {argument} ({ours:.3f} s)",
            allowed * numpy / ours,
            1,
        )
    with tempfile.TemporaryDirectory() as out:
        run = (LEMMACHECK, "run", "--out", out)
        _seconds(*run, "--profile", "quick")  # compiles what has not been
        quick = _seconds(*run, "--profile", "quick", "--jobs", 2)
        yield f"20 s over the quick run of both papers ({quick:.1f} s)", 20 / quick, 1
        one, two = (_seconds(*run, "--jobs", jobs) for jobs in (1, 2))
        claims = len(json.loads(Path(out, "results.json").read_bytes())["claims"])
        yield f"120 s over the default run of {claims} claims ({two:.1f} s)", 120 / two, 1
        yield f"one worker ({one:.1f} s) over two", one / two, 1.8
        certificate = ROOT / "reports/findings/skip/theorem-1.json"
        others = {
            "run, one claim": ("run", "skip/lemma-1", "--out", Path(out, "one")),
            "audit": ("audit", "skip/theorem-1"),
            "audit at S=20 A=4 T=50": (
                "audit",
                "skip/theorem-1",
                "--on",
                "family:slowly_drifting,S=20,A=4,T=50",
            ),
            "replay": ("replay", certificate),
            "export": ("export", certificate, "--to", "lean"),
            "report, both papers": ("report", out, "--to", "html"),
            "solve": ("solve", "family:riverswim"),
        }
        for name, arguments in others.items():
            yield f"seconds for {name}", _seconds(LEMMACHECK, *arguments, repeats=3), None
