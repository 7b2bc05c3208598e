"""Checks that two builds of ksim give the same results, and that a trace changes nothing."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
SCENARIOS = [
    *sorted(ROOT.glob("scenarios/catalog/*.yaml")),
    *sorted(ROOT.glob("tests/scenarios/broad/*.yaml")),
]


def result(program: Path, *arguments: str | Path) -> object:
    finished = subprocess.run([program, "run", "--json", *arguments], stdout=subprocess.PIPE, check=True)
    return json.loads(finished.stdout)


def agree(first: Path, second: Path, scenario: Path, variant: str | None, seed: int) -> bool:
    arguments = [str(scenario), "--seed", str(seed), *(["--variant", variant] if variant else [])]
    with tempfile.TemporaryDirectory() as directory:
        traced = result(first, *arguments, "--trace", Path(directory, "trace.jsonl"))
    if result(first, *arguments) == traced == result(second, *arguments):
        return True
    print("results differ:", *arguments)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs=2, type=Path)
    first, second = parser.parse_args().builds
    cases = [
        (scenario, variant)
        for scenario in SCENARIOS
        for variant in [None, *yaml.safe_load(scenario.read_text()).get("variants", {})]
    ]
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda seed: agree(first, second, *cases[seed], seed), range(len(cases))))
    print(f"hashes: {verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
