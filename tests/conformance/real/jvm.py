"""One Java process of the driver, and the pipe to it (see driver/Harness.java)."""

import asyncio
import itertools
import json
import os
import signal
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from ..scenario import Document, HarnessError

BOOT_LIMIT_S = 180


class Jvm:
    def __init__(
        self, name: str, command: list[str], log: Path, on_event: Callable[[str, Document], None]
    ) -> None:
        self.name = name
        self.environment: dict[str, str] = {}
        self.paused = False
        self.refusal: str | None = None  # why Kafka gave up its last start
        self.command = command
        self._log = log
        self._on_event = on_event
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._ids = itertools.count()
        self._waiting: dict[str, asyncio.Future[Document | None]] = {}

    @property
    def running(self) -> bool:
        return self._listener is not None and not self._listener.done()

    async def start(self) -> None:
        """Returns once the JVM's own start-up is over, or Kafka has refused to start."""
        pipe = asyncio.subprocess.PIPE
        with self._log.open("a") as log:
            self._process = await asyncio.create_subprocess_exec(
                *self.command,
                stdin=pipe,
                stdout=pipe,
                stderr=log,
                env=os.environ | self.environment,
                limit=1 << 26,
            )
        self.paused = False
        self.refusal = None
        booted = self._expect("booted")
        self._listener = asyncio.create_task(self._listen(self._process))
        await asyncio.wait([booted], timeout=BOOT_LIMIT_S)
        if not booted.done() or (booted.result() is None and not self.refusal):
            raise HarnessError(f"{self.name} did not start:\n{self._log.read_text()[-2000:]}")

    def call(self, command: str, *arguments: object) -> asyncio.Future[Document | None]:
        """The reply, or None if the process exits first."""
        if not self.running or self._process is None or self._process.stdin is None:
            raise HarnessError(f"{self.name} is not running")
        call_id = str(next(self._ids))
        words = (quote(str(word), safe="") for word in (command, call_id, *arguments))
        self._process.stdin.write(" ".join(words).encode() + b"\n")
        return self._expect(call_id)

    def set_paused(self, paused: bool) -> None:
        self._signal(signal.SIGSTOP if paused else signal.SIGCONT)
        self.paused = paused

    async def end(self, how: signal.Signals) -> None:
        self._signal(how)
        if self._listener:
            await self._listener
        self.paused = False

    def _signal(self, number: signal.Signals) -> None:
        if self._process and self._process.returncode is None:
            self._process.send_signal(number)

    def _expect(self, key: str) -> asyncio.Future[Document | None]:
        self._waiting[key] = asyncio.get_running_loop().create_future()
        return self._waiting[key]

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        async for line in process.stdout:
            if not (line.startswith(b'["') and line.endswith(b"]\n")):
                continue  # Kafka's own output, or a line that a kill cut short
            event, fields = json.loads(line)
            if event == "failed":
                self.refusal = fields["cause"]
            self._on_event(event, fields)
            waiter = self._waiting.pop(fields["id"] if event == "reply" else event, None)
            if waiter and not waiter.done():
                waiter.set_result(fields)
        await process.wait()
        for waiter in self._waiting.values():
            if not waiter.done():
                waiter.set_result(None)
        self._waiting.clear()
        self._on_event("exited", {})
