"""A day with a shared device."""

from collections.abc import Callable

from bed.desktop import NOTES, Desktop
from bed.device import password
from bed.wait import until

OWNER, THIEF = 1, 2


def test_a_directory_user_is_told_once_what_is_measured(greeter: Desktop) -> None:
    assert not greeter.attempt("grep ^officer: /etc/passwd").ok
    greeter.greet("officer")
    greeter.await_lock("how you move")
    greeter.tap("notice", "I understand")
    greeter.await_editor()
    greeter.run(f"loginctl terminate-session {greeter.session('officer')}")
    greeter.greet("officer")
    greeter.await_editor()
    greeter.assert_stays_open(10)


def test_a_takeover_locks_and_touch_alone_unlocks(
    desktop: Desktop, simulate: Callable[[int, int, int], bytes]
) -> None:
    desktop.play("officer", simulate(OWNER, 1, 210))
    desktop.play("officer", simulate(OWNER, 2, 120))
    assert desktop.shows_editor()
    desktop.play("officer", simulate(THIEF, 1, 120))
    desktop.await_lock("not moving", "takeover")
    assert desktop.session("officer", "LockedHint") == "yes"

    desktop.type("stray")
    desktop.keep("typing")
    desktop.press("esc")
    desktop.unlock()
    assert desktop.saved_notes() == NOTES
    assert desktop.session("officer", "LockedHint") == "no"


def test_a_password_typed_on_the_keyboard_does_not_reach_the_session(desktop: Desktop) -> None:
    desktop.lock()
    desktop.type(f"{password('officer')}\n")
    desktop.await_editor()
    desktop.type(" today")
    assert desktop.saved_notes() == f"{NOTES} today"


def release(desktop: Desktop, supervisor: str) -> None:
    desktop.tap("hold", "Supervisor")
    desktop.see("Lift the hold", "supervisor")
    desktop.tap_text(supervisor, "Next", "supervisor-name")
    desktop.tap_text(password(supervisor), "Release", "supervisor-password")


def test_wrong_passwords_hold_and_a_supervisor_releases(desktop: Desktop) -> None:
    desktop.hold("officer")
    desktop.see("Call the control room", "hold")
    desktop.type(f"{password('officer')}\n")
    desktop.assert_stays_locked()

    release(desktop, "chief")
    desktop.await_turn()
    desktop.keep("supervisor-refused")
    assert desktop.level("officer") == "high"
    desktop.tap("supervisor-refused", "Back")
    release(desktop, "partner")
    desktop.await_lock("hold was lifted", "released")
    desktop.unlock()
    assert desktop.saved_notes() == NOTES


def test_a_supervisor_releases_and_the_owner_unlocks_offline(desktop: Desktop) -> None:
    desktop.login("partner").close()
    desktop.run("systemctl stop slapd")
    desktop.hold("officer")
    release(desktop, "partner")
    desktop.await_lock("hold was lifted", "offline")
    desktop.unlock()
    accepted = [r for r in desktop.audit() if r["what"] == "password-accepted"][-2:]
    assert [(r["who"], r["reason"]) for r in accepted] == [
        ("partner", "offline"),
        ("officer", "offline"),
    ]


def test_a_second_officer_takes_over_and_the_first_comes_back(desktop: Desktop) -> None:
    first_vt = desktop.active_vt()
    desktop.lock()
    desktop.tap("challenge", "Other officer")
    desktop.start_shift("partner")
    desktop.type("second shift")
    assert desktop.saved_notes("partner") == "second shift"
    assert desktop.standing("officer")["tries_left"] == 5
    assert desktop.session("officer", "LockedHint") == "yes"

    desktop.press(f"ctrl-alt-f{first_vt}")
    desktop.type("stray")
    desktop.await_lock()
    desktop.assert_stays_locked()
    desktop.press("esc")
    desktop.unlock()
    assert desktop.saved_notes() == NOTES
    assert desktop.level("partner") == "medium"


def test_the_first_officer_comes_back_through_the_greeter(desktop: Desktop) -> None:
    desktop.lock()
    desktop.tap("challenge", "Other officer")
    desktop.greet("officer")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES


def test_ending_the_shift_logs_out(desktop: Desktop) -> None:
    desktop.lock()
    desktop.tap("challenge", "End shift")
    desktop.see("End your shift", "end-shift")
    desktop.type(f"{password('officer')}\n")
    until(lambda: not desktop.attempt("pgrep -u officer nano").ok, "the editor to close")
    desktop.start_shift("partner")
    assert desktop.level("officer") == "low"


def test_an_expired_password_is_changed_at_the_lock(desktop: Desktop) -> None:
    reset = b"dn: uid=officer,dc=test\nchangetype: modify\nadd: pwdReset\npwdReset: TRUE\n"
    modify = "runuser -u openldap -- slapmodify -f /etc/ldap/slapd.conf"
    desktop.run(f"systemctl stop slapd; {modify}; systemctl start slapd", reset)
    desktop.lock()
    desktop.tap_text(password("officer"))
    desktop.see("Current", "expired")
    desktop.tap_text(password("officer"), "Next", "expired")
    for prompt in ("New password", "Retype"):
        desktop.see(prompt)
        desktop.tap_text("fresh-secret", "Next", "new-password")
    desktop.await_editor()
    whoami = "ldapwhoami -x -H ldaps://ldap.test -D uid=officer,dc=test -w fresh-secret"
    assert "uid=officer" in desktop.run(f"LDAPTLS_CACERT=/etc/ldap/ca.pem {whoami}")
