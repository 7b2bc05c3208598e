"""The command line. Exit status: 0 all agree, 1 some do not, 2 bad usage or a broken harness."""

import argparse
import os
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import defaults, fidelity, generator, paths, self_test, speed, suite
from .formats import check, samples
from .referee import Outcome, Referee, Verdict, install
from .release import NEWEST
from .scenario import HarnessError, NotComparableError, Scenario, find, load
from .simulated import Ksim

INTERRUPTED = 130


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev conformance",
        description="Run scenarios on real Kafka and on ksim, and print their differences.",
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="a file or a name (default: all)")
    parser.add_argument("--variant", metavar="NAME", help="only this variant; '' is the scenario itself")
    parser.add_argument("--kafka", metavar="RELEASE", help="instead of the scenario's own")
    parser.add_argument("--coordinator", choices=("kraft", "zookeeper"), help="instead of the scenario's own")
    parser.add_argument("--controllers", type=int, choices=(1, 3, 5), help="instead of the scenario's own")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--record", action="store_true", help="keep what Kafka did, and update docs/fidelity.md"
    )
    source.add_argument("--recorded", action="store_true", help="use the recordings; needs no Java")
    source.add_argument("--speed", action="store_true", help="only time ksim against the recordings")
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
    arguments.setup = {
        key: value for key in ("kafka", "coordinator", "controllers") if (value := getattr(arguments, key))
    }
    if (arguments.setup or arguments.variant is not None) and not (arguments.scenarios or arguments.generate):
        parser.error("--variant, --kafka, --coordinator and --controllers need a scenario")
    return arguments


def named_scenarios(arguments: argparse.Namespace, referee: Referee) -> list[Scenario]:
    files = [*map(find, arguments.scenarios), *map(generator.generate, arguments.generate)]
    scenarios = [
        scenario
        for path in files
        for scenario in load(path, referee.defaults_of, arguments.setup)
        if arguments.variant in (None, scenario.variant)
    ]
    if files and not scenarios:
        raise HarnessError(f"there is no variant {arguments.variant}")
    return scenarios


def verdicts(arguments: argparse.Namespace, ksim: Ksim) -> Iterator[Verdict]:
    if arguments.bytes:
        yield from check.verdicts(ksim, install(NEWEST))
        return
    referee = Referee(ksim, not arguments.recorded, arguments.record)
    named = named_scenarios(arguments, referee)
    pool = ThreadPoolExecutor(arguments.jobs)
    for done in as_completed([pool.submit(referee.judge, it) for it in named or suite.everything()]):
        yield done.result()
    if arguments.record:
        fidelity.update_page()
    if not named:
        yield from map(referee.judge_defaults, defaults.releases())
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
        samples.write(install(NEWEST))
        return 0
    ksim = Ksim(arguments.ksim.resolve())
    if arguments.speed:
        named = named_scenarios(arguments, Referee(ksim, live=False, record=False))
        for line in speed.report(ksim, named or list(filter(suite.is_recorded, suite.everything()))):
            print(line, flush=True)
        return 0
    counts: Counter[Outcome] = Counter()
    for verdict in verdicts(arguments, ksim):
        print(verdict, flush=True)
        counts[verdict.outcome] += 1
    passed, failed = counts[Outcome.AGREES], counts[Outcome.DIFFERS] + counts[Outcome.BROKEN]
    skipped = counts[Outcome.NOT_COMPARABLE] + counts[Outcome.NOT_COMPARED]
    if skipped:
        print(f"{counts[Outcome.NOT_COMPARABLE]} not comparable, {counts[Outcome.NOT_COMPARED]} not compared")
    print(f"{passed} passed, {failed} failed")
    # A scenario that was asked for by name and could not be compared is no success.
    return int(failed > 0 or (skipped > 0 and bool(arguments.scenarios)))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (HarnessError, NotComparableError) as error:
        print(f"conformance: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)  # without waiting for the runs, which the kernel ends with this process
