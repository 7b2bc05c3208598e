"""A KRaft quorum: its servers' settings, and its committed state, replayed from its metadata log."""

from ..scenario import Document
from .metadata import Metadata, commit_time_ms
from .network import KAFKA_PORT

FIRST_VOTER_ID = 9001
NO_LEADER_CHANGE = -2
FENCING = {1: "fenced", -1: "unfenced"}


def quorum_settings(voters: list[str]) -> Document:
    return {
        "controller.quorum.voters": [
            f"{node_id}@{host}:{KAFKA_PORT}" for node_id, host in enumerate(voters, FIRST_VOTER_ID)
        ],
        "controller.listener.names": "CONTROLLER",
    }


class MetadataLog(Metadata):
    def __init__(self, voters: list[str]) -> None:
        super().__init__()
        self._voters = voters
        self._topics: dict[str, str] = {}
        self._replayed: set[int] = set()

    def replay(self, batch: Document) -> list[Document]:
        """Returns the timeline entries of a committed batch, which each voter reports after each start."""
        if batch["offset"] in self._replayed:
            return []
        self._replayed.add(batch["offset"])
        at_ms = commit_time_ms(batch["wall_ms"]) if len(self._voters) > 1 else batch["wall_ms"]
        entries: list[Document] = []
        for kind, record in batch["records"]:
            if kind == "ClearElrRecord":
                entries += self._clear_elrs(record)
            elif entry := self._replay(kind, record):
                entries.append(entry)
        return [{"at_ms": at_ms} | entry for entry in entries]

    def _clear_elrs(self, record: Document) -> list[Document]:
        """A record without a topic is for all of them."""
        return [
            self._change_partition(name, {"elr": []})
            for name, state in self.partitions.items()
            if state["elr"] and (record.get("topicName") or None) in (None, name.rsplit("-", 1)[0])
        ]

    def _replay(self, kind: str, record: Document) -> Document | None:
        match kind:
            case "LeaderChange":
                self.controller = self._voters[record["leader"] - FIRST_VOTER_ID]
                return {"controller": "activated", "host": self.controller, "epoch": record["epoch"]}
            case "TopicRecord":
                self._topics[record["topicId"]] = record["name"]
            case "RemoveTopicRecord":
                self._remove_topic(self._topics.pop(record["topicId"]))
            case "PartitionRecord" | "PartitionChangeRecord":
                return self._replay_partition(record)
            case "RegisterBrokerRecord":
                return self._change_broker(record["brokerId"], "registered")
            case "FenceBrokerRecord" | "UnfenceBrokerRecord":  # before 3.3
                return self._change_broker(record["id"], "fenced" if kind.startswith("Fence") else "unfenced")
            case "BrokerRegistrationChangeRecord" if record.get("fenced"):
                return self._change_broker(record["brokerId"], FENCING[record["fenced"]])
            case "BrokerRegistrationChangeRecord" if record.get("inControlledShutdown"):
                return self._change_broker(record["brokerId"], "shutting-down")
        return None

    def _replay_partition(self, record: Document) -> Document:
        name = f"{self._topics[record['topicId']]}-{record['partitionId']}"
        names = {"ar": "replicas", "isr": "isr", "elr": "eligibleLeaderReplicas"}
        names |= {"adding": "addingReplicas", "removing": "removingReplicas"}
        changes = {ours: record[theirs] for ours, theirs in names.items() if record.get(theirs) is not None}
        if record.get("leader", NO_LEADER_CHANGE) != NO_LEADER_CHANGE:
            epoch = self.partitions[name]["leader_epoch"] + 1 if name in self.partitions else 0
            changes |= {"leader": record["leader"], "leader_epoch": epoch}
        return self._change_partition(name, changes)
