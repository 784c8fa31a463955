# The words of each runbook. NODE, GPU, UUID and the like stand for the alert's labels.
GputallyGPULost:
  fires: The card logged Xid 79, answers that it is lost, or is no longer listed.
  quiet: a node that is removed, a driver upgrade, lost access to the devices, and maintenance.
  steps:
    - Stop new pods with `kubectl cordon NODE`. The device plugin may still offer the card.
    - Tell the owners that the alert names. Their processes on this card cannot recover, and other
      ranks of the same job may wait for ever.
    - Before the reboot, keep the evidence on the node, with `nvidia-bug-report.sh` and
      `dmesg -T | grep -i -e NVRM -e AER`.
    - Run `kubectl drain NODE --ignore-daemonsets`, then power the node off and on. A warm reboot may
      not bring the card back.
    - When `nvidia-smi -L` lists UUID again, run `kubectl uncordon NODE`. If it does not, or the card is
      lost again, have its seat, riser and power cables checked, or have the cloud replace the host.
GputallyDriverUnresponsive:
  fires: A call to the card has not returned for two minutes (`health.rules.stuck`).
  quiet: start-up, a call that is only slow, and maintenance.
  steps:
    - Stop new pods with `kubectl cordon NODE`.
    - On the node, try `timeout 30 nvidia-smi -i UUID`, and look for Xid 119 or 120 with
      `dmesg -T | grep Xid`. If every card hangs, it is the driver.
    - Look for processes that cannot be killed, with `ps -eo stat,pid,comm | grep ^D`.
    - Drain the node. With one card at fault and no such process, reset it as for
      [a card that needs a reset](GputallyGPUNeedsReset.md). Otherwise reboot.
    - If it returns on several nodes, compare their driver versions with those of nodes that are well.
GputallyFabricUnhealthy:
  fires: An NVSwitch logged a fatal SXid, or the card has been outside a healthy NVLink fabric for ten
    minutes.
  quiet: boot, a fabric that recovers, and cards with no NVSwitch. A card under MIG needs no fabric.
  steps:
    - Stop new pods with `kubectl cordon NODE`. Jobs that span its cards fail or hang.
    - Read `systemctl status nvidia-fabricmanager` and `/var/log/fabricmanager.log`, or the driver pod's
      log under the GPU operator. Fabric Manager must have the driver's version.
    - Find the switch and link with `dmesg -T | grep SXid`, and each card's state with
      `nvidia-smi -q | grep -A4 Fabric`.
    - Drain the node. Stop Fabric Manager, reset all cards and switches with `nvidia-smi -r`, and start
      it again; or reboot.
    - If the same link fails again, send the output of `nvidia-bug-report.sh` to the vendor.
GputallyGPUNeedsReset:
  fires: The card's worst finding asks for a reset or a reboot. It pages if the card has failed and is
    not known to be unallocated.
  quiet: Xids replayed from the log, and Xids that follow a lost or stuck card.
  steps:
    - Run `kubectl cordon NODE`, and have the card's pods stopped. After a memory error, their owners
      should go back to a checkpoint from before it.
    - If the action is `reboot`, drain and reboot the node, and skip the next two steps.
    - Make the exporter let go with `kubectl label node NODE gputally/release-nvml=true`. Stop other
      clients too; `fuser -v /dev/nvidia*` lists them.
    - Run `nvidia-smi -r -i UUID`, then `kubectl label node NODE gputally/release-nvml-`. If the reset is
      refused, as in many virtual machines, reboot.
    - Restart the node's device plugin pod, so that it offers the card again, and uncordon. If the fault
      returns after a reset and a reboot, have the card replaced.
GputallyGPUNeedsReplacement:
  fires: A row remap failed, SRAM errors are over the driver's threshold, or too many pages are retired.
  quiet: rows that were remapped with success, however many.
  steps:
    - Run `kubectl cordon NODE`, and move the card's work today. A reset does not cure this.
    - Confirm it with `nvidia-smi -q -i UUID -d ROW_REMAPPER,ECC,PAGE_RETIREMENT`.
    - Look up the card's serial and part numbers in `gputally_gpu_board_info`.
    - Send all that and the output of `nvidia-bug-report.sh` to the vendor, who may ask
      for field diagnostics. In a cloud, report the host as faulty.
    - Uncordon the node when the new card shows as healthy.
