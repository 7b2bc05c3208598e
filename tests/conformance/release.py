"""Kafka's releases, as far as the harness must tell them apart."""

from dataclasses import dataclass

# Each line that the driver can run, with its last patch.
LAST_PATCHES = {
    "0.10.2": 2, "0.11.0": 3, "1.0": 2, "1.1": 1,
    "2.0": 1, "2.1": 1, "2.2": 2, "2.3": 1, "2.4": 1, "2.5": 1, "2.6": 3, "2.7": 2, "2.8": 2,
    "3.0": 2, "3.1": 2, "3.2": 3, "3.3": 2, "3.4": 1, "3.5": 2, "3.6": 2, "3.7": 2, "3.8": 1, "3.9": 2,
    "4.0": 2, "4.1": 2, "4.2": 2, "4.3": 2, "4.4": 0,
}  # fmt: skip


@dataclass(frozen=True, order=True)
class Release:
    numbers: tuple[int, ...]

    @staticmethod
    def parse(text: object) -> "Release | None":
        """A line means its last patch. None for a release that the driver cannot run."""
        for line, last in reversed(LAST_PATCHES.items()):
            for patch in range(last, -1, -1):
                if "." in str(text) and f"{line}.{patch}.".startswith(f"{text}."):
                    return Release((*_numbers(line), patch))
        return None

    def __str__(self) -> str:
        return ".".join(map(str, self.numbers))

    def before(self, line: str) -> bool:
        return self.numbers < _numbers(line)

    @property
    def has_kraft(self) -> bool:
        """The driver cannot run the previews before 3.2."""
        return not self.before("3.2")

    @property
    def default_coordinator(self) -> str:
        return "zookeeper" if self.before("3.3") else "kraft"

    @property
    def has_zookeeper(self) -> bool:
        return self.before("4.0")

    @property
    def has_full_admin_client(self) -> bool:
        return not self.before("2.4")

    @property
    def stores_leader_epochs(self) -> bool:
        return not self.before("0.11")

    @property
    def needs_java_8(self) -> bool:
        """The client of ZooKeeper 3.4 cannot resolve an address on Java 14 or later."""
        return self.before("2.4")


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


NEWEST = Release((4, 4, 0))
