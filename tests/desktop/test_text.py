"""Text logins, and the lock without graphics."""

import pytest

from bed.desktop import NOTES, Desktop
from bed.device import password
from bed.wait import until

# VT_SETMODE with VT_PROCESS: the kernel asks before each switch, and this program always says no.
REFUSE_SWITCHES = b"""
import fcntl, signal, struct
signal.signal(signal.SIGUSR1, lambda *_: fcntl.ioctl(0, 0x5605, 0))
fcntl.ioctl(0, 0x5602, struct.pack("bbhhh", 1, 0, signal.SIGUSR1, 0, 0))
print("refusing")
while True:
    signal.pause()
"""


def test_a_text_login_locks(greeter: Desktop) -> None:
    greeter.text_login("officer")
    greeter.await_console("how you move")
    greeter.keep("text-login")
    greeter.type("echo half")
    greeter.lock()
    greeter.type(f"{password('officer')}\n")
    until(lambda: greeter.active_vt() == 2, "the text login")
    greeter.type("done\n")
    greeter.await_console("halfdone  ")
    assert password("officer") not in greeter.run("cat /dev/vcs")


def test_a_terminal_that_refuses_switches_locks(greeter: Desktop) -> None:
    greeter.write("/usr/local/bin/refuse", b"#!/usr/bin/python3" + REFUSE_SWITCHES)
    greeter.run("chmod +x /usr/local/bin/refuse")
    greeter.text_login("officer")
    greeter.type("refuse\n")
    greeter.await_console("refusing")
    assert not greeter.attempt("timeout 1 chvt 3").ok
    greeter.lock()
    greeter.tap_text(password("officer"))
    until(lambda: greeter.active_vt() == 2, "the text login")


@pytest.mark.parametrize(
    "fault",
    ["chgrp root /dev/dri/card*", "rm /usr/share/fonts/*/dejavu/*"],
    ids=["display", "fonts"],
)
def test_without_graphics_it_asks_in_text(desktop: Desktop, fault: str) -> None:
    own_vt = desktop.active_vt()
    desktop.run(fault)
    desktop.challenge("officer")
    desktop.await_console("Confirm it's you")
    desktop.keep("text-mode")
    desktop.press(f"ctrl-alt-f{own_vt}")
    desktop.press("alt-f1")
    desktop.assert_stays_locked()
    desktop.press("esc")
    desktop.type(f"{password('officer')}\n")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES
