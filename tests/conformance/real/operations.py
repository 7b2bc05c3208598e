"""The steps that an operator does through Kafka's admin client. The method for `x-y` is `do_x_y`."""

import asyncio

from ..scenario import Document, HarnessError, byte_count
from .cluster import ADMIN, Cluster, setting_arguments, topic_arguments

REASSIGNMENT_LIMIT_S = 3600
SIDES = ("leader", "follower")


class Operations:
    def __init__(self, cluster: Cluster) -> None:
        self.failures: list[str] = []
        self._cluster = cluster
        self._unthrottling: list[asyncio.Task[None]] = []

    async def do_elect(self, fields: Document) -> None:
        await self._administer("elect", fields["partition"], fields.get("type", "preferred"))

    async def do_delete_records(self, fields: Document) -> None:
        await self._administer("delete-records", fields["partition"], f"before={fields['before']}")

    async def do_create_topic(self, fields: Document) -> None:
        await self._administer("create-topic", *topic_arguments(fields["name"], fields))

    async def do_delete_topic(self, topic: Document | str) -> None:
        await self._administer("delete-topic", topic["name"] if isinstance(topic, dict) else topic)

    async def do_add_partitions(self, fields: Document) -> None:
        await self._administer(
            "add-partitions", *topic_arguments(fields["topic"], fields), f"total={fields['partitions']}"
        )

    async def do_alter_config(self, fields: Document) -> None:
        removed = fields.get("remove", [])
        changes = fields.get("config", {}) | dict.fromkeys(
            [removed] if isinstance(removed, str) else removed, ""
        )
        kind = "topic" if "topic" in fields else "broker"
        await self._administer("alter-config", fields[kind], kind, *setting_arguments(changes))

    async def do_reassign(self, fields: Document) -> None:
        name, target = fields["partition"], fields.get("replicas")
        if "throttle" in fields:
            await self._throttle(name, fields)
        await self._administer("reassign", name, *([",".join(map(str, target))] if target else []))

    async def _throttle(self, name: str, fields: Document) -> None:
        """As kafka-reassign-partitions does with --execute, and with --verify once the move is over."""
        topic, number = name.rsplit("-", 1)
        state, target = self._cluster.metadata.partitions[name], fields["replicas"]
        throttled = {"leader": state["ar"], "follower": [it for it in target if it not in state["ar"]]}
        replicas = {
            f"{side}.replication.throttled.replicas": [f"{number}:{it}" for it in throttled[side]]
            for side in SIDES
        }
        rates = {
            f"{side}.replication.throttled.rate": byte_count(fields["throttle"].removesuffix("/s"))
            for side in SIDES
        }
        changes: list[Document] = [{"topic": topic, "config": replicas}]
        changes += [{"broker": it, "config": rates} for it in {*state["ar"], *target}]

        async def unthrottle() -> None:
            await self._cluster.until(lambda: state["ar"] == target, REASSIGNMENT_LIMIT_S)
            for change in changes:
                await self.do_alter_config(change | {"remove": list(change["config"])})

        await asyncio.gather(*map(self.do_alter_config, changes))
        if not fields.get("keep-throttle"):
            self._unthrottling.append(asyncio.create_task(unthrottle()))

    async def _administer(self, command: str, *arguments: object) -> None:
        reply = await self._cluster.jvms[ADMIN].call(command, *arguments)
        if reply is None:
            raise HarnessError("the admin client died")
        if reply["error"] not in ("", "ELECTION_NOT_NEEDED"):
            self.failures.append(f"{command} {arguments}: {reply['error']}")
