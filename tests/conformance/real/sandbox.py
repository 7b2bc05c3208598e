"""Gives each run its own process, mount and network namespaces.

Whatever ends the run or the harness, even SIGKILL, the kernel then ends every JVM and frees the
disks and the network. Nothing in a run can reach the machine's own network.
"""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .. import paths
from ..observation import Observation
from ..scenario import HarnessError, Scenario
from .installation import Installation

SCRATCH = Path("/run/ksim")
RUN_LIMIT_S = 3600
# Where it is allowed, a raised priority keeps Kafka's timers honest on a busy machine.
ENTER = f"""
mount -t tmpfs tmpfs /run && mkdir {SCRATCH} || exit
{{ renice -n -10 $$; echo -10 > /proc/self/autogroup; }} > /dev/null 2>&1
exec "$@"
"""


def run_on_kafka(scenario: Scenario, kafka: Installation) -> Observation:
    """Kafka's own logs stay in build/kafka/RELEASE/logs/SCENARIO."""
    logs = kafka.home / "logs" / scenario.title
    observation: Observation = call_in_sandbox(f"{__package__}.run", logs, (scenario, kafka, SCRATCH, logs))
    return observation


def call_in_sandbox(module: str, logs: Path, arguments: tuple[object, ...]) -> Any:
    """The module reads its arguments from standard input and writes its answer, both pickled."""
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    command = ["setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
    if os.geteuid() != 0:
        command.append("--map-root-user")
    command += ["sh", "-c", ENTER, "sh", sys.executable, "-m", module]
    request = pickle.dumps(arguments)
    try:
        done = subprocess.run(
            command,
            input=request,
            capture_output=True,
            cwd=paths.ROOT,
            start_new_session=True,
            check=False,
            timeout=RUN_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        raise HarnessError(
            f"the run on Kafka did not end in {RUN_LIMIT_S} s (its logs are in {logs})"
        ) from None
    if done.returncode != 0:
        raise HarnessError(
            f"the run on Kafka broke (its logs are in {logs}):\n{done.stderr.decode()[-3000:]}"
        )
    return pickle.loads(done.stdout)
