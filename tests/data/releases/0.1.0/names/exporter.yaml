keys of /api/v1/node: cards cards.index cards.instances cards.instances.devices cards.instances.devices.compute_instance
  cards.instances.devices.slices cards.instances.devices.uuid cards.instances.id cards.instances.missing
  cards.instances.missing.dram_active cards.instances.missing.fp16_active cards.instances.missing.fp32_active
  cards.instances.missing.fp64_active cards.instances.missing.graphics_engine_active cards.instances.missing.sm_active
  cards.instances.missing.sm_occupancy cards.instances.missing.tensor_active cards.instances.placement
  cards.instances.profile cards.instances.readings cards.instances.readings.memory_reserved cards.instances.readings.memory_total
  cards.instances.readings.memory_used cards.instances.slices cards.mig_slices cards.minor cards.missing
  cards.missing.decoder_utilization cards.missing.dram_active cards.missing.encoder_utilization cards.missing.fabric_health
  cards.missing.fabric_state cards.missing.fabric_status cards.missing.fan_speed cards.missing.fp16_active
  cards.missing.fp32_active cards.missing.fp64_active cards.missing.graphics_engine_active cards.missing.max_operating_temperature
  cards.missing.memory_bandwidth_utilization cards.missing.memory_max_operating_temperature cards.missing.memory_temperature
  cards.missing.nvlink_crc_errors cards.missing.nvlink_packet_errors cards.missing.nvlink_receive_rate
  cards.missing.nvlink_received cards.missing.nvlink_recoveries cards.missing.nvlink_replays cards.missing.nvlink_speed
  cards.missing.nvlink_transmit_rate cards.missing.nvlink_transmitted cards.missing.nvlinks cards.missing.nvlinks_active
  cards.missing.page_retirement_pending cards.missing.pages_retired_double_bit cards.missing.pages_retired_single_bit
  cards.missing.pcie_receive_rate cards.missing.pcie_transmit_rate cards.missing.row_remap_failed cards.missing.row_remap_pending
  cards.missing.rows_remapped_correctable cards.missing.rows_remapped_uncorrectable cards.missing.shutdown_margin
  cards.missing.shutdown_temperature cards.missing.slowdown_margin cards.missing.slowdown_temperature
  cards.missing.sm_active cards.missing.sm_occupancy cards.missing.temperature_margin cards.missing.tensor_active
  cards.missing.throttled_board_limit cards.missing.throttled_reliability cards.missing.utilization cards.name
  cards.pci_bus_id cards.readings cards.readings.bar1_total cards.readings.bar1_used cards.readings.clock_event_reasons
  cards.readings.decoder_utilization cards.readings.dram_active cards.readings.ecc_corrected cards.readings.ecc_lifetime_corrected
  cards.readings.ecc_lifetime_uncorrected cards.readings.ecc_uncorrected cards.readings.encoder_utilization
  cards.readings.energy cards.readings.fabric_state cards.readings.fabric_status cards.readings.fp16_active
  cards.readings.fp32_active cards.readings.fp64_active cards.readings.graphics_clock cards.readings.graphics_engine_active
  cards.readings.max_operating_temperature cards.readings.memory_bandwidth_utilization cards.readings.memory_clock
  cards.readings.memory_max_operating_temperature cards.readings.memory_reserved cards.readings.memory_temperature
  cards.readings.memory_total cards.readings.memory_used cards.readings.nvlink_crc_errors cards.readings.nvlink_receive_rate
  cards.readings.nvlink_received cards.readings.nvlink_recoveries cards.readings.nvlink_replays cards.readings.nvlink_speed
  cards.readings.nvlink_transmit_rate cards.readings.nvlink_transmitted cards.readings.nvlinks cards.readings.nvlinks_active
  cards.readings.pcie_generation cards.readings.pcie_lanes cards.readings.pcie_max_generation cards.readings.pcie_max_lanes
  cards.readings.pcie_receive_rate cards.readings.pcie_replays cards.readings.pcie_transmit_rate cards.readings.performance_state
  cards.readings.power cards.readings.power_limit cards.readings.recovery_action cards.readings.row_remap_failed
  cards.readings.row_remap_pending cards.readings.rows_remapped_correctable cards.readings.rows_remapped_uncorrectable
  cards.readings.shutdown_margin cards.readings.shutdown_temperature cards.readings.slowdown_margin cards.readings.slowdown_temperature
  cards.readings.sm_active cards.readings.sm_clock cards.readings.sm_occupancy cards.readings.sram_threshold_exceeded
  cards.readings.temperature cards.readings.temperature_margin cards.readings.tensor_active cards.readings.throttled_hw_thermal
  cards.readings.throttled_power_brake cards.readings.throttled_power_cap cards.readings.throttled_sw_thermal
  cards.readings.throttled_sync_boost cards.readings.throttled_thermal cards.readings.utilization cards.readings.video_clock
  cards.state cards.uuid cards.virtualization driver driver.cuda_version driver.version health health.findings
  health.findings.action health.findings.fault health.findings.holder health.findings.message health.findings.reason
  health.findings.since health.findings.verdict health.uuid health.verdict health.xids health.xids_watched
  holdings holdings.allocation holdings.allocation.core_limit holdings.allocation.gpu_instances holdings.allocation.holder
  holdings.allocation.holder.container holdings.allocation.holder.namespace holdings.allocation.holder.pod
  holdings.allocation.memory_limit_bytes holdings.allocation.mode holdings.allocation.share holdings.allocation.uuid
  holdings.holder holdings.holder.container holdings.holder.namespace holdings.holder.pod holdings.last_active
  holdings.observed_since holdings.processes holdings.standing holdings.unmeasured holdings.use holdings.use.compute
  holdings.use.decoder holdings.use.encoder holdings.use.memory_bandwidth holdings.use.memory_bytes holdings.uuid
  interval_seconds node nvml_released other_devices processes processes.command processes.holder processes.holder.container
  processes.holder.namespace processes.holder.pod processes.pid processes.use processes.use.compute processes.use.decoder
  processes.use.encoder processes.use.memory_bandwidth processes.use.memory_bytes processes.uuid simulated
  sources sources.message sources.name sources.up taken_at tallies tallies.host tallies.host.compute tallies.host.decoder
  tallies.host.encoder tallies.host.memory_bandwidth tallies.host.memory_bytes tallies.offer tallies.offer.cores
  tallies.offer.memory_bytes tallies.offer.slots tallies.offered tallies.taken tallies.taken.cores tallies.taken.memory_bytes
  tallies.taken.share tallies.taken.slots tallies.unattributed tallies.unattributed.compute tallies.unattributed.memory_bytes
  tallies.uuid unreadable_annotations unresolved unresolved.cards unresolved.detail unresolved.holder
  unresolved.holder.container unresolved.holder.namespace unresolved.holder.pod unresolved.reason version
  worker_starts
