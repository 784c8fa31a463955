columns of /report?since=2026-03-01T23:00&until=2026-03-02T00:10&csv=: active_gpu_hours allocated_gpu_hours
  busy_gpu_hours capacity_cost cluster cost coverage energy_kwh free_gpu_hours idle_gpu_hours ledger measured_gpu_hours
  pool priced_gpu_hours since stranded_gpu_hours unavailable_gpu_hours unhealthy_gpu_hours unmeasured_gpu_hours
  until
report --by namespace -o csv: active_gpu_hours allocated_gpu_hours busy_gpu_hours capacity_cost cluster
  complete cost coverage currency energy_kwh idle_gpu_hours measured_gpu_hours namespace priced_gpu_hours
  simulated since unhealthy_gpu_hours unmeasured_gpu_hours until
report --by namespace -o json: by coverage coverage.east currency filters gaps gaps.cluster gaps.seconds
  gaps.since gaps.until notes rows rows.allocated_gpu_hours rows.busy_gpu_hours rows.capacity_cost rows.capacity_priced
  rows.cluster rows.cost rows.energy_kwh rows.gpu_hours rows.gpu_hours.active rows.gpu_hours.idle rows.gpu_hours.unhealthy
  rows.gpu_hours.unmeasured rows.labels rows.labels.namespace rows.measured_gpu_hours rows.priced_gpu_hours
  simulated since timelines timelines.buckets timelines.buckets.coverage timelines.buckets.gpu_hours timelines.buckets.gpu_hours.active
  timelines.buckets.gpu_hours.idle timelines.buckets.gpu_hours.unhealthy timelines.buckets.gpu_hours.unmeasured
  timelines.buckets.since timelines.buckets.until timelines.cluster timelines.scheduler timezone totals
  totals.allocated_gpu_hours totals.busy_gpu_hours totals.capacity_cost totals.capacity_priced totals.cluster
  totals.cost totals.energy_kwh totals.gpu_hours totals.gpu_hours.active totals.gpu_hours.idle totals.gpu_hours.unhealthy
  totals.gpu_hours.unmeasured totals.measured_gpu_hours totals.priced_gpu_hours totals.scheduler until
  version warnings
report --by pool -o csv: active_gpu_hours allocated_gpu_hours busy_gpu_hours capacity_cost cluster complete
  cost coverage currency energy_kwh free_gpu_hours idle_gpu_hours measured_gpu_hours pool priced_gpu_hours
  simulated since stranded_gpu_hours unavailable_gpu_hours unhealthy_gpu_hours unmeasured_gpu_hours until
report --by pool -o json: by coverage coverage.east currency filters gaps gaps.cluster gaps.seconds gaps.since
  gaps.until notes rows rows.allocated_gpu_hours rows.busy_gpu_hours rows.capacity_cost rows.capacity_priced
  rows.cluster rows.cost rows.energy_kwh rows.gpu_hours rows.gpu_hours.active rows.gpu_hours.free rows.gpu_hours.idle
  rows.gpu_hours.stranded rows.gpu_hours.unavailable rows.gpu_hours.unhealthy rows.gpu_hours.unmeasured
  rows.labels rows.labels.pool rows.measured_gpu_hours rows.priced_gpu_hours simulated since timelines
  timelines.buckets timelines.buckets.coverage timelines.buckets.gpu_hours timelines.buckets.gpu_hours.active
  timelines.buckets.gpu_hours.free timelines.buckets.gpu_hours.idle timelines.buckets.gpu_hours.stranded
  timelines.buckets.gpu_hours.unavailable timelines.buckets.gpu_hours.unhealthy timelines.buckets.gpu_hours.unmeasured
  timelines.buckets.since timelines.buckets.until timelines.cluster timelines.scheduler timezone totals
  totals.allocated_gpu_hours totals.busy_gpu_hours totals.capacity_cost totals.capacity_priced totals.cluster
  totals.cost totals.energy_kwh totals.gpu_hours totals.gpu_hours.active totals.gpu_hours.free totals.gpu_hours.idle
  totals.gpu_hours.stranded totals.gpu_hours.unavailable totals.gpu_hours.unhealthy totals.gpu_hours.unmeasured
  totals.measured_gpu_hours totals.priced_gpu_hours totals.scheduler until version warnings
