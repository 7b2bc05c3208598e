"""Runs Kafka's command-line tools."""

import subprocess
from pathlib import Path

from ..real.installation import Installation
from ..scenario import HarnessError

LIMIT_S = 120


def try_tool(kafka: Installation, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = kafka.java("-Dorg.slf4j.simpleLogger.defaultLogLevel=error", *map(str, arguments))
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=LIMIT_S, check=False)
    except subprocess.TimeoutExpired:
        raise HarnessError(f"{arguments[0]} did not finish in {LIMIT_S} s") from None


def run_tool(kafka: Installation, *arguments: str | Path) -> str:
    done = try_tool(kafka, *arguments)
    if done.returncode != 0:
        raise HarnessError(f"{arguments[0]} failed:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    return done.stdout
