"""The virtual machine's disk."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from bed.container import HERE, Container, Image


def bootable(image: Image, *scripts: str) -> Path:
    """A cached folder with `kernel`, `initrd`, root's ssh `key`, and a `disk` after the scripts."""
    texts = [(HERE / script).read_bytes() for script in scripts]
    folder = Path(f"{image.root}-disk-{hashlib.sha256(b''.join(texts)).hexdigest()[:12]}")
    if folder.exists():
        return folder
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    with Container(image) as container:
        for text in texts:
            container.run("bash", text)
        layers = ":".join(map(str, [*container.snapshot().layers, image.root]))
        pack = """
            mount --types overlay overlay --options "lowerdir=$0" /mnt
            cp /mnt/boot/vmlinuz-* kernel; cp /mnt/boot/initrd.img-* initrd
            cp /mnt/etc/ssh/bed-key key
            truncate --size=3G disk; mke2fs -q -t ext4 -d /mnt disk
        """
        subprocess.run(["unshare", "--mount", "sh", "-ec", pack, layers], cwd=partial, check=True)
    return partial.rename(folder)
