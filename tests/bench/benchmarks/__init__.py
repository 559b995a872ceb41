"""A module per benchmark, each with a `measure` that yields rows of the table."""

from collections.abc import Callable, Iterator

from bench.benchmarks import (
    access,
    burst,
    idle,
    interfaces,
    keys,
    large,
    memory,
    motion,
    online,
    outage,
    stack,
)
from bench.rig import Rig
from bench.table import Row

# In the order that they run: the last two leave the clients with many users to remember.
ALL: dict[str, Callable[[Rig], Iterator[Row]]] = {
    "online": online.measure,
    "stack": stack.measure,
    "memory": memory.measure,
    "motion": motion.measure,
    "keys": keys.measure,
    "check-access": access.measure,
    "idle": idle.measure,
    "interfaces": interfaces.measure,
    "outage": outage.measure,
    "large": large.measure,
    "burst": burst.measure,
}