report --by queue -o csv: active_gpu_hours allocated_gpu_hours busy_gpu_hours capacity_cost cluster complete
  cost coverage currency energy_kwh idle_gpu_hours measured_gpu_hours priced_gpu_hours queue scheduler
  simulated since unhealthy_gpu_hours unmeasured_gpu_hours until
report --by queue -o json: by coverage coverage.east currency filters gaps gaps.cluster gaps.seconds gaps.since
  gaps.until notes rows rows.allocated_gpu_hours rows.busy_gpu_hours rows.capacity_cost rows.capacity_priced
  rows.cluster rows.cost rows.energy_kwh rows.gpu_hours rows.gpu_hours.active rows.gpu_hours.idle rows.gpu_hours.unhealthy
  rows.gpu_hours.unmeasured rows.labels rows.labels.queue rows.labels.scheduler rows.measured_gpu_hours
  rows.priced_gpu_hours simulated since timelines timelines.buckets timelines.buckets.coverage timelines.buckets.gpu_hours
  timelines.buckets.gpu_hours.active timelines.buckets.gpu_hours.idle timelines.buckets.gpu_hours.unhealthy
  timelines.buckets.gpu_hours.unmeasured timelines.buckets.since timelines.buckets.until timelines.cluster
  timelines.scheduler timezone totals totals.allocated_gpu_hours totals.busy_gpu_hours totals.capacity_cost
  totals.capacity_priced totals.cluster totals.cost totals.energy_kwh totals.gpu_hours totals.gpu_hours.active
  totals.gpu_hours.idle totals.gpu_hours.unhealthy totals.gpu_hours.unmeasured totals.measured_gpu_hours
  totals.priced_gpu_hours totals.scheduler until version warnings
report --by workload -o csv: active_gpu_hours allocated_gpu_hours busy_gpu_hours capacity_cost cluster
  complete cost coverage currency energy_kwh idle_gpu_hours measured_gpu_hours namespace priced_gpu_hours
  simulated since unhealthy_gpu_hours unmeasured_gpu_hours until workload workload_kind
report --by workload -o json: by coverage coverage.east currency filters gaps gaps.cluster gaps.seconds
  gaps.since gaps.until notes rows rows.allocated_gpu_hours rows.busy_gpu_hours rows.capacity_cost rows.capacity_priced
  rows.cluster rows.cost rows.energy_kwh rows.gpu_hours rows.gpu_hours.active rows.gpu_hours.idle rows.gpu_hours.unhealthy
  rows.gpu_hours.unmeasured rows.labels rows.labels.namespace rows.labels.workload rows.labels.workload_kind
  rows.measured_gpu_hours rows.priced_gpu_hours simulated since timelines timelines.buckets timelines.buckets.coverage
  timelines.buckets.gpu_hours timelines.buckets.gpu_hours.active timelines.buckets.gpu_hours.idle timelines.buckets.gpu_hours.unhealthy
  timelines.buckets.gpu_hours.unmeasured timelines.buckets.since timelines.buckets.until timelines.cluster
  timelines.scheduler timezone totals totals.allocated_gpu_hours totals.busy_gpu_hours totals.capacity_cost
  totals.capacity_priced totals.cluster totals.cost totals.energy_kwh totals.gpu_hours totals.gpu_hours.active
  totals.gpu_hours.idle totals.gpu_hours.unhealthy totals.gpu_hours.unmeasured totals.measured_gpu_hours
  totals.priced_gpu_hours totals.scheduler until version warnings
