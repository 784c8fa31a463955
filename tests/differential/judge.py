"""Holds `why`'s answers to kube-scheduler's verdicts, and keeps the evidence of each failure."""

import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.differential import changes, objects
from tests.differential.clusters import Dice, random_cluster
from tests.differential.control_plane import Refused
from tests.differential.objects import full_name, key_of
from tests.differential.probes import random_probe
from tests.support.asking import answer as ask_gputally

PROBES_PER_CLUSTER = 2
# These answers name nothing that blocks the pod. One that fits is `unknown` until it is bound.
NO_CAUSE = {"unknown", "not_waiting", "not_picked_up"}


@dataclass
class Summary:
    clusters: int = 0
    answers: int = 0
    blocked: int = 0
    certain: int = 0  # of the blocked
    fits_confirmed: int = 0
    false_answers: int = 0
    remedies_applied: int = 0
    remedies_failed: int = 0
    without_option: int = 0
    reasons: Counter = field(default_factory=Counter)
    uncertain_reasons: Counter = field(default_factory=Counter)
    false_reasons: Counter = field(default_factory=Counter)
    actions: Counter = field(default_factory=Counter)
    failed_actions: Counter = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


def why(pod, dump):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(_as_list(dump), file)
        file.flush()
        return ask_gputally("why", full_name(pod), "--from", file.name)


def cases_of(seed):
    dice = Dice(seed)
    cluster = random_cluster(dice)
    return [random_probe(dice, cluster, f"probe-{number}") for number in range(PROBES_PER_CLUSTER)]


