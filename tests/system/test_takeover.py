"""Someone else picks up the device. Both people's motion is simulated."""

from collections.abc import Callable

from bed.device import Device, unlock
from bed.terminal import Terminal
from bed.wait import until

Simulate = Callable[[int, int, int], bytes]
OWNER, THIEF = 1, 2


def motion(device: Device) -> str:
    signals = device.standing("officer")["watch"]["signals"]
    (signal,) = (signal for signal in signals if signal["name"] == "motion")
    return str(signal["state"])


def start_shift(device: Device, simulate: Simulate) -> Terminal:
    """Logs the officer in, and moves until teaching has ended."""
    officer = device.login("officer")
    device.play("officer", simulate(OWNER, 1, 60))
    assert "learning" in device.run("riskctl status")
    device.play("officer", simulate(OWNER, 2, 150))
    assert motion(device) == "active"
    return officer


def test_a_takeover_makes_logind_emit_lock(device: Device, simulate: Simulate) -> None:
    officer = start_shift(device, simulate)
    device.play("officer", simulate(OWNER, 3, 300))
    assert device.level("officer") == "low"
    assert device.lock_signals(officer) == 0

    device.play("officer", simulate(THIEF, 1, 120))
    standing = device.standing("officer")
    assert (standing["level"], standing["reason"]) == ("medium", "motion")
    until(lambda: device.lock_signals(officer), "logind's Lock")
    assert not officer.run("sudo whoami").ok

    assert unlock(officer, "officer").ok
    assert officer.run("sudo whoami").ok


def test_a_profile_outlives_a_reboot_until_it_is_forgotten(
    device: Device, simulate: Simulate
) -> None:
    start_shift(device, simulate)
    device.reboot()
    device.login("officer")
    until(lambda: device.standing("officer")["watch"], "officer to be watched")
    assert motion(device) == "active"
    device.run("riskctl forget officer")
    assert motion(device) == "learning"


def test_report_mode_logs_a_takeover_and_locks_nothing(device: Device, simulate: Simulate) -> None:
    device.configure('mode = "report"')
    officer = start_shift(device, simulate)
    device.play("officer", simulate(THIEF, 1, 120))
    assert ("would-challenge", "motion") in [(r["what"], r["reason"]) for r in device.audit()]
    assert officer.run("sudo whoami").ok
    assert device.lock_signals(officer) == 0


def test_neither_root_nor_a_remote_session_is_watched(device: Device) -> None:
    device.login("root")
    device.ssh("officer")
    assert not any(entry["watch"] for entry in device.status()["users"])
