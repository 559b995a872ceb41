"""Installing, upgrading and removing the package."""

from bed.device import CONFIG, DEB, Device, password

PAM_STACKS = "cat /etc/pam.d/common-*"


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


def test_it_installs_where_systemd_is_not_running(stock: Device) -> None:
    stock.run(f"unshare --mount sh -ec 'mount -t tmpfs tmpfs /run; dpkg --install {DEB}'")
    assert not stock.attempt("systemctl is-active riskd").ok
    stock.reboot()
    assert stock.status()["enabled"] is False


def test_a_hand_edited_pam_stack_is_left_alone(stock: Device) -> None:
    stock.write("/etc/pam.d/common-auth", b"auth required pam_unix.so\n")
    stock.run(f"DEBIAN_FRONTEND=noninteractive dpkg --install {DEB}")
    assert stock.run("cat /etc/pam.d/common-auth") == "auth required pam_unix.so"
    assert_local_logins_work(stock)


def test_an_upgrade_restarts_riskd_and_keeps_everything(device: Device) -> None:
    officer = device.login("officer")
    device.challenge("officer")
    pid = "systemctl show --value --property=MainPID riskd"
    old_pid, config = device.run(pid), device.run(f"cat {CONFIG}")
    device.run(f"dpkg --install {DEB}")
    assert device.run(pid) not in (old_pid, "0")
    assert device.run(f"cat {CONFIG}") == config
    assert not officer.run("sudo whoami").ok
    device.login("officer")
    assert officer.run("sudo whoami").ok


def test_removing_keeps_the_configuration_for_a_reinstall(device: Device) -> None:
    device.login("clerk")
    device.challenge("clerk")
    device.run("dpkg --remove riskauth")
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


def test_the_unit_is_hardened(device: Device) -> None:
    exposure = device.attempt("systemd-analyze security --threshold=30 riskd")
    assert exposure.ok, exposure.output