GputallyRemapPending:
  fires: A memory row or page is marked for repair at the next reset. Running work is not harmed.
  quiet: the counts of earlier remaps.
  steps:
    - Confirm it with `nvidia-smi -q -i UUID -d ROW_REMAPPER,PAGE_RETIREMENT`.
    - Let the card's job finish, with `kubectl cordon NODE` so that no other starts.
    - Reset it as for [a card that needs a reset](GputallyGPUNeedsReset.md), and check that nothing is
      pending and no remap has failed.
GputallyContainedECC:
  fires: Xid 94, an uncorrectable memory error that stopped only the program that met it.
  quiet: corrected errors, and lifetime totals.
  steps:
    - Have the owner restart the job from its last checkpoint. Other work on the card can go on.
    - See whether a repair waits, with `nvidia-smi -q -i UUID -d ROW_REMAPPER`. If so, reset the card when
      it is free.
    - If the card has this again after the reset, ask the vendor for diagnostics.
GputallyThrottled:
  fires: Heat or the power brake lowered the clocks in six minutes of ten.
  quiet: an idle card, and the power cap.
  steps:
    - Read `nvidia-smi -q -i UUID -d PERFORMANCE,TEMPERATURE,POWER`, and compare the node's cards on the
      dashboard.
    - For `thermal_throttle` on one card, have its heat sink and airflow checked. On many, check the
      fans and the inlet temperature.
    - For `power_brake`, look for a failed power supply with `ipmitool sel list`.
    - Until it is mended, keep jobs with many GPUs off the node, as they run at their slowest card's pace.
GputallyLinkDegraded:
  fires: PCIe is below its best under load, an NVLink that was up is down, a card on a switched board has
    no NVLink up, link errors keep coming, or the fabric has limited capacity.
  quiet: idle cards, narrow slots, cards with no bridge, and one burst of errors.
  steps:
    - For PCIe, compare `LnkCap` with `LnkSta` in `lspci -vv` under load, and look for `AER` in `dmesg`.
    - For NVLink, find the link with `nvidia-smi nvlink -s -i UUID`, and its errors with `-e`.
    - For `nvlinks_inactive`, keep jobs that span cards off this node, since this card reaches its peers
      over PCIe or not at all. Fabric Manager's log says whether it left the card out.
    - Drain and reboot the node when you can, which trains the links again.
    - If it stays, have the card, riser or bridge reseated or replaced.
GputallyGPUDegraded:
  fires: A finding that has no alert of its own, such as Xid 92 or an Xid that gputally does not know.
  quiet: findings that leave the card healthy.
  steps:
    - Read the card's findings on the exporter's `/` page, and the lines of `dmesg -T | grep Xid`.
    - Look the code up in NVIDIA's Xid catalog. If the action is `restart_job`, tell the owner.
    - If it keeps coming on one card, reset that card. If it is harmless for you, or worse than gputally
      thinks, say so under `health.rules`.
GputallyGPUWithheld:
  fires: The node has fewer allocatable cards than physical ones.
  quiet: a restart of the device plugin, MIG slices outside every instance, and maintenance.
  steps:
    - Find the card and its latest Xids at the aggregator's `/api/v1/incidents`.
    - Read the log of the node's device plugin pod. It withdraws a card after most Xids, harmless ones
      too, and does not take it back.
    - If the card needs a reset, do that first. Then delete the plugin's pod.
    - Check that Allocatable equals Capacity in `kubectl describe node NODE`.
GputallyUnallocatedUse:
  fires: A container runs on a card that it was not given.
  quiet: the MPS server, init containers, and processes in no pod.
  steps:
    - Read `kubectl get pod -n NAMESPACE POD -o yaml`. Look for `privileged`, a mount of `/dev`, or
      `NVIDIA_VISIBLE_DEVICES`, which CUDA images set to `all`.
    - For `no_allocation`, have the owner request a GPU. For `other_card`, have them drop the setting
      that shows the pod every card.
    - To prevent it, have the device plugin pass devices by volume mounts or CDI, and the container
      toolkit ignore that variable in unprivileged containers.
