"""Locks that the desktop, time or sleep bring about."""

import time

from bed.desktop import NOTES, Desktop
from bed.device import password
from bed.wait import until


def test_loginctl_locks(desktop: Desktop) -> None:
    assert desktop.run_in_session("officer", "loginctl lock-session").ok
    desktop.await_lock("on request", "requested")
    desktop.unlock()
    desktop.assert_stays_open(3)


def test_the_idle_limit_locks_and_touches_put_it_off(desktop: Desktop) -> None:
    desktop.touch(400, 400)
    desktop.configure('lock.idle = "6s"')
    for _ in range(10):
        desktop.touch(400, 400)
        desktop.assert_stays_open(1)
    desktop.await_lock("left idle", "idle")


def test_an_idle_lock_goes_dark_and_a_touch_wakes_it(desktop: Desktop) -> None:
    desktop.configure('lock.blank_after = "5s"')
    desktop.lock()
    # QEMU's words for a display that is switched off.
    desktop.see("not active")
    desktop.tap("challenge", "Other officer")
    desktop.await_lock()
    desktop.assert_stays_locked()


def test_suspend_waits_for_the_lock(desktop: Desktop) -> None:
    # virtio-gpu does not survive real sleep, so the kernel turns back after freezing every process.
    desktop.run("echo freezer >/sys/power/pm_test")
    hook = "/usr/lib/systemd/system-sleep/note-vt"
    desktop.run(f"mkdir -p $(dirname {hook})")
    desktop.write(hook, b"#!/bin/sh\ncat /sys/class/tty/tty0/active >/run/vt-$1\n")
    desktop.run(f"chmod +x {hook}; systemctl suspend")
    until(lambda: desktop.attempt("test -s /run/vt-post").ok, "the machine to wake")
    assert desktop.run("cat /run/vt-pre") == "tty40"
    desktop.await_lock("asleep", "suspend")
    desktop.unlock()


def swaylock_runs(desktop: Desktop) -> bool:
    return desktop.attempt("pgrep -x swaylock").ok


def test_with_swaylock_answering_too_nobody_types_twice(desktop: Desktop) -> None:
    desktop.start_in_session("officer", "swayidle lock swaylock")
    time.sleep(1)  # It gives no sign of having subscribed.
    assert desktop.run_in_session("officer", "loginctl lock-session").ok
    desktop.await_lock()
    until(lambda: swaylock_runs(desktop), "swaylock")
    desktop.unlock()
    desktop.assert_stays_open(3)
    assert not swaylock_runs(desktop)
    assert desktop.saved_notes() == NOTES


def test_swaylock_alone_takes_a_directory_password(desktop: Desktop) -> None:
    desktop.start_in_session("officer", "swaylock")
    until(lambda: not desktop.shows_editor(), "swaylock")
    desktop.type("wrong\n")
    time.sleep(4)  # PAM's delay.
    assert not desktop.shows_editor()
    desktop.type(f"{password('officer')}\n")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES
