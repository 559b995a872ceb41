"""The access rules, through sshd, sudo and the bus."""

import json

import pytest

from bed.device import CONFIG, Device, password
from bed.terminal import Refused

ALWAYS, NEVER = '["00:00-24:00"]', "[]"
LOOKUP = "/usr/share/riskauth/examples/passenger-lookup /srv/records.csv 007"


def rule(device: Device, duty: str, network: str, more: str = "") -> None:
    """Sets everyone's duty hours and network, on a device whose clock is synchronised."""
    device.run("mkdir -p /run/systemd/timesync; touch /run/systemd/timesync/synchronized")
    device.run(f"sed -i /^access/d {CONFIG}")
    device.configure(f'access.duty = {duty}\naccess.networks.post = ["{network}"]\n{more}')


def test_an_ssh_key_is_refused_off_duty_from_outside_and_works_on_duty(
    device: Device, user: str
) -> None:
    rule(device, NEVER, "10.1.0.0/16")
    with pytest.raises(Refused, match="outside your duty hours, and the request comes from"):
        device.ssh_by_key(user)
    explained = json.loads(device.run("riskctl access --last --json"))
    assert (explained["resource"], explained["band"]) == ("sshd", "high")

    rule(device, ALWAYS, "10.1.0.0/16")
    assert device.ssh_by_key(user).run("true").ok
    rule(device, NEVER, "127.0.0.1")
    assert device.ssh_by_key(user).run("true").ok


def test_sshd_cannot_ask_so_a_key_is_told_to_bring_the_password(device: Device) -> None:
    rule(device, ALWAYS, "127.0.0.1", 'access.resources.sshd.moderate = "ask"')
    with pytest.raises(Refused, match="Log in with your password"):
        device.ssh_by_key("officer")
    for user in ("officer", "clerk"):
        assert device.ssh(user).run("true").ok


def test_cached_sudo_asks_again_and_an_emergency_overrides_a_refusal(device: Device) -> None:
    terminal, typed = device.login("clerk"), password("clerk")
    assert terminal.run("sudo true", typed).ok
    rule(device, ALWAYS, "10.1.0.0/16", 'access.resources.sudo.moderate = "ask"')
    assert not terminal.run("sudo -n true").ok
    asked = terminal.run("sudo true", typed)
    assert asked.ok
    assert "Your password is needed" in asked.output

    rule(device, NEVER, "10.1.0.0/16", "access.resources.sudo.emergency = true")
    assert not terminal.run("printf '\\n' | sudo -S true 2>/dev/null").ok
    assert not terminal.run("printf 'a fire\\nwrong\\n' | sudo -S true 2>/dev/null").ok
    assert terminal.run(f"printf 'a fire\\n{typed}\\n' | sudo -S true 2>/dev/null").ok
    assert terminal.run("sudo -n true").ok
    overrides = [record for record in device.audit() if record["what"] == "override"]
    assert [(each["who"], each["reason"]) for each in overrides] == [("clerk", "sudo: a fire")]


def test_root_jobs_and_a_running_sessions_unlock_are_never_refused(device: Device) -> None:
    device.login("officer")
    rule(device, NEVER, "10.1.0.0/16")
    device.run("pamtester login root acct_mgmt; pamtester cron officer acct_mgmt")
    device.run("su clerk -c true; sudo -u clerk true")
    device.challenge("officer")
    device.run(f"echo {password('officer')} | pamtester risklock officer authenticate acct_mgmt")
    with pytest.raises(Refused, match="outside your duty hours"):
        device.login("clerk")


def test_the_example_application_is_allowed_asked_and_refused(device: Device) -> None:
    device.write("/srv/records.csv", b"document,status\n7,other\n007,cleared\n")
    terminal = device.login("officer")
    found = terminal.run(LOOKUP)
    assert found.ok
    assert "cleared" in found.output
    assert "other" not in found.output

    rule(device, ALWAYS, "10.1.0.0/16", 'access.resources.passenger-record.moderate = "ask"')
    assert "cleared" in terminal.run(LOOKUP, password("officer")).output
    assert "password" not in terminal.run(LOOKUP).output

    rule(device, NEVER, "10.1.0.0/16", "access.resources.passenger-record.emergency = true")
    assert "Access denied: it is outside your duty hours" in terminal.run(LOOKUP).output
    override = "riskctl override passenger-record --reason 'a lost child'"
    assert terminal.run(override, password("officer")).ok
    assert "cleared" in terminal.run(LOOKUP).output

    what_if = "riskctl access --user officer --resource passenger-record --json"
    assert json.loads(device.run(what_if))["factors"]["history"] > 0.25
    device.challenge("officer")
    assert "Access denied" in terminal.run(LOOKUP).output


def test_in_report_mode_it_only_records(device: Device) -> None:
    rule(device, NEVER, "10.1.0.0/16", 'users.officer.mode = "report"')
    assert device.ssh_by_key("officer").run("true").ok
    assert "would-refuse" in [record["what"] for record in device.audit()]
