"""The command line. Exit status: 0 all agree, 1 some do not, 2 bad usage or a broken harness."""

import argparse
import os
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import fidelity, generator, paths, self_test, suite
from .formats import check, samples
from .referee import Outcome, Referee, Verdict, install
from .scenario import HarnessError, find
from .simulated import Ksim

INTERRUPTED = 130


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev conformance",
        description="Run scenarios on real Kafka and on ksim, and print their differences.",
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="a file or a name (default: all)")
    parser.add_argument("--kafka", default="4.4.0", metavar="RELEASE", help="default: %(default)s")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--record", action="store_true", help="keep what Kafka did, and update docs/fidelity.md"
    )
    source.add_argument("--recorded", action="store_true", help="use the recordings; needs no Java")
    source.add_argument("--table", action="store_true", help="only update the table in docs/fidelity.md")
    source.add_argument("--bytes", action="store_true", help="only have Kafka verify and serve an export")
    source.add_argument("--write-samples", action="store_true", help="only have Kafka write tests/segments")
    parser.add_argument(
        "--generate", type=int, nargs="+", default=[], metavar="SEED", help="write and run these schedules"
    )
    parser.add_argument(
        "--jobs", type=int, default=4, metavar="N", help="runs side by side, about 1 GiB each (default: 4)"
    )
    parser.add_argument(
        "--ksim", type=Path, default=paths.DEFAULT_KSIM, metavar="PATH", help="default: the release build"
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if (arguments.bytes or arguments.write_samples) and (arguments.scenarios or arguments.generate):
        parser.error("--bytes and --write-samples take no scenario")
    return arguments


def verdicts(arguments: argparse.Namespace) -> Iterator[Verdict]:
    if arguments.bytes:
        yield from check.verdicts(Ksim(arguments.ksim.resolve()), install(arguments.kafka))
        return
    chosen = [*map(find, arguments.scenarios), *map(generator.generate, arguments.generate)]
    referee = Referee(
        Ksim(arguments.ksim.resolve()), arguments.kafka, not arguments.recorded, arguments.record
    )
    scenarios = suite.scenarios(chosen or suite.files(), referee.defaults)
    pool = ThreadPoolExecutor(arguments.jobs)
    for done in as_completed([pool.submit(referee.judge, scenario) for scenario in scenarios]):
        yield done.result()
    if arguments.record:
        fidelity.update_page()
    if not chosen:
        yield referee.judge_defaults()
        yield test_harness()


def test_harness() -> Verdict:
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromModule(self_test).run(result)
    details = [line for _, trace in result.errors + result.failures for line in trace.splitlines()]
    return Verdict(
        "the harness itself",
        Outcome.BROKEN if details else Outcome.AGREES,
        f"{result.testsRun} tests",
        details,
    )


def main() -> int:
    arguments = parse_arguments()
    if arguments.table:
        fidelity.update_page()
        return 0
    if arguments.write_samples:
        samples.write(install(arguments.kafka))
        return 0
    counts: Counter[Outcome] = Counter()
    for verdict in verdicts(arguments):
        print(verdict, flush=True)
        counts[verdict.outcome] += 1
    passed, failed = counts[Outcome.AGREES], counts[Outcome.DIFFERS] + counts[Outcome.BROKEN]
    if skipped := counts[Outcome.NOT_COMPARABLE]:
        print(f"{skipped} not comparable")
    print(f"{passed} passed, {failed} failed")
    # A scenario that was asked for by name and could not be compared is no success.
    return int(failed > 0 or (skipped > 0 and bool(arguments.scenarios)))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except HarnessError as error:
        print(f"conformance: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)  # without waiting for the runs, which the kernel ends with this process
