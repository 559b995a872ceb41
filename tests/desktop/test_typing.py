"""Keystrokes through the kernel's evdev, from keyboards that come and go."""

import os
import random
import subprocess
from pathlib import Path
from typing import Any

import pytest

from bed.desktop import Desktop
from bed.device import password
from bed.wait import until

SECRET = "zqxjkvwq"
SECRET_CODES = [44, 16, 45, 36, 37, 47, 17, 16]
NAMES = {" ": "space", "-": "minus", "\n": "enter", "/": "slash"}


def recording(text: str, step_ms: float = 180, spread: float = 0.3) -> bytes:
    rng, lines, down = random.Random(1), ["key,down_ms,up_ms"], 0.0
    for character in text:
        hold = step_ms / 2 * rng.uniform(1 - spread, 1 + spread)
        lines.append(f"{NAMES.get(character, character)},{down},{down + hold}")
        down += step_ms * rng.uniform(1 - spread, 1 + spread)
    return "\n".join(lines).encode()


def typist(config: pytest.Config, role: str, person: int, keys: list[int]) -> list[bytes]:
    """Recordings from the folder that the variable `role` names, or else simulated ones."""
    if folder := os.environ.get(role):
        return [path.read_bytes() for path in sorted(Path(folder).glob("*.csv"))[: len(keys)]]
    command = [config.option.simulate, "--typing", str(person)]
    return [subprocess.check_output([*command, str(n), str(size)]) for n, size in enumerate(keys)]


def replay(desktop: Desktop, keys: bytes, name: str = "Keyboard") -> None:
    program = f"modprobe uinput; {desktop.guest_program('typist')} '{name}' </root/keys.csv"
    desktop.write("/root/keys.csv", keys)
    # It can take longer than `run` waits.
    with desktop.watch(program) as typing:
        assert typing.wait() == 0


def watch(desktop: Desktop) -> Any:
    return desktop.standing("officer")["watch"]


def signal(desktop: Desktop, name: str) -> Any:
    return next(each for each in watch(desktop)["signals"] if each["name"] == name)


def test_a_new_typist_locks_the_screen_and_no_secret_is_kept(
    greeter: Desktop, pytestconfig: pytest.Config
) -> None:
    desktop = greeter
    desktop.run("systemd-run --quiet sh -c 'busctl capture >/root/bus'")
    desktop.press("ctrl-alt-f2")
    desktop.await_console("login:")
    desktop.type("officer\n")
    desktop.await_console("Password:")
    replay(desktop, recording(f"{password('officer')}\n"))
    desktop.await_console("<exit 0>")
    until(lambda: signal(desktop, "password")["learnt"] > 0, "the rhythm to be learnt")

    desktop.type("sudo true\n")
    desktop.await_console("password for officer")
    before = watch(desktop)["readings"]
    replay(desktop, recording(f"{SECRET}\n"))
    assert watch(desktop)["readings"] == before, "keys at a prompt were scored"
    desktop.await_console("incorrect password")
    desktop.type("wc\n")

    before = watch(desktop)["readings"]
    replay(desktop, recording("a" * 40), "Barcode Scanner")
    assert watch(desktop)["readings"] == before, "a scanner was scored"

    replay(desktop, recording(f"{SECRET} {SECRET} "))
    for keys in typist(pytestconfig, "OWNER", 1, [500, 500]):
        replay(desktop, keys)
    assert desktop.level("officer") == "low"
    assert signal(desktop, "typing")["state"] == "active"
    for keys in typist(pytestconfig, "THIEF", 2, [250]):
        replay(desktop, keys.replace(b"enter,", b"space,"))
    desktop.await_lock(keep_as="typing")
    assert desktop.standing("officer")["reason"] == "typing"

    desktop.run("systemctl restart riskd; journalctl --all --output=export >/root/journal")
    places = "/etc/riskauth /var/lib/riskauth /var/log /run/riskauth /tmp /root/bus /root/journal"
    codes = [f"\\x{code:02x}" for code in SECRET_CODES]
    forms = [SECRET, "".join(codes), "\\x00".join(codes), ", ?".join(map(str, SECRET_CODES))]
    assert desktop.run("stat --format=%s /root/bus /var/lib/riskauth/profiles/*.rhythm").split()
    search = f"LC_ALL=C grep --recursive --devices=skip -liaP '{'|'.join(forms)}' {places}"
    assert desktop.attempt(search).output.strip() == ""
    desktop.run(f"echo {SECRET} >/tmp/control")
    assert desktop.run(search) == "/tmp/control"
