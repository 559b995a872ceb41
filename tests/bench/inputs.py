"""The inputs of the `interfaces` benchmark, in two sizes. All recordings are simulated."""

import io
import random
import tarfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from bench.rig import Rig, user

AUDIT = "/var/log/riskauth"


@dataclass(frozen=True)
class Size:
    """Each field is also a variable, in capitals, for the commands that are timed."""

    known_users: int
    audit_records: int
    motion_s: int
    keys: int
    entries: int
    heart_s: int
    rows: int
    # In a data set. Each has two recordings of the small size.
    people: int
    training_rows: int

    def variables(self) -> str:
        return "".join(f"export {name.upper()}={value}\n" for name, value in asdict(self).items())

    def __str__(self) -> str:
        return (
            f"{self.known_users} known users, {self.audit_records:,} audit records, "
            f"{self.motion_s} s of motion, {self.keys:,} keys, {self.entries} password entries, "
            f"{self.heart_s} s of ECG, {self.rows:,} rows, a data set of {self.people} people, "
            f"{self.training_rows:,} training rows"
        )


SMALL = Size(3, 100, 30, 500, 20, 20, 100, 8, 2000)
# Usual is a shift's users, a month's records, two minutes of motion and an hour's rows. Data sets
# grow only fivefold, since `evaluate` plays everyone against everyone.
TENFOLD = Size(300, 60_000, 1200, 10_000, 500, 200, 18_000, 40, 1_600_000)


def lay_out(rig: Rig, size: Size, folder: str) -> None:
    """Brings the device to this size, and makes SIGNAL.csv, SIGNAL.profile and SIGNAL/."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in _files(rig, size):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    rig.run(f"mkdir {folder}; cd {folder}; tar -x", archive.getvalue())
    rig.run(
        f"cd {folder}; for signal in motion typing password heart rows; do\n"
        "riskctl enroll --signal $signal --profile $signal.profile enrolled-$signal.csv; done"
    )
    rig.run(f"getent passwd {' '.join(map(user, range(size.known_users)))}")
    rig.run(
        f'yes "$(grep -m 1 password-accepted {AUDIT}/audit.jsonl)" '
        f"| head -n {size.audit_records} >{AUDIT}/audit.7.jsonl"
    )


def _files(rig: Rig, size: Size) -> Iterator[tuple[str, bytes]]:
    def recordings(person: int, take: int, of: Size) -> dict[str, bytes]:
        return {
            "motion": rig.simulated(person, take, of.motion_s),
            "typing": rig.simulated(person, take, of.keys, "--typing"),
            "heart": rig.simulated(person, take, of.heart_s, "--heart"),
            "password": _entries(person, take, of.entries),
            "rows": _rows(person, take, of.rows),
        }

    for take, prefix in enumerate(["enrolled-", ""]):
        for signal, content in recordings(1, take, size).items():
            yield f"{prefix}{signal}.csv", content
        for person in range(size.people):
            for signal, content in recordings(person, take, SMALL).items():
                yield f"{signal}/{person}/{take}.csv", content


def _entries(person: int, take: int, count: int) -> bytes:
    habit, chance = random.Random(person), random.Random(f"{person} {take}")
    rhythm = [(key, habit.uniform(60, 120), habit.uniform(130, 300)) for key in "qwhzkfpmxb"]
    lines = ["entry,key,down_ms,up_ms"]
    for entry in range(count):
        down = 0.0
        for key, hold, step in rhythm:
            lines.append(f"{entry},{key},{down:.1f},{down + hold * chance.uniform(0.8, 1.2):.1f}")
            down += step * chance.uniform(0.8, 1.2)
    return "\n".join(lines).encode()


def _rows(person: int, take: int, count: int) -> bytes:
    habit, chance = random.Random(person), random.Random(f"{person} {take}")
    usual = [*(habit.uniform(-60, 60) for _ in range(3)), 1013, 40, 21]
    lines = ["t_s,roll_deg,pitch_deg,yaw_deg,pressure_hpa,humidity_pct,temperature_c"]
    for row in range(count):
        lines.append(",".join([str(2 * row), *(f"{chance.gauss(mean, 1):.2f}" for mean in usual)]))
    return "\n".join(lines).encode()
