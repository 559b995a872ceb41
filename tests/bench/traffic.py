"""Usage: traffic.py SECONDS. Prints, as JSON, the bytes of IPv4 on loopback for each TCP port.

Run it in the container's network namespace.
"""

import json
import socket
import struct
import sys
import time
from collections import Counter
from contextlib import suppress

IPV4 = 0x0800


def count(seconds: float) -> Counter[int]:
    by_port: Counter[int] = Counter()
    end = time.monotonic() + seconds
    with socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM) as tap, suppress(TimeoutError):
        tap.bind(("lo", IPV4))
        while (left := end - time.monotonic()) > 0:
            tap.settimeout(left)
            headers = tap.recv(64)
            version_and_words, length, protocol = struct.unpack_from("!BxH5xB", headers)
            if protocol == socket.IPPROTO_TCP:
                for port in struct.unpack_from("!HH", headers, 4 * (version_and_words & 0xF)):
                    by_port[port] += length
    return by_port


if __name__ == "__main__":
    print(json.dumps(count(float(sys.argv[1]))))
