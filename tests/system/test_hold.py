"""From wrong passwords to a hold, and the ways back."""

import pytest

from bed.device import Device, password, unlock
from bed.terminal import Refused
from bed.wait import until


def test_a_hold_refuses_the_right_password_until_root_releases(device: Device, user: str) -> None:
    terminal = device.login(user)
    device.hold(user)
    with pytest.raises(Refused, match="Access denied"):
        device.login(user)
    with pytest.raises(Refused):
        device.ssh(user)
    with pytest.raises(Refused):
        device.ssh_by_key(user)
    assert not unlock(terminal, user).ok
    assert not terminal.run("sudo whoami").ok

    assert device.login("root").run(f"riskctl release {user}").ok
    assert device.level(user) == "medium"
    device.login(user)
    assert device.level(user) == "low"


def test_the_password_works_again_after_the_wait(device: Device) -> None:
    device.configure('hold.wait = "8s"')
    device.login("officer")
    device.hold("officer")
    until(lambda: device.level("officer") == "medium", "the wait to end")
    device.login("officer")
    assert device.level("officer") == "low"


def test_a_supervisor_releases_with_their_own_password(device: Device) -> None:
    device.login("officer")
    device.hold("officer")
    chief = device.login("chief")
    assert not chief.run("riskctl release officer", "wrong").ok
    assert device.level("officer") == "high"
    assert chief.run("riskctl release officer", password("chief")).ok
    assert device.level("officer") == "medium"


def test_a_colleague_cannot_release(device: Device) -> None:
    device.login("officer")
    device.hold("officer")
    assert not device.login("partner").run("riskctl release officer", password("partner")).ok
    assert device.level("officer") == "high"


def test_a_held_supervisor_cannot_release(device: Device) -> None:
    chief = device.login("chief")
    device.hold("chief")
    assert not chief.run("riskctl release chief", password("chief")).ok
    assert device.level("chief") == "high"
