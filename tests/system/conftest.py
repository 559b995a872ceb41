"""Each test boots its own copy of a disk that is prepared once."""

from collections.abc import Iterator
from typing import TypeVar

import pytest

from bed.container import HERE, Image
from bed.device import DEB, PACKAGES, SENSOR, Device
from bed.domain import DomainDevice, image_with_samba

D = TypeVar("D", bound=Device)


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


@pytest.fixture(scope="session")
def domain_image(pytestconfig: pytest.Config) -> Iterator[Image]:
    with DomainDevice(image_with_samba(pytestconfig.option.suite)) as device:
        for script in ("provision", "provision-samba"):
            device.run("bash", (HERE / script).read_bytes())
        device.write(DEB, pytestconfig.option.deb.read_bytes())
        device.run(f"dpkg --install {DEB}")
        yield device.snapshot()


def boot(device: D) -> Iterator[D]:
    with device:
        yield device
        # pytest shows this only when the test fails.
        logins = "SYSLOG_FACILITY=10 + _SYSTEMD_UNIT=riskd.service + UNIT=riskd.service"
        print(device.attempt(f"journalctl --no-hostname --lines=30 {logins}").output)


@pytest.fixture
def stock(stock_image: Image) -> Iterator[Device]:
    """A device without riskauth."""
    yield from boot(Device(stock_image))


@pytest.fixture
def installed(installed_image: Image) -> Iterator[Device]:
    """A device with the package, before `riskctl setup`."""
    yield from boot(Device(installed_image))


@pytest.fixture
def device(protected_image: Image) -> Iterator[Device]:
    """A device set up with the directory, a FIFO for a sensor, and chief as supervisor."""
    yield from boot(Device(protected_image))


@pytest.fixture
def member(domain_image: Image) -> Iterator[DomainDevice]:
    """A device that has just been set up with Active Directory, and has met nobody."""
    for device in boot(DomainDevice(domain_image)):
        device.join()
        yield device


@pytest.fixture(params=["officer", "clerk"], ids=["directory", "local"])
def user(request: pytest.FixtureRequest) -> str:
    """Runs a test for each kind of account."""
    return str(request.param)
