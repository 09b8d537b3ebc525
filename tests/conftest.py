import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

HEADER = "import math\nimport numpy as np\nfrom lemmacheck.theory import *\n"


@pytest.fixture
def claims_file(tmp_path):
    """Writes a file of claims, with the usual imports on its first three lines."""

    def write(text, name="mine.py"):
        (tmp_path / name).write_text(HEADER + textwrap.dedent(text), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def command():
    """The installed command. It can be interrupted even where the suite was started with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return [str(Path(sys.executable).with_name("lemmacheck"))]


@pytest.fixture
def lemmacheck(command, tmp_path):
    """Runs the installed command in a scratch folder."""

    def run(*arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        return subprocess.run(
            [*command, *map(str, arguments)], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run
