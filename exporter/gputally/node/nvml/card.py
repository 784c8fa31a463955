"""Reads all there is to read of one card."""

import re
import time
from contextlib import suppress
from typing import Any

import pynvml as nvml
from msgspec.structs import replace

from gputally.model.devices import Absence, Card, CardState, Reading, placeholder_uuid
from gputally.node.nvml import mig, vgpu, window
from gputally.node.nvml.calls import (
    PERCENT,
    CardDownError,
    DeviceReadings,
    DriverGoneError,
    call,
    optional,
)
from gputally.node.nvml.events import XidListener
from gputally.node.nvml.gauges import gauge_fields, read_gauges, read_pcie_throughput
from gputally.node.nvml.gpm import Gpm
from gputally.node.nvml.health_readings import health_fields, read_health_readings
from gputally.node.nvml.links import read_links
from gputally.node.nvml.messages import PROCESSES, XID_EVENTS, CardSample, Options
from gputally.node.nvml.processes import levels_by_pid, list_processes
from gputally.node.nvml.slow_gauges import SlowGauges

# Drivers before R550 cannot say that a card is a NUMA node.
_GRACE_SUPERCHIP = re.compile(r"\bG[HB]\d00\b")
_WHOLE_CARD = "card"
_RATES = {
    Reading.NVLINK_TRANSMIT_RATE: Reading.NVLINK_TRANSMITTED,
    Reading.NVLINK_RECEIVE_RATE: Reading.NVLINK_RECEIVED,
}


