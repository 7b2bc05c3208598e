"""Holds and drops messages. It reads only Kafka's framing and request headers."""

import asyncio
import contextlib
import socket
import struct
from collections.abc import Callable
from dataclasses import dataclass, field

from .network import HUB, PROXY_PORT

API_KEYS = {
    "Produce": 0,
    "Fetch": 1,
    "ListOffsets": 2,
    "Metadata": 3,
    "LeaderAndIsr": 4,
    "StopReplica": 5,
    "UpdateMetadata": 6,
    "ControlledShutdown": 7,
    "ApiVersions": 18,
    "CreateTopics": 19,
    "DeleteTopics": 20,
    "DeleteRecords": 21,
    "InitProducerId": 22,
    "OffsetForLeaderEpoch": 23,
    "ElectLeaders": 43,
    "Vote": 52,
    "BeginQuorumEpoch": 53,
    "EndQuorumEpoch": 54,
    "AlterPartition": 56,
    "BrokerRegistration": 62,
    "BrokerHeartbeat": 63,
    "AllocateProducerIds": 67,
}
SO_ORIGINAL_DST = 80


@dataclass
class Rule:
    """A hold if it has a name, else a drop. What is None matches everything."""

    name: str | None
    api: str | None
    kind: str
    senders: list[str] | None
    receivers: list[str] | None
    skip: int
    count: int | None
    caught: int = 0
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def catches(self, api_key: int, kind: str, sender: str, receiver: str) -> bool:
        matches = (
            not self.released.is_set()
            and self.caught != self.count
            and kind == self.kind
            and (self.api is None or API_KEYS[self.api] == api_key)
            and (self.senders is None or sender in self.senders)
            and (self.receivers is None or receiver in self.receivers)
        )
        if matches and self.skip:
            self.skip -= 1
            return False
        self.caught += matches
        return matches


class Proxy:
    def __init__(self, addresses: dict[str, str], on_catch: Callable[[], None]) -> None:
        self.rules: list[Rule] = []
        self._hosts = {address: host for host, address in addresses.items()}
        self._on_catch = on_catch

    async def listen(self) -> None:
        await asyncio.start_server(self._relay, str(HUB), PROXY_PORT)

    async def _relay(self, requests: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        original = to_client.get_extra_info("socket").getsockopt(socket.SOL_IP, SO_ORIGINAL_DST, 16)
        port, address = struct.unpack_from(">H", original, 2)[0], socket.inet_ntoa(original[4:8])
        client, server = self._hosts[to_client.get_extra_info("peername")[0]], self._hosts[address]
        with contextlib.closing(to_client), contextlib.suppress(OSError, asyncio.CancelledError):
            responses, to_server = await asyncio.open_connection(address, port)
            api_of_request: dict[bytes, int] = {}

            async def forward(kind: str, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
                sender, receiver = (client, server) if kind == "request" else (server, client)
                with contextlib.closing(sink), contextlib.suppress(OSError, asyncio.IncompleteReadError):
                    while True:
                        size = await source.readexactly(4)
                        message = await source.readexactly(int.from_bytes(size))
                        if kind == "request":
                            api_key = api_of_request[message[4:8]] = int.from_bytes(message[:2])
                        else:
                            api_key = api_of_request.pop(message[:4])
                        if not await self._lets_through(api_key, kind, sender, receiver):
                            to_client.transport.abort()
                            to_server.transport.abort()
                            return
                        sink.write(size + message)
                        await sink.drain()

            await asyncio.gather(
                forward("request", requests, to_server), forward("response", responses, to_client)
            )

    async def _lets_through(self, api_key: int, kind: str, sender: str, receiver: str) -> bool:
        for rule in self.rules:
            if rule.catches(api_key, kind, sender, receiver):
                self._on_catch()
                if rule.name is None:
                    return False
                await rule.released.wait()
        return True
