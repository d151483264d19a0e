"""Table `stopping` measures how late the calls return. Here they must stop, with valid answers."""

import pytest
from tables.remote import remote
from tables.stopping import CASES, stop


@pytest.fixture(scope="module")
def call():
    with remote() as call:
        yield call


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("reason", ["time_limit", "interrupt"])
@pytest.mark.campaign
def test_a_hard_call_stops_with_a_valid_answer(name, reason, call):
    assert call(stop, name, reason, 0.15)[1:] == (reason, True)