class CardReader:
    """Reads whichever card has this index. Only one thread may use it at a time."""

    def __init__(self, index: int, events: XidListener, driver_version: str) -> None:
        self._events = events
        self._fields = gauge_fields() + health_fields(driver_version)
        self._slow_gauges = SlowGauges()
        self._identity = Card(index, placeholder_uuid(index), CardState.UP)
        self._gpm = Gpm()
        self._read_at: float | None = None
        self._last_readings: dict[str, float] = {}
        self._keeps_freed_memory = False
        self._batches: list[window.UtilizationSamples] = []  # fetched since the last cycle

    def down(self, state: CardState) -> CardSample:
        return CardSample(self._identity.without_readings(state))

    def read(self, options: Options) -> CardSample:
        now, last = time.monotonic(), self._read_at
        self._read_at = None
        earlier, self._batches = self._batches, []
        elapsed = options.interval if last is None else now - last
        unfetched = elapsed - sum(batch.seconds for batch in earlier)
        lost = not window.is_covered([unfetched, *(batch.seconds for batch in earlier)])
        if last is None or elapsed > 3 * max(options.interval, window.SHORTEST_SECONDS):
            self._gpm.keep_only(())  # a mean across an outage is not a current reading
            self._slow_gauges.forget()
            last, self._last_readings = now - options.interval, {}
            earlier, unfetched = [], options.interval
        try:
            sample = self._read(self._open(), options, earlier, unfetched)
        except CardDownError as error:
            return self.down(error.state)
        card = _with_rates(sample.card, self._last_readings, now - last)
        self._read_at, self._last_readings = now, card.readings
        return replace(
            sample, card=card, samples_lost=lost, keeps_freed_memory=self._keeps_freed_memory
        )

    def fetch_samples(self) -> None:
        """Runs between cycles. After a failure, the next fetch covers the longer time."""
        if self._read_at is None or Reading.UTILIZATION not in self._last_readings:
            return
        fetched_until = self._read_at + sum(batch.seconds for batch in self._batches)
        with suppress(CardDownError, DriverGoneError):
            self._batches.append(window.fetch(self._open(), time.monotonic() - fetched_until))

    def close(self) -> None:
        self._gpm.keep_only(())

    def _open(self) -> Any:
        index = self._identity.index
        handle = call(nvml.nvmlDeviceGetHandleByIndex, index)
        uuid = handle if isinstance(handle, Absence) else call(nvml.nvmlDeviceGetUUID, handle)
        if isinstance(uuid, Absence):
            refused = uuid is Absence.NO_PERMISSION
            raise CardDownError(CardState.NO_PERMISSION if refused else CardState.FAILING)
        if uuid != self._identity.uuid:
            self._gpm.keep_only(())
            self._slow_gauges.forget()
            self._identity, self._last_readings = Card(index, uuid, CardState.UP), {}
        if not (self._identity.name and self._identity.pci_bus_id):
            self._identity = _describe(self._identity, handle)
            self._keeps_freed_memory = _is_numa_node(self._identity, handle)
        return handle

    def _read(
        self,
        handle: Any,
        options: Options,
        earlier: list[window.UtilizationSamples],
        seconds: float,
    ) -> CardSample:
        """`seconds` is the time since the last of the `earlier` batches was fetched."""
        since_us = window.microseconds_ago(seconds)
        device = DeviceReadings()
        device.read_fields(handle, self._fields)
        read_gauges(device, handle, since_us)
        if not device.readings and Absence.FAILED in device.missing.values():
            raise CardDownError(CardState.FAILING)
        card = self._identity
        self._slow_gauges.read(device, handle, options.interval)
        read_links(device, handle)
        read_health_readings(device, handle)
        if refusal := self._events.watch(handle, card.uuid):
            device.missing[XID_EVENTS] = refusal
        if slices := mig.mig_slices(handle):
            instances, processes = mig.read_instances(handle, slices, self._gpm, options.gpm)
            card = replace(card, mig_slices=slices, instances=instances or ())
            if instances is None:
                device.missing["mig_instances"] = Absence.FAILED
        else:
            self._gpm.keep_only([_WHOLE_CARD])
            self._gpm.read(device, handle, options.gpm, _WHOLE_CARD)
            processes = list_processes(handle, device.readings.get(Reading.MEMORY_TOTAL))
            level = device.readings.get(Reading.UTILIZATION)
            latest = window.UtilizationSamples(
                seconds,
                None if level is None else level * 100,
                levels_by_pid(handle, since_us) if processes else {},
            )
            processes = processes and window.with_utilization(processes, [*earlier, latest])
            if earlier and level is not None:
                device.put(Reading.UTILIZATION, window.card_percent([*earlier, latest]), PERCENT)
        if processes is None:
            device.missing[PROCESSES] = Absence.FAILED
        read_pcie_throughput(device, handle, options.pcie_throughput)
        if card.virtualization == "vgpu_host":
            card = replace(card, vgpus=vgpu.read_vgpus(handle, since_us))
        elif card.virtualization == "vgpu_guest":
            vgpu.read_guest_license(device, handle)
        card = replace(card, readings=device.readings, missing=device.missing)
        return CardSample(card, None if processes is None else tuple(processes))


def _with_rates(card: Card, before: dict[str, float], seconds: float) -> Card:
    readings, missing = dict(card.readings), dict(card.missing)
    for rate, counter in _RATES.items():
        if counter in before and readings.get(counter, -1) >= before[counter]:
            readings[rate] = (readings[counter] - before[counter]) / seconds
        else:
            missing[rate] = missing.get(counter, Absence.FIRST_SAMPLE)
    return replace(card, readings=readings, missing=missing)


def _is_numa_node(card: Card, handle: Any) -> bool:
    node = optional(nvml.nvmlDeviceGetNumaNodeId, handle)
    return (node is not None and node >= 0) or bool(_GRACE_SUPERCHIP.search(card.name))


def _describe(card: Card, handle: Any) -> Card:
    pci = optional(nvml.nvmlDeviceGetPciInfo, handle)
    mode = optional(nvml.nvmlDeviceGetVirtualizationMode, handle)
    return replace(
        card,
        name=optional(nvml.nvmlDeviceGetName, handle) or "",
        minor=optional(nvml.nvmlDeviceGetMinorNumber, handle),
        serial_number=optional(nvml.nvmlDeviceGetSerial, handle) or "",
        board_part_number=optional(nvml.nvmlDeviceGetBoardPartNumber, handle) or "",
        pci_bus_id=pci.busId if pci else "",
        virtualization=dict(enumerate(vgpu.VIRTUALIZATION)).get(mode, ""),
    )
