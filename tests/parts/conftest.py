import pytest

from lloc_opt.engines.search.all_orders import branching
from lloc_opt.parts import engine, working


@pytest.fixture
def small_parts(monkeypatch):
    """No opening, and a part for every node or two, so that small problems have many."""
    monkeypatch.setattr(engine, "OPENING_SECONDS", 0)
    monkeypatch.setattr(engine, "_SECONDS_PER_WAITING_LEAF", 0)
    monkeypatch.setattr(working, "_NODES_PER_TURN", 1)
    monkeypatch.setattr(branching.OrderFirst, "should_split", lambda self, lp, bounds, *_: len(bounds) > 6)
