"""Setting up, upgrading and removing, on a device with a console."""

from bed.desktop import NOTES, Desktop
from bed.device import DEB


def test_setup_turns_off_autologin_and_passwordless_sudo(installed: Desktop) -> None:
    def sudo_is_free() -> bool:
        return installed.run_in_session("clerk", "sudo -n true").ok

    installed.run("systemctl stop getty@tty1")
    installed.run("riskctl setup --yes --keep-autologin --keep-passwordless-sudo")
    status = installed.run("riskctl status")
    for words in ("unprotected", "lightdm.conf.d", "getty@tty1", "passwordless sudo"):
        assert words in status
    assert sudo_is_free()

    installed.run("riskctl setup --yes")
    assert "Protection  on" in installed.run("riskctl status")
    assert not sudo_is_free()
    installed.reboot()
    installed.await_greeter()
    installed.press("ctrl-alt-f1")
    installed.await_console("login:")
    installed.assert_stays_out("clerk")


def test_an_upgrade_while_locked_stays_locked(desktop: Desktop) -> None:
    desktop.lock()
    upgrade = desktop.watch(f"dpkg --install {DEB}")
    while upgrade.poll() is None:
        desktop.assert_stays_locked(0.5)
    assert upgrade.returncode == 0
    desktop.await_lock()
    desktop.unlock()
    assert desktop.saved_notes() == NOTES


def test_removal_while_locked_opens(desktop: Desktop) -> None:
    desktop.lock()
    desktop.run("dpkg --remove riskauth")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES
    desktop.press("ctrl-alt-f2")
    desktop.await_console("login:")


def test_removal_thaws_a_session_that_was_left_behind(desktop: Desktop) -> None:
    first_vt = desktop.active_vt()
    freezer = f"systemctl show --value -p FreezerState session-{desktop.session('officer')}.scope"
    desktop.lock()
    desktop.tap("challenge", "Other officer")
    desktop.await_greeter()
    assert desktop.run(freezer) == "frozen"
    desktop.run("dpkg --remove riskauth")
    desktop.press(f"ctrl-alt-f{first_vt}")
    desktop.await_editor()
    assert desktop.saved_notes() == NOTES
