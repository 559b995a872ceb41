"""Samba as an Active Directory server. `provision-samba` describes the domain."""

import pytest

from bed.container import Image
from bed.device import password, unlock
from bed.domain import BASE, DomainDevice
from bed.terminal import Refused
from bed.wait import until

NEW = "a-New-one-4-today"
# What sssd, with ldap_id_mapping, makes of the same domain.
OFFICER, PARTNER, DOMAIN_USERS = 1940601102, 1940601103, 1940600513


def assert_refused_by_password_and_key(member: DomainDevice, why: str) -> None:
    with pytest.raises(Refused, match=why):
        member.login("officer")
    with pytest.raises(Refused, match=why):
        member.ssh_by_key("officer")


def await_offline_lease(member: DomainDevice) -> None:
    record = f"/var/lib/riskauth/directory/{OFFICER}.user"
    until(lambda: member.attempt(f"grep argon2id {record}").ok, "the password to be hashed")


def test_setup_finds_the_rest_and_any_letter_case_logs_in(member: DomainDevice) -> None:
    config = member.run("grep -v '^#' /etc/riskauth/riskauth.toml")
    assert f'base = "{BASE}"' in config
    assert "lockout_tries = 3" in config
    with pytest.raises(Refused):
        member.login("officer", "wrong")
    for route, typed in [(member.ssh, "OFFICER"), (member.login, "oFFicer")]:
        terminal = route(typed, password("officer"))
        assert terminal.run("echo $USER $PWD $(id -un)").output == "officer /home/officer officer\n"
    assert member.run("loginctl list-users --no-legend").split()[:2] == [str(OFFICER), "officer"]


def test_ids_are_sssds_whatever_a_device_is_asked_first(
    member: DomainDevice, domain_image: Image
) -> None:
    ids = [str(OFFICER), str(PARTNER), str(DOMAIN_USERS)]
    assert member.run("id -u officer; id -u partner; id -g partner").split() == ids
    with DomainDevice(domain_image) as other:
        other.join()
        by_id = f"getent group {DOMAIN_USERS}; getent passwd {PARTNER} {OFFICER}"
        names = [line.split(":")[0] for line in other.run(by_id).splitlines()]
        assert names == ["domain users", "partner", "officer"]


def test_groups_nest_and_include_the_primary_one(member: DomainDevice) -> None:
    def members(group: str) -> list[str]:
        return sorted(member.run(f"getent group '{group}'").split(":")[-1].split(","))

    assert members("division") == ["officer", "partner"]
    assert members("patrol") == ["officer"]
    assert not member.attempt("getent group newsletter").ok
    groups = member.login("officer").run("id -Gnz | tr '\\0' '\\n'").output.splitlines()
    assert sorted(groups) == ["division", "domain users", "patrol", "personnel"]
    # Listing everyone with this primary group would fetch the whole domain for each `ls -l`.
    assert members("domain users") == members("personnel") == ["officer"]


def test_referrals_from_the_domain_root_are_passed_over(member: DomainDevice) -> None:
    search = f"-b {BASE} sAMAccountName=absent"
    assert "ref: ldap" in member.ldap("ldapsearch", "reader", password("reader"), search)
    assert not member.attempt("id absent").ok
    assert member.status()["directory"]["online"]
    assert member.login("partner").run("true").ok


def test_a_barred_account_is_refused_by_password_and_key(member: DomainDevice) -> None:
    member.run("samba-tool user disable officer")
    assert_refused_by_password_and_key(member, "is disabled")

    member.run("samba-tool user enable officer; samba-tool user setexpiry officer --days=0")
    assert_refused_by_password_and_key(member, "has expired")

    member.run("samba-tool user setexpiry officer --noexpiry")
    assert not any(member.accepts("officer", "wrong") for _ in range(3))
    assert_refused_by_password_and_key(member, "too many wrong passwords")

    member.run("samba-tool user unlock officer")
    assert member.ssh_by_key("officer").run("true").ok
    assert member.login("officer").run("true").ok


def test_a_reset_password_must_be_changed_at_login_and_over_ssh(member: DomainDevice) -> None:
    for user in ("officer", "partner"):
        reset = f"samba-tool user setpassword {user} --newpassword=temporary"
        member.run(f"{reset} --must-change-at-next-login")

    with pytest.raises(Refused):
        member.terminal("login officer", "temporary", "short", "short", "")
    officer = member.terminal("login officer", "temporary", NEW, NEW)
    assert "must be changed" in officer.greeting
    assert member.accepts("officer", NEW)

    # sshd runs passwd, and then hangs up.
    with pytest.raises(Refused, match="updated successfully"):
        member.terminal("ssh partner@127.0.0.1", "temporary", "temporary", NEW, NEW)
    assert member.ssh("partner", NEW).run("true").ok


def test_passwd_changes_the_password_under_the_domains_rules(member: DomainDevice) -> None:
    officer = member.login("officer")
    assert "current password is wrong" in officer.run("passwd", "wrong", NEW, NEW).output
    change = officer.run("passwd", password("officer"), "short", "short", NEW, NEW)
    assert change.ok
    assert "too short" in change.output
    assert member.accepts("officer", NEW)
    member.run("systemctl stop samba-ad-dc")
    assert unlock(officer, "officer", NEW).ok


def test_the_old_password_gets_no_offline_lease_after_a_reset(member: DomainDevice) -> None:
    member.ssh("officer")
    await_offline_lease(member)
    member.run(f"samba-tool user setpassword officer --newpassword={NEW}")
    assert member.accepts("officer", password("officer")), "Samba honours it for an hour"
    member.ssh("officer")
    member.run("systemctl stop samba-ad-dc")
    with pytest.raises(Refused, match="password has changed"):
        member.login("officer")


def test_offline_login_outlives_a_reboot(member: DomainDevice) -> None:
    groups = member.login("officer").run("id").output
    await_offline_lease(member)
    member.run("systemctl mask samba-ad-dc")
    member.reboot()
    with pytest.raises(Refused):
        member.login("officer", "wrong")
    assert member.login("Officer", password("officer")).run("id").output == groups
    assert not member.status()["directory"]["online"]


def test_doctor_describes_a_user_and_names_faults(member: DomainDevice) -> None:
    def doctor(user: str) -> str:
        return member.attempt(f"riskctl doctor {user}").output

    member.login("officer")
    report = doctor("officer")
    assert f"officer is CN=Officer,CN=Users,{BASE}: uid {OFFICER}" in report
    assert "officer can sign in offline until" in report
    assert "there is no user absent" in doctor("absent")
    member.run("samba-tool user disable partner")
    assert "partner: This account is disabled" in doctor("partner")
    member.run("echo wrong >/etc/riskauth/bind-password")
    assert "search account's DN or password was refused" in doctor("officer")
