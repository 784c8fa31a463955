"""A node's PCI bus and RDMA ports, and the incidents about them, as samples."""

from collections.abc import Iterator

from gputally.metrics.catalogue import hardware as catalogue
from gputally.metrics.metric import Sample
from gputally.model.fleet import Incident, NodePart
from gputally.model.report import NodeReport


def hardware_samples(report: NodeReport) -> Iterator[Sample]:
    if count := report.card_count:
        yield catalogue.EXPECTED(count.expected, report.node)
        yield catalogue.MISSING(count.missing, report.node)
        yield catalogue.LENT_OUT(count.lent_out, report.node)
    for finding in report.node_findings:
        judgement = (finding.verdict, finding.reason, finding.fault, finding.action)
        yield catalogue.FINDING(1, report.node, finding.device, finding.port, *judgement)
    for port in report.rdma_ports:
        labels = (report.node, port.device, port.port)
        about = (port.link_layer, port.state, port.physical_state, port.pci_address)
        yield catalogue.PORT_UP(port.up, *labels)
        yield catalogue.PORT_INFO(1, *labels, *about)
        yield catalogue.PORT_RATE(port.bytes_per_second, *labels)
        for counter, metric in catalogue.COUNTERS.items():
            yield metric(port.counters.get(counter), *labels)


def node_incident_samples(incident: Incident, part: NodePart, pool: str) -> Iterator[Sample]:
    labels = (part.node, part.device, part.port)
    judgement = (incident.verdict, incident.reason, incident.fault, incident.action)
    yield catalogue.INCIDENT_INFO(1, *labels, pool, *judgement)
    for workload in incident.workloads:
        names = (workload.namespace, workload.name, workload.kind)
        yield catalogue.INCIDENT_GPUS(workload.allocated_gpus, *labels, incident.reason, *names)
