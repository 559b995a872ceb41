"""What riskd writes down, and who may see it."""

import json

from bed.device import Device, password, unlock
from bed.wait import until


def test_each_change_of_level_reaches_the_audit_file_and_syslog(device: Device) -> None:
    device.login("officer")
    device.hold("officer")
    device.run("riskctl release officer")
    device.login("officer")

    story = [
        ("medium", "requested"),
        ("high", "wrong-passwords"),
        ("medium", "released"),
        ("low", "password"),
    ]
    records = [r for r in device.audit() if r["what"] in ("challenge", "hold", "unlock")]
    assert [(record["level"], record["reason"]) for record in records] == story
    assert {record["who"] for record in records} == {"officer"}
    syslog = "journalctl _TRANSPORT=syslog --identifier=riskd --output=cat | grep officer"
    until(lambda: all(reason in device.run(syslog) for _, reason in story), "each reason in syslog")


def test_no_password_is_written_anywhere(device: Device) -> None:
    officer = device.login("officer")
    device.challenge("officer")
    unlock(officer, "officer", "mistyped-password")
    unlock(officer, "officer")
    files = "find /var/lib/riskauth /var/log/riskauth /etc/userdb -type f -exec cat {} +"
    written = device.run(f"journalctl --output=export; {files}")
    assert "officer" in written
    assert password("officer") not in written
    assert "mistyped-password" not in written


def test_a_user_sees_their_own_level_and_no_more(device: Device) -> None:
    device.login("partner")
    officer = device.login("officer")
    until(lambda: device.standing("officer")["watch"], "officer to be watched")
    assert device.standing("officer")["watch"]["risk"] is not None

    (own,) = json.loads(officer.run("riskctl status --json").output)["users"]
    assert (own["name"], own["level"], own["watch"]["risk"]) == ("officer", "low", None)
    for command in ("riskctl log", "ls /var/lib/riskauth", "ls /var/log/riskauth"):
        assert not officer.run(command).ok, command


def test_readings_and_profiles_are_for_administrators(device: Device) -> None:
    officer = device.login("officer")
    riskd = "org.riskauth.Riskd1 /org/riskauth/Riskd1 org.riskauth.Riskd1"
    call = f"busctl --allow-interactive-authorization=no call {riskd}"
    for command, action in [
        ("riskctl watch --once", "inspect"),
        (f"{call} ExportProfile s officer", "export"),
        (f"{call} ImportProfile sayb officer 0 true", "import"),
    ]:
        refusal = officer.run(command)
        assert not refusal.ok
        assert f"org.riskauth.{action}" in refusal.output or "Access denied" in refusal.output

    watch = "script --quiet --return --command 'stty rows 24 cols 80; riskctl watch' /dev/null"
    screen = device.run(f"(sleep 1; printf q) | TERM=linux {watch}")
    assert "Decisions" in screen
