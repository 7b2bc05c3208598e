"""The controller's committed state, replayed from its metadata log."""

from ..scenario import Document

NO_LEADER = -1
NO_LEADER_CHANGE = -2
FENCING = {1: "fenced", -1: "unfenced"}


class Metadata:
    def __init__(self) -> None:
        self.brokers: dict[int, Document] = {}
        self.partitions: dict[str, Document] = {}
        self._topics: dict[str, str] = {}

    def replay(self, batch: list[tuple[str, Document]]) -> list[Document]:
        """Returns the timeline entries that the batch makes."""
        return [entry for kind, record in batch if (entry := self._replay(kind, record))]

    def _replay(self, kind: str, record: Document) -> Document | None:
        match kind:
            case "TopicRecord":
                self._topics[record["topicId"]] = record["name"]
            case "RemoveTopicRecord":
                topic = self._topics.pop(record["topicId"])
                self.partitions = {
                    name: it for name, it in self.partitions.items() if name.rsplit("-", 1)[0] != topic
                }
            case "PartitionRecord" | "PartitionChangeRecord":
                return self._change_partition(record)
            case "RegisterBrokerRecord":
                return self._change_broker(record["brokerId"], "registered")
            case "BrokerRegistrationChangeRecord" if record.get("fenced"):
                return self._change_broker(record["brokerId"], FENCING[record["fenced"]])
            case "BrokerRegistrationChangeRecord" if record.get("inControlledShutdown"):
                return self._change_broker(record["brokerId"], "shutting-down")
        return None

    def _change_broker(self, broker: int, change: str) -> Document:
        self.brokers[broker] = {"fenced": change in ("registered", "fenced")}
        return {"broker": broker, "change": change}

    def _change_partition(self, record: Document) -> Document:
        name = f"{self._topics[record['topicId']]}-{record['partitionId']}"
        state = self.partitions.setdefault(name, {"leader_epoch": -1, "elr": []})
        if record.get("leader", NO_LEADER_CHANGE) != NO_LEADER_CHANGE:
            state["leader"] = None if record["leader"] == NO_LEADER else record["leader"]
            state["leader_epoch"] += 1
        for ours, theirs in (("ar", "replicas"), ("isr", "isr"), ("elr", "eligibleLeaderReplicas")):
            if record.get(theirs) is not None:
                state[ours] = record[theirs] if ours == "ar" else sorted(record[theirs])
        return {"partition": name} | {key: state[key] for key in ("leader", "leader_epoch", "isr", "elr")}
