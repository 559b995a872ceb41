"""The access rules beside fuzzylite, and the three trainers. Fails if a target is missed."""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from bench.table import VERDICTS, markdown

RULES = Path(__file__).parents[2] / "policy/presets/access-rules.toml"
FACTORS = ["context", "sensitivity", "severity", "history"]
ROWS = 10_000
PAPERS_RMSE, LONGEST_S = 1.09, 600
# The inference, the neurons, and how long each trainer gets.
TRAININGS = [("monotone", 60, "20s"), ("mamdani", 200, "10m")]

Line = list[str]


def engine() -> str:
    """The shipped rules in fuzzylite's language, with its default centroid."""
    system = tomllib.loads(RULES.read_text())
    lines = ["Engine: access"]
    for name in [*FACTORS, "risk"]:
        lines += [f"{'Output' if name == 'risk' else 'Input'}Variable: {name}", "range: 0 1"]
        for term, corners in system[name].items():
            lines.append(f"term: {term} Triangle {' '.join(map(str, corners))}")
    lines += ["aggregation: Maximum", "defuzzifier: Centroid 100", "RuleBlock: rules"]
    lines += ["conjunction: Minimum", "implication: Minimum", "activation: General"]
    for rule in system["rules"]:
        *sets, _, risk = rule.split()
        when = " and ".join(map("{} is {}".format, FACTORS, sets))
        lines.append(f"rule: if {when} then risk is {risk}")
    return "\n".join(lines)


def inference(decide: Path, folder: Path) -> Iterator[Line]:
    rng = random.Random(1)
    rows = "".join(" ".join(f"{rng.random():.6f}" for _ in FACTORS) + "\n" for _ in range(ROWS))
    (folder / "rules.fll").write_text(engine())
    (folder / "rows.fld").write_text(rows)

    def fuzzylite(arguments: str) -> str:
        return subprocess.check_output(["fuzzylite", *arguments.split()], cwd=folder, text=True)

    export = "-i rules.fll -of fld -d rows.fld -decimals 6 -dheader false -dinputs false"
    risks = map(float, fuzzylite(export).split())
    fuzzylite("benchmark rules.fll rows.fld 5 times.tsv")
    # Its heading has more columns than its row, which ends in each turn's nanoseconds.
    turns = (folder / "times.tsv").read_text().split()[-5:]
    peer = min(map(float, turns)) / 1e9 / ROWS
    ours = json.loads(subprocess.check_output([decide], input=rows, text=True))

    gap = max(abs(own - other) for own, other in zip(ours["risks"], risks, strict=True))
    yield ["Mamdani, furthest from fuzzylite", f"{gap:.5f}", "0.001", VERDICTS[gap <= 0.001]]
    speed = f"{peer / ours['mamdani']:.0f}x: {ours['mamdani'] * 1e6:.2f} µs, {peer * 1e6:.1f} µs"
    yield ["Mamdani, beside fuzzylite", speed, "4x", VERDICTS[peer >= 4 * ours["mamdani"]]]
    for what, key in [("The default inference", "monotone"), ("A whole default decision", "whole")]:
        yield [what, f"{ours[key] * 1e6:.2f} µs", "1 µs", VERDICTS[ours[key] <= 1e-6]]


def training(riskctl: Path, folder: Path) -> Iterator[Line]:
    """The conjugate gradients get the time that Levenberg-Marquardt took."""
    for system, neurons, limit in TRAININGS:
        for trainer in ["lm", "cgf", "scg"]:
            options = f"--inference {system} --neurons {neurons} --trainer {trainer} --json"
            options += f" --limit {limit} --goal {0.97 * PAPERS_RMSE} --output model --root ."
            output = subprocess.check_output([riskctl, "train", *options.split()], cwd=folder)
            (found,) = json.loads(output)["trainers"]
            test, seconds, verdict = found["test"], found["seconds"], ["", ""]
            if trainer == "lm":
                limit = f"{seconds:.0f}s"
                is_met = test["rmse"] <= PAPERS_RMSE and seconds <= LONGEST_S
                verdict = [f"{PAPERS_RMSE} in {LONGEST_S} s", VERDICTS[is_met]]
            result = f"RMSE {test['rmse']:.2f}, R {test['r']:.4f}"
            result += f" after {found['epochs']} epochs, {seconds:.0f} s"
            yield [f"{trainer}, {neurons} neurons, on {system}", result, *verdict]


def main() -> int:
    parser = argparse.ArgumentParser(prog="access", description=__doc__)
    parser.add_argument("--decide", required=True, type=Path, help="runs our rules")
    parser.add_argument("--riskctl", required=True, type=Path)
    options = parser.parse_args()
    if not shutil.which("fuzzylite"):
        sys.exit("this needs Debian's fuzzylite package")

    lines = [["", "Result", "Target", "Met"]]
    with tempfile.TemporaryDirectory() as name:
        for measure, program in [(inference, options.decide), (training, options.riskctl)]:
            for line in measure(program.absolute(), Path(name)):
                print("Measured:", *line, file=sys.stderr)
                lines.append(line)
    print(markdown(lines))
    return int(any(line[-1] == VERDICTS[False] for line in lines))


sys.exit(main())
