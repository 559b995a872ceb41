"""A link between two containers' network namespaces that can lose, delay and record packets."""

import ctypes
import fcntl
import os
import random
import select
import struct
import subprocess
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from bed.container import Container

ADDRESSES = ("10.77.0.1", "10.77.0.2")
CLONE_NEWNET, TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x40000000, 0x400454CA, 0x0001, 0x1000
IPV4, TCP = 4, 6


class Radio:
    """It runs in this process, so that the kernel needs no netem."""

    def __init__(self, *ends: Container) -> None:
        self.loss, self.delay_s = 0.0, 0.0
        self.sent = [b"", b""]
        """What each end has sent over TCP."""
        self._stop = threading.Event()
        # A thread of its own, since it changes its namespace.
        with ThreadPoolExecutor(1) as visitor:
            self._tunnels = list(visitor.map(_tunnel, ends, ADDRESSES))
        self._carrier = threading.Thread(target=self._carry)

    def __enter__(self) -> Self:
        self._carrier.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._carrier.join()
        for tunnel in self._tunnels:
            os.close(tunnel)

    def _carry(self) -> None:
        chance = random.Random(1)
        in_flight: deque[tuple[float, int, bytes]] = deque()
        while not self._stop.is_set():
            for tunnel in select.select(self._tunnels, [], [], 0.01)[0]:
                end, packet = self._tunnels.index(tunnel), os.read(tunnel, 65536)
                self.sent[end] += _tcp_payload(packet)
                if chance.random() >= self.loss:
                    in_flight.append((time.monotonic() + self.delay_s, 1 - end, packet))
            while in_flight and in_flight[0][0] <= time.monotonic():
                _, end, packet = in_flight.popleft()
                os.write(self._tunnels[end], packet)


def _tunnel(container: Container, address: str) -> int:
    with container.network.open() as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
    tunnel = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tunnel, TUNSETIFF, struct.pack("16sH22x", b"radio", IFF_TUN | IFF_NO_PI))
    script = f"address add {address}/24 dev radio\nlink set radio up\n"
    subprocess.run(["ip", "-batch", "-"], input=script, text=True, check=True)
    return tunnel


def _tcp_payload(packet: bytes) -> bytes:
    if packet[0] >> 4 != IPV4 or packet[9] != TCP:
        return b""
    segment = packet[(packet[0] & 15) * 4 :]
    return segment[(segment[12] >> 4) * 4 :]
