"""A fault of ours neither opens the device nor locks anyone out."""

import time
from collections.abc import Callable

import pytest

from bed.device import CONFIG, Device, password, unlock
from bed.terminal import Refused, Terminal

FREEZE = "systemctl kill --signal=STOP riskd"
STOP = "systemctl stop riskd"
MISCONFIGURE = f"echo nonsense >{CONFIG}; systemctl restart riskd || true"


@pytest.mark.parametrize("fault", [Device.kill_riskd, Device.reboot, Device.lose_power])
def test_a_challenge_and_a_hold_survive(device: Device, fault: Callable[[Device], None]) -> None:
    device.login("clerk")
    device.hold("clerk")
    officer = device.login("officer")
    device.challenge("officer")
    assert not unlock(officer, "officer", "wrong").ok

    fault(device)

    with pytest.raises(Refused, match="Access denied"):
        device.login("clerk")
    with pytest.raises(Refused):
        device.autologin("officer")
    assert device.level("clerk") == "high"
    standing = device.standing("officer")
    assert (standing["level"], standing["tries_left"]) == ("medium", 4)
    device.login("officer")
    assert device.level("officer") == "low"


@pytest.mark.parametrize(
    "fault", [STOP, FREEZE, MISCONFIGURE], ids=["stopped", "frozen", "misconfigured"]
)
@pytest.mark.parametrize("name", ["root", "clerk"])
@pytest.mark.parametrize("route", [Device.login, Device.ssh])
def test_local_users_log_in_within_ten_seconds(
    device: Device, fault: str, name: str, route: Callable[[Device, str], Terminal]
) -> None:
    device.run(fault)
    start = time.monotonic()
    assert route(device, name).run("id -un").output == f"{name}\n"
    assert time.monotonic() - start < 10


def test_without_riskd_passwords_still_matter(device: Device) -> None:
    device.login("officer")
    device.run(STOP)
    assert "riskd is not running" in device.attempt("riskctl status").output
    for name in ("clerk", "officer"):
        with pytest.raises(Refused):
            device.login(name, "wrong")
    assert device.login("clerk").run("sudo true", password("clerk")).ok


def test_a_directory_user_once_seen_resolves_without_riskd(device: Device) -> None:
    device.login("officer")
    device.run(STOP)
    assert device.run("id -u officer; id -gn officer; id -un 20001").split() == [
        "20001",
        "officers",
        "officer",
    ]


def test_a_live_session_unlocks_with_the_directory_down(device: Device) -> None:
    officer = device.login("officer")
    device.challenge("officer")
    device.run("systemctl stop slapd")
    assert not unlock(officer, "officer", "wrong").ok
    assert unlock(officer, "officer").ok
    assert device.level("officer") == "low"
