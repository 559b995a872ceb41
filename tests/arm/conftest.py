"""A container on which an ARM package runs under qemu-user, with ARM's own libraries."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from bed.container import HERE, Image
from bed.device import DEB, PACKAGES, Device
from bed.terminal import Terminal

# The emulator writes the code that it runs, and is too slow for the unit's time limits.
EMULATED_UNIT = b"""
[Service]
ExecStart=
ExecStart=/usr/bin/qemu /usr/sbin/riskd
ExecReload=
ExecReload=/usr/sbin/riskctl reload
MemoryDenyWriteExecute=no
TimeoutStartSec=60
WatchdogSec=0
"""


class ArmDevice(Device):
    """login, libpam, its modules, riskd and riskctl are ARM's. systemd and slapd are the host's."""

    def terminal(self, command: str, *passwords: str) -> Terminal:
        return super().terminal(f"qemu /opt/{command}", *passwords)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def arm_root(suite: str, deb: Path, arch: str) -> Path:
    """login and all that the package asks for, unpacked. apt fails if any of that is missing."""
    fields = (output("dpkg-deb", "--field", deb, field) for field in ("Depends", "Recommends"))
    packages = re.sub(r"\(.*?\)|,", " ", " ".join(fields)).split()
    options = ["--variant=extract", f"--architectures={arch}"]
    return Image.bootstrap(suite, [*packages, "login"], *options).root


@pytest.fixture(scope="session")
def arm_image(pytestconfig: pytest.Config) -> Iterator[Image]:
    suite, deb = pytestconfig.option.suite, pytestconfig.option.deb
    arch = output("dpkg-deb", "--field", deb, "Architecture")
    root = arm_root(suite, deb, arch)
    # On bookworm, unpacking leaves /lib apart from /usr/lib.
    libraries = [*root.glob("**/lib/*-linux-gnu*"), *root.glob("**/lib/ld-linux-*")]
    names = sorted({str(path.relative_to(root)) for path in libraries})
    archive = subprocess.check_output(["tar", "--create", f"--directory={root}", *names])

    with ArmDevice(Image.bootstrap(suite, PACKAGES)) as device:
        device.run("bash", (HERE / "provision").read_bytes())
        device.run("tar --extract --directory=/ --keep-directory-symlink", archive)
        for place, program in {
            "/usr/bin/qemu": Path(output(HERE / "../arm/emulator", arch)).read_bytes(),
            "/opt/login": next(root.glob("**/bin/login")).read_bytes(),
            # Ahead of the package's in the search path.
            "/usr/sbin/riskctl": b'#!/bin/sh\nexec qemu /usr/bin/riskctl "$@"\n',
        }.items():
            device.run(f"install /dev/stdin {place}", program)
        device.run(
            "install -D -m 644 /dev/stdin /etc/systemd/system/riskd.service.d/qemu.conf",
            EMULATED_UNIT,
        )
        device.write(DEB, deb.read_bytes())
        device.run(f"dpkg --add-architecture {arch}; dpkg --install --force-depends {DEB}")
        device.run("systemctl daemon-reload; systemctl start slapd")
        setup = device.set_up()
        assert setup.ok, setup.output
        yield device.snapshot()


@pytest.fixture
def device(arm_image: Image) -> Iterator[Device]:
    """An ARM device, set up with the directory."""
    with ArmDevice(arm_image) as device:
        yield device
        # pytest shows this only when the test fails.
        print(device.attempt("journalctl --no-hostname --lines=30").output)
