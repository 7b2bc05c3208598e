"""Installs a Kafka release under build/kafka, with everything that makes its JVMs start quickly."""

import fcntl
import hashlib
import json
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import paths
from ..scenario import Document, HarnessError

SOURCES = Path(__file__).resolve().parent
DEBIAN_PACKAGE_OF = {
    "java": "default-jdk-headless",
    "javac": "default-jdk-headless",
    "jar": "default-jdk-headless",
    "mvn": "maven",
    "cc": "gcc",
    "ip": "iproute2",
    "nft": "nftables",
    "unshare": "util-linux",
}
# A run is many short-lived, nearly idle JVMs, so start-up cost is all that matters.
JVM_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xmx384m",
    "-Xmn24m",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:-PrintWarnings",
    "-Xlog:disable",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
    "-Dorg.slf4j.simpleLogger.showShortLogName=true",
]
TEMPLATE_SETTINGS = """process.roles=controller
node.id=1
controller.quorum.voters=1@localhost:9093
controller.listener.names=CONTROLLER
listeners=CONTROLLER://:9093
"""


@dataclass(frozen=True)
class Installation:
    release: str

    @property
    def home(self) -> Path:
        return paths.INSTALLATIONS / self.release

    @property
    def fsync_recorder(self) -> Path:
        return self.home / "record_fsync.so"

    @property
    def formatted_storage(self) -> Path:
        return self.home / "formatted"

    @property
    def class_lists(self) -> Path:
        """While this folder exists, every JVM leaves the names of the classes that it loads in it."""
        return self.home / "class-lists"

    def java(self, *arguments: str) -> list[str]:
        classpath = ":".join(
            map(str, [self.home / "driver.jar", *sorted((self.home / "libs").glob("*.jar"))])
        )
        options = [*JVM_OPTIONS, f"-XX:SharedArchiveFile={self.home}/classes.jsa", "-cp", classpath]
        if self.class_lists.exists():
            options.append(f"-XX:DumpLoadedClassList={self.class_lists}/{uuid.uuid4()}")
        return ["java", *options, *arguments]

    def defaults(self) -> Document:
        """Scope -> setting -> default."""
        defaults: Document = json.loads(_run(*self.java("Defaults")))[1]
        return dict(sorted(defaults.items()))

    def install(self, exercise: Callable[[], object]) -> None:
        """Does what is missing. `exercise` runs a small scenario, to show which classes to archive."""
        if not re.fullmatch(r"\d+(\.\d+)+", self.release):
            raise HarnessError(f"not a Kafka release: {self.release}")
        missing = sorted(
            {package for program, package in DEBIAN_PACKAGE_OF.items() if not shutil.which(program)}
        )
        if missing:
            raise HarnessError(f"running real Kafka needs these Debian packages: {' '.join(missing)}")
        self.home.mkdir(parents=True, exist_ok=True)
        with (self.home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            stamp, version = self.home / "installed", _version()
            if stamp.exists() and stamp.read_text() == version:
                return
            print(f"Installing Kafka {self.release} with Maven into {self.home}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            self._build()
            self._format_storage()
            self._archive_classes(exercise)
            stamp.write_text(version)

    def _build(self) -> None:
        libs, classes = self.home / "libs", self.home / "classes"
        options = [f"-Dkafka.version={self.release}", f"-DoutputDirectory={libs}"]
        _run("mvn", "-q", "-B", "-f", SOURCES / "pom.xml", *options, "dependency:copy-dependencies")
        _run("javac", "-proc:none", "-cp", f"{libs}/*", "-d", classes, *(SOURCES / "driver").glob("*.java"))
        _run("jar", "cf", self.home / "driver.jar", "-C", classes, ".")
        _run(
            "cc",
            "-O2",
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            "-o",
            self.fsync_recorder,
            SOURCES / "record_fsync.c",
        )

    def _format_storage(self) -> None:
        shutil.rmtree(self.formatted_storage, ignore_errors=True)
        settings = self.home / "format.properties"
        settings.write_text(f"{TEMPLATE_SETTINGS}log.dirs={self.formatted_storage}\n")
        _run(
            *self.java(
                "kafka.tools.StorageTool", "format", "-t", "ksimConformanceCluster", "-c", str(settings)
            )
        )

    def _archive_classes(self, exercise: Callable[[], object]) -> None:
        (self.home / "classes.jsa").unlink(missing_ok=True)
        self.class_lists.mkdir(exist_ok=True)
        try:
            exercise()
            # A killed JVM leaves half a last line, and the numbers in different lists clash.
            lines = [
                line for path in self.class_lists.iterdir() for line in path.read_text().split("\n")[:-1]
            ]
            names = dict.fromkeys(line.split(" id: ")[0] for line in lines if " source: " not in line)
        finally:
            shutil.rmtree(self.class_lists)
        (self.home / "classes.list").write_text("\n".join(names) + "\n")
        _run(*self.java("-Xshare:dump", f"-XX:SharedClassListFile={self.home}/classes.list"))


def _version() -> str:
    digest = hashlib.sha256(_run("java", "--version").encode())
    for source in sorted(path for pattern in ("*.java", "*.c", "pom.xml") for path in SOURCES.rglob(pattern)):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
