"""An application's question, from its call on the bus to the answer."""

from collections.abc import Iterator
from statistics import median

from bed.device import CONFIG
from bench.clients import RISKAUTH
from bench.rig import HERE, Rig
from bench.table import Row, duration

TARGET_S = 0.001
RULES = """access.duty = ["00:00-24:00"]
access.networks.post = ["10.1.0.0/16"]"""


def measure(rig: Rig) -> Iterator[Row]:
    rig.write("/root/check-access.c", (HERE / "check-access.c").read_bytes())
    rig.run("gcc -O2 -Wall -Werror /root/check-access.c -l:libsystemd.so.0 -o /srv/check-access")
    rig.run(f"cp {CONFIG} /root/unruled.toml")
    rig.configure(RULES)
    terminal = rig.login("clerk")
    assert terminal.run("/srv/check-access >/tmp/calls").ok
    seconds = median(map(float, rig.run("cat /tmp/calls").split()))
    terminal.close()
    rig.run(f"cp /root/unruled.toml {CONFIG}; systemctl reload riskd")
    rig.await_clients()
    yield Row("`CheckAccess` from a user's session, median", {RISKAUTH: duration(seconds)}).against(
        duration(TARGET_S), seconds <= TARGET_S
    )
