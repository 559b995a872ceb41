"""Runs the benchmarks and prints one table. Fails if a target is missed."""

import argparse
import sys
from pathlib import Path

from bed.container import Image
from bench import table
from bench.benchmarks import ALL
from bench.rig import PACKAGES, Rig


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--suite", required=True, help="the Debian release to measure on")
    parser.add_argument("--deb", required=True, type=Path, help="the package to measure")
    parser.add_argument("--simulate", required=True, type=Path, help="writes simulated walks")
    parser.add_argument("--only", nargs="+", choices=ALL, default=ALL, help="benchmarks to run")
    options = parser.parse_args()

    rows: list[table.Row] = []
    with Rig(Image.bootstrap(options.suite, PACKAGES), options.deb, options.simulate) as rig:
        rig.install()
        rig.connect()
        for name in filter(options.only.__contains__, ALL):
            print(f"Measuring: {name}", file=sys.stderr)
            rows.extend(ALL[name](rig))
        print(f"{rig.describe()}\n\n{table.render(rows)}")
    return int(any(row.met is False for row in rows))


sys.exit(main())
