"""One boot serves every test. Each starts from a saved moment of it."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from bed.desktop import NOTES, Desktop
from bed.device import DEB, SENSOR


def save_moments(desktop: Desktop, deb: Path) -> None:
    desktop.await_editor()
    desktop.write(DEB, deb.read_bytes())
    desktop.run(f"dpkg --install {DEB}; mkfifo {SENSOR}")
    desktop.configure(f'sensors.recording = "{SENSOR}"\nsensors.speed = 200')
    desktop.configure('supervisors = ["inspectors"]\nlock.help = "Call the control room."')
    desktop.save("installed")

    setup = desktop.set_up()
    assert setup.ok, setup.output
    desktop.run("systemctl restart lightdm getty@tty1")
    desktop.await_greeter()
    desktop.save("greeter")

    desktop.start_shift("officer")
    desktop.type(NOTES)
    assert desktop.saved_notes() == NOTES
    desktop.keep("editor")
    desktop.save("at-work")


@pytest.fixture(scope="session")
def machine(pytestconfig: pytest.Config) -> Iterator[Desktop]:
    options = pytestconfig.option
    with Desktop(options.touches, options.screenshots) as desktop:
        save_moments(desktop, options.deb)
        yield desktop


def resume(desktop: Desktop, moment: str, request: pytest.FixtureRequest) -> Iterator[Desktop]:
    desktop.restore(moment)
    yield desktop
    desktop.keep(f"end-of-{request.node.name}")
    # pytest shows this only when the test fails.
    units = "--unit=riskd --unit=risklock --unit=lightdm --unit=systemd-logind"
    print(desktop.attempt(f"journalctl --no-hostname --lines=30 {units}; loginctl").output)


@pytest.fixture
def installed(machine: Desktop, request: pytest.FixtureRequest) -> Iterator[Desktop]:
    """Before `riskctl setup`: clerk is logged in automatically, on the desktop and on tty1."""
    yield from resume(machine, "installed", request)


@pytest.fixture
def greeter(machine: Desktop, request: pytest.FixtureRequest) -> Iterator[Desktop]:
    """Set up, with a FIFO for a sensor and partner as supervisor. Nobody has logged in."""
    yield from resume(machine, "greeter", request)


@pytest.fixture
def desktop(machine: Desktop, request: pytest.FixtureRequest) -> Iterator[Desktop]:
    """officer has logged in, and has `NOTES` in the editor."""
    yield from resume(machine, "at-work", request)
