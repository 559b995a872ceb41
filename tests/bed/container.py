"""A booted Debian system that knows nothing of riskauth."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bed.machine import Machine
from bed.wait import until

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Image:
    """A root file system and the layers of changes on it, newest first. Never written to."""

    root: Path
    layers: tuple[Path, ...] = ()

    @classmethod
    def bootstrap(cls, suite: str, packages: list[str], *options: str) -> Self:
        """`options` are mmdebstrap's."""
        command = [str(HERE / "../../packaging/rootfs"), suite, ",".join(sorted(packages))]
        return cls(Path(subprocess.check_output([*command, *options], text=True).strip()))


class Container(Machine):
    """A running copy of an image. Any number can run at once."""

    def __init__(self, image: Image) -> None:
        super().__init__()
        self._image = image
        # Not under /tmp, which may be a file system that cannot hold an overlay's changes.
        self._folder = Path(tempfile.mkdtemp(prefix="riskauth-bed-", dir=image.root.parent))
        self._cgroup = _cgroup_root() / self._folder.name

    def __exit__(self, *_: object) -> None:
        self._cut_power()
        shutil.rmtree(self._folder)

    @property
    def network(self) -> Path:
        """Its network namespace."""
        return Path(f"/proc/{self._init}/ns/net")

    def reboot(self) -> None:
        self._shut_down()
        self._boot()

    def lose_power(self) -> None:
        """Kills every process at once, and boots again."""
        self._cut_power()
        self._boot()

    def snapshot(self) -> Image:
        """Shuts down. The image of this system's disk lasts until the container is left."""
        self._shut_down()
        return Image(self._image.root, (self._folder / "changes", *self._image.layers))

    def _boot(self) -> None:
        self._cgroup.mkdir()
        root, console = self._image.root, self._folder / "console"
        layers = ":".join(map(str, [*self._image.layers, root]))
        # The container dies with this process, however that ends.
        tied = ["setpriv", "--pdeathsig=KILL", "unshare", "--kill-child"]
        namespaces = ["--mount", "--cgroup", "--pid", "--mount-proc"]
        boot = [str(HERE / "boot"), str(root), layers, str(self._folder)]
        with console.open("w") as log:
            self._nspawn = subprocess.Popen(
                _in_cgroup(self._cgroup, *tied, *namespaces, *boot),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

        def booted() -> bool:
            assert self._nspawn.poll() is None, f"the container died: {console.read_text()}"
            if not (pids := self._init_pids()):
                return False
            self._init = pids[0]
            state = self.attempt("systemctl is-system-running --wait").output.strip()
            return state in ("running", "degraded")

        until(booted, "the container to boot")

    def _shut_down(self) -> None:
        self.attempt("systemctl start --no-block poweroff.target")
        self._nspawn.wait(60)
        self._cut_power()

    def _cut_power(self) -> None:
        if not self._cgroup.exists():
            return
        (self._cgroup / "cgroup.kill").write_text("1")
        self._nspawn.wait()
        self._close_terminals()
        events = self._cgroup / "cgroup.events"
        until(lambda: "populated 0" in events.read_text(), "the container's processes to end")
        for group in sorted(self._cgroup.glob("**/"), reverse=True):
            group.rmdir()

    @property
    def _init_scope(self) -> Path:
        return self._cgroup / "payload/init.scope"

    def _init_pids(self) -> list[str]:
        procs = self._init_scope / "cgroup.procs"
        return procs.read_text().split() if procs.exists() else []

    def _inside(self, *command: str) -> list[str]:
        # logind and riskd know a process by its cgroup, so it has to be one of the container's.
        enter = ["nsenter", "--all", f"--target={self._init}"]
        environment = ["env", "--ignore-environment", "PATH=/usr/sbin:/usr/bin", "TERM=dumb"]
        return _in_cgroup(self._init_scope, *enter, *environment, *command)


def _in_cgroup(cgroup: Path, *command: str) -> list[str]:
    return ["sh", "-ec", 'echo $$ >"$0/cgroup.procs"; exec "$@"', str(cgroup), *command]


def _cgroup_root() -> Path:
    command = ["findmnt", "--types=cgroup2", "--first-only", "--noheadings", "--output=TARGET"]
    return Path(subprocess.check_output(command, text=True).strip())
