"""Alibaba's GPU trace (Weng et al., USENIX ATC 2023) as Kubernetes objects.

The trace does not say where pods ran, so they are packed first-fit, all at once, and those that
find no room wait. A pod that shares a card becomes a KAI fraction, and each shared card gets
KAI's placeholder pod.
"""

import csv
from dataclasses import dataclass

from tests.support.objects import GPU, node, pod

_CARD = 1000


@dataclass
class _TraceNode:
    name: str
    cpu: int
    memory: int
    cards: list[int]  # thousandths free

    def take(self, cpu, memory, count, part):
        """Returns the cards that it gives, or None."""
        if cpu > self.cpu or memory > self.memory:
            return None
        fitting = sorted((free, n) for n, free in enumerate(self.cards) if free >= part)[:count]
        if len(fitting) < count:
            return None
        self.cpu, self.memory = self.cpu - cpu, self.memory - memory
        for _, n in fitting:
            self.cards[n] -= part
        return [n for _, n in fitting]


@dataclass
class Trace:
    objects: list
    allocated_gpus: float
    waiting_pods: int  # that ask for GPUs


def _rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def load_trace(folder):
    objects, rooms = [], []
    for row in _rows(folder / "nodes.csv"):
        cpu, memory, cards = (int(row[key]) for key in ("cpu_milli", "memory_mib", "gpu"))
        capacity = {"cpu": f"{cpu}m", "memory": f"{memory}Mi", GPU: cards}
        labels = {f"{GPU}.product": row["model"], f"{GPU}.count": str(cards)}
        objects.append(node(row["sn"], labels=labels, capacity=capacity))
        rooms.append(_TraceNode(row["sn"], cpu, memory, [_CARD] * cards))
    first_room = {}  # by size: rooms only shrink, so a search need not start again
    allocated, waiting, shared_cards = 0, 0, set()
    for row in _rows(folder / "pods.csv"):
        size = tuple(int(row[k]) for k in ("cpu_milli", "memory_mib", "num_gpu", "gpu_milli"))
        on, cards = "", []
        for n in range(first_room.get(size, 0), len(rooms)):
            first_room[size] = n
            if (given := rooms[n].take(*size)) is not None:
                on, cards = rooms[n].name, given
                break
        allocated += len(cards) * size[3]
        waiting += bool(size[2]) and not on
        objects.append(_pod(row, size, on, cards))
        shared_cards.update((on, card) for card in cards if size[3] < _CARD)
    objects += [_placeholder(*card) for card in sorted(shared_cards)]
    return Trace(objects, allocated / _CARD, waiting)


def _pod(row, size, on, cards):
    cpu, memory, count, part = size
    requests, metadata = {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}, {}
    if count and part < _CARD:
        metadata["annotations"] = {"gpu-fraction": str(part / _CARD)}
        metadata["labels"] = {"runai-gpu-group": f"{on}-{cards[0]}"} if on else {}
    elif count:
        requests[GPU] = count
    phase, namespace = "Running" if on else "Pending", row["qos"].lower()
    return pod(row["name"], 0, on, phase, metadata, namespace, requests=requests)


def _placeholder(on, card):
    metadata = {
        "labels": {"runai-gpu-group": f"{on}-{card}"},
        "annotations": {"run.ai/reserve_for_gpu_index": f"GPU-{on}-{card}"},
    }
    name = f"gpu-reservation-{on}-{card}"
    return pod(name, 1, on, metadata=metadata, namespace="kai-resource-reservation")
