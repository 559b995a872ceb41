"""The bus and logind go away, the device sleeps, and a user floods riskd."""

import pytest

from bed.device import SENSOR, Device, password, unlock
from bed.wait import until

# Unlike the bed's terminals, this one does not end with the bus.
LOG_IN = (
    "systemd-run --quiet socat EXEC:'login -f clerk',pty,setsid,ctty,stderr EXEC:'sleep infinity'"
)
# riskd looks for the pipe again when a writer closes it.
UNPLUG = f"exec 3>{SENSOR}; rm {SENSOR}; echo >&3"
BUS = "dbus.socket dbus.service"
STOP_BUS = f"systemctl mask --runtime --now {BUS}"
# logind does not reconnect by itself.
START_BUS = (
    f"systemctl unmask --runtime {BUS}; systemctl start {BUS}; systemctl restart systemd-logind"
)
# Stopped in good order, it would end the sessions.
HANG_LOGIND = "systemctl kill --signal=STOP systemd-logind"
KILL_LOGIND = "systemctl kill --signal=KILL systemd-logind"


def is_restricted(device: Device, user: str) -> bool:
    """As polkit learns it, without the bus."""
    return device.attempt(f"test -e /run/riskauth/restricted/{user}").ok


def is_marked_locked(device: Device) -> bool:
    sessions = "$(loginctl list-sessions --no-legend | awk '/clerk/ { print $1 }')"
    return "yes" in device.run(f"loginctl show-session --value --property=LockedHint {sessions}")


@pytest.mark.parametrize(
    ("stop", "start"), [(STOP_BUS, START_BUS), (HANG_LOGIND, KILL_LOGIND)], ids=["dbus", "logind"]
)
def test_what_is_decided_in_an_outage_reaches_logind(device: Device, stop: str, start: str) -> None:
    pid = device.run("pidof riskd")
    device.run(LOG_IN)
    # logind announces a session before it is complete, and without the bus would drop it.
    until(lambda: device.attempt("pgrep --euid clerk --parent $(pidof login)").ok, "a shell")
    until(lambda: "recording is working" in device.run("riskctl status"), "clerk to be watched")

    device.run(stop)
    device.run(UNPLUG)
    until(lambda: is_restricted(device, "clerk"), "a challenge")
    device.run(start)
    until(lambda: is_marked_locked(device), "the session to be locked")

    device.run(stop)
    device.run(f"echo {password('clerk')} | pamtester login clerk authenticate")
    assert not is_restricted(device, "clerk")
    device.run(start)
    until(lambda: not is_marked_locked(device), "the session to be unlocked")

    device.await_riskd()
    device.login("officer")
    until(lambda: (device.standing("officer") or {}).get("watch"), "a new login to be watched")
    assert device.run("pidof riskd") == pid


def test_time_asleep_counts_towards_a_hold_alone(device: Device) -> None:
    # Both run outside the unit, to which bookworm shows the host's boot ID and not the container's.
    device.run("systemctl stop riskd; systemd-run --quiet --unit=awake riskd")
    device.await_riskd()
    device.login("clerk")
    device.hold("clerk")
    device.login("officer")
    # As after a day's suspend, the boot clock is ahead and the monotonic one is not.
    device.run("systemctl stop awake")
    device.run("unshare --time --boottime 86400 setsid --fork riskd >/dev/null 2>&1")
    device.await_riskd()
    assert device.standing("clerk")["reason"] == "wait-over"
    until(lambda: (device.standing("officer") or {}).get("watch"), "the officer to be watched")
    assert device.level("officer") == "low"


def peak_memory_kib(device: Device) -> int:
    return int(device.run("awk '/VmHWM/ { print $2 }' /proc/$(pidof riskd)/status"))


def test_a_flood_keeps_nobody_out_and_fills_nothing(
    device: Device, pytestconfig: pytest.Config
) -> None:
    device.write("/usr/bin/flood", pytestconfig.option.simulate.with_name("flood").read_bytes())
    device.run("chmod +x /usr/bin/flood")
    # The first hash of a directory password sets the peak.
    device.login("partner")
    until(lambda: device.attempt("grep argon2id /var/lib/riskauth/*/*.user").ok, "the hash")
    pid, peak = device.run("pidof riskd"), peak_memory_kib(device)
    targets = (
        "/run/riskauth/socket /run/systemd/userdb/org.riskauth.Riskd"
        " unix:path=/run/dbus/system_bus_socket"
    )
    device.run(
        "systemd-run --quiet --unit=flood --uid=chief --property=StandardOutput=file:/run/flooded"
        f" flood {targets} chief {password('chief')}"
    )
    until(lambda: device.attempt("test $(wc -l </run/flooded) -ge 20").ok, "20,000 calls", 60)

    officer = device.login("officer")
    # riskctl's calls would wait in the bus, behind the flood.
    device.run("loginctl lock-sessions")
    until(lambda: is_restricted(device, "officer"), "a challenge")
    assert not officer.run("sudo whoami").ok
    assert unlock(officer, "officer").ok
    assert not is_restricted(device, "officer")

    device.run("systemctl is-active flood; systemctl stop flood")
    assert device.run("pidof riskd") == pid
    assert peak_memory_kib(device) < peak + 40 * 1024
    assert "riskd does not answer" not in device.run("journalctl")
