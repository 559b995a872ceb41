"""Ending a hold with a heartbeat, over a pseudo-terminal at 360 Hz and 10 bits."""

import json
import random

import pytest

from bed.device import Device, password
from bed.electrodes import PORT, hearts, plugged_in


@pytest.fixture(scope="session")
def owner(pytestconfig: pytest.Config) -> list[list[str]]:
    return hearts(pytestconfig.option.simulate, "OWNER", 1, 3)


def hold_enrolled(device: Device, lines: list[str]) -> None:
    device.configure(f'heart.port = "{PORT}"')
    device.login("officer")
    with plugged_in(device, lines):
        enrolled = device.run("riskctl heartbeat enroll officer")
    assert "Enrolled officer" in enrolled
    assert "quality" in enrolled
    assert "▁" in enrolled
    device.hold("officer")


def offer(device: Device, typed: str = password("officer")) -> str:
    """Asks riskd as the lock screen's warden does."""
    attempt = {"user": "officer", "service": "risklock"}
    request = json.dumps({"heartbeat": {"attempt": attempt, "password": list(typed.encode())}})
    socket = "socat -t 40 - UNIX-CONNECT:/run/riskauth/socket"
    return device.run(socket, f"{request}\n".encode())


def doubts(device: Device) -> list[str]:
    return [record["reason"] for record in device.audit() if record["what"] == "heart-refused"]


def test_the_owner_ends_a_hold_but_not_without_the_password_or_by_a_replay(
    device: Device, owner: list[list[str]]
) -> None:
    hold_enrolled(device, owner[0])
    with plugged_in(device, owner[1]):
        assert "does not match. 4 tries left" in offer(device, "wrong")
    with plugged_in(device, owner[1]):
        assert "does not match. 3 tries left" in offer(device)
    assert doubts(device) == ["the heartbeat is a replay"]
    assert device.level("officer") == "high"

    with plugged_in(device, owner[2]):
        assert '"allow"' in offer(device)
    assert device.level("officer") == "medium"
    device.login("officer")
    assert device.level("officer") == "low"

    device.run("riskctl forget officer")
    assert device.run("ls /var/lib/riskauth/hearts") == ""


def test_five_failures_of_a_stranger_withdraw_the_offer_across_a_crash(
    device: Device, owner: list[list[str]], pytestconfig: pytest.Config
) -> None:
    hold_enrolled(device, owner[0])
    (stranger,) = hearts(pytestconfig.option.simulate, "THIEF", 2, 1)
    with plugged_in(device, stranger):
        for _ in range(5):
            assert "does not match" in offer(device)
    # The recording comes round, so the later ones may be replays.
    assert (doubts(device)[0], len(doubts(device))) == ("the heartbeat is someone else's", 5)
    device.kill_riskd()
    with plugged_in(device, owner[1]):
        assert "cannot end this hold" in offer(device)
    assert device.level("officer") == "high"


def test_a_faulty_trace_is_named_costs_no_try_and_blocks_no_password(
    device: Device, owner: list[list[str]]
) -> None:
    hold_enrolled(device, owner[0])
    assert "not plugged in" in offer(device)
    noise = [str(round(random.Random(seed).gauss(512, 60))) for seed in range(5000)]
    for lines, rate_hz, message in [
        (["512"], 360, "the trace is flat"),
        (noise, 360, "only noise"),
        (owner[1], 200, "`heart.rate_hz` is 360"),
    ]:
        with plugged_in(device, lines, rate_hz):
            assert message in offer(device)
    assert (device.level("officer"), doubts(device)) == ("high", [])
    device.run("riskctl release officer")
    device.login("officer")
    assert device.level("officer") == "low"
