"""A handheld device with a desktop, as its user sees and touches it."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from bed import device, disk
from bed.container import HERE, Image
from bed.terminal import Result
from bed.vm import HEIGHT, WIDTH, Vm
from bed.wait import until

PACKAGES = [
    *device.PACKAGES,
    *("initramfs-tools", "kmod", "linux-image-amd64", "udev"),
    *("lightdm", "lightdm-gtk-greeter", "xserver-xorg-core", "xserver-xorg-input-libinput"),
    *("dbus-user-session", "foot", "labwc", "nano", "swayidle", "swaylock", "wayvnc", "xwayland"),
    *("i2c-tools", "kbd", "python3-evdev", "python3-smbus"),
]
# `provision-desktop` gives the editor this background.
EDITOR_COLOUR = bytes.fromhex("004000")
LOCK_VT = 40
# Seconds. Without KVM a desktop is slow to start.
PATIENCE = 90
NOTES = "platform four is closed"


class Desktop(device.Installation, Vm):
    """People use only keys, touches and their eyes. Root's ssh brings faults and reads state."""

    def __init__(self, touches: Path, screenshots: Path) -> None:
        image = Image.bootstrap("trixie", PACKAGES)
        super().__init__(disk.bootable(image, "provision", "provision-desktop"))
        self._touches, self._screenshots = touches, screenshots
        screenshots.mkdir(parents=True, exist_ok=True)

    def see(self, words: str, keep_as: str = "") -> None:
        """Waits until the words are on the display."""
        until(lambda: words in self.text(), f"{words!r} on the display", PATIENCE, pause=0.5)
        if keep_as:
            self.keep(keep_as)

    def keep(self, name: str) -> None:
        self.screenshot(self._screenshots / f"{name}.png")

    def shows_editor(self) -> bool:
        return is_editor(self.pixels())

    def tap(self, state: str, *labels: str) -> None:
        """Touches keys and buttons, where they are in that state of risklock's gallery."""
        centres = _centres(self._touches, state)
        for label in labels:
            self.touch(*centres[label])

    def tap_text(self, text: str, submit: str = "Unlock", state: str = "challenge") -> None:
        """Types on the on-screen keyboard, and touches the button that submits."""
        for character in text:
            if character.isalnum():
                self.tap(state, character)
            else:
                self.tap(state, "#+=")
                self.tap("symbols", character, "abc")
        self.tap(state, submit)

    def await_greeter(self) -> None:
        self.see("Log In", "greeter")

    def greet(self, user: str) -> None:
        """Logs in at the greeter."""
        self.await_greeter()
        self.type(f"{user}\t")
        time.sleep(3)  # It drops, without a sign, what is typed before PAM asks.
        self.type(f"{device.password(user)}\n")

    def start_shift(self, user: str) -> None:
        """A first login: the greeter, then the notice, then the editor."""
        self.greet(user)
        self.see("Before you start", "notice")
        self.tap("notice", "I understand")
        self.await_editor()

    def lock(self, user: str = "officer") -> None:
        self.challenge(user)
        self.await_lock()

    def hold(self, user: str) -> None:
        self.lock(user)
        for left in ("4 tries", "3 tries", "2 tries", "1 try"):
            self.tap_text("wrong")
            self.await_lock(f"{left} left")
            self.await_turn()
        self.keep("failed")
        self.tap_text("wrong")
        self.await_lock("Access denied")
        self.await_turn()

    def await_lock(self, words: str = "Confirm it", keep_as: str = "") -> None:
        self.see(words, keep_as)
        assert self.active_vt() == LOCK_VT

    def await_editor(self) -> None:
        until(self.shows_editor, "the editor", PATIENCE, pause=0.3)
        time.sleep(1)  # The compositor draws before it has opened the keyboard again.

    def unlock(self, user: str = "officer") -> None:
        self.tap_text(device.password(user))
        self.await_editor()

    def await_turn(self) -> None:
        """Waits out PAM's delay, during which the lock screen takes no input."""
        until(lambda: "One moment" not in self.text(), "the check to end")

    def assert_stays_locked(self, seconds: float = 2) -> None:
        _throughout(seconds, lambda: not self.shows_editor())
        assert self.active_vt() == LOCK_VT

    def assert_stays_open(self, seconds: float) -> None:
        _throughout(seconds, self.shows_editor)

    def assert_stays_out(self, user: str) -> None:
        """The user gets neither a desktop nor a shell."""
        _throughout(3, lambda: not self.attempt(f"pgrep -u {user} -x 'labwc|sh'").ok)

    def saved_notes(self, user: str = "officer") -> str:
        """Saves the editor's text with Ctrl-S, and gives it."""
        self.run(f"rm -f /home/{user}/notes")

        def saved() -> bool:
            # A compositor that has just been thawed draws before it has reopened the keyboard.
            self.press("ctrl-s")
            return self.attempt(f"test -s /home/{user}/notes").ok

        until(saved, "the editor to save")
        return self.run(f"cat /home/{user}/notes")

    def active_vt(self) -> int:
        return int(self.run("cat /sys/class/tty/tty0/active").removeprefix("tty"))

    def await_console(self, words: str) -> None:
        """Waits for words on a text terminal, whose font is too small to recognise."""
        until(lambda: words in self.run("cat /dev/vcs"), f"{words!r} on the console")

    def session(self, user: str, name: str = "Id") -> str:
        """A property of the user's session on the console."""
        sessions = json.loads(self.run("loginctl list-sessions --json=short"))
        (session,) = (s["session"] for s in sessions if s["user"] == user and s["seat"])
        return self.run(f"loginctl show-session --value --property={name} {session}")

    def run_in_session(self, user: str, script: str) -> Result:
        """Runs a script as one of that desktop's own programs."""
        uid = self.run(f"id -u {user}")
        scope = f"/sys/fs/cgroup/user.slice/user-{uid}.slice/session-{self.session(user)}.scope"
        become = f"setpriv --reuid={uid} --regid=$(id -g {user}) --init-groups --reset-env"
        environment = f"env -C /tmp XDG_RUNTIME_DIR=/run/user/{uid} WAYLAND_DISPLAY=wayland-0"
        enter = f"echo $$ >{scope}/cgroup.procs; exec {become} {environment} sh -e"
        return self.attempt(enter, script.encode())

    def start_in_session(self, user: str, command: str) -> None:
        assert self.run_in_session(user, f"{command} </dev/null >/dev/null 2>&1 &").ok

    def guest_program(self, name: str) -> str:
        """Copies a program of `guest/` in, and gives the command that runs it."""
        self.write(f"/root/{name}.py", (HERE / "guest" / f"{name}.py").read_bytes())
        return f"python3 /root/{name}.py"

    def text_login(self, user: str, vt: int = 2) -> None:
        self.press(f"ctrl-alt-f{vt}")
        self.await_console("login:")
        self.type(f"{user}\n")
        self.await_console("Password:")
        self.type(f"{device.password(user)}\n")
        self.await_console("<exit 0>")


def is_editor(pixels: bytes) -> bool:
    return EDITOR_COLOUR * WIDTH in pixels


def _throughout(seconds: float, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition()
        time.sleep(0.02)


@cache
def _centres(touches: Path, state: str) -> dict[str, tuple[int, int]]:
    return dict(json.loads(subprocess.check_output([touches, str(WIDTH), str(HEIGHT), state])))
