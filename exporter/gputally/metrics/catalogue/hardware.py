"""Metrics of what a node has besides its listed cards: its PCI bus and its RDMA ports."""

from gputally.metrics.catalogue.health import JUDGEMENT
from gputally.metrics.metric import Section
from gputally.model.hardware import PortCounter

PORT = ("node", "device", "port")

BUS = Section("Cards on the PCI bus, and faults of the node", "node")
EXPECTED = BUS.declare(
    "node_expected_gpus",
    "NVIDIA cards on the PCI bus, less virtual functions and those kept for virtual machines.",
)
MISSING = BUS.declare(
    "node_missing_gpus", "Those of them that NVML does not list. Absent when it cannot be judged."
)
LENT_OUT = BUS.declare("node_passthrough_gpus", "Cards that are kept for virtual machines.")
FINDING = BUS.declare(
    "node_finding_info",
    "Missing cards, or an RDMA port that was up and is down or flapping.",
    *("device", "port", *JUDGEMENT),
)

RDMA = Section("InfiniBand and RoCE ports", *PORT)
PORT_UP = RDMA.declare("rdma_port_up", "1 while it is ACTIVE. A port with no cable reads 0.")
PORT_INFO = RDMA.declare(
    "rdma_port_info",
    "What it is, and its state in the kernel's words.",
    *("link_layer", "state", "physical_state", "pci_address"),
)
PORT_RATE = RDMA.declare("rdma_port_rate_bytes_per_second", "The link's rate, while it is up.")
COUNTERS = {
    counter: RDMA.declare(f"rdma_{name}_total", meaning)
    for counter, name, meaning in (
        (PortCounter.RECEIVED_BYTES, "receive_bytes", "Received. On mlx5, RDMA traffic only."),
        (PortCounter.TRANSMITTED_BYTES, "transmit_bytes", "Sent. On mlx5, RDMA traffic only."),
        (PortCounter.LINK_DOWNS, "link_downed", "Times that the link went down."),
        (PortCounter.LINK_RECOVERIES, "link_error_recoveries", "Times that the link retrained."),
        (PortCounter.SYMBOL_ERRORS, "symbol_errors", "Minor errors on the physical lanes."),
        (PortCounter.RECEIVE_ERRORS, "receive_errors", "Packets that arrived with an error."),
        (PortCounter.TRANSMIT_DISCARDS, "transmit_discards", "Outgoing packets that it dropped."),
        (PortCounter.TRANSMIT_WAIT_TICKS, "transmit_wait_ticks", "Ticks in which it had to wait."),
        (PortCounter.ACK_TIMEOUTS, "ack_timeouts", "Acknowledgements that came too late (mlx5)."),
        (PortCounter.SEQUENCE_ERRORS, "sequence_errors", "Reports of packets out of order (mlx5)."),
        (PortCounter.CONGESTION_NOTICES, "congestion_notices", "RoCE CNPs acted on (mlx5)."),
    )
}

INCIDENTS = Section("Incidents of a node", *PORT)
INCIDENT_INFO = INCIDENTS.declare(
    "node_incident_info", "Missing cards, or an RDMA port in trouble.", "pool", *JUDGEMENT
)
INCIDENT_GPUS = INCIDENTS.declare(
    "node_incident_workload_gpus",
    "All the cards of a workload that holds a GPU on the node of such a port.",
    *("reason", "namespace", "workload", "workload_kind"),
)
