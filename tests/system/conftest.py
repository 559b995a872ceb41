"""Each test boots its own copy of one of three disks, which are built on one another."""

from collections.abc import Iterator

import pytest

from bed.container import HERE, Image
from bed.device import DEB, PACKAGES, SENSOR, Device


@pytest.fixture(scope="session")
def stock_image(pytestconfig: pytest.Config) -> Iterator[Image]:
    with Device(Image.bootstrap(pytestconfig.option.suite, PACKAGES)) as device:
        device.run("bash", (HERE / "provision").read_bytes())
        device.write(DEB, pytestconfig.option.deb.read_bytes())
        yield device.snapshot()


@pytest.fixture(scope="session")
def installed_image(stock_image: Image) -> Iterator[Image]:
    with Device(stock_image) as device:
        device.run(f"dpkg --install {DEB}")
        yield device.snapshot()


@pytest.fixture(scope="session")
def protected_image(installed_image: Image) -> Iterator[Image]:
    with Device(installed_image) as device:
        setup = device.set_up()
        assert setup.ok, setup.output
        device.run(f"mkfifo {SENSOR}")
        device.configure(f'sensors.recording = "{SENSOR}"\nsensors.speed = 200')
        device.configure('supervisors = ["sergeants"]')
        yield device.snapshot()


def boot(image: Image) -> Iterator[Device]:
    with Device(image) as device:
        yield device
        # pytest shows this only when the test fails.
        logins = "SYSLOG_FACILITY=10 + _SYSTEMD_UNIT=riskd.service + UNIT=riskd.service"
        print(device.attempt(f"journalctl --no-hostname --lines=30 {logins}").output)


@pytest.fixture
def stock(stock_image: Image) -> Iterator[Device]:
    """A device without riskauth."""
    yield from boot(stock_image)


@pytest.fixture
def installed(installed_image: Image) -> Iterator[Device]:
    """A device with the package, before `riskctl setup`."""
    yield from boot(installed_image)


@pytest.fixture
def device(protected_image: Image) -> Iterator[Device]:
    """A device set up with the directory, a FIFO for a sensor, and chief as supervisor."""
    yield from boot(protected_image)


@pytest.fixture(params=["officer", "clerk"], ids=["directory", "local"])
def user(request: pytest.FixtureRequest) -> str:
    """Runs a test for each kind of account."""
    return str(request.param)
