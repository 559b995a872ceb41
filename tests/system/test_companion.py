"""A handheld and its companion: two containers, a radio between them, and simulated walks."""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from bed.container import Image
from bed.device import CONFIG, SENSOR, Device
from bed.radio import ADDRESSES, Radio
from bed.wait import until

COMPANION = ADDRESSES[1]
UNIT = "riskauth-companion"
GRACE_S = 12


class Walk(threading.Thread):
    """Feeds one device's sensor with the rows of `self.rows` that the clock has reached."""

    def __init__(self, device: Device, rows: list[bytes], began: float) -> None:
        super().__init__(daemon=True)
        self.rows, self._began = rows, began
        self._sensor = device.feed(f"exec cat >{SENSOR}")
        self.start()

    def run(self) -> None:
        assert self._sensor.stdin
        sent_s = time.monotonic() - self._began
        with self._sensor, suppress(BrokenPipeError):
            self._sensor.stdin.write(self.rows[0])
            while True:
                time.sleep(0.1)
                from_s, sent_s = sent_s, time.monotonic() - self._began
                due = (row for row in self.rows[1:] if from_s <= float(row.split(b",")[0]) < sent_s)
                self._sensor.stdin.write(b"".join(due) or b"\n")


class Pair:
    def __init__(self, handheld: Device, companion: Device, radio: Radio, simulate: Path) -> None:
        self.handheld, self.companion, self.radio = handheld, companion, radio
        self._simulate = simulate

    def rows(self, person: int, place: int) -> list[bytes]:
        command = [str(self._simulate), "--worn", str(place), str(person), "0", "150"]
        return subprocess.check_output(command).splitlines(keepends=True)

    def confirm(self, at_handheld: str, options: str = "") -> list[str]:
        """Pairs, and gives what each end printed."""
        with self.companion.feed("echo y | riskctl companion pair >/root/paired 2>&1"):
            until(lambda: self.companion.attempt("grep Now /root/paired").ok, "it to listen")
            command = f"echo {at_handheld} | riskctl companion pair {COMPANION} {options}"
            printed = self.handheld.attempt(command).output
        return [printed, self.companion.run("cat /root/paired")]

    def set_off(self) -> None:
        """Pairs, logs the officer in, and starts both on one walk."""
        self.confirm("y")
        self.radio.sent = [b"", b""]
        self.handheld.configure(f'companion.grace = "{GRACE_S}s"')
        self.companion.write(CONFIG, f'sensors.recording="{SENSOR}"\nsensors.speed=200'.encode())
        self.companion.run(f"mkfifo {SENSOR}; systemctl start {UNIT}")
        self.terminal = self.handheld.login("officer")
        own, worn, self.began = self.rows(1, 0), self.rows(1, 1), time.monotonic()
        Walk(self.handheld, own, self.began)
        self.worn = Walk(self.companion, worn, self.began)
        self.await_link("working")
        self.stays_open(4)

    def link(self) -> Any:
        sensors = self.handheld.status()["sensors"]
        return next((sensor for sensor in sensors if sensor["name"] == "companion"), {})

    def await_link(self, words: str) -> None:
        until(lambda: words in str(self.link()), f"the link to show {words!r}", pause=0.3)

    def challenges(self) -> list[str]:
        return [each["reason"] for each in self.handheld.audit() if each["what"] == "challenge"]

    def stays_open(self, seconds: float) -> None:
        time.sleep(seconds)
        assert self.handheld.level("officer") == "low", self.challenges()


@pytest.fixture
def pair(device: Device, installed_image: Image, pytestconfig: pytest.Config) -> Iterator[Pair]:
    with Device(installed_image) as companion, Radio(device, companion) as radio:
        yield Pair(device, companion, radio, pytestconfig.option.simulate)
        print(companion.attempt(f"journalctl --no-hostname --lines=15 --unit={UNIT}").output)


