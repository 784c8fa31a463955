"""`why` and `plan` beside a real kube-scheduler, on random clusters whose nodes are simulated.

python -m benchmarks.differential [FIRST [LAST]] runs those seeds alone.
"""

import argparse
import sys
import tempfile
import time

from benchmarks.figures import Figure, at_most, print_table
from tests.differential.control_plane import installed
from tests.differential.judge import Judge
from tests.differential.live_cluster import live_cluster
from tests.differential.plans import PlanJudge

SEEDS = range(500)


def main(seeds=SEEDS, evidence_folder=None, commands=("why", "plan")):
    """Returns whether any answer was false."""
    if not installed():
        sys.exit("Kubernetes is not installed: `make programs` says why")
    evidence_folder = evidence_folder or tempfile.mkdtemp(prefix="gputally-differential-")
    judges = {"why": (Judge, print_summary), "plan": (PlanJudge, print_plan_summary)}
    failed = False
    with live_cluster() as cluster:
        for judge_of, print_its_summary in map(judges.get, commands):
            judge, started = judge_of(cluster, evidence_folder), time.monotonic()
            for seed in seeds:
                judge_and_show(judge, seed)
            print_its_summary(judge.summary, time.monotonic() - started)
            failed |= bool(judge.summary.failures)
    return failed


def judge_and_show(judge, seed):
    shown = len(judge.summary.failures)
    try:
        judge.judge_seed(seed)
    except Exception as error:
        error.add_note(f"The seed was {seed}.")
        raise
    for failure in judge.summary.failures[shown:]:
        print(f"Seed {seed}: {failure}", flush=True)


def print_plan_summary(summary, seconds):
    def listed(counts):
        return ", ".join(f"`{name}` {count}" for name, count in counts.most_common())

    figures = [
        Figure("Clusters", str(summary.clusters)),
        Figure("Clusters with each change", listed(summary.changes)),
        Figure("Pods, by the plan's verdict", listed(summary.listed)),
        at_most("False verdicts", len(summary.failures), 0),
        at_most("Uncertain", 100 * summary.uncertain_share, 10, "%", 1),
        Figure("Causes of those", listed(summary.doubts)),
        Figure("Time per cluster", f"{seconds / summary.clusters:.2f} s"),
    ]
    print_table("Plans beside kube-scheduler", figures)


def print_summary(summary, seconds):
    share = summary.certain / max(1, summary.blocked)
    figures = [
        Figure("Clusters", str(summary.clusters)),
        Figure("Answers", str(summary.answers)),
        Figure("Pods that the scheduler refused", str(summary.blocked)),
        Figure("Certain answers about those", f"{share:.1%}", "at least 95%", share >= 0.95),
        Figure("Pods that it bound, and that we said fit", str(summary.fits_confirmed)),
        at_most("False answers", summary.false_answers, 0),
        Figure("Remedies applied", str(summary.remedies_applied)),
        at_most("Remedies that failed", summary.remedies_failed, 0),
        Figure("Certain and blocked, with no remedy", str(summary.without_option)),
        Figure("Time per cluster", f"{seconds / summary.clusters:.2f} s"),
    ]
    print_table("Beside kube-scheduler", figures)
    print("\n| Reason | Answers | Uncertain | False |\n|---|---|---|---|")
    for reason, count in summary.reasons.most_common():
        uncertain, false = summary.uncertain_reasons[reason], summary.false_reasons[reason]
        print(f"| `{reason}` | {count} | {uncertain} | {false} |")
    print("\n| Action | Applied | In a remedy that failed |\n|---|---|---|")
    for action, count in summary.actions.most_common():
        print(f"| `{action}` | {count} | {summary.failed_actions[action]} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, nargs="?", help="the first seed")
    parser.add_argument("last", type=int, nargs="?", help="the last seed; by default, the first")
    parser.add_argument("--evidence", metavar="FOLDER", help="where failures are saved")
    parser.add_argument("--only", choices=("why", "plan"), help="the one command to judge")
    flags = parser.parse_args()
    chosen = SEEDS
    if flags.first is not None:
        chosen = range(flags.first, (flags.first if flags.last is None else flags.last) + 1)
    if not chosen:
        parser.error("the last seed comes before the first")
    sys.exit(main(chosen, flags.evidence, [flags.only] if flags.only else ["why", "plan"]))
