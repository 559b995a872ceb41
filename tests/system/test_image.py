"""Readying a running device to be cloned."""

from bed.device import Device, unlock


def test_wipe_stops_riskd_and_leaves_a_device_that_works(device: Device) -> None:
    officer = device.login("officer")
    device.challenge("officer")
    assert "officer is locked" in device.attempt("riskctl wipe --yes").output
    assert unlock(officer, "officer").ok

    assert "ledger.json" in device.run("riskctl wipe --yes")
    assert not device.attempt("systemctl is-active riskd").ok
    folders = "/var/lib/riskauth* /var/log/riskauth /run/riskauth /etc/userdb"
    assert device.run(f"find {folders} -mindepth 1") == ""

    assert "Started riskd." in device.run("riskctl setup --yes")
    assert "Nothing changed." in device.run("riskctl setup --yes --no-verify")
    device.login("officer")
    device.run("riskctl status --check")
