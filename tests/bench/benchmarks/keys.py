"""What a key costs, from its line in a file to the engine's decision. The typing is simulated."""

from collections.abc import Iterator

from bench.clients import RISKAUTH
from bench.rig import Rig
from bench.table import Row

TARGET_MICROSECONDS = 20
KEYS = 50_000
PROFILE = "/root/typing.profile"


def measure(rig: Rig) -> Iterator[Row]:
    for name, take, keys in [("enrolled", 0, 5000), ("typed", 1, KEYS)]:
        rig.write(f"/root/{name}.csv", rig.simulated(1, take, keys, "--typing"))
    rig.run(f"riskctl enroll --signal typing --profile {PROFILE} /root/enrolled.csv")
    each = 1e6 * rig.time_command(f"riskctl replay --profile {PROFILE} /root/typed.csv") / KEYS
    yield Row(f"A key, in `riskctl replay` of {KEYS:,}", {RISKAUTH: f"{each:.1f} µs"}).against(
        f"{TARGET_MICROSECONDS} µs", each <= TARGET_MICROSECONDS
    )
