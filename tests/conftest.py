import os
import subprocess
import sys
from pathlib import Path

import pytest

import eeqa

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def extractor():
    return eeqa.load()


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def cli():
    """Run the real command line in a process of its own."""

    def run(*arguments, input=None, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "eeqa", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            **({"stdin": subprocess.DEVNULL} if input is None else {"input": input}),
            **options,
        )

    return run
