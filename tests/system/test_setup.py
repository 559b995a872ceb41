"""Turning protection on, and changing the configuration."""

import pytest

from bed.device import CONFIG, Device, password
from bed.terminal import Refused


def test_before_setup_nothing_changes(installed: Device) -> None:
    assert installed.status()["enabled"] is False
    clerk = installed.login("clerk")
    installed.attempt("riskctl lock clerk")
    assert "riskauth" not in clerk.greeting
    assert clerk.run("sudo true", password("clerk")).ok
    assert installed.ssh("clerk").run("true").ok
    assert installed.autologin("clerk").run("true").ok
    with pytest.raises(Refused):
        installed.login("clerk", "wrong")
    assert installed.lock_signals(clerk) == 0
    assert not any(entry["watch"] for entry in installed.status()["users"])
    assert not installed.attempt("id officer").ok


def test_without_a_directory_local_accounts_are_guarded(installed: Device) -> None:
    installed.run("riskctl setup --yes")
    clerk = installed.login("clerk")
    installed.challenge("clerk")
    assert not clerk.run("sudo whoami").ok
    assert installed.status()["directory"] is None


@pytest.mark.parametrize(
    "uri", ["ldaps://ldap.test", "ldap://ldap.test"], ids=["ldaps", "starttls"]
)
def test_directory_logins_work_as_soon_as_setup_returns(installed: Device, uri: str) -> None:
    assert installed.set_up(uri).ok
    assert installed.ssh("officer").run("true").ok
    assert installed.status()["directory"]["online"]


@pytest.mark.parametrize(
    ("uri", "ca"),
    [
        ("ldaps://ldap.test", "wrong-ca"),
        ("ldap://ldap.test", "wrong-ca"),
        ("ldaps://localhost", "ca"),
    ],
)
def test_an_unverified_server_is_not_believed(installed: Device, uri: str, ca: str) -> None:
    installed.run("riskctl setup --yes")
    installed.configure(
        f'directory = {{ uris = ["{uri}"], base = "dc=test", ca_file = "/etc/ldap/{ca}.pem" }}'
    )
    with pytest.raises(Refused):
        installed.login("officer")
    directory = installed.status()["directory"]
    assert not directory["online"]
    assert "certificate" in directory["detail"]


def test_a_bad_reload_names_the_line_and_keeps_the_old_configuration(device: Device) -> None:
    device.write(CONFIG, b'mode = "report"\n\nsupervisers = []\n')
    reload = device.attempt("riskctl reload")
    assert not reload.ok
    assert "line 3" in reload.output
    assert not device.attempt("systemctl reload riskd").ok
    assert "line 3" in device.status()["config_error"]
    device.login("officer")
    assert device.standing("officer")["mode"] == "enforce"


def test_an_empty_configuration_works(device: Device) -> None:
    device.write(CONFIG, b"")
    device.run("systemctl restart riskd")
    device.login("clerk")
    device.challenge("clerk")
    assert device.status()["config_error"] is None


def test_polkit_decides_who_else_may_administer(device: Device) -> None:
    for action in ("lock", "release", "forget", "reload", "inspect"):
        defaults = device.run(f"pkaction --verbose --action-id org.riskauth.{action}")
        assert defaults.split().count("auth_admin") == 3

    rule = b"polkit.addRule(function (_, subject) { if (subject.user == 'chief') return 'yes'; });"
    device.write("/etc/polkit-1/rules.d/10-chief.rules", rule)
    device.run("systemctl restart polkit")
    officer = device.login("officer")
    assert not officer.run("riskctl reload", password("officer")).ok
    assert officer.run("riskctl reload", password("clerk")).ok
    chief = device.login("chief")
    assert chief.run("riskctl reload").ok
    assert chief.run("riskctl lock officer").ok
    assert device.level("officer") == "medium"

    device.challenge("chief")
    assert not chief.run("riskctl reload").ok
