"""One network namespace for each host, routed through the run's own, where cuts drop packets."""

import ipaddress
import socket
import subprocess
from collections.abc import Iterable
from pathlib import Path

HUB = ipaddress.IPv4Address("10.0.0.1")
KAFKA_PORT = 9092
PROXY_PORT = 19092
# Linux lets the pause between retransmissions grow to two minutes, so a connection would notice a heal
# at some arbitrary time. These cap the pause at a second, and keep trying for as long as before.
TCP_SETTINGS = {"tcp_rto_max_ms": 1000, "tcp_retries2": 255, "tcp_syn_retries": 127}

# Cuts apply before and after address translation, to catch the proxy's packets too.
RULES = """
table ip faults
delete table ip faults
table ip faults {{
  set cuts {{ type ipv4_addr . ipv4_addr; {elements} }}
  chain arriving {{ type filter hook prerouting priority -300; ip saddr . ip daddr @cuts drop; }}
  chain leaving {{ type filter hook postrouting priority 300; ip saddr . ip daddr @cuts drop; }}
  {redirect}
}}
"""
REDIRECT = f"""chain proxied {{
  type nat hook prerouting priority -100; tcp dport {KAFKA_PORT} dnat to {HUB}:{PROXY_PORT};
}}"""


class Network:
    def __init__(self, hosts: Iterable[str], proxied: bool) -> None:
        self.addresses = {host: str(HUB + number) for number, host in enumerate(hosts, 1)}
        self._proxied = proxied
        self._cuts: set[tuple[str, str]] = set()
        self._unpowered: set[str] = set()
        self._links = 0
        _ip("link set lo up", f"address add {HUB}/32 dev lo")
        subprocess.run(["sh", "-c", _tuning() + "; echo 1 > /proc/sys/net/ipv4/ip_forward"], check=True)
        self._apply()
        for host in self.addresses:
            self._attach(host)

    def hosts_file(self) -> str:
        return f"127.0.0.1 localhost {socket.gethostname()}\n" + "".join(
            f"{address} {host}\n" for host, address in self.addresses.items()
        )

    @staticmethod
    def inside(host: str) -> list[str]:
        """What to put before a command to run it on a host."""
        return ["nsenter", f"--net=/run/netns/{host}"]

    def cut(self, senders: Iterable[str], receivers: list[str]) -> None:
        self._cuts |= {(sender, receiver) for sender in senders for receiver in receivers}
        self._apply()

    def heal(self, one_side: Iterable[str], other_side: list[str]) -> None:
        self._cuts -= {pair for a in one_side for b in other_side for pair in ((a, b), (b, a))}
        self._apply()

    def power_off(self, hosts: Iterable[str]) -> None:
        self._unpowered |= set(hosts)
        self._apply()

    def power_on(self, host: str) -> None:
        """The host gets a new network stack, which knows nothing of the old connections."""
        if host in self._unpowered:
            _ip("link delete eth0", host=host)
            _ip(f"netns delete {host}")
            self._attach(host)
            self._unpowered.remove(host)
            self._apply()

    def _attach(self, host: str) -> None:
        self._links += 1
        link, address = f"link{self._links}", self.addresses[host]
        _ip(
            f"netns add {host}",
            f"link add name {link} type veth peer name eth0 netns {host}",
            f"link set {link} up",
            f"route add {address}/32 dev {link}",
        )
        _ip(
            "link set lo up",
            f"address add {address}/32 dev eth0",
            "link set eth0 up",
            f"route add default via {HUB} dev eth0 onlink",
            host=host,
        )
        subprocess.run([*self.inside(host), "sh", "-c", _tuning()], check=True)

    def _apply(self) -> None:
        address = self.addresses
        pairs = {(address[sender], address[receiver]) for sender, receiver in self._cuts}
        for host in self._unpowered:
            for other in (*address.values(), str(HUB)):
                pairs |= {(address[host], other), (other, address[host])}
        elements = ", ".join(f"{sender} . {receiver}" for sender, receiver in pairs)
        rules = RULES.format(
            elements=f"elements = {{ {elements} }};" if pairs else "",
            redirect=REDIRECT if self._proxied else "",
        )
        subprocess.run(["nft", "-f", "-"], input=rules, text=True, check=True)


def _tuning() -> str:
    folder = Path("/proc/sys/net/ipv4")
    if not all((folder / name).exists() for name in TCP_SETTINGS):
        return "true"  # before Linux 6.15
    return "; ".join(f"echo {value} > {folder / name}" for name, value in TCP_SETTINGS.items())


def _ip(*commands: str, host: str | None = None) -> None:
    prefix = Network.inside(host) if host else []
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