keys of /api/v1/node?for=fleet: cards cards.index cards.instances cards.instances.devices cards.instances.devices.compute_instance
  cards.instances.devices.slices cards.instances.devices.uuid cards.instances.id cards.instances.missing
  cards.instances.missing.dram_active cards.instances.missing.fp16_active cards.instances.missing.fp32_active
  cards.instances.missing.fp64_active cards.instances.missing.graphics_engine_active cards.instances.missing.sm_active
  cards.instances.missing.sm_occupancy cards.instances.missing.tensor_active cards.instances.placement
  cards.instances.profile cards.instances.readings cards.instances.readings.memory_reserved cards.instances.readings.memory_total
  cards.instances.readings.memory_used cards.instances.slices cards.mig_slices cards.minor cards.name
  cards.pci_bus_id cards.readings cards.readings.clock_event_reasons cards.readings.memory_total cards.readings.memory_used
  cards.readings.nvlink_receive_rate cards.readings.nvlink_transmit_rate cards.readings.power cards.readings.sm_clock
  cards.readings.temperature cards.readings.tensor_active cards.readings.utilization cards.state cards.uuid
  cards.virtualization driver driver.cuda_version driver.version health health.findings health.findings.action
  health.findings.fault health.findings.holder health.findings.message health.findings.reason health.findings.since
  health.findings.verdict health.uuid health.verdict health.xids health.xids_watched holdings holdings.allocation
  holdings.allocation.core_limit holdings.allocation.gpu_instances holdings.allocation.holder holdings.allocation.holder.container
  holdings.allocation.holder.namespace holdings.allocation.holder.pod holdings.allocation.memory_limit_bytes
  holdings.allocation.mode holdings.allocation.share holdings.allocation.uuid holdings.holder holdings.holder.container
  holdings.holder.namespace holdings.holder.pod holdings.last_active holdings.observed_since holdings.processes
  holdings.standing holdings.unmeasured holdings.use holdings.use.compute holdings.use.decoder holdings.use.encoder
  holdings.use.memory_bandwidth holdings.use.memory_bytes holdings.uuid interval_seconds node nvml_released
  other_devices processes simulated sources sources.message sources.name sources.up taken_at tallies tallies.offered
  tallies.uuid unreadable_annotations unresolved unresolved.cards unresolved.detail unresolved.holder
  unresolved.holder.container unresolved.holder.namespace unresolved.holder.pod unresolved.reason version
  worker_starts