@pytest.mark.parametrize(("loss", "delay_s"), [(0, 0), (0.05, 0.15)], ids=["clear", "poor"])
def test_together_is_undisturbed_and_parting_challenges_within_15_s(
    pair: Pair, loss: float, delay_s: float
) -> None:
    pair.set_off()
    pair.radio.loss, pair.radio.delay_s = loss, delay_s
    pair.stays_open(25)
    # Without the other walk's pressure, which would give it away at once.
    stranger = [row.rsplit(b",", 3)[0] + b",,,\n" for row in pair.rows(2, 1)]
    pair.worn.rows, parted = stranger, time.monotonic()
    until(pair.challenges, "a challenge", seconds=15, pause=0.3)
    print(f"challenged {time.monotonic() - parted:.1f} s after parting")
    assert pair.challenges() == ["parted"]


def test_a_short_cut_and_a_restart_pass_and_a_long_cut_challenges_once(pair: Pair) -> None:
    pair.set_off()
    pair.radio.loss = 1
    pair.stays_open(4)
    pair.radio.loss = 0
    pair.stays_open(8)
    pair.companion.run(f"systemctl stop {UNIT}; pkill -x cat || true; systemctl start {UNIT}")
    Walk(pair.companion, pair.worn.rows, pair.began)
    pair.stays_open(GRACE_S + 4)

    pair.radio.loss = 1
    pair.stays_open(GRACE_S / 3)
    until(pair.challenges, "a challenge", pause=0.3)
    pair.handheld.login("officer")
    pair.stays_open(GRACE_S + 6)
    assert pair.challenges() == ["companion-lost"]


def test_replayed_packets_get_nothing_and_pass_for_no_companion(pair: Pair) -> None:
    pair.set_off()
    asked, answered = pair.radio.sent
    replay = f"socat -t 3 - TCP:{COMPANION}:7420 2>/dev/null | wc -c"
    assert pair.handheld.run(replay, asked) == "50", "more came back than a greeting"

    pair.companion.write("/root/answers", answered)
    pair.companion.run(f"systemctl stop {UNIT}")
    impostor = "socat TCP-LISTEN:7420,fork,reuseaddr 'SYSTEM:cat /root/answers; sleep 1'"
    pair.companion.run(f"systemd-run --quiet {impostor}")
    pair.await_link("not the paired device")
    report = pair.handheld.attempt("riskctl doctor").output
    assert UNIT in report
    assert "Sense HAT is seated" not in report
    assert "sensor keyboard is absent\n" in report
    until(pair.challenges, "a challenge", pause=0.3)
    assert pair.challenges() == ["companion-lost"]


def test_unpairing_cuts_the_link_and_riskd_listens_on_no_port(pair: Pair) -> None:
    pair.set_off()
    assert pair.companion.run("ps -o user:20= -C riskctl") == UNIT
    sockets = pair.handheld.run("readlink /proc/$(pgrep -x riskd)/fd/*")
    table = pair.handheld.run("cat /proc/net/tcp*").splitlines()
    listening = [row.split()[9] for row in table if row.split()[3] == "0A"]
    assert listening
    assert not any(f"[{inode}]" in sockets for inode in listening)

    pair.companion.run("riskctl companion unpair")
    pair.await_link("does not accept this handheld")
    until(pair.challenges, "a challenge", pause=0.3)
    pair.handheld.run(f"riskctl companion unpair {COMPANION}")
    until(lambda: not pair.link(), "the link to go")


def test_both_ends_show_one_code_and_a_companion_serves_only_its_wearer(pair: Pair) -> None:
    assert all("nothing was paired" in printed for printed in pair.confirm("n"))
    assert not pair.handheld.attempt("riskctl companion unpair").ok
    codes = [printed.split("code is ")[1][:7] for printed in pair.confirm("y", "--user clerk")]
    assert codes[0] == codes[1]
    for user in ("officer", "clerk"):
        terminal = pair.handheld.login(user)
        assert ("companion device" in terminal.greeting) == (user == "clerk")
        terminal.close()