GputallyLicenseExpiring:
  fires: A vGPU's licence ends soon. A guest renews its lease long before that, so renewal is failing.
  quiet: permanent licences, and leases that are renewed.
  steps:
    - In the guest, read `nvidia-smi -q | grep -i license` and `journalctl -u nvidia-gridd`.
    - Check that the guest reaches the licence server, that its clock is right, and that the server's
      entitlement has not ended.
    - Renew the token in `/etc/nvidia/ClientConfigToken` if it has expired, and run
      `systemctl restart nvidia-gridd`.
GputallyUnlicensed:
  fires: A vGPU holds no licence.
  quiet: a guest that has just started, and cards that need none.
  steps:
    - In the guest, read `journalctl -u nvidia-gridd` for the server's answer.
    - Check the token in `/etc/nvidia/ClientConfigToken`, `FeatureType` in `/etc/nvidia/gridd.conf`, and
      that the server has licences left.
    - Run `systemctl restart nvidia-gridd`, and confirm with `nvidia-smi -q | grep -i license`.
GputallyApplicationXid:
  fires: An Xid whose cure is to restart the program, such as 13 or 31. Errors of the copy and video
    engines, and Xid 80, count too, although the card or its driver can also cause them.
  quiet: Xid 43 or 45 alone. A shared card's other tenants are never named.
  steps:
    - Look for a CUDA error, such as an illegal memory access, in the logs of the workload's pods
      (`kubectl logs --previous`), and restart the job.
    - Find the kernel at fault with `CUDA_LAUNCH_BLOCKING=1` or `compute-sanitizer`.
    - If unrelated programs fail on this one card, ask the operators to test it. If the alert names no
      owner, the PID in `dmesg -T | grep Xid` may.
GputallySuspectedHang:
  fires: Most of a workload's cards read fully busy at low, flat power. This is a suspicion.
  quiet: warm-up, pauses shorter than `suspicion.hang_seconds`, and Deployments.
  steps:
    - See whether its log or its checkpoints still advance. If so, silence this alert.
    - Read the evidence at the aggregator's `/api/v1/incidents`. Ranks at 0% are the suspects.
    - Take their stacks with `py-spy dump --pid PID`, and look for NCCL timeouts in their logs.
    - Restart the job from a checkpoint, with a timeout on collectives so that it fails next time.
GputallySuspectedStraggler:
  fires: One working card's clock stays below its peers', and it is throttled or has a link fault. This
    is a suspicion.
  quiet: ranks that are only less busy, as pipeline stages are.
  steps:
    - Compare the ranks' clocks on the dashboard, and the job's step time before and since.
    - If the job has slowed, restart it from a checkpoint away from that node.
    - Give the operators the card's UUID, for [its heat](GputallyThrottled.md) or
      [its links](GputallyLinkDegraded.md).
GputallyAllocatedIdle:
  fires: A workload's cards are `idle` in the ledger.
  quiet: cards whose use cannot be measured, video work, and the kinds in `monitoring.standby_kinds`.
  steps:
    - Run `gputally idle` for how long, at what cost, and who waits.
    - If the work is over, save it and delete the workload. If it should be running, read its log for a
      stalled download or a worker that died.
    - If it needs a GPU only now and then, ask for a share of one. For a queue that is meant to stand by,
      turn this alert off.
GputallyIdleWhileOthersWait:
  fires: A workload's cards are idle, and waiting work of another queue could start on them.
  quiet: waiting work that would not fit, that has no quota for them, that something else holds back
    too, or whose reason is not certain.
  steps:
    - Run `gputally idle` to see which workloads would start.
    - Stop the idle workload, or scale it down.
    - If this is frequent, let the other queue reclaim, with `reclaimWithinCohort` in Kueue or
      `reclaimable` in Volcano.
GputallyVGPUNearMemoryLimit:
  fires: A container with part of a card uses nearly all the GPU memory that it was given.
  quiet: whole cards, shares with no limit, and short peaks.
  steps:
    - Look at its memory on the dashboard. A flat line is a framework that reserves ahead; a rising one
      will end in an out-of-memory error.
    - Lower the batch size or the cache, or ask for more memory or a larger MIG profile.
    - For a queue whose programs fill their share on purpose, turn this alert off.
