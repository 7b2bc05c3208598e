"""Does a scenario's steps to a real cluster. The method for the verb `x-y` is `do_x_y`."""

import asyncio
import functools
import re
import signal
import time
from collections.abc import Coroutine
from typing import Any

from ..release import Release
from ..scenario import Document, HarnessError, Step, broker_host, byte_count, seconds
from . import conditions
from .cluster import Cluster
from .ledger import Send
from .limits import NODE_VERBS
from .operations import Operations
from .proxy import Rule


class StepFailedError(Exception):
    """The steps after this one would mean nothing."""


class Steps(Operations):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self.destroyed: set[str] = set()
        self.background: list[asyncio.Task[None]] = []
        self._remembered: dict[str, list[str]] = {}
        self._began = time.monotonic()

    async def run(self, step: Step) -> None:
        argument = step.argument
        subject = argument.get("node", argument.get("a")) if isinstance(argument, dict) else argument
        if step.remember_as:
            self._remembered[step.remember_as] = self.hosts(subject)
        if step.verb in NODE_VERBS:
            argument = self.hosts(subject)
        work = getattr(self, "do_" + step.verb.replace("-", "_"))(argument)
        if isinstance(argument, dict) and argument.get("wait") is False:
            self.background.append(asyncio.create_task(work))
            await asyncio.sleep(0)  # lets it begin before the next step does
        else:
            await work

    def hosts(self, node: Any) -> list[str]:
        cluster = self._cluster
        if isinstance(node, list):
            return [host for item in node for host in self.hosts(item)]
        known = {host: [host] for host in cluster.jvms} | self._remembered
        known |= {str(number): [host] for host, number in cluster.brokers.items()}
        known |= {
            "brokers": [host for host in cluster.brokers if host not in cluster.spares],
            "clients": cluster.clients,
        }
        known |= {
            "controller": [str(cluster.metadata.controller)],
            "controllers": cluster.scenario.controllers,
        }
        if role := re.fullmatch(r"leader\((.+)\)", str(node)):
            if (leader := (cluster.partition(role[1]) or {}).get("leader")) is None:
                raise StepFailedError(f"{role[1]} has no leader")
            return [broker_host(leader)]
        if rack := re.fullmatch(r"rack\((.+)\)", str(node)):
            return [
                broker_host(number)
                for number, it in cluster.scenario.brokers.items()
                if it.get("rack") == rack[1] and broker_host(number) not in cluster.spares
            ]
        if str(node) not in known:
            raise HarnessError(f"unknown node: {node}")
        return known[str(node)]

    def holds(self, condition: Document) -> bool:
        cluster, subject = self._cluster, conditions.subject_of(condition)
        name = condition[str(subject)]
        wanted = {key: value for key, value in condition.items() if key not in (subject, "within")}
        if subject == "held":
            return any(rule.name == name and rule.caught for rule in cluster.proxy.rules)
        if subject == "partition":
            if wanted.get("leader") in self._remembered:
                wanted["leader"] = cluster.brokers[self._remembered[wanted["leader"]][0]]
            if "view" in wanted:
                believer = self.hosts(wanted.pop("view"))[0]
                return cluster.jvms[believer].running and conditions.matches(
                    wanted, cluster.offsets[believer].get(name)
                )
            return conditions.matches(wanted, cluster.partition(name))
        if subject == "consumer":
            counts = cluster.readers[name].counts()
            if "vanished" in wanted:
                counts["vanished"] = cluster.readers[name].vanished(*cluster.leader_logs())
            if "skipped" in wanted:
                counts["skipped"] = cluster.readers[name].skipped(*cluster.leader_logs())
            return conditions.matches(wanted, counts)
        return all(
            conditions.matches(
                wanted,
                cluster.metadata.brokers.get(cluster.brokers[host], {})
                | {"running": cluster.jvms[host].running},
            )
            for host in self.hosts(name)
        )

    # Time and conditions

    async def do_wait(self, duration: str) -> None:
        await asyncio.sleep(seconds(duration))

    async def do_at(self, moment: str) -> None:
        await asyncio.sleep(self._began + seconds(moment) - time.monotonic())

    async def do_until(self, condition: Document) -> None:
        await self._cluster.refresh_offsets()
        if not await self._cluster.until(
            lambda: self.holds(condition), seconds(condition.get("within", "5m"))
        ):
            raise StepFailedError(f"until {condition}: {self._state()}")

    async def do_check(self, condition: Document) -> None:
        await self._cluster.refresh_offsets()
        if not self.holds(condition):
            self.failures.append(f"check {condition}: {self._state()}")

    async def do_always(self, condition: Document, wanted: bool = True) -> None:
        def look() -> None:
            if self.holds(condition) != wanted:
                self.failures.append(f"{'always' if wanted else 'never'} {condition}: {self._state()}")
                self._cluster.watchers.remove(look)

        await self._cluster.refresh_offsets()
        self._cluster.watchers.append(look)
        look()

    async def do_never(self, condition: Document) -> None:
        await self.do_always(condition, wanted=False)

    async def do_repeat(self, fields: Document) -> None:
        for item in fields["do"] * fields["times"]:
            await self.run(Step.parse(item))

    def _state(self) -> str:
        return str({name: self._cluster.partition(name) for name in self._cluster.metadata.partitions})

    # Clients

    async def do_produce(self, fields: Document) -> None:
        values = fields.get("values", [fields["value"]] if "value" in fields else [])
        replies = []
        for number in range(fields.get("count", len(values) or 1)):
            replies.append(self._send(fields, str(values[number % len(values)]) if values else None))
            if not fields.get("burst") and await replies[-1] is None:
                return
        await asyncio.gather(*replies)

    def _send(self, fields: Document, value: str | None) -> asyncio.Future[Document | None]:
        cluster, name = self._cluster, fields["by"]
        producer = cluster.scenario.section("producers")[name]
        number, size = (
            sum(send.producer == name for send in cluster.sends),
            byte_count(producer.get("size", 100)),
        )
        send = Send(name, f"{name}-{number}".ljust(size, ".")[:size] if value is None else value)
        key = fields.get("key", f"key-{number % producer['keys']}" if "keys" in producer else None)
        place = (fields.get("topic", producer.get("topic")), fields.get("partition", ""))
        reply = cluster.jvms[name].call("send", *place, send.value, *([] if key is None else [key]))
        cluster.sends.append(send)
        reply.add_done_callback(functools.partial(self._on_outcome, send))
        return reply

    def _on_outcome(self, send: Send, reply: asyncio.Future[Document | None]) -> None:
        send.reply, send.pending = None if reply.cancelled() else reply.result(), False
        self._cluster.notify()

    async def open_client(self, name: str) -> None:
        topics = self._cluster.scenario.section("consumers").get(name, {}).get("topics", [])
        partitions = [it for it in self._cluster.metadata.partitions if it.rsplit("-", 1)[0] in topics]
        if await self._cluster.jvms[name].call("open", *partitions) is None:
            raise HarnessError(f"{name} could not be created; are its settings valid?")

    # Processes and disks

    async def do_start(self, hosts: list[str]) -> None:
        await _together([self._start(host) for host in hosts])

    async def _start(self, host: str) -> None:
        if self._cluster.jvms[host].running or host in self.destroyed:
            raise StepFailedError(f"{host} cannot be started")
        self._cluster.spares.discard(host)
        self._cluster.network.power_on(host)
        await self._await_end_of_session(host)
        await self._cluster.jvms[host].start()
        if host in self._cluster.clients:
            await self.open_client(host)

    async def _await_end_of_session(self, host: str) -> None:
        """A broker that finds its old registration in ZooKeeper exits, to be started again and again."""
        cluster = self._cluster
        if cluster.scenario.coordinator == "zookeeper" and host in cluster.brokers:
            gone = {"fenced": True}
            await cluster.until(
                lambda: cluster.metadata.brokers.get(cluster.brokers[host], gone) == gone, 300
            )

    async def do_stop(self, hosts: list[str]) -> None:
        await asyncio.gather(
            *(self._cluster.jvms[host].call("close") for host in hosts if host in self._cluster.clients)
        )
        await _together([self._cluster.jvms[host].end(signal.SIGTERM) for host in hosts])

    async def do_rolling_restart(self, what: Any) -> None:
        fields = what if isinstance(what, dict) else {"node": what}
        for number, host in enumerate(self.hosts(fields["node"])):
            await asyncio.sleep(seconds(fields.get("pause", "0s")) if number else 0)
            await self._await_health(host, fields)
            self._cluster.note({"step": "stop"})
            await self.do_stop([host])
            if release := Release.parse(fields.get("kafka")):
                self._cluster.upgrade(host, release)
            self._cluster.note({"step": "start"})
            await self._start(host)
            await self._await_health(host, fields)

    async def _await_health(self, host: str, fields: Document) -> None:
        cluster = self._cluster

        def healthy() -> bool:
            if host not in cluster.brokers:
                return cluster.has_rejoined_quorum(host)
            held = [it for it in cluster.metadata.partitions.values() if cluster.brokers[host] in it["ar"]]
            return cluster.is_ready(host) and all(
                it["leader"] and it["isr"] == sorted(it["ar"]) for it in held
            )

        if not await cluster.until(healthy, seconds(fields.get("within", "5m"))):
            raise StepFailedError(f"rolling-restart waits for {host}: {self._state()}")

    async def do_kill(self, hosts: list[str]) -> None:
        await _together([self._cluster.jvms[host].end(signal.SIGKILL) for host in hosts])

    async def do_power_loss(self, fields: Document) -> None:
        hosts = self.hosts(fields["node"])
        self._cluster.network.power_off(hosts)
        await self.do_kill(hosts)
        for host in self._cluster.storage.keys() & hosts:
            storage = self._cluster.storage[host]
            (storage.flush if fields["keep"] == "all" else storage.lose_unsynced)()

    async def do_wipe(self, hosts: list[str]) -> None:
        await self.do_kill(hosts)
        for host in self._cluster.storage.keys() & hosts:
            self._cluster.storage[host].wipe()
            self._cluster.offsets.get(host, {}).clear()

    async def do_destroy(self, hosts: list[str]) -> None:
        await self.do_wipe(hosts)
        self.destroyed.update(hosts)

    async def do_pause(self, hosts: list[str]) -> None:
        await self._cluster.refresh_offsets()
        for host in hosts:
            self._cluster.jvms[host].set_paused(True)

    async def do_resume(self, hosts: list[str]) -> None:
        for host in hosts:
            self._cluster.jvms[host].set_paused(False)

    async def do_flush(self, hosts: list[str]) -> None:
        for host in self._cluster.storage.keys() & hosts:
            jvm = self._cluster.jvms[host]
            was_paused = jvm.paused
            jvm.set_paused(True)
            await asyncio.sleep(0.01)  # a stop signal takes a moment to reach every thread
            self._cluster.storage[host].flush()
            jvm.set_paused(was_paused)

    async def do_damage(self, fields: Document) -> None:
        for host in self.hosts(fields["node"]):
            self._cluster.storage[host].damage(fields)

    # The network

    async def do_cut(self, fields: Document) -> None:
        a, b = self.hosts(fields["a"]), self.hosts(fields["b"])
        self._cluster.network.cut(a, b)
        if not fields.get("one-way"):
            self._cluster.network.cut(b, a)

    async def do_isolate(self, hosts: list[str]) -> None:
        await self.do_cut({"a": hosts, "b": [host for host in self._cluster.jvms if host not in hosts]})

    async def do_heal(self, what: Any) -> None:
        everyone = list(self._cluster.jvms)
        sides = what if isinstance(what, dict) else {"a": everyone if what == "all" else what}
        self._cluster.network.heal(self.hosts(sides["a"]), self.hosts(sides.get("b", everyone)))

    async def do_hold(self, fields: Document) -> None:
        senders, receivers = (self.hosts(fields[end]) if end in fields else None for end in ("from", "to"))
        api, kind, skip = fields.get("api"), fields.get("kind", "request"), fields.get("skip", 0)
        self._cluster.proxy.rules.append(
            Rule(fields.get("name"), api, kind, senders, receivers, skip, fields.get("count"))
        )

    async def do_drop(self, fields: Document) -> None:
        await self.do_hold({"count": 1} | fields)

    async def do_release(self, name: str) -> None:
        for rule in self._cluster.proxy.rules:
            if rule.name == name:
                rule.released.set()


async def _together(work: list[Coroutine[Any, Any, None]]) -> None:
    await asyncio.gather(*work)
