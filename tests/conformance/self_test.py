"""Tests of the harness: above all, that each comparison can fail."""

import copy
import struct
import tempfile
import unittest
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from . import comparison, defaults, fidelity, generator, paths, suite
from .observation import Observation, Recording
from .real.ledger import Send, producer_ledger
from .real.limits import require_comparable
from .real.zookeeper import Znodes
from .referee import Outcome, Referee
from .release import NEWEST, Release
from .scenario import Document, NotComparableError, Scenario, load
from .segments import Record, summarise
from .simulated import Ksim
from .transitions import has_race


def recorded(title: str) -> Observation:
    return Recording.read(paths.RECORDINGS / str(NEWEST) / f"{title}.json").observation


def scenarios_in(text: str) -> list[Scenario]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "example.yaml")
        path.write_text("topics: {orders: {replicas: [[1, 2]]}}\nproducers: {shop: {topic: orders}}\n" + text)
        return load(path, defaults.nearest)


def entry(observation: Observation, **fields: object) -> Document:
    return next(it for it in observation.timeline if it["at_ms"] >= 0 and fields.items() <= it.items())


def delay(observation: Observation, since: Document, by_ms: int) -> None:
    moment = since["at_ms"]
    for it in observation.timeline:
        it["at_ms"] += by_ms if it["at_ms"] >= moment else 0


class ComparisonTest(unittest.TestCase):
    def differences(self, title: str, alter: Callable[[Observation], object]) -> str:
        kafka = recorded(title)
        altered = copy.deepcopy(kafka)
        alter(altered)
        return "\n".join(comparison.differences(kafka, altered, defaults.recorded(NEWEST)["broker"]))

    def test_notices_each_kind_of_difference(self) -> None:
        alterations: dict[str, Callable[[Observation], object]] = {
            "ledger lost": lambda it: it.ledger.update(lost=1),
            "ledger errors NOT_ENOUGH_REPLICAS": lambda it: it.ledger["errors"].update(NOT_ENOUGH_REPLICAS=1),
            "consumer audit reread": lambda it: it.consumers["audit"].update(reread=1),
            "replica orders-0 2 records": lambda it: it.replicas["orders-0"]["2"]["records"].pop(),
            "fails only on ksim": lambda it: it.failures.append("check"),
            "ksim leader 2,": lambda it: entry(it, leader=3).update(leader=2),
            "epoch 7": lambda it: entry(it, leader=3).update(leader_epoch=7),
            "ISR [3]": lambda it: entry(it, leader=3).update(isr=[3]),
            "ELR [1]": lambda it: entry(it, leader=3).update(elr=[1]),
            "ksim no change": lambda it: it.timeline.remove(entry(it, leader=1)),
            "session expiry": lambda it: delay(it, entry(it, change="fenced"), 5200),
            "registration": lambda it: delay(it, entry(it, change="registered"), 4100),
            "unfencing": lambda it: delay(it, entry(it, change="unfenced"), 4100),
            "ISR expansion": lambda it: delay(it, entry(it, isr=[1, 2, 3]), 3600),
            "periodic election": lambda it: delay(it, entry(it, leader=1), 2100),
        }
        for complaint, alter in alterations.items():
            self.assertIn(complaint, self.differences("clean-failover", alter))

    def test_allows_the_spread_of_a_timer_and_no_more(self) -> None:
        self.assertEqual(
            "", self.differences("hw-waits-for-isr", lambda it: delay(it, entry(it, isr=[1, 2]), 17500))
        )
        self.assertIn(
            "ISR shrink",
            self.differences("hw-waits-for-isr", lambda it: delay(it, entry(it, isr=[1, 2]), 17501)),
        )

    def test_ignores_how_long_a_jvm_takes_to_start(self) -> None:
        self.assertEqual(
            "", self.differences("torn-tail", lambda it: delay(it, entry(it, change="booted"), 60000))
        )

    def test_only_several_brokers_at_once_are_a_race(self) -> None:
        self.assertTrue(has_race(recorded("whole-cluster-power-loss").timeline))
        self.assertFalse(has_race(recorded("zombie-leader").timeline))

    def test_notices_a_wrong_or_invented_default(self) -> None:
        modelled = [
            {"scope": "producer", "name": name, "default": "5"} for name in ("linger.ms", "acks", "lingo")
        ]
        self.assertEqual(
            ["producer acks: Kafka 'all', ksim '5'", "producer lingo: Kafka has no such setting"],
            defaults.differences(defaults.recorded(NEWEST), modelled),
        )


