"""Faults, and ways round the lock that must lead nowhere."""

import pytest

from bed.desktop import NOTES, Desktop
from bed.device import password
from bed.wait import until

JOYSTICK = "Raspberry Pi Sense HAT Joystick"


def test_a_frozen_compositor_is_covered(desktop: Desktop) -> None:
    desktop.run("pkill -STOP -x labwc")
    desktop.lock()
    desktop.type("stray")
    desktop.run("pkill -CONT -x labwc")
    desktop.assert_stays_locked()
    desktop.press("esc")
    desktop.unlock()
    assert desktop.saved_notes() == NOTES


@pytest.mark.parametrize("program", ["risklock", "risklock-warden", "riskd"])
def test_killing_a_part_neither_opens_nor_strands(desktop: Desktop, program: str) -> None:
    desktop.lock()
    killed = desktop.run(f"pgrep -x {program}")
    desktop.run(f"kill -9 {killed}")
    desktop.assert_stays_locked()
    until(lambda: desktop.attempt(f"pgrep -x {program}").ok, f"a new {program}")
    assert desktop.run(f"pgrep -x {program}") != killed
    desktop.await_lock()
    desktop.unlock()
    assert desktop.saved_notes() == NOTES


def test_a_forged_unlock_or_hint_changes_nothing(desktop: Desktop) -> None:
    desktop.lock()
    session = "org.freedesktop.login1 /org/freedesktop/login1/session/self"
    hint = f"busctl call {session} org.freedesktop.login1.Session SetLockedHint b false"
    for forgery in (f"loginctl unlock-session {desktop.session('officer')}", hint):
        assert desktop.run_in_session("officer", forgery).ok
        desktop.assert_stays_locked()
        assert desktop.session("officer", "LockedHint") == "yes"
    assert desktop.level("officer") == "medium"


def test_no_other_terminal_can_be_reached(desktop: Desktop) -> None:
    own_vt = desktop.active_vt()
    desktop.lock()
    for chord in ("ctrl-alt-f1", f"ctrl-alt-f{own_vt}", "alt-f2", "alt-left"):
        desktop.press(chord)
        desktop.assert_stays_locked(0.5)
    desktop.attempt(f"loginctl activate {desktop.session('officer')}")
    desktop.assert_stays_locked()
    assert desktop.level("officer") == "medium"


def test_a_reboot_into_autologin_asks_for_a_password(installed: Desktop) -> None:
    installed.run("riskctl setup --yes --keep-autologin")
    installed.lock("clerk")
    installed.run("sync")
    installed.lose_power()
    installed.await_greeter()
    installed.assert_stays_out("clerk")
    installed.greet("clerk")
    until(lambda: installed.level("clerk") == "low", "the password to end the challenge")


def test_with_riskd_gone_only_an_administrator_opens(desktop: Desktop) -> None:
    desktop.lock()
    desktop.run("systemctl stop riskd")
    desktop.await_lock("not running", "unattended")

    def try_as(user: str) -> None:
        desktop.tap("unattended", "Administrator")
        desktop.tap_text(user, "Next", "administrator-name")
        desktop.tap_text(password(user), "Unlock", "administrator-password")

    try_as("chief")
    desktop.await_lock("no administrator", "no-administrator")
    desktop.tap("administrator-password", "Back")
    try_as("clerk")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES


def test_with_riskd_gone_the_notice_still_needs_no_password(greeter: Desktop) -> None:
    greeter.greet("officer")
    greeter.await_lock("Before you start")
    greeter.run("systemctl stop riskd")
    greeter.assert_stays_locked(15)  # Until the warden has given riskd up.
    greeter.tap("notice", "I understand")
    greeter.await_editor()


def test_a_password_over_ssh_opens_nothing(desktop: Desktop) -> None:
    desktop.lock()
    remote = desktop.ssh("officer")
    remote.run("pamtester risklock officer authenticate", password("officer"))
    desktop.assert_stays_locked()
    assert desktop.level("officer") == "medium"


def test_remote_desktop_does_not_answer_while_locked(desktop: Desktop) -> None:
    def answers() -> bool:
        return "RFB" in desktop.attempt("timeout 2 socat -u TCP:127.0.0.1:5900 -").output

    desktop.start_in_session("officer", "wayvnc 127.0.0.1")
    until(answers, "wayvnc")
    desktop.lock()
    assert not answers()
    desktop.unlock()
    until(answers, "wayvnc to answer again")


def test_risklock_has_its_own_uid_and_runs_only_while_locked(desktop: Desktop) -> None:
    def running() -> list[str]:
        return desktop.attempt("ps -o user=,comm= -C risklock,risklock-warden").output.split()

    assert running() == []
    desktop.lock()
    assert running() == ["root", "risklock-warden", "risklock", "risklock"]
    assert "CapEff:\t0000000000000000" in desktop.run("cat /proc/$(pgrep -x risklock)/status")
    desktop.unlock()
    until(lambda: not running(), "the lock screen to end")


def test_the_joystick_never_submits(desktop: Desktop) -> None:
    press_enter = f"modprobe uinput; {desktop.guest_program('press_enter')}"
    desktop.lock()
    desktop.type(password("officer"))
    desktop.run(f"{press_enter} '{JOYSTICK}'")
    desktop.assert_stays_locked()
    desktop.run(f"{press_enter} Keypad")
    desktop.await_editor()