GputallyWorkloadCannotRun:
  fires: A GPU workload names a missing queue, exceeds its queue's limit, matches no node, would not
    fit its nodes if they were empty, or has its pods refused.
  quiet: work that waits its turn, suspended work, work with no GPUs, and work whose reason is not
    certain.
  steps:
    - Run `gputally why NAMESPACE/WORKLOAD`, which gives the numbers and a remedy.
    - For `queue_missing`, correct the queue's name. For `no_matching_node`, correct the selector or the
      tolerations. For `exceeds_quota` or `exceeds_capacity`, ask for less. Then submit again.
    - For `refused`, the answer quotes the LimitRange, quota or webhook that turns its pods away. Change
      the pod template to meet it, or ask the operators if the webhook is down.
    - If the request is right, ask the operators for quota or nodes. gputally does not know of nodes that
      an autoscaler could add.
GputallyWorkloadStalled:
  fires: A GPU workload is held by a gate, lacks a volume, or has been looked at by no scheduler. Free
    GPUs would not start it.
  quiet: Kueue's own gates, admission checks, suspended work, and work with no GPUs.
  steps:
    - Run `gputally why NAMESPACE/WORKLOAD`, which names the gate, the claim or the scheduler.
    - For `gated`, read the log of the controller that owns the gate. Remove the gate by hand only if
      that controller is gone for good.
    - For `volume_unavailable`, run `kubectl describe pvc CLAIM -n NAMESPACE`. Create a claim that is
      missing, mend its provisioner, or use one that the GPU nodes can mount.
    - For `not_picked_up`, check the spelling of `schedulerName`, and that the scheduler or the queue's
      controller runs.
    - For a queue whose work is gated for long on purpose, turn this alert off.
GputallyStuckPodsHoldGPUs:
  fires: A pod holds GPUs although it cannot start (`cannot_start`), or although its grace period ended
    over five minutes ago (`terminating`).
  quiet: a pod that is pulling its image or running an init container, a fault that clears in time, and
    a crashing container beside running ones that have the GPUs.
  steps:
    - Run `gputally stuck -n NAMESPACE`, which gives the kubelet's reason for each pod.
    - For `cannot_start`, mend the image, Secret, volume or program, or delete the workload. Its GPUs
      serve nobody until then.
    - For `terminating`, see whether the node is ready and whether the pod has finalizers. A process
      that hangs in the GPU driver needs a reboot of the node.
    - Force the deletion only when its processes are gone, or the next pod gets a card that is in use.
GputallyAdmittedButUnplaced:
  fires: A queue has admitted a GPU workload whose pods have no node, or that has no pods.
  quiet: work that is not admitted, and pods that find a node in time.
  steps:
    - Run `gputally why NAMESPACE/WORKLOAD`. With no workload named, look for `holds_quota` with no pods
      at the aggregator's `/api/v1/workloads`.
    - With no pods, read the job's events for a refusal by a ResourceQuota or a webhook, and delete a
      Workload or PodGroup that is left over.
    - If quota promises more than the nodes can hold, mend the nodes or lower the quota.
    - In Kueue, `waitForPodsReady` gives such quota back, and topology-aware scheduling avoids it.
GputallyTeamIdle:
  fires: The idle cards of a team's workloads add up to the threshold. A workload whose pods are of
    several teams counts in full for each.
  quiet: cards whose use cannot be measured, the kinds in `monitoring.standby_kinds`, work that has no
    team, and teams past the dimension's `max_values`.
  steps:
    - Run `gputally usage --by workload --where team=NAME`, with the alert's `dimension` and `team`, to
      see which workloads they are.
    - Delete those whose work is over. Idle cards are charged like busy ones.
    - If one should be running, read its log for a stalled download or a worker that died.
GputallyTeamWaiting:
  fires: Some of a team's work has been waiting for GPUs the whole time, though it need not be the
    same workload.
  quiet: work that has failed or has a node and cannot start, work that has no team, and teams past the
    dimension's `max_values`.
  steps:
    - Run `gputally usage --by workload --where team=NAME`, with the alert's `dimension` and `team`, to
      see which workloads wait.
    - Run `gputally why NAMESPACE/NAME` for the reason of each.
    - If your teams always have a backlog, raise the threshold or turn this alert off.
GputallyPoolNotReady:
  fires: One of a degraded pool's conditions does not hold.
  quiet: a pool that is preparing, which has no nodes or only new ones at fault.
  steps:
    - Run `gputally pools -o json`. The condition's message names the nodes.
    - For `NodesReady`, read `kubectl describe node NODE`. For `CardsAdvertised`, see
      [withheld GPUs](GputallyGPUWithheld.md) and [missing ones](GputallyGPUMissing.md).
      For `ExportersReporting`, see
      [a missing exporter](GputallyExporterMissing.md).
    - For `GpusUsable`, cordon the node, since pods are still sent to it, and run `nvidia-smi` there.
    - For `DriverVersionsAgree`, finish or undo the upgrade. For `SchedulerLabelsMatch`, correct the
      nodes' labels or the queues' flavors.