class ScenarioTest(unittest.TestCase):
    def test_a_recording_outlives_narration_but_not_other_changes(self) -> None:
        plain, variant = scenarios_in("steps: [kill: 1]\nvariants: {loose: {set: {acks: 1}}}")
        self.assertEqual(
            plain.fingerprint, scenarios_in("about: x\nsteps: [say: now, kill: 1]")[0].fingerprint
        )
        self.assertNotEqual(plain.fingerprint, scenarios_in("steps: [kill: 2]")[0].fingerprint)
        self.assertNotEqual(plain.fingerprint, variant.fingerprint)

    def test_what_cannot_be_done_is_not_comparable(self) -> None:
        for text in (
            "steps: [disk: {node: 1, stalled: true}]",
            "steps: [power-loss: 1]",
            "steps: [power-loss: {node: 1, keep: none}]",
            "steps: [repeat: {times: 2, do: [hold: {name: h, partition: orders-0}]}]",
            "steps: [check: {partition: orders-0, view: 1, elr: [1]}]",
            "steps: []\nvariants: {old: {set: {kafka: '0.8.2'}}}",
            "steps: []\nvariants: {flipped: {set: {leader-epochs: false}}}",
            "steps: []\ncluster: {coordinator: zookeeper}",
            "steps: []\ncluster: {brokers: [{id: 1, kafka: '3.9'}, {id: 2}]}",
        ):
            with self.assertRaises(NotComparableError, msg=text):
                require_comparable(scenarios_in(text)[-1])

    def test_a_variant_chooses_what_runs(self) -> None:
        variants = (
            "{a: {set: {kafka: '0.11'}}, b: {set: {kafka: 3.9.1, coordinator: zookeeper, controllers: 3}}}"
        )
        self.assertEqual(
            [("4.4.0", "kraft", 1), ("0.11.0.3", "zookeeper", 1), ("3.9.1", "zookeeper", 3)],
            [
                (str(it.release), it.coordinator, len(it.controllers))
                for it in scenarios_in(f"steps: []\nvariants: {variants}")
            ],
        )
        self.assertIsNone(Release.parse("3.9.7"))

    def test_only_an_unrecorded_incident_may_go_without_a_comparison(self) -> None:
        referee = Referee(Ksim(paths.DEFAULT_KSIM), live=False, record=False)
        for path, text, outcome in (
            (paths.CATALOG / "new.yaml", "steps: []", Outcome.NOT_COMPARED),
            (paths.CATALOG / "new.yaml", "steps: [skew: 1]", Outcome.NOT_COMPARABLE),
            (paths.CATALOG / "replicate.yaml", "steps: []\nvariants: {new: {}}", Outcome.BROKEN),
            (paths.CATALOG / "keys.yaml", "steps: []", Outcome.BROKEN),  # stale
            (paths.CATALOG / "keys.yaml", "steps: [skew: 1]", Outcome.BROKEN),
            (paths.CATALOG / "keys.yaml", "steps: []\nkafka: '3.8'", Outcome.BROKEN),
            (paths.HAND_WRITTEN / "new.yaml", "steps: []", Outcome.BROKEN),
        ):
            self.assertEqual(outcome, referee.judge(replace(scenarios_in(text)[-1], path=path)).outcome, text)


class LedgerTest(unittest.TestCase):
    def test_counts_from_replies_and_the_final_log(self) -> None:
        def send(value: str, offset: int, error: str = "", transmissions: int = 1) -> Send:
            return Send(
                "shop",
                value,
                [],
                {"partition": "t-0", "offset": offset, "error": error, "transmissions": transmissions},
            )

        sends = [
            send("deleted", 0),
            send("a", 2),
            send("b", 1),
            send("gone", 4),
            send("refused", -1, "NOT_ENOUGH_REPLICAS"),
        ]
        sends += [send("never sent", -1, "REQUEST_TIMED_OUT", 0), send("no reply", -1, "REQUEST_TIMED_OUT")]
        log = [Record(offset, 0, None, value) for offset, value in enumerate("baa", 1)]
        self.assertEqual(
            {
                "sent": 7,
                "acked": 4,
                "failed": 2,
                "unknown": 1,
                "lost": 1,
                "unavailable": 0,
                "duplicated": 1,
                "reordered": 1,
            }
            | {"errors": {"NOT_ENOUGH_REPLICAS": 1, "REQUEST_TIMED_OUT": 2}},
            producer_ledger(sends, {"t-0": log}, {"t-0": 1}),
        )

    def test_a_summary_hides_no_duplicate_or_change_of_epoch(self) -> None:
        stored = [(0, "p-0."), (0, "p-1."), (0, "p-1."), (1, "p-2.")]
        self.assertEqual(
            [
                "0..1 epoch 0: p-0..1 (4 bytes)",
                "2..2 epoch 0: p-1..1 (4 bytes)",
                "3..3 epoch 1: p-2..2 (4 bytes)",
            ],
            summarise(Record(offset, epoch, None, value) for offset, (epoch, value) in enumerate(stored)),
        )


class ZooKeeperTest(unittest.TestCase):
    def test_a_write_counts_once_a_majority_has_logged_it(self) -> None:
        def logged(zxid: int, operation: int, body: bytes = b"") -> bytes:
            transaction = struct.pack(">qiqqi", 77, 0, zxid, 0, operation) + body
            return struct.pack(">qi", zlib.adler32(transaction), len(transaction)) + transaction + b"B"

        registers = logged(1, 1, b"\0\0\0\x0e/brokers/ids/5\0\0\0\x02{}")
        expires = logged(2, -11)
        with tempfile.TemporaryDirectory() as folder:
            servers = [Path(folder, name) for name in "abc"]
            znodes = Znodes(servers)
            for server, entries, changes in (
                (servers[0], registers + expires, []),
                (servers[1], registers + expires[:-4], ["joined"]),
                (servers[2], expires, ["left"]),
                (servers[1], registers + expires, []),
            ):
                (server / "version-2").mkdir(parents=True, exist_ok=True)
                (server / "version-2" / "log.1").write_bytes(bytes(16) + entries + bytes(64))
                self.assertEqual(changes, [it["change"] for it in znodes.poll()])


class FilesTest(unittest.TestCase):
    def test_the_generated_schedules_are_the_generator_s(self) -> None:
        files = sorted(paths.GENERATED.glob("*.yaml"))
        self.assertGreaterEqual(len(files), 30)
        for path in files:
            self.assertEqual(
                generator.text_of(int(path.stem.removeprefix("schedule-"))), path.read_text(), path
            )

    def test_every_recording_belongs_to_a_scenario(self) -> None:
        expected = {Recording.path(it) for it in suite.everything() if suite.is_recorded(it)}
        self.assertEqual(set(), set(suite.recordings()) - expected)

    def test_the_table_in_the_docs_is_current(self) -> None:
        self.assertTrue(
            fidelity.current_page() == paths.FIDELITY_PAGE.read_text(), "run ./dev conformance --table"
        )
