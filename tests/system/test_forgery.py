"""Whoever holds an unlocked session can run anything as its user. None of that ends a challenge."""

import json
import shlex
from typing import Any

from bed.device import Device, password
from bed.terminal import Terminal
from bed.wait import until

RISKD = "org.riskauth.Riskd1 /org/riskauth/Riskd1 org.riskauth.Riskd1"
SESSION = "org.freedesktop.login1 /org/freedesktop/login1/session/auto"


def send(terminal: Terminal, request: object) -> Any:
    """Writes to riskd's socket, and returns the verdict if there is one."""
    line = shlex.quote(json.dumps(request))
    result = terminal.run(f"echo {line} | socat -t 1 - UNIX:/run/riskauth/socket,shut-none")
    assert result.ok, result.output
    return json.loads(result.output)["verdict"] if result.output else None


def as_login(user: str) -> dict[str, object]:
    """What login, run by root, would say."""
    return {"user": user, "service": "login", "invoker": 0}


def with_password(user: str, typed: str) -> dict[str, object]:
    return {"attempt": as_login(user), "password": list(typed.encode())}


def test_no_socket_message_but_the_password_ends_a_challenge(device: Device, user: str) -> None:
    terminal = device.login(user)
    device.challenge(user)
    for request in [
        {"begin": as_login(user)},
        {"account": as_login(user)},
        {"open-session": as_login(user)},
        {"authenticate": with_password(user, "")},
        {"authenticate": with_password(user, "wrong")},
        {"authenticate": with_password("chief", password("chief"))},
        {"release": with_password("root", "") | {"held": user}},
        {"verdict": "allow", "user": user},
    ]:
        send(terminal, request)
        assert device.level(user) == "medium", request

    # The messages above were well formed: the same way in, the password is heard.
    send(terminal, {"authenticate": with_password(user, password(user))})
    assert device.level(user) == "low"


def test_a_remote_session_cannot_pass_for_the_device(device: Device) -> None:
    device.login("officer")
    remote = device.ssh("officer")
    device.challenge("officer")
    send(remote, {"authenticate": with_password("officer", password("officer"))})
    assert device.level("officer") == "medium"


def test_a_user_speaks_only_for_themselves(device: Device) -> None:
    device.login("officer")
    device.challenge("officer")
    partner = device.login("partner")
    for typed in ("wrong", password("officer")):
        assert send(partner, {"authenticate": with_password("officer", typed)}) != "allow"
    standing = device.standing("officer")
    assert (standing["level"], standing["tries_left"]) == ("medium", 5)


def test_the_administrators_calls_are_refused(device: Device) -> None:
    officer = device.login("officer")
    device.hold("officer")
    for call in ("Release s officer", "Forget s officer", "Lock s clerk", "Reload"):
        result = officer.run(f"busctl --allow-interactive-authorization=no call {RISKD} {call}")
        assert not result.ok, call
    assert (device.level("officer"), device.level("clerk")) == ("high", "low")


def test_a_forged_unlock_is_answered_with_a_new_lock(device: Device) -> None:
    officer = device.login("officer")
    device.challenge("officer")
    until(lambda: device.lock_signals(officer), "logind's Lock")
    before = device.lock_signals(officer)
    assert officer.run(f"busctl call {SESSION} org.freedesktop.login1.Session SetLockedHint b 0").ok
    assert officer.run("loginctl unlock-session").ok
    until(lambda: device.lock_signals(officer) > before, "a new Lock")
    assert device.level("officer") == "medium"
