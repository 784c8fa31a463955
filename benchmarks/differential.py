"""`why` beside a real kube-scheduler, on random clusters whose nodes are simulated.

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

SEEDS = range(500)


def main(seeds=SEEDS, evidence_folder=None):
    if not installed():
        sys.exit("Kubernetes is not installed: `make programs` says why")
    with live_cluster() as cluster:
        judge = Judge(cluster, evidence_folder or tempfile.mkdtemp(prefix="gputally-differential-"))
        started = time.monotonic()
        for seed in seeds:
            shown = len(judge.summary.failures)
            try:
                judge.judge_seed(seed)
            except Exception as error:
                error.add_note(f"The seed was {seed}.")
                raise
            for failure in judge.summary.failures[shown:]:
                print(f"Seed {seed}: {failure}", flush=True)
        seconds = time.monotonic() - started
    print_summary(judge.summary, seconds)
    return judge.summary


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
    flags = parser.parse_args()
    chosen = SEEDS
    if flags.first is not None:
        chosen = range(flags.first, (flags.first if flags.last is None else flags.last) + 1)
    if not chosen:
        parser.error("the last seed comes before the first")
    sys.exit(bool(main(chosen, flags.evidence).failures))
