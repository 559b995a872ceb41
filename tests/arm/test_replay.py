"""ARM's riskctl beside the host's, on simulated recordings of an owner and then a thief."""

import json
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest

from bed.device import Device

OWNER, THIEF = 1, 2


@pytest.mark.parametrize(
    ("signal", "length", "options"),
    [("motion", 180, []), ("typing", 3000, ["--typing"])],
    ids=["motion", "typing"],
)
def test_both_decide_alike_with_either_ones_profile(
    device: Device,
    pytestconfig: pytest.Config,
    tmp_path: Path,
    signal: str,
    length: int,
    options: list[str],
) -> None:
    simulate = pytestconfig.option.simulate.resolve()
    takes = {
        "taught": (OWNER, 1, length),
        "owner": (OWNER, 2, length // 3),
        "thief": (THIEF, 1, length // 3),
    }
    for name, take in takes.items():
        recording = subprocess.check_output([simulate, *map(str, take), *options])
        (tmp_path / f"{name}.csv").write_bytes(recording)
        device.write(f"/srv/{name}.csv", recording)

    def host(arguments: str) -> str:
        command = [simulate.with_name("riskctl"), *arguments.split()]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    def arm(arguments: str) -> str:
        return device.run(f"cd /srv; riskctl {arguments}")

    host(f"enroll --signal {signal} --profile host.profile taught.csv")
    arm(f"enroll --signal {signal} --profile arm.profile taught.csv")
    device.write("/srv/host.profile", (tmp_path / "host.profile").read_bytes())
    (tmp_path / "arm.profile").write_bytes(b64decode(device.run("base64 /srv/arm.profile")))

    expected, *others = (
        [
            json.loads(line)
            for line in run(
                f"replay --profile {maker}.profile --json owner.csv thief.csv"
            ).splitlines()
        ]
        for run in (host, arm)
        for maker in ("host", "arm")
    )
    assert (expected[0]["level"], expected[0]["reason"]) == ("medium", signal)
    assert others == [expected] * 3