GputallyGuaranteesExceedCapacity:
  fires: The guarantees of the queues that use a pool add up to more than its healthy cards.
  quiet: limits above capacity, which borrowing needs.
  steps:
    - Run `gputally pools -o json`. The message of `GuaranteesFit` has both numbers.
    - If cards are unhealthy or nodes are gone, bring them back.
    - Otherwise lower the guarantees that `gputally queues` lists, and leave some cards spare. For a pool
      that an autoscaler shrinks, turn this alert off.
GputallyQueueBelowGuarantee:
  fires: A queue holds less than its guarantee in every flavor, and has waiting work that would fit in
    the difference.
  quiet: a queue with nothing waiting, work too large for what is left of the guarantee, and work that
    is held, stalled or can never run.
  steps:
    - Run `gputally queues` to see who has borrowed, and `gputally why` on the first workload in line. If
      the answer is not certain, read the scheduler's own words before you take GPUs from anyone.
    - For `nodes_unavailable`, bring the nodes back. For a reason that is not a lack of GPUs, see
      [work beside free GPUs](GputallyStarvedWithFreeGPUs.md).
    - For `waiting_for_gpus`, if others hold its GPUs, let it reclaim them,
      with `reclaimWithinCohort` in Kueue, or in Volcano
      with the `reclaim` action and `reclaimable` queues.
    - If it lacks CPU or memory quota, raise that. If the cards are not there, see
      [guarantees above capacity](GputallyGuaranteesExceedCapacity.md).
GputallyStarvedWithFreeGPUs:
  fires: A queue's work waits for quota, order or a fit, while a pool that it can use has free or
    stranded cards.
  quiet: free cards in other pools, too few free cards, and work that is held, stalled or can never run.
  steps:
    - Read the reasons on the dashboard, and run `gputally why` on the first workload in line.
    - For `waiting_for_quota` or `preempted`, raise the limit or let the queue borrow. For
      `behind_head_of_line`, deal with the head, or use `BestEffortFIFO`.
    - For `placement_rules`, have the owner loosen the affinity, spread or host port that the answer
      names. For `unknown`, read the scheduler's own words in the answer.
    - For `fragmented` or `host_resources`, move small pods together, and keep CPU work off GPU nodes.
    - For a queue that is capped on purpose, turn this alert off.
GputallyPreemptionChurn:
  fires: Kueue has preempted a queue's workloads many times in the last hour.
  quiet: other evictions, and those from before the aggregator started.
  steps:
    - See who preempts, with `kubectl get events -A --field-selector reason=Preempted`.
    - If borrowed GPUs are taken back, lower the queue's `borrowingLimit` or raise its quota.
    - If its own work preempts it, review the priority classes. Have jobs write checkpoints, so that a
      preemption loses little.
GputallyExporterMissing:
  fires: Prometheus or the aggregator gets nothing from a GPU node's exporter. With no aggregator, any
    exporter target that is down.
  quiet: a node that is scaled down, a rollout, and a node that the vendor's own exporter measures.
  steps:
    - Look for its pod with `kubectl get pods -A -o wide --field-selector spec.nodeName=NODE`. If there
      is none, compare the DaemonSet's selector and tolerations with the node.
    - Read the pod's log, Prometheus's targets page, and `exporter_message` at the aggregator's
      `/api/v1/nodes`.
    - If it runs, check network policies for its port, that `--node-name` is the node's name, and that
      `monitoring.exporter_selector` matches its series.
    - If the node has dcgm-exporter, npu-exporter or AMD's exporter in place of gputally's, run
      `gputally doctor cluster` in the aggregator's pod.
GputallyTelemetryStale:
  fires: An exporter answers scrapes, but its last collection is old.
  quiet: a node that is scaled down, and an old pod beside a new one.
  steps:
    - Compare the node's clock with Prometheus's, with `timedatectl`. One that is behind looks the same.
    - Read the exporter's log and its `/healthz`, and see whether its CPU is throttled.
    - Delete its pod, and give the DaemonSet a liveness probe on `/healthz` if it has none.
