"""slapd's users, as the system's own programs meet them."""

import pytest

from bed.device import CONFIG, Device, password
from bed.slapd import Slapd, group, person
from bed.terminal import Refused
from bed.wait import until

NEW = "a-New-one-4-today"
LOCKED_FOR_GOOD = "000001010000Z"


@pytest.fixture
def slapd(device: Device) -> Slapd:
    """The directory, in which officer is in patrol as well, and every user is granted video."""
    slapd = Slapd(device)
    slapd.add(group("patrol", 20010, ["officer", "partner"]))
    rules = b'[directory.local_groups]\n"*" = ["video"]\npatrol = ["dialout"]\n'
    device.run(f"cat >>{CONFIG}; riskctl reload", rules)
    return slapd


def whose_jobs_cron_runs(device: Device, *users: str) -> set[str]:
    """Has cron start a job for each user now, as it would at boot."""
    jobs = "".join(f"@reboot {user} touch /tmp/ran/{user}\n" for user in ("root", *users))
    device.write("/etc/cron.d/bed", jobs.encode())
    device.run("rm -rf /tmp/ran /run/crond.reboot; mkdir -m 777 /tmp/ran; systemctl restart cron")
    # root's job shows that cron has begun, and one sleeping process that it has finished.
    finished = 'test -e /tmp/ran/root; test "$(ps -o state= -C cron)" = S'
    until(lambda: device.attempt(finished).ok, "cron to finish with the jobs")
    return set(device.run("ls /tmp/ran").split()) - {"root"}


@pytest.mark.usefixtures("slapd")
@pytest.mark.parametrize("route", ["login", "ssh"])
def test_the_first_login_has_a_home_and_each_group_once(device: Device, route: str) -> None:
    officer = getattr(device, route)("officer")
    groups = officer.run("id -Gn").output.split()
    assert sorted(groups) == ["dialout", "officers", "patrol", "video"]
    kernels = officer.run("sed -n 's/^Groups://p' /proc/self/status").output.split()
    assert len(kernels) == len(groups)
    assert (
        officer.run("stat -c '%U %G %a %n' $PWD").output == "officer officers 700 /home/officer\n"
    )
    assert device.run("getent group patrol") == "patrol:x:20010:officer,partner"
    # Raspberry Pi OS offers its Lock button only for a P.
    assert officer.run("passwd -S").output.split()[:2] == ["officer", "P"]


def test_users_and_groups_resolve_whatever_is_down(device: Device, slapd: Slapd) -> None:
    def resolved() -> list[str]:
        look_ups = "getent passwd officer 20001; getent group patrol 20010 | cut -d: -f-3"
        return sorted(device.run(f"{look_ups}; id -Gn officer; passwd -S officer").split())

    device.login("officer")
    online = resolved()
    assert {"patrol:x:20010", "dialout", "P"} <= set(online)
    slapd.stop()
    assert resolved() == online
    device.run("systemctl mask --now riskd")
    assert resolved() == online
    device.reboot()
    assert not device.attempt("pgrep -x riskd").ok
    assert resolved() == online


@pytest.mark.usefixtures("slapd")
@pytest.mark.parametrize("route", ["login", "ssh"])
def test_a_name_in_another_case_is_the_same_user(device: Device, route: str) -> None:
    officer = getattr(device, route)("OFFicer", password("officer"))
    assert officer.run("echo $USER $PWD").output == "officer /home/officer\n"
    assert officer.run("loginctl show-session $XDG_SESSION_ID -P Name").output == "officer\n"
    assert "dialout" in officer.run("id -Gn").output.split()
    assert device.run("ls /etc/userdb | grep -i '^officer.user$'") == "officer.user"


def test_a_renamed_primary_group_is_followed(device: Device, slapd: Slapd) -> None:
    device.login("officer")
    slapd.tool("ldapmodrdn", "-r cn=officers,dc=test cn=constables")
    groups = device.login("officer").run("id -Gn").output.split()
    assert sorted(groups) == ["constables", "dialout", "patrol", "video"]


def test_local_accounts_win_over_the_directory(device: Device, slapd: Slapd) -> None:
    clerk = device.run("id clerk")
    slapd.add(person("clerk", 20003) + person("shadow-root", 0) + group("sudo", 27, ["officer"]))
    assert device.run("id clerk") == clerk
    assert not device.attempt("getent passwd 20003").ok
    with pytest.raises(Refused):
        device.login("shadow-root")
    assert "sudo" not in device.login("officer").run("id -Gn").output.split()


def test_a_reset_password_must_be_changed_under_the_policy(device: Device, slapd: Slapd) -> None:
    slapd.impose_policy("officer", pwdMustChange="TRUE", pwdCheckQuality="2", pwdMinLength="10")
    slapd.set("officer", pwdReset="TRUE")
    old = password("officer")
    with pytest.raises(Refused, match="must be changed"):
        device.terminal("login officer", old, old, "")
    officer = device.terminal("login officer", old, old, "short", "short", NEW, NEW)
    assert "too short" in officer.greeting
    assert "must be changed" not in device.login("officer", NEW).greeting

    assert "current password is wrong" in officer.run("passwd", "wrong", old, old).output
    assert officer.run("passwd", NEW, old, old).ok
    assert device.ssh("officer").run("true").ok


def test_a_disabled_account_is_refused_by_key_and_cron(device: Device, slapd: Slapd) -> None:
    def assert_only_partner_gets_in() -> None:
        with pytest.raises(Refused):
            device.ssh_by_key("officer")
        assert device.ssh_by_key("partner").run("true").ok
        assert whose_jobs_cron_runs(device, "officer", "partner") == {"partner"}

    assert device.ssh_by_key("officer").run("true").ok
    slapd.set("officer", pwdAccountLockedTime=LOCKED_FOR_GOOD)
    assert_only_partner_gets_in()
    device.run("systemctl stop riskd")
    assert_only_partner_gets_in()


def test_a_frozen_directory_does_not_hold_up_the_boot(device: Device) -> None:
    device.login("officer")
    hashed = "grep argon2id /var/lib/riskauth/directory/20001.user"
    until(lambda: device.attempt(hashed).ok, "the password to be hashed")
    device.run("""
        mkdir /etc/systemd/system/slapd.service.d
        cat >/etc/systemd/system/slapd.service.d/frozen.conf <<END
[Unit]
DefaultDependencies=no
After=local-fs.target
Before=sysinit.target
[Service]
ExecStartPost=pkill -STOP -x slapd
END""")
    device.reboot()
    assert device.run("ps -o state= -C slapd") == "T"
    assert device.run("systemctl is-active riskd dbus systemd-logind ssh").split() == ["active"] * 4
    assert device.run("systemctl show --value --property=NRestarts riskd") == "0"
    assert not device.attempt("id stranger").ok
    for user in ("root", "officer"):
        assert device.login(user).run("id -un").output == f"{user}\n"


def test_a_wait_for_the_directory_shows_on_a_terminal_and_not_in_a_pipe(device: Device) -> None:
    clerk = device.login("clerk")
    device.login("officer")
    hashed = "grep argon2id /var/lib/riskauth/directory/20001.user"
    until(lambda: device.attempt(hashed).ok, "the password to be hashed")
    slapd = Slapd(device)
    slapd.freeze()
    assert "Checking..." in device.login("officer").greeting

    slapd.thaw()
    until(lambda: device.status()["directory"]["online"], "the directory to be back")
    slapd.freeze()
    assert clerk.run("su officer -c 'id -un' >/tmp/whom", password("officer")).ok
    assert "Checking" not in device.run("cat /tmp/whom")
