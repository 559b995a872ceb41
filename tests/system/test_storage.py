"""A card that is full, or that the kernel has made read-only."""

import pytest

from bed.device import Device, unlock
from bed.terminal import Refused
from bed.wait import until

FOLDERS = "/var/lib/riskauth /var/log/riskauth /etc/userdb"
INSERT_CARD = f"""
    systemctl stop riskd
    mkdir -p /card {FOLDERS}
    mount --types tmpfs --options size=2m card /card
    cp --archive --parents {FOLDERS} /card
    for folder in {FOLDERS}; do mount --bind /card$folder $folder; done
    systemctl start riskd
"""
# Busy while a file is being written.
PROTECT = "until mount --options remount,ro /card; do sleep 0.1; done"


def complains(device: Device) -> bool:
    return "state cannot be saved" in device.attempt("riskctl status").output


def use_the_device(device: Device) -> None:
    """Logs in, locks and unlocks, and leaves the officer held, with a new riskd on each side."""
    device.kill_riskd()
    assert device.login("clerk").run("id -un").output == "clerk\n"
    assert device.login("partner").run("id -un").output == "partner\n"
    officer = device.login("officer")
    device.challenge("officer")
    assert unlock(officer, "officer").ok
    assert device.level("officer") == "low"
    device.hold("officer")
    device.kill_riskd()
    assert device.level("officer") == "high"


def test_a_full_disk_still_takes_a_hold(device: Device) -> None:
    device.run(INSERT_CARD)
    device.login("officer")
    assert "No space left" in device.attempt("cat /dev/zero >/card/filler").output
    use_the_device(device)
    # As a reboot would.
    device.run(
        "systemctl stop riskd; rm -f /run/riskauth/unsaved/ledger.json; systemctl start riskd"
    )
    with pytest.raises(Refused, match="Access denied"):
        device.login("officer")

    device.login("partner")
    until(lambda: complains(device), "the status to show the fault")
    device.run("rm /card/filler")
    until(lambda: not complains(device), "the writes to be made")
    device.run("test -s /var/lib/riskauth/directory/20002.user")


def test_a_read_only_disk_gets_the_hold_once_it_is_writable(device: Device) -> None:
    device.run(INSERT_CARD)
    device.login("officer")
    until(lambda: device.attempt("grep argon2id /card/var/lib/*/*/*.user").ok, "the hash")
    device.run(PROTECT)
    use_the_device(device)
    until(lambda: complains(device), "the status to show the fault")
    assert not device.attempt("grep held /var/lib/riskauth/ledger.json").ok

    device.run("mount --options remount,rw /card")
    until(lambda: not complains(device), "the writes to be made")
    device.run("grep held /var/lib/riskauth/ledger.json")
