"""Holds `plan` to kube-scheduler: several pods wait, and random changes are then made for real.

The changes are made while no pod waits, since they must take effect together. The pods are then
submitted again by priority, in a random order where the plan claims to know none, and again and
again until no more are bound.
"""

import copy
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.differential import changes, objects
from tests.differential.clusters import Dice, random_cluster
from tests.differential.objects import HOSTNAME, PRODUCT, full_name, key_of, of_kind
from tests.differential.probes import Case, random_probe
from tests.support.asking import answer as ask_gputally

_PROBES = 7
_MUCH_LATER = {"creationTimestamp": "2999-01-01T00:00:00Z"}


@dataclass
class PlanSummary:
    clusters: int = 0
    listed: Counter = field(default_factory=Counter)  # pods, by what the plan said of them
    doubts: Counter = field(default_factory=Counter)
    changes: Counter = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    @property
    def uncertain_share(self):
        return self.listed["uncertain"] / max(1, self.listed.total())


def is_waiting(item):
    return item["kind"] == "Pod" and "nodeName" not in item["spec"]


class ChangedItems:
    """The cluster's objects as a person's changes leave them, and the flags that say the same."""

    def __init__(self, dice, items):
        self.dice, self.items, self.flags = dice, copy.deepcopy(items), []
        self.nodes = of_kind("Node", self.items)
        self.arrival = {}  # by name, of the pods that come after those that wait
        self.submitted = []

    def _running(self):
        pods = (pod for pod in of_kind("Pod", self.items) if not is_waiting(pod))
        return [pod for pod in pods if pod["status"]["phase"] == "Running"]

    def _end(self, pod):
        self.items.remove(pod)
        own = {
            ("ResourceClaim", pod["metadata"]["namespace"], n)
            for n in objects.device_claims_of(pod)
        }
        for claim in (item for item in self.items if key_of(item) in own):
            claim.pop("status", None)

    def remove(self):
        for pod in self.dice.some(self._running(), 4) if self._running() else ():
            self.flags += [
                "--remove",
                f"{pod['metadata']['namespace']}/pod/{pod['metadata']['name']}",
            ]
            self._end(pod)

    def uncordon(self):
        for node in (node for node in self.nodes if node["spec"].pop("unschedulable", None)):
            self.flags += ["--uncordon", node["metadata"]["name"]]
            taints = node["spec"]["taints"]
            taints[:] = [taint for taint in taints if not taint["key"].endswith("/unschedulable")]

    def add_node(self):
        original, count = self.dice.choice(self.nodes), self.dice.choice([1, 1, 2, 3])
        name, labels = original["metadata"]["name"], original["metadata"]["labels"]
        self.flags += ["--add-node", f"{name}:{count}"]
        has_slice = any(s["spec"]["nodeName"] == name for s in of_kind("ResourceSlice", self.items))
        for own in (f"{name}-copy", f"{name}-copy-2", f"{name}-copy-3")[:count]:
            node = copy.deepcopy(original)
            node["metadata"] = {"name": own, "labels": labels | {HOSTNAME: own}}
            changes.restore_nodes(Case(None, [node]), [own])
            self.items.append(node)
            if has_slice:
                cards = int(labels["nvidia.com/gpu.count"])
                self.items.append(objects.resource_slice(own, cards, labels[PRODUCT]))

    def drain(self):
        node = self.dice.choice(self.nodes)
        if (name := node["metadata"]["name"]) in self.flags:
            return
        self.flags += ["--drain", name]
        if not node["spec"].get("unschedulable"):
            node["spec"]["unschedulable"] = True
            node["spec"]["taints"].append(
                {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
            )
        for pod in (pod for pod in self._running() if pod["spec"]["nodeName"] == name):
            self._end(pod)
            metadata = pod["metadata"]
            if "ownerReferences" in metadata and "deletionGracePeriodSeconds" not in metadata:
                del pod["spec"]["nodeName"], pod["status"]
                self.items.append(pod)
                self.arrival[full_name(pod)] = 1

    def submit(self, cluster):
        pod, items = random_probe(self.dice, cluster, "submitted")
        # A volume is no part of a manifest, so a pod that needs one made for it is left out.
        extra = items[len(cluster.items) :]
        if all(item["kind"] == "ResourceClaim" for item in extra):
            self.submitted = [*extra, pod]
            self.items += self.submitted
            self.arrival[full_name(pod)] = 2


def _give_owners(dice, pods):
    for pod in pods:
        name = pod["metadata"]["name"]
        if dice.chance(0.7):
            owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "uid": name}
            pod["metadata"]["ownerReferences"] = [owner | {"controller": True}]
        if dice.chance(0.8):
            pod["spec"].pop("tolerations", None)


def plan(dump, flags, submitted):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "dump.json").write_text(json.dumps({"kind": "List", "items": dump}))
        if submitted:
            (folder / "work.json").write_text(json.dumps(submitted))
            flags = [*flags, "--submit", folder / "work.json"]
        return ask_gputally("plan", "--from", folder / "dump.json", *flags)


