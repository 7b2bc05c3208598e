"""Has Kafka's own classes write the files of tests/segments."""

import shutil
import tempfile
from pathlib import Path

from .. import paths
from ..real.installation import Installation
from .tools import run_tool

SAMPLES = paths.ROOT / "tests" / "segments"


def write(kafka: Installation) -> None:
    with tempfile.TemporaryDirectory(prefix="ksim-samples-") as folder:
        run_tool(kafka, Path(__file__).with_name("WriteSamples.java"), folder)
        shutil.copytree(folder, SAMPLES, dirs_exist_ok=True)
