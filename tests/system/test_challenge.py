"""What a challenge refuses, what it leaves alone, and what ends it."""

import pytest

from bed.device import Device, password, unlock
from bed.terminal import Refused
from bed.wait import until


def test_sudo_is_refused_cached_or_nopasswd(device: Device, user: str) -> None:
    terminal = device.login(user)
    assert terminal.run("sudo true", password(user)).ok
    cached, nopasswd, fresh = "sudo true", "sudo whoami", "sudo -k true"
    assert terminal.run(cached).ok
    assert terminal.run(nopasswd).ok
    device.challenge(user)
    assert not terminal.run(cached).ok
    assert not terminal.run(nopasswd).ok
    assert not terminal.run(fresh).ok
    assert device.level(user) == "medium"


def test_su_is_refused_by_who_invokes_it(device: Device) -> None:
    officer, clerk = device.login("officer"), device.login("clerk")
    device.challenge("officer")
    assert not officer.run("su root -c true").ok
    assert not officer.run("su chief -c true").ok
    assert clerk.run("su chief -c true", password("chief")).ok


def test_a_polkit_request_is_refused(device: Device) -> None:
    clerk = device.login("clerk")
    assert clerk.run("systemctl restart cron", password("clerk")).ok
    device.challenge("clerk")
    assert not clerk.run("systemctl restart cron").ok
    assert device.level("clerk") == "medium"


def test_polkit_refuses_what_needs_no_password_until_riskd_stops(device: Device) -> None:
    clerk = device.login("clerk")
    request = "pkcheck --process $$ --action-id org.freedesktop.login1.set-self-linger"
    assert clerk.run(request).ok
    device.challenge("clerk")
    assert not clerk.run(request).ok
    assert device.login("chief").run(request).ok
    device.run("systemctl stop riskd")
    assert clerk.run(request).ok


@pytest.mark.xfail(strict=True, reason="polkit puts a kept grant above any rule's refusal")
def test_a_grant_that_polkit_has_kept_is_refused(device: Device) -> None:
    clerk = device.login("clerk")
    request = "pkcheck --process $$ --action-id org.freedesktop.login1.manage"
    assert clerk.run(
        f"{request} --allow-user-interaction --enable-internal-agent", password("clerk")
    ).ok
    assert clerk.run(request).ok
    device.challenge("clerk")
    assert not clerk.run(request).ok


def test_a_passwordless_local_login_is_refused(device: Device, user: str) -> None:
    assert device.autologin(user).run("true").ok
    device.challenge(user)
    with pytest.raises(Refused):
        device.autologin(user)


def test_cron_and_the_user_manager_still_run(device: Device, user: str) -> None:
    device.login(user)
    device.challenge(user)
    device.run(f"systemctl restart user@$(id -u {user})")
    device.write("/etc/cron.d/job", f"@reboot {user} touch /tmp/job-ran\n".encode())
    # Without its marker, cron takes a restart for a boot.
    device.run("rm /run/crond.reboot; systemctl restart cron")
    until(lambda: device.attempt("test -e /tmp/job-ran").ok, "the cron job")
    assert device.level(user) == "medium"


def test_the_password_at_login_ends_it(device: Device, user: str) -> None:
    first = device.login(user)
    device.challenge(user)
    device.login(user)
    assert device.level(user) == "low"
    assert first.run("sudo whoami").ok


def test_the_password_at_a_locker_ends_it(device: Device, user: str) -> None:
    terminal = device.login(user)
    device.challenge(user)
    assert not unlock(terminal, user, "").ok
    assert not unlock(terminal, user, "wrong").ok
    assert device.standing(user)["tries_left"] == 4
    assert unlock(terminal, user).ok
    assert device.level(user) == "low"


def test_a_password_over_ssh_neither_ends_it_nor_counts(device: Device, user: str) -> None:
    device.login(user)
    remote = device.ssh(user)
    device.challenge(user)
    device.ssh(user)
    unlock(remote, user)
    with pytest.raises(Refused):
        device.ssh(user, "wrong")
    assert not unlock(remote, user, "wrong").ok
    standing = device.standing(user)
    assert (standing["level"], standing["tries_left"]) == ("medium", 5)


def test_a_user_can_lock_themselves(device: Device) -> None:
    officer = device.login("officer")
    assert officer.run("riskctl lock officer").ok
    assert device.level("officer") == "medium"
    until(lambda: device.lock_signals(officer), "logind's Lock")