GputallyAggregatorMissing:
  fires: No aggregator replica can be scraped. Card alerts go on.
  quiet: the loss of one replica while another answers.
  steps:
    - Read the aggregator's pod events and its log, with `kubectl logs --previous`. A bad configuration
      file stops it at start-up.
    - If it runs, look for it on Prometheus's targets page, and check that
      `monitoring.aggregator_selector` matches its `up` series.
    - If you run exporters alone, turn this alert off.
GputallyAggregatorStale:
  fires: Aggregators answer, and none has a ledger.
  quiet: start-up, and one replica that lags.
  steps:
    - Read the aggregator's `/readyz`, which gives the cause.
    - For a refusal, check its rights with
      `kubectl auth can-i watch pods -A --as system:serviceaccount:NAMESPACE:ACCOUNT`.
    - Otherwise check the API server and network policies. If `/healthz` fails too, delete its pod.
GputallySourceDown:
  fires: A GPU node's exporter, or every aggregator replica, cannot read one of its inputs.
  quiet: the kernel log, maintenance, the driver of a node whose cards are all in virtual machines,
    and hosts that are not GPU nodes of the cluster.
  steps:
    - Open that server's `/` page, which gives each source's error.
    - For `nvml`, run `nvidia-smi` on the node; a driver upgrade may need a reboot. For `kubelet`, check
      the mount of the socket's directory. For `processes`, check `hostPID`.
    - For `config`, correct the line that the error names. For any other, check the service account's
      rights to that API group.
GputallyLabelsRenamed:
  fires: Series have `exported_namespace`, `exported_pod` or the like, so their own labels name
    gputally's pod.
  quiet: target labels that clash with none of gputally's.
  steps:
    - "Set `honor_labels: true` on that scrape job, or `honorLabels: true` on its ServiceMonitor or
      PodMonitor."
    - Check that the Prometheus resource does not set `overrideHonorLabels`.
    - Confirm that `gputally_container_allocated_gpus` names your workloads' pods. Earlier history keeps
      the wrong labels.
GputallyGPUMissing:
  fires: The PCI bus has an NVIDIA card that NVML does not list, as after `RmInitAdapter failed`.
  quiet: cards kept for virtual machines, virtual functions, a container that was given only some
    cards, a driver that is starting or does not answer, and maintenance.
  steps:
    - Find the card's address at the aggregator's `/api/v1/incidents`, or with `gputally doctor node`.
    - On the host, compare `nvidia-smi -L` with `lspci -d 10de:`. If the host lists every card, the
      exporter started before one of them did. Delete its pod, and the device plugin's.
    - Otherwise keep the evidence, with `nvidia-bug-report.sh` and
      `dmesg -T | grep -e RmInitAdapter -e NVRM`.
    - Run `kubectl drain NODE --ignore-daemonsets`, then power the node off and on.
    - If the card is still missing, have its seat and power cables checked, or have the cloud replace
      the host. If it is kept from the driver on purpose, bind it to `vfio-pci` or `pci-stub`.
GputallyRDMAPortDown:
  fires: An InfiniBand or RoCE port that was up is down, or has lost its link within the last ten
    minutes (`health.port_flap_hold_seconds`). There is an alert for each workload that holds a GPU on
    the node.
  quiet: a port that was never cabled, a RoCE interface that is switched off or moves to a pod, a
    virtual function, and an adapter that was given to a pod or
    a virtual machine.
  steps:
    - Find the port on the node's dashboard, or with `gputally top --node NODE`.
    - If many nodes fire together, look at their switch and the subnet manager first. A port in `INIT`
      has a link, and no subnet manager has configured it.
    - Stop new multi-node jobs with `kubectl cordon NODE`. Tell the owners that the alert names, whose
      collective operations may have timed out or may wait for ever.
    - On the node, run `ibstat` or `rdma link`, and `dmesg -T | grep -i -e mlx5 -e link`. On NVIDIA's
      adapters, `mlxlink -d DEVICE -m -c` shows the transceiver and the bit errors.
    - Reseat or replace the cable and its transceivers. Run `kubectl uncordon NODE` once the port has
      stayed up under load.
    - If the port was unplugged for good, reboot the node, which clears the counters that show it was
      once up.
