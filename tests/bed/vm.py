"""A virtual machine with a keyboard and a touchscreen, which knows nothing of riskauth."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from bed.container import HERE, Image
from bed.machine import Machine
from bed.wait import until

WIDTH, HEIGHT = 800, 480
KERNEL_OPTIONS = " ".join(
    [
        "root=/dev/vda rw console=ttyS0 earlyprintk=ttyS0 mitigations=off",
        "clocksource=hpet tsc=unstable",  # The processor's own clock leaps at each `restore`.
    ]
)
TOUCH_RANGE = 0x7FFF
KEY_NAMES = {" ": "spc", "-": "minus", "\n": "ret", "\t": "tab"}
# Long enough for a busy guest to keep up, and too short for a key to repeat.
PRESS_SECONDS = 0.03


class Vm(Machine):
    """Boots a folder from `disk.bootable`. Its only link to the host is ssh, on a loopback port."""

    def __init__(self, disk: Path) -> None:
        super().__init__()
        self._tools = Image.bootstrap("trixie", ["qemu-system-x86", "tesseract-ocr"]).root
        self._disk = disk
        self._folder = Path(tempfile.mkdtemp(prefix="vm-", dir=disk.parent))
        self._qemu: subprocess.Popen[bytes] | None = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]

    def __exit__(self, *_: object) -> None:
        self._hang_up()
        self._cut_power()
        shutil.rmtree(self._folder)

    def save(self, name: str) -> None:
        """Remembers memory, devices and disk, which spares each test a boot."""
        self._hang_up()
        assert not (error := self._monitor(f"savevm {name}")), error

    def restore(self, name: str) -> None:
        self._hang_up()
        assert not (error := self._monitor(f"loadvm {name}")), error
        self._connect()

    def lose_power(self) -> None:
        self._hang_up()
        self._qmp("system_reset")
        self._connect()

    def reboot(self) -> None:
        boot_id = "cat /proc/sys/kernel/random/boot_id"
        old = self.run(boot_id)
        self.attempt("systemctl reboot")
        self._hang_up()

        def is_back() -> bool:
            new = self.attempt(boot_id)
            return new.ok and old not in new.output

        until(is_back, "the next boot", 600, pause=1)

    def press(self, chord: str) -> None:
        """Presses keys together, by QEMU's names: `ctrl-alt-f1`."""
        keys = [{"type": "qcode", "data": name} for name in chord.split("-")]
        for down in (True, False):
            self._input(*(("key", {"key": key, "down": down}) for key in keys))

    def type(self, text: str) -> None:
        for character in text:
            self.press(KEY_NAMES.get(character, character))

    def touch(self, x: int, y: int) -> None:
        def finger(kind: str, axis: str = "x", value: int = 0) -> tuple[str, dict[str, Any]]:
            contact = {"slot": 0, "tracking-id": -1 if kind == "end" else 1}
            return "mtt", {"type": kind, "axis": axis, "value": value, **contact}

        self._input(
            finger("begin"),
            finger("data", "x", x * TOUCH_RANGE // WIDTH),
            finger("data", "y", y * TOUCH_RANGE // HEIGHT),
        )
        self._input(finger("end"))

    def pixels(self) -> bytes:
        """The display, as red, green and blue bytes."""
        self._qmp("screendump", filename="screen.ppm")
        return (self._folder / "screen.ppm").read_bytes().split(b"\n", 3)[3]

    def screenshot(self, path: Path) -> None:
        self._qmp("screendump", filename="screen.png", format="png")
        shutil.copy(self._folder / "screen.png", path)

    def text(self) -> str:
        """The words on the display, by optical character recognition."""
        self._qmp("screendump", filename="screen.ppm")
        read = ["OMP_THREAD_LIMIT=1", "tesseract", "screen.ppm", "-", "--psm", "11", "--dpi", "96"]
        return " ".join(subprocess.check_output(self._tool(*read), text=True).split())

    def watch(self, script: str) -> subprocess.Popen[bytes]:
        """Starts a script as root, and gives its output as it comes."""
        return subprocess.Popen(self._inside("sh", "-ec", script), stdout=subprocess.PIPE)

    def _boot(self) -> None:
        for name in ("kernel", "initrd", "disk", "key"):
            (self._folder / name).hardlink_to(self._disk / name)
        # Some nested hosts offer a KVM that cannot run a stock kernel.
        if not (os.access("/dev/kvm", os.W_OK) and self._starts_with("kvm", seconds=10)):
            assert self._starts_with("tcg", seconds=120), "the kernel does not start"
        self._qmp("qmp_capabilities")
        self._connect()

    def _starts_with(self, accelerator: str, seconds: float) -> bool:
        self.accelerator, console = accelerator.upper(), self._folder / "console"
        console.write_bytes(b"")
        ours, theirs = socket.socketpair()
        qemu = f"""
            qemu-system-x86_64 -accel {accelerator} -machine q35 -smp 2 -m 1024
            -kernel kernel -initrd initrd -append '{KERNEL_OPTIONS}'
            -drive file=disk,format=raw,if=virtio,snapshot=on -device virtio-rng-pci
            -vga none -device virtio-gpu-pci,xres={WIDTH},yres={HEIGHT}
            -nic user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{self._port}-:22
            -device virtio-multitouch-pci -display none -serial file:console
            -chardev socket,id=qmp,fd={theirs.fileno()} -mon qmp,mode=control
        """
        with ours, theirs:
            self._qemu = subprocess.Popen(
                # The machine dies with this process, however that ends.
                ["setpriv", "--pdeathsig=KILL", *self._tool(*shlex.split(qemu))],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
            self._link = ours.makefile("rw")
        deadline = time.monotonic() + seconds
        while self._qemu.poll() is None and time.monotonic() < deadline:
            if b"Linux version" in console.read_bytes():
                return True
            time.sleep(0.1)
        self._cut_power()
        return False

    def _cut_power(self) -> None:
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()

    def _connect(self) -> None:
        until(lambda: self.attempt("true").ok, "the machine's sshd", 600, pause=1)

    def _hang_up(self) -> None:
        self._close_terminals()
        subprocess.run(self._ssh("-O", "exit"), capture_output=True)

    def _tool(self, *command: str) -> list[str]:
        return [str(HERE / "inside"), str(self._tools), str(self._folder), *command]

    def _input(self, *events: tuple[str, dict[str, Any]]) -> None:
        self._qmp("input-send-event", events=[{"type": t, "data": data} for t, data in events])
        time.sleep(PRESS_SECONDS)

    def _monitor(self, line: str) -> str:
        return str(self._qmp("human-monitor-command", **{"command-line": line}))

    def _qmp(self, command: str, **arguments: object) -> Any:
        print(json.dumps({"execute": command, "arguments": arguments}), file=self._link, flush=True)
        for message in map(json.loads, self._link):
            assert "error" not in message, f"{command}: {message['error']}"
            if "return" in message:
                return message["return"]
        raise AssertionError("QEMU has exited")

    def _ssh(self, *arguments: str) -> list[str]:
        options = f"""
            Port={self._port} IdentityFile={self._folder}/key IdentitiesOnly=yes BatchMode=yes
            StrictHostKeyChecking=no UserKnownHostsFile=/dev/null LogLevel=error ConnectTimeout=5
            ControlMaster=auto ControlPath={self._folder}/ssh ControlPersist=60
        """
        flags = [f"-o{option}" for option in options.split()]
        return ["ssh", "-F", "none", *flags, "root@127.0.0.1", *arguments]

    def _inside(self, *command: str) -> list[str]:
        # One -t gives a terminal only to a caller that has one.
        return self._ssh("-t", shlex.join(command))
