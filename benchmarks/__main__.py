"""`python -m benchmarks [SUITE ...] [--only PATTERN]`"""

import argparse
import re
import sys

from benchmarks import (
    command,
    comparison,
    diagnosis,
    ensembles,
    files,
    harness,
    other_targets,
    samplers,
    search,
)

SUITES = {
    "search": search.cases,
    "samplers": samplers.on_public_tables,
    "shapes": samplers.on_other_shapes,
    "extremes": samplers.on_extreme_shapes,
    "targets": other_targets.cases,
    "ensembles": ensembles.cases,
    "metrics": ensembles.metric_cases,
    "diagnosis": diagnosis.cases,
    "comparison": comparison.cases,
    "command": command.cases,
    "start": command.start_cases,
    "files": files.cases,
    "cleaning": samplers.cleaning_the_fraud_table,
}


def main():
    parser = argparse.ArgumentParser(description="Time Lopsided beside its peers.")
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; all by default")
    parser.add_argument("--only", default="", help="a pattern to find in 'work on table'")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(unknown)}")
    cases = [case for suite in options.suites or SUITES for case in SUITES[suite]()]
    chosen = [case for case in cases if re.search(options.only, f"{case.work} on {case.table}")]
    sys.exit(0 if harness.run(chosen) else "Some results differ.")


if __name__ == "__main__":
    main()
