"""Checks a node's PCI bus and RDMA ports."""

from collections.abc import Iterator

from gputally.doctor.checks import Check, CheckStatus
from gputally.model.hardware import CardCount
from gputally.model.report import NodeReport
from gputally.model.text import join_names, plural

_BUS, _RDMA = "PCI bus", "RDMA ports"
_FIND_THE_CARD = (
    "If `nvidia-smi -L` on the host lists the card, start this container again. If not, look for"
    " RmInitAdapter in `dmesg`, then drain and power-cycle the node."
)
_FIND_THE_LINK = "Run `ibstat` or `rdma link` on the host. Check the cable and the switch's port."


def hardware_checks(report: NodeReport) -> Iterator[Check]:
    yield _bus(report.card_count)
    if report.rdma_ports:
        yield from _ports(report)


def _bus(count: CardCount | None) -> Check:
    if count is None:
        return Check(
            _BUS, CheckStatus.SKIPPED, "/sys, or --sys-root, does not show this node's cards"
        )
    found = plural(count.expected, "NVIDIA card")
    if count.lent_out:
        found += f", and {count.lent_out} more kept for virtual machines"
    if count.missing is None:
        return Check(_BUS, CheckStatus.SKIPPED, f"{found}; not compared, as {count.not_judged}")
    if count.missing:
        detail = f"{found}; NVML does not list {count.missing} ({'; '.join(count.evidence)})"
        return Check(_BUS, CheckStatus.FAILED, detail, _FIND_THE_CARD)
    return Check(_BUS, CheckStatus.OK, f"{found}; none is missing from NVML")


def _ports(report: NodeReport) -> Iterator[Check]:
    ports = report.rdma_ports
    faults = [finding for finding in report.node_findings if finding.device]
    for fault in faults:
        yield Check(_RDMA, CheckStatus.FAILED, fault.message, _FIND_THE_LINK)
    if unread := sorted({port.device for port in ports if port.up is None}):
        fix = "Look for the adapter's errors in `dmesg`."
        yield Check(
            _RDMA, CheckStatus.WARNING, f"the state of {join_names(unread)} cannot be read", fix
        )
    elif not faults:
        up = sum(bool(port.up) for port in ports)
        rest = "; the others are unused, switched off or virtual" if up < len(ports) else ""
        yield Check(_RDMA, CheckStatus.OK, f"{up} of {len(ports)} up{rest}")
