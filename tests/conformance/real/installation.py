"""Installs a Kafka release under build/kafka, with everything that makes its JVMs start quickly."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import paths
from ..release import NEWEST, Release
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
    "-Dzookeeper.jmx.log4j.disable=true",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
    "-Dorg.slf4j.simpleLogger.showShortLogName=true",
]
JAVA_8 = "KSIM_JAVA8_HOME"
# An archive of classes costs one run and halves the CPU of each later one, so only these get one.
OFTEN_RUN = (NEWEST, Release.parse("3.9"))
TEMPLATE_SETTINGS = """process.roles=controller
node.id=1
controller.quorum.voters=1@localhost:9093
controller.listener.names=CONTROLLER
listeners=CONTROLLER://:9093
"""


@dataclass(frozen=True)
class Installation:
    release: Release

    @property
    def home(self) -> Path:
        return paths.INSTALLATIONS / str(self.release)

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

    def java(self, *arguments: str, driver: bool = True) -> list[str]:
        # The archive is of the libraries alone, and stays valid when the driver after them changes.
        jars = [*sorted((self.home / "libs").glob("*.jar")), *([self.home / "driver.jar"] if driver else [])]
        options = [*JVM_OPTIONS, "-cp", ":".join(map(str, jars))]
        if self.release in OFTEN_RUN:
            options += ["-Xlog:disable", f"-XX:SharedArchiveFile={self.home}/classes.jsa"]
        if self.class_lists.exists():
            options.append(f"-XX:DumpLoadedClassList={self.class_lists}/{uuid.uuid4()}")
        return [self._java_program(), *options, *arguments]

    def _java_program(self) -> str:
        if not self.release.needs_java_8:
            return "java"
        program = Path(os.environ.get(JAVA_8, ""), "bin", "java")
        if JAVA_8 not in os.environ or not program.is_file():
            raise HarnessError(
                f"Kafka {self.release} needs Java 8: set {JAVA_8} to the folder of a JDK or JRE 8"
            )
        return str(program.resolve())

    def defaults(self) -> Document:
        """Scope -> setting -> default."""
        defaults: Document = json.loads(_run(*self.java("Defaults")))[1]
        return dict(sorted(defaults.items()))

    def install(self, exercise: Callable[[], object]) -> None:
        """Does what is missing. `exercise` runs a small scenario, to show which classes to archive."""
        missing = sorted(
            {package for program, package in DEBIAN_PACKAGE_OF.items() if not shutil.which(program)}
        )
        if missing:
            raise HarnessError(f"running real Kafka needs these Debian packages: {' '.join(missing)}")
        self._java_program()
        self.home.mkdir(parents=True, exist_ok=True)
        with (self.home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._once("libraries", ("pom.xml",), self._download)
            self._once("driver", ("pom.xml", "*.java", "*.c"), self._build)
            if self.release in OFTEN_RUN:
                self._once("archive", ("pom.xml",), lambda: self._archive_classes(exercise))

    def _once(self, part: str, patterns: tuple[str, ...], make: Callable[[], None]) -> None:
        stamp, version = self.home / f"{part}.stamp", _version(patterns)
        if not (stamp.exists() and stamp.read_text() == version):
            stamp.unlink(missing_ok=True)
            make()
            stamp.write_text(version)

    def _download(self) -> None:
        print(f"Installing Kafka {self.release} with Maven into {self.home}", file=sys.stderr)
        shutil.rmtree(self.home / "libs", ignore_errors=True)
        options = [
            f"-Dkafka.version={self.release}",
            f"-Dscala.version={'2.12' if self.release.before('2.8') else '2.13'}",
            "-Plog4j" if self.release.before("4.0") else "-Ptools",
            f"-DoutputDirectory={self.home}/libs",
        ]
        _run("mvn", "-q", "-B", "-f", SOURCES / "pom.xml", *options, "dependency:copy-dependencies")
        if self.release.has_kraft:
            self._format_storage()

    def _build(self) -> None:
        classes = self.home / "classes"
        folders = [".", "admin_client" if self.release.has_full_admin_client else "znodes"]
        folders += ["kraft"] if self.release.has_kraft else []
        sources = [path for folder in folders for path in (SOURCES / "driver" / folder).glob("*.java")]
        shutil.rmtree(classes, ignore_errors=True)
        _run("javac", "--release", "8", "-proc:none", "-cp", f"{self.home}/libs/*", "-d", classes, *sources)
        # Replaced as a whole, since another run may be using it.
        _run("jar", "cf", self.home / "new-driver.jar", "-C", classes, ".")
        (self.home / "new-driver.jar").replace(self.home / "driver.jar")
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
        _run(*self.java("-Xshare:dump", f"-XX:SharedClassListFile={self.home}/classes.list", driver=False))


def _version(patterns: tuple[str, ...]) -> str:
    digest = hashlib.sha256(_run("java", "--version").encode())
    for source in sorted(path for pattern in patterns for path in SOURCES.rglob(pattern)):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
