"""The tables of scripts/benchmark.py. Each is a function that yields its header and then its rows."""

import sys
from pathlib import Path

# The simulated observers and probit MLDS are oracles of the tests.
sys.path.append(str(Path(__file__).parents[2] / "tests"))
