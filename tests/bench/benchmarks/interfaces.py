"""Every command, PAM hook, look-up and D-Bus method, on small inputs and on tenfold ones."""

import base64
import shlex
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from statistics import median

from bed.electrodes import PORT, hearts, plugged_in
from bench import inputs
from bench.cases import CASES, Case
from bench.clients import RISKAUTH
from bench.rig import HERE, Rig
from bench.table import Row, duration

PATIENCE_S = 0.1
# A case is repeated this often, or until that time has passed.
REPETITIONS = 11
BUDGET_S = 0.5
SETTINGS = f"""heart.port = "{PORT}"
access.duty = ["00:00-24:00"]
access.resources.sudo.emergency = true"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    # The longest time for which a terminal shows neither progress nor new output.
    blank_s: float


def measure(rig: Rig) -> Iterator[Row]:
    with rig.fresh() as own:
        own.install()
        own.connect()
        own.write("/root/hook.c", (HERE / "hook.c").read_bytes())
        own.run("gcc -O2 -Wall -Wextra -Werror -o /usr/bin/hook /root/hook.c -lpam")
        own.make_system_client(RISKAUTH)
        own.configure(SETTINGS)
        small, tenfold = (list(_time_all(own, size)) for size in (inputs.SMALL, inputs.TENFOLD))
    print(f"Small: {inputs.SMALL}\nTenfold: {inputs.TENFOLD}", file=sys.stderr)
    for case, *timings in zip(CASES, small, tenfold, strict=True):
        cell = ", ".join(duration(timing.seconds) for timing in timings)
        blank_s = max(timing.blank_s for timing in timings)
        if any(timing.seconds > PATIENCE_S for timing in timings):
            cell += f"; {duration(blank_s)} without progress"
        row = Row(f"{case.name}: small, tenfold", {RISKAUTH: cell})
        yield row.against(f"{duration(PATIENCE_S)} without progress", blank_s <= PATIENCE_S)


def _time_all(rig: Rig, size: inputs.Size) -> Iterator[Timing]:
    folder = f"/root/inputs-{size.known_users}"
    inputs.lay_out(rig, size, folder)
    (heart,) = hearts(rig.simulate, "OWNER", 1, 1)
    for case in CASES:
        with plugged_in(rig, heart) if case.needs_electrodes else nullcontext():
            timing = _time(rig, f"set -e; cd {folder}\n{size.variables()}", case)
        print(f"  {case.name}: {duration(timing.seconds)}", file=sys.stderr)
        yield timing


def _time(rig: Rig, preamble: str, case: Case) -> Timing:
    watched = _on_terminal(rig, preamble, case) if "riskctl " in case.command else None
    if watched and watched.seconds > BUDGET_S:
        return watched
    seconds = _median(rig, preamble, case)
    return Timing(seconds, watched.blank_s if watched and seconds > PATIENCE_S else seconds)


def _median(rig: Rig, preamble: str, case: Case) -> float:
    figure = "cat output" if case.times_itself else "echo $((end - start))e-6"
    script = f"""{preamble}
        exec 3>&1; trap 'cat output >&3' ERR
        began=${{EPOCHREALTIME/.}}
        for repetition in $(seq {REPETITIONS}); do
            {{ {case.before}; }} >output 2>&1
            start=${{EPOCHREALTIME/.}}
            {{ {case.command}; }} >output 2>&1
            end=${{EPOCHREALTIME/.}}
            {figure}
            ((end - began < {BUDGET_S * 1e6:.0f})) || break
        done"""
    return median(map(float, _bash(rig, script).split()))


def _on_terminal(rig: Rig, preamble: str, case: Case) -> Timing:
    """One run. Progress is a line that has been neither ended nor erased."""
    command = shlex.quote(f"{case.command} && echo")
    script = f"""{preamble}
        exec 3>&1; trap 'cat output >&3' ERR
        {{ {case.before}; }} >output 2>&1
        script --quiet --return --log-timing timing --command {command} /dev/null >output
        base64 -w0 output; echo; cat timing"""
    encoded, *chunks = _bash(rig, script).splitlines()
    output, shown, seconds, blank_s = base64.b64decode(encoded), 0, 0.0, 0.0
    for delay, length in map(str.split, chunks):
        if shown == 0 or output.endswith((b"\n", b"\x1b[K"), 0, shown):
            blank_s = max(blank_s, float(delay))
        shown, seconds = shown + int(length), seconds + float(delay)
    return Timing(seconds, blank_s)


def _bash(rig: Rig, script: str) -> str:
    return rig.run(f"bash -c {shlex.quote(script)}")