class Judge:
    def __init__(self, cluster, evidence_folder, ask=why):
        self.cluster, self.evidence_folder, self.ask = cluster, Path(evidence_folder), ask
        self.summary = Summary()

    def judge_seed(self, seed):
        self.summary.clusters += 1
        for case in cases_of(seed):
            self.judge(case, f"seed-{seed}-{case.pod['metadata']['name']}")

    def judge(self, case, label):
        """Returns what was false in the answer about this case."""
        verdict = self.schedule(case)
        if verdict.node:
            # The dump shows the moment before the scheduler saw the pod.
            self.cluster.load(case.items)
            dump = [*self.cluster.dump(), verdict.submitted]
        else:
            dump = self.cluster.dump()
        answer, faults = None, []
        try:
            answer = self.ask(case.pod, dump)
        except Exception as error:  # a crash is a failure of this seed, and the run goes on
            self.summary.answers += 1
            self.summary.false_answers += 1
            faults.append(f"gputally gave no answer: {error!r}")
        else:
            faults += self._check(case, verdict, answer)
        if faults:
            self._keep_evidence(label, dump, answer, verdict, faults)
        return faults

    def schedule(self, case):
        self._load(case)
        return self.cluster.submit(case.pod)

    def _load(self, case):
        """A waiting pod of lower priority comes after this one, and may not take its room."""
        verdicts = self.cluster.load(case.items)
        early = [
            verdict.submitted
            for verdict in verdicts.values()
            if verdict.node and verdict.submitted["spec"]["priority"] < case.pod["spec"]["priority"]
        ]
        if early:
            keys = set(map(key_of, early))
            self._load(
                case._replace(items=[item for item in case.items if key_of(item) not in keys])
            )

    def _check(self, case, verdict, answer):
        summary, reason, faults = self.summary, answer["reason"], []
        summary.answers += 1
        summary.blocked += not verdict.node
        summary.reasons[reason] += 1
        # `unknown` is never certain. With nothing left unjudged it still claims that no filter
        # holds the pod back, and is held to that.
        claims_a_fit = reason == "unknown" and answer.get("unevaluated") == []
        if not (answer["certain"] or claims_a_fit):
            summary.uncertain_reasons[reason] += 1
            return []
        summary.certain += answer["certain"] and not verdict.node
        summary.fits_confirmed += claims_a_fit and bool(verdict.node)
        if fault := self._fault_in_reason(case, verdict, answer):
            summary.false_answers += 1
            summary.false_reasons[reason] += 1
            faults.append(f"{reason}, but {fault}")
        options = answer.get("options", [])
        summary.without_option += not verdict.node and not options
        for option in options:
            actions = [change["action"] for change in option["changes"]]
            summary.remedies_applied += 1
            summary.actions.update(actions)
            if fault := self._fault_in_option(case, option):
                summary.remedies_failed += 1
                summary.failed_actions.update(actions)
                faults.append(f"{json.dumps(option['changes'])} {fault}")
        return faults

    def _fault_in_reason(self, case, verdict, answer):
        reason = answer["reason"]
        if verdict.node:
            fits = reason == "unknown" and not answer.get("also")
            return None if fits else f"it was bound to {verdict.node}"
        if reason in NO_CAUSE:
            return f"it was refused: {verdict.message}"
        if reason in ("exceeds_capacity", "no_matching_node", "volume_unavailable"):
            node = self.schedule(_at_its_best(case, reason)).node
            return node and f"it was bound to {node} once the nodes were empty and restored"
        if reason in ("waiting_for_gpus", "fragmented"):
            return self._fault_in_gpu_shortage(case, answer)
        return None

    def _fault_in_gpu_shortage(self, case, answer):
        # The holders may also hold the CPU that it needs, so their ending counts as well: that of
        # the ones that an option names, and that of all. No other pod ends.
        holders = {full_name(pod) for pod in changes.gpu_holders(case)}
        named = [
            holders.intersection(change["targets"])
            for option in answer.get("options", [])
            for change in option["changes"]
            if change["action"] == "end_pods"
        ]
        for ending in filter(None, (*named, holders)):
            ended = changes.changed(case, {"action": "end_pods", "targets": sorted(ending)})
            if self.schedule(ended).node:
                return None
        verdict = self.schedule(changes.with_every_gpu_free(case))
        return None if verdict.node else f"with every GPU free it was refused: {verdict.message}"

    def _fault_in_option(self, case, option):
        try:
            remedied = changes.changed(case, *option["changes"])
        except changes.CannotFollow as error:
            return f"cannot be followed: {error}"
        self._load(remedied)
        try:
            verdict = self.cluster.submit(remedied.pod)
        except Refused as error:
            return f"made a pod that the API server refuses: {error}"
        return None if verdict.node else f"left it refused: {verdict.message}"

    def _keep_evidence(self, label, dump, answer, verdict, faults):
        folder = self.evidence_folder / label
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "dump.json").write_text(json.dumps(_as_list(dump), indent=1))
        (folder / "answer.json").write_text(json.dumps(answer, indent=1))
        words = f"bound to {verdict.node}" if verdict.node else verdict.message
        (folder / "scheduler.txt").write_text("\n\n".join([words, *faults]) + "\n")
        self.summary.failures += [f"{folder}: {fault}" for fault in faults]


def _at_its_best(case, reason):
    """The case in which a pod that "can never start" has the best chance."""
    if reason != "volume_unavailable":
        # With the other pods gone, its affinity alone would keep it unbound.
        return changes.emptied(
            changes.changed(case, {"action": "drop_rules", "targets": ["pod_affinity"]})
        )
    # A ReadWriteOncePod claim is unavailable only while its user lasts, so that pod stays.
    exclusive = {
        full_name(claim)
        for claim in objects.of_kind("PersistentVolumeClaim", case.items)
        if claim["spec"]["accessModes"] == ["ReadWriteOncePod"]
    }
    wanted = exclusive & _claims_of(case.pod)
    users = [pod for pod in objects.of_kind("Pod", case.items) if wanted & _claims_of(pod)]
    # A DRA claim, too, stays on its node only while a pod uses it.
    shared = set(objects.device_claims_of(case.pod))
    users += [pod for pod in changes.gpu_holders(case) if shared & {*objects.device_claims_of(pod)}]
    return changes.emptied(case, keep=map(full_name, users))


def _claims_of(pod):
    return {f"{pod['metadata']['namespace']}/{name}" for name in objects.volume_claims_of(pod)}


def _as_list(items):
    return {"apiVersion": "v1", "kind": "List", "items": items}