labels of DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS: DCGM_FI_DRIVER_VERSION Hostname UUID container device
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_DEC_UTIL: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_ENC_UTIL: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_FB_FREE: DCGM_FI_DRIVER_VERSION GPU_I_ID GPU_I_PROFILE Hostname UUID container device
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_FB_RESERVED: DCGM_FI_DRIVER_VERSION GPU_I_ID GPU_I_PROFILE Hostname UUID container
  device gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_FB_USED: DCGM_FI_DRIVER_VERSION GPU_I_ID GPU_I_PROFILE Hostname UUID container device
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_GPU_TEMP: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_GPU_UTIL: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_MEMORY_TEMP: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_MEM_CLOCK: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_MEM_COPY_UTIL: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu
  hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_PCIE_REPLAY_COUNTER: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_POWER_USAGE: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_ROW_REMAP_FAILURE: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_SM_CLOCK: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname modelName
  namespace pci_bus_id pod
labels of DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION: DCGM_FI_DRIVER_VERSION Hostname UUID container device
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS: DCGM_FI_DRIVER_VERSION Hostname UUID container device
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_VGPU_LICENSE_STATUS: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_DEV_XID_ERRORS: DCGM_FI_DRIVER_VERSION Hostname UUID container device err_code err_msg
  gpu hostname modelName namespace pci_bus_id pod
labels of DCGM_FI_PROF_DRAM_ACTIVE: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_PROF_GR_ENGINE_ACTIVE: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_PROF_PCIE_RX_BYTES: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_PROF_PCIE_TX_BYTES: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of DCGM_FI_PROF_PIPE_TENSOR_ACTIVE: DCGM_FI_DRIVER_VERSION Hostname UUID container device gpu hostname
  modelName namespace pci_bus_id pod
