"""Runs clang-tidy on every unit of a build tree, skipping those that passed with the same input before."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ksim" / "clang-tidy"


def fingerprint(entry: dict[str, str]) -> str:
    """Covers the configuration and the preprocessed file, wherever the clone is."""
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    text = subprocess.run([*command, "-E", "-C", "-P"], cwd=entry["directory"], capture_output=True).stdout
    return hashlib.sha256((ROOT / ".clang-tidy").read_bytes() + text.replace(bytes(ROOT), b"")).hexdigest()


def passes(build: Path, entry: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(entry)
    if stamp.exists():
        return True
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", "-p", build, entry["file"]], capture_output=True, text=True
    )
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: passes(build, entry), entries))
    print(f"clang-tidy: {results.count(True)} of {len(results)} units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
