"""The offer of a heartbeat, on the lock screen itself."""

import pytest

from bed.desktop import Desktop
from bed.device import password
from bed.electrodes import PORT, hearts, plugged_in


def test_the_password_and_a_heartbeat_open_a_held_desktop(
    desktop: Desktop, pytestconfig: pytest.Config
) -> None:
    enrolment, probe = hearts(pytestconfig.option.simulate, "OWNER", 1, 2)
    desktop.configure(f'heart.port = "{PORT}"')
    with plugged_in(desktop, enrolment):
        desktop.run("riskctl heartbeat enroll officer")
    desktop.hold("officer")
    desktop.see("Heartbeat", "hold-with-heartbeat")
    desktop.tap("hold-with-heartbeat", "Heartbeat")
    desktop.see("both electrodes")
    with plugged_in(desktop, probe):
        desktop.type(f"{password('officer')}\n")
        desktop.await_editor()
    assert desktop.level("officer") == "low"
