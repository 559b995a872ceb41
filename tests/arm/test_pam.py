"""Logging in through ARM's libpam, the packaged module and the packaged riskd."""

import pytest

from bed.device import Device
from bed.terminal import Refused


@pytest.mark.parametrize("user", ["officer", "clerk"], ids=["directory", "local"])
def test_only_the_right_password_logs_in_and_ends_a_challenge(device: Device, user: str) -> None:
    with pytest.raises(Refused):
        device.login(user, "wrong")
    assert device.login(user).run("whoami").output == f"{user}\n"
    verdicts = [r["what"] for r in device.audit() if r["what"].startswith("password-")]
    assert verdicts == ["password-wrong", "password-accepted"]

    device.challenge(user)
    with pytest.raises(Refused):
        device.autologin(user)
    device.login(user)
    assert device.level(user) == "low"


def test_a_cached_password_outlives_a_reboot(device: Device) -> None:
    device.login("officer")
    device.run("systemctl disable slapd")
    device.reboot()
    with pytest.raises(Refused):
        device.login("officer", "wrong")
    assert device.login("officer").run("true").ok


def test_the_lock_screen_finds_its_libraries(device: Device) -> None:
    for program in ("risklock", "risklock-warden"):
        trace = f"qemu -E LD_TRACE_LOADED_OBJECTS=1 /usr/libexec/riskauth/{program}"
        libraries = device.run(trace)
        assert "libc.so.6 =>" in libraries
        assert "not found" not in libraries