labels of cce_gpu_bar1_memory_total: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_bar1_memory_used: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_clock: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_decoder_utilization: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_decoder_utilization_process: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_encoder_utilization: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_encoder_utilization_process: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_graphics_clock: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_clock: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_free: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_total: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_used: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_utilization: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_memory_utilization_process: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_nvlink_bandwidth: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_nvlink_utilization_counter_rx: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_nvlink_utilization_counter_tx: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_pcie_link_bandwidth: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_pcie_throughput_rx: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_pcie_throughput_tx: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_power_usage: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_temperature: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_total_energy_consumption: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_utilization: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_utilization_process: UUID container gpu_index modelName namespace node pod
labels of cce_gpu_video_clock: UUID container gpu_index modelName namespace node pod
labels of gpu_pod_core_percentage_total: UUID container gpu_index modelName namespace node pod
labels of gpu_pod_core_percentage_used: UUID container gpu_index modelName namespace node pod
labels of gpu_pod_memory_total: UUID container gpu_index modelName namespace node pod
labels of gpu_pod_memory_used: UUID container gpu_index modelName namespace node pod
labels of gpu_schedule_policy: UUID gpu_index modelName node
labels of gputally_build_info: node version
labels of gputally_container_allocated_gpus: container gpu namespace node pod uuid
labels of gputally_container_allocation_info: container gpu mode namespace node pod uuid
labels of gputally_container_core_limit_ratio: container gpu namespace node pod uuid
labels of gputally_container_decoder_utilization_ratio: container gpu namespace node pod uuid
labels of gputally_container_encoder_utilization_ratio: container gpu namespace node pod uuid
labels of gputally_container_memory_limit_bytes: container gpu namespace node pod uuid
labels of gputally_container_memory_used_bytes: container gpu namespace node pod uuid
labels of gputally_container_unmeasured: container gpu namespace node pod reason uuid
labels of gputally_container_unresolved_allocations: container namespace node pod reason
labels of gputally_container_utilization_ratio: container gpu namespace node pod uuid
labels of gputally_cycle_duration_seconds: node
labels of gputally_gpu_allocated_ratio: gpu node uuid
labels of gputally_gpu_bar1_total_bytes: gpu node uuid
labels of gputally_gpu_bar1_used_bytes: gpu node uuid
labels of gputally_gpu_cores_allocated_ratio: gpu node uuid
labels of gputally_gpu_cores_offered_ratio: gpu node uuid
labels of gputally_gpu_decoder_utilization_ratio: gpu node uuid
labels of gputally_gpu_dram_active_ratio: gpu node uuid
labels of gputally_gpu_ecc_corrected_errors_total: gpu node uuid
labels of gputally_gpu_ecc_lifetime_corrected_errors_total: gpu node uuid
labels of gputally_gpu_ecc_lifetime_uncorrected_errors_total: gpu node uuid
labels of gputally_gpu_ecc_uncorrected_errors_total: gpu node uuid
labels of gputally_gpu_encoder_utilization_ratio: gpu node uuid
labels of gputally_gpu_energy_joules_total: gpu node uuid
labels of gputally_gpu_fabric_state: gpu node uuid
labels of gputally_gpu_fabric_status: gpu node uuid
labels of gputally_gpu_finding_info: action fault gpu node reason uuid verdict
labels of gputally_gpu_fp16_active_ratio: gpu node uuid
labels of gputally_gpu_fp32_active_ratio: gpu node uuid
labels of gputally_gpu_fp64_active_ratio: gpu node uuid
labels of gputally_gpu_graphics_clock_hertz: gpu node uuid
labels of gputally_gpu_graphics_engine_active_ratio: gpu node uuid
labels of gputally_gpu_health_info: action fault gpu node reason uuid verdict
labels of gputally_gpu_health_status: gpu node uuid verdict
labels of gputally_gpu_host_memory_used_bytes: gpu node uuid
labels of gputally_gpu_host_utilization_ratio: gpu node uuid
labels of gputally_gpu_info: cuda_version driver_version gpu minor model name node pci_bus_id uuid virtualization
labels of gputally_gpu_max_operating_temperature_celsius: gpu node uuid
labels of gputally_gpu_memory_allocated_bytes: gpu node uuid
labels of gputally_gpu_memory_bandwidth_utilization_ratio: gpu node uuid
labels of gputally_gpu_memory_clock_hertz: gpu node uuid
labels of gputally_gpu_memory_max_operating_temperature_celsius: gpu node uuid
labels of gputally_gpu_memory_offered_bytes: gpu node uuid
labels of gputally_gpu_memory_oversubscription_ratio: gpu node uuid
labels of gputally_gpu_memory_reserved_bytes: gpu node uuid
labels of gputally_gpu_memory_temperature_celsius: gpu node uuid
labels of gputally_gpu_memory_total_bytes: gpu node uuid
labels of gputally_gpu_memory_used_bytes: gpu node uuid
labels of gputally_gpu_nvlink_crc_errors_total: gpu node uuid
labels of gputally_gpu_nvlink_receive_bytes_total: gpu node uuid
labels of gputally_gpu_nvlink_recoveries_total: gpu node uuid
labels of gputally_gpu_nvlink_replays_total: gpu node uuid
labels of gputally_gpu_nvlink_transmit_bytes_total: gpu node uuid
labels of gputally_gpu_nvlinks: gpu node uuid
labels of gputally_gpu_nvlinks_active: gpu node uuid
labels of gputally_gpu_pcie_generation: gpu node uuid
labels of gputally_gpu_pcie_lanes: gpu node uuid
labels of gputally_gpu_pcie_max_generation: gpu node uuid
labels of gputally_gpu_pcie_max_lanes: gpu node uuid
labels of gputally_gpu_pcie_receive_bytes_per_second: gpu node uuid
labels of gputally_gpu_pcie_replays_total: gpu node uuid
labels of gputally_gpu_pcie_transmit_bytes_per_second: gpu node uuid
labels of gputally_gpu_performance_state: gpu node uuid
labels of gputally_gpu_power_limit_watts: gpu node uuid
labels of gputally_gpu_power_watts: gpu node uuid
labels of gputally_gpu_recovery_action: gpu node uuid
labels of gputally_gpu_remapped_rows_correctable_total: gpu node uuid
labels of gputally_gpu_remapped_rows_uncorrectable_total: gpu node uuid
labels of gputally_gpu_row_remap_failed: gpu node uuid
labels of gputally_gpu_row_remap_pending: gpu node uuid
labels of gputally_gpu_shutdown_margin_celsius: gpu node uuid
labels of gputally_gpu_shutdown_temperature_celsius: gpu node uuid
labels of gputally_gpu_slices_allocated: gpu node uuid
labels of gputally_gpu_slices_offered: gpu node uuid
labels of gputally_gpu_slowdown_margin_celsius: gpu node uuid
labels of gputally_gpu_slowdown_temperature_celsius: gpu node uuid
labels of gputally_gpu_sm_active_ratio: gpu node uuid
labels of gputally_gpu_sm_clock_hertz: gpu node uuid
labels of gputally_gpu_sm_occupancy_ratio: gpu node uuid
labels of gputally_gpu_sram_threshold_exceeded: gpu node uuid
labels of gputally_gpu_temperature_celsius: gpu node uuid
labels of gputally_gpu_temperature_margin_celsius: gpu node uuid
labels of gputally_gpu_tensor_active_ratio: gpu node uuid
labels of gputally_gpu_throttled: gpu node reason uuid
labels of gputally_gpu_throttled_seconds_total: gpu node reason uuid
labels of gputally_gpu_unattributed_memory_bytes: gpu node uuid
labels of gputally_gpu_unattributed_utilization_ratio: gpu node uuid
labels of gputally_gpu_up: gpu node uuid
labels of gputally_gpu_utilization_ratio: gpu node uuid
labels of gputally_gpu_video_clock_hertz: gpu node uuid
labels of gputally_mig_container_info: container gpu gpu_instance namespace node pod uuid
labels of gputally_mig_info: gpu gpu_instance node profile uuid
labels of gputally_mig_memory_total_bytes: gpu gpu_instance node uuid
labels of gputally_mig_memory_used_bytes: gpu gpu_instance node uuid
labels of gputally_mig_size_gpus: gpu gpu_instance node uuid
labels of gputally_nvml_released: node
labels of gputally_nvml_worker_starts_total: node
labels of gputally_process_decoder_utilization_ratio: command container gpu namespace node pid pod uuid
labels of gputally_process_encoder_utilization_ratio: command container gpu namespace node pid pod uuid
labels of gputally_process_memory_used_bytes: command container gpu namespace node pid pod uuid
labels of gputally_process_utilization_ratio: command container gpu namespace node pid pod uuid
labels of gputally_simulated: node
labels of gputally_snapshot_timestamp_seconds: node
labels of gputally_source_up: node source
labels of gputally_unreadable_annotations_total: node
labels of gputally_unresolved_allocations: node reason
labels of xgpu_device_health: UUID gpu_index modelName node
routes: / /healthz /metrics /readyz
