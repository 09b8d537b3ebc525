"""Prints every speed ratio from one run: `python -m benchmarks [NAME...]`."""

import importlib
import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

for name in sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py")):
    module = importlib.import_module(f"benchmarks.{name}")
    if hasattr(module, "ratios"):
        print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
        for label, ratio, target in module.ratios():
            goal = "" if target is None else f"target {target:,.4g}: {'met' if ratio >= target else 'MISSED'}"
            print(f"  {label:<72} {ratio:>12,.2f}  {goal}", flush=True)
