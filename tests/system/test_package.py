"""Installing, upgrading and removing the package."""

import re
from pathlib import Path

from bed.device import CONFIG, DEB, Device, password
from bed.wait import until

PAM_STACKS = "cat /etc/pam.d/common-*"
PACKAGING = Path(__file__).parents[2] / "packaging"


def assert_local_logins_work(device: Device) -> None:
    assert device.login("clerk").run("sudo true", password("clerk")).ok
    assert device.ssh("root").run("true").ok


def test_installing_starts_riskd_and_purging_restores_pam(stock: Device) -> None:
    before = stock.run(PAM_STACKS)
    stock.run(f"dpkg --install {DEB}")
    assert stock.run("systemctl is-enabled riskd; systemctl is-active riskd") == "enabled\nactive"
    assert stock.run(PAM_STACKS).count("pam_riskauth.so") == 4
    stock.run("dpkg --purge riskauth")
    assert stock.run(PAM_STACKS) == before


def test_an_image_made_in_a_chroot_holds_no_state_and_boots_protected(stock: Device) -> None:
    def in_chroot(command: str) -> str:
        # The same disk, without /proc, /run or /sys.
        enter = "mount --bind / /mnt; mount --rbind /dev /mnt/dev; chroot /mnt"
        return stock.run(f"unshare --mount sh -ec '{enter} {command}'")

    in_chroot(f"dpkg --install {DEB}")
    setup = "riskctl setup --no-verify --yes --uri ldaps://ldap.test --base dc=test"
    assert "Turned protection on" in in_chroot(f"{setup} --ca-file /etc/ldap/ca.pem")
    assert "Nothing changed." in in_chroot(f"{setup} --ca-file /etc/ldap/ca.pem")
    assert not stock.attempt("systemctl is-active riskd").ok
    made = stock.run("find /etc /var/lib /var/log -path '*/riskauth*/*' -printf '%f '")
    assert sorted(made.split()) == ["ca.pem", "conf.d", "enabled", "riskauth.toml"]
    stock.reboot()
    assert stock.login("officer").run("true").ok
    assert_local_logins_work(stock)


def test_a_hand_edited_pam_stack_is_left_alone(stock: Device) -> None:
    stock.write("/etc/pam.d/common-auth", b"auth required pam_unix.so\n")
    stock.run(f"DEBIAN_FRONTEND=noninteractive dpkg --install {DEB}")
    assert stock.run("cat /etc/pam.d/common-auth") == "auth required pam_unix.so"
    assert_local_logins_work(stock)


def test_an_upgrade_restarts_riskd_and_keeps_everything(device: Device) -> None:
    officer, clerk = device.login("officer"), device.login("clerk")
    device.challenge("officer")
    pid = "systemctl show --value --property=MainPID riskd"
    old_pid, config = device.run(pid), device.run(f"cat {CONFIG}")
    device.run(f"dpkg --unpack {DEB}")
    assert device.login("partner").run("true").ok
    assert not officer.run("sudo whoami").ok
    device.run("dpkg --configure riskauth")
    assert device.run(pid) not in (old_pid, "0")
    assert device.run(f"cat {CONFIG}") == config
    assert clerk.run("sudo whoami").ok
    assert not officer.run("sudo whoami").ok
    device.login("officer")
    assert officer.run("sudo whoami").ok


def test_removing_keeps_the_configuration_for_a_reinstall(device: Device) -> None:
    officer = device.login("officer")
    device.login("clerk")
    device.challenge("clerk")
    device.run("dpkg --remove riskauth")
    assert officer.run("whoami").output == "officer\n"
    assert "riskauth" not in device.run(PAM_STACKS)
    assert not device.attempt("pgrep -x riskd").ok
    assert_local_logins_work(device)
    device.run(f"dpkg --install {DEB}")
    assert device.login("officer").run("true").ok


def test_purging_removes_our_files_and_nobody_elses(device: Device) -> None:
    device.write("/etc/userdb/guest.user", b'{"userName":"guest","uid":30000}')
    device.run("cd /etc/userdb; ln -s guest.user 30000.user; touch guest:users.membership")
    device.login("officer")
    assert "officer.user" in device.run("ls /etc/userdb").split()
    device.run("dpkg --purge riskauth")
    left = device.run("ls -A /etc/userdb").split()
    assert left == ["30000.user", "guest.user", "guest:users.membership"]
    assert device.run("find /etc /run /usr /var -iname '*riskauth*' -o -name 'riskd*'") == ""
    assert_local_logins_work(device)


def test_a_missing_module_is_harmless(device: Device) -> None:
    device.run("rm /usr/lib/*/security/pam_riskauth.so")
    assert_local_logins_work(device)


def test_the_units_are_hardened(device: Device) -> None:
    # The score is blind to one setting that undoes another.
    as_riskd = "nsenter --mount --target=$(systemctl show --value --property=MainPID riskd)"
    assert (
        device.run(f"{as_riskd} find /etc /usr /var /var/lib/riskauth -prune -writable")
        == "/var/lib/riskauth"
    )
    for unit, tenths in (("riskd", 25), ("riskauth-companion", 15), ("risklock", 51)):
        exposure = device.attempt(f"systemd-analyze security --threshold={tenths} {unit}")
        assert exposure.ok, exposure.output
    # It is waiting or has finished, depending on the host's clock.
    assert device.run("systemctl is-active riskauth-clock") == "active"
    device.run("touch /run/riskauth-clock/synchronised; riskctl reload")
    until(lambda: device.audit()[-1]["synchronised"], "a record by the synchronised clock")


def test_the_manual_page_has_every_setting() -> None:
    settings = set(re.findall(r"(?m)^#(\w+) =", (PACKAGING / "riskauth.toml").read_text()))
    page = (PACKAGING / "man/riskauth.toml.5").read_text()
    described = set(re.findall(r"(?m)^(?:\\fB|\.BR )(\w+)", page))
    # These two are examples of names that a site chooses.
    assert settings - described == {"checkpoint", "administrators"}