class PlanJudge:
    def __init__(self, cluster, evidence_folder, ask=plan):
        self.cluster, self.evidence_folder, self.ask = cluster, Path(evidence_folder), ask
        self.summary = PlanSummary()

    def judge_seed(self, seed):
        dice = Dice(f"plan-{seed}")
        generated = random_cluster(dice)
        _give_owners(dice, [p for p in of_kind("Pod", generated.items) if not is_waiting(p)])
        items = self._with_waiting_pods(dice, generated)
        dump = self.cluster.dump()
        created = {
            full_name(pod): pod["metadata"]["creationTimestamp"] for pod in of_kind("Pod", dump)
        }
        if dice.chance(0.5):  # The pods have then waited so long that their age says nothing.
            dump.append(objects.make("Event", "newest", "ml", _MUCH_LATER))
            created = {}
        changed = self._changed(dice, items, generated)
        answer = self.ask(dump, changed.flags, changed.submitted)
        bound = self._bound(dice, changed, created)
        self.summary.clusters += 1
        if faults := list(self._faults(answer, changed, bound)):
            folder = self.evidence_folder / f"plan-seed-{seed}"
            folder.mkdir(parents=True, exist_ok=True)
            kept = {"dump": {"kind": "List", "items": dump}, "answer": answer, "bound": bound}
            for name, value in (kept | {"flags": changed.flags, "work": changed.submitted}).items():
                (folder / f"{name}.json").write_text(json.dumps(value, indent=1))
            self.summary.failures += [f"{folder}: {fault}" for fault in faults]

    def _with_waiting_pods(self, dice, generated):
        """Loads the cluster with those of some random pods that the scheduler refuses."""
        items = list(generated.items)
        probes = [random_probe(dice, generated, f"probe-{number}") for number in range(_PROBES)]
        items += (item for probe in probes for item in probe.items[len(generated.items) :])
        for probe in probes:
            self.cluster.load(items)
            if self.cluster.submit(probe.pod).node:
                probe.pod.clear()
        items += filter(None, (probe.pod for probe in probes))
        while bound := {key for key, verdict in self.cluster.load(items).items() if verdict.node}:
            items = [item for item in items if key_of(item) not in bound]
        return items

    def _changed(self, dice, items, generated):
        changed = ChangedItems(dice, items)
        chances = {"remove": 0.6, "uncordon": 0.6, "add_node": 0.4, "drain": 0.25}
        for name, chance in chances.items():
            if dice.chance(chance):
                getattr(changed, name)()
        if dice.chance(0.25):
            changed.submit(generated)
        if not changed.flags and not changed.submitted:
            changed.add_node()
        self.summary.changes.update({flag for flag in changed.flags if flag.startswith("--")})
        self.summary.changes.update(["--submit"] if changed.submitted else [])
        return changed

    def _bound(self, dice, changed, created):
        """The node of each pod that the scheduler binds."""

        def turn(pod):
            name, is_nominated = full_name(pod), "nominatedNodeName" in pod.get("status", {})
            arrival = changed.arrival.get(name, 0)
            age = "" if arrival else created.get(name, "")
            return -pod["spec"]["priority"], not is_nominated, arrival, age, dice.random()

        waiting = sorted(filter(is_waiting, changed.items), key=turn)
        self.cluster.load([item for item in changed.items if not is_waiting(item)])
        bound, before = {}, None
        while len(bound) != before:
            before = len(bound)
            for pod in list(waiting):
                if node := self.cluster.submit(pod).node:
                    bound[full_name(pod)] = node
                # Room is kept for a nominated pod only while it is there.
                if node or "nominatedNodeName" in pod.get("status", {}):
                    waiting.remove(pod)
                else:
                    self.cluster.withdraw_last()
        return bound

    def _faults(self, answer, changed, bound):
        said = {}
        for where in ("displaced", "starts", "still_waiting", "uncertain"):
            for row in answer[where]:
                if row["reason"] != "not_recreated":
                    verdicts = {True: "starts", False: "still_waiting", None: "uncertain"}
                    verdict = verdicts[row["fits_elsewhere"]] if where == "displaced" else where
                    said[f"{row['namespace']}/{row['name']}"] = verdict, row
        for name in map(full_name, filter(is_waiting, changed.items)):
            verdict, row = said.get(name, ("left out", {}))
            self.summary.listed[verdict] += 1
            if verdict == "uncertain":
                self.summary.doubts[row["reason"]] += 1
            elif verdict != ("starts" if name in bound else "still_waiting"):
                yield f"{name} is in {verdict}, and was bound to {bound.get(name, 'no node')}"
            elif row["nodes_certain"] and row["nodes"] != [bound[name]]:
                yield f"{name} was to go to {row['nodes']}, and was bound to {bound[name]}"
