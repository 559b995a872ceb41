"""Signing in while nobody is challenged."""

from collections.abc import Callable

import pytest

from bed.device import Device, password
from bed.terminal import Refused, Terminal

Route = Callable[[Device, str, str], Terminal]
by_each_route = pytest.mark.parametrize("route", [Device.login, Device.ssh])


@by_each_route
def test_only_the_right_password_logs_in(device: Device, route: Route, user: str) -> None:
    with pytest.raises(Refused):
        route(device, user, "wrong")
    assert route(device, user, password(user)).run("id -un").output == f"{user}\n"


def test_an_empty_password_is_not_taken_for_an_anonymous_bind(device: Device) -> None:
    with pytest.raises(Refused):
        device.login("officer", "")


def test_a_name_is_not_a_search_filter(device: Device) -> None:
    with pytest.raises(Refused):
        device.login("'offic*'", password("officer"))


def test_su_takes_only_the_right_password(device: Device, user: str) -> None:
    chief = device.login("chief")
    assert not chief.run(f"su {user} -c true", "wrong").ok
    assert chief.run(f"su {user} -c 'id -un'", password(user)).output.split() == [user]


def test_sudo_takes_only_the_right_password(device: Device, user: str) -> None:
    terminal = device.login(user)
    assert not terminal.run("sudo id", "wrong").ok
    assert "uid=0(root)" in terminal.run("sudo id", password(user)).output


def test_a_directory_user_resolves(device: Device) -> None:
    assert (
        device.run("id officer") == "uid=20001(officer) gid=20000(officers) groups=20000(officers)"
    )
    assert device.run("getent passwd 20002 | cut -d: -f1,6,7") == "partner:/home/partner:/bin/sh"
    assert device.run("getent group officers | cut -d: -f3") == "20000"
    assert not device.attempt("getent passwd nobody-at-all").ok


def test_a_directory_user_gets_a_home_and_a_logind_session(device: Device) -> None:
    officer = device.login("officer")
    assert officer.run("stat -c %U:%n $PWD").output == "officer:/home/officer\n"
    assert officer.run("loginctl show-session $XDG_SESSION_ID -P Name").output == "officer\n"


def test_a_local_user_can_change_their_password(device: Device) -> None:
    new = "a-New-one-4-today"
    assert device.login("clerk").run("passwd", password("clerk"), new, new).ok
    device.challenge("clerk")
    device.login("clerk", new)
    assert device.level("clerk") == "low"


def test_a_directory_user_can_change_their_password(device: Device) -> None:
    new = "a-New-one-4-today"
    assert device.login("officer").run("passwd", password("officer"), new, new).ok
    bind = f"ldapwhoami -x -H ldaps://ldap.test -D uid=officer,dc=test -w {new}"
    device.run(f"LDAPTLS_CACERT=/etc/ldap/ca.pem {bind}")
    assert device.login("officer", new).run("true").ok
