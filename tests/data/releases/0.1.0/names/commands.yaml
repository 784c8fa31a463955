gputally: --help --version -h aggregator capture completion demo doctor exporter generate idle pools queues
  report top why
gputally aggregator: --config --exporter --exporter-ca-file --exporter-server-name --exporter-token-file
  --from --help --interval --kubeconfig --listen --path-prefix --tls-cert --tls-key --token-file -h GPUTALLY_CONFIG
  GPUTALLY_EXPORTER GPUTALLY_EXPORTER_CA_FILE GPUTALLY_EXPORTER_SERVER_NAME GPUTALLY_EXPORTER_TOKEN_FILE
  GPUTALLY_FROM GPUTALLY_INTERVAL GPUTALLY_KUBECONFIG GPUTALLY_LISTEN GPUTALLY_PATH_PREFIX GPUTALLY_TLS_CERT
  GPUTALLY_TLS_KEY GPUTALLY_TOKEN_FILE
gputally capture: --container-log-dir --fixture --gpm --help --kernel-log --key --kubeconfig --kubelet-socket
  --no-gpm --node-name --out --pcie-throughput --proc-root -h GPUTALLY_CONTAINER_LOG_DIR GPUTALLY_FIXTURE
  GPUTALLY_GPM GPUTALLY_KERNEL_LOG GPUTALLY_KEY GPUTALLY_KUBECONFIG GPUTALLY_KUBELET_SOCKET GPUTALLY_NODE_NAME
  GPUTALLY_OUT GPUTALLY_PCIE_THROUGHPUT GPUTALLY_PROC_ROOT
gputally completion: --help -h
gputally demo: --fixture --help --listen -h GPUTALLY_FIXTURE GPUTALLY_LISTEN
gputally doctor: --config --container-log-dir --exporter --exporter-ca-file --exporter-server-name --exporter-token-file
  --fixture --gpm --help --kernel-log --kubeconfig --kubelet-socket --no-gpm --node-name --output --pcie-throughput
  --proc-root --prometheus --prometheus-ca-file --prometheus-token-file --tenant -h -o GPUTALLY_CONFIG
  GPUTALLY_CONTAINER_LOG_DIR GPUTALLY_EXPORTER GPUTALLY_EXPORTER_CA_FILE GPUTALLY_EXPORTER_SERVER_NAME
  GPUTALLY_EXPORTER_TOKEN_FILE GPUTALLY_FIXTURE GPUTALLY_GPM GPUTALLY_KERNEL_LOG GPUTALLY_KUBECONFIG GPUTALLY_KUBELET_SOCKET
  GPUTALLY_NODE_NAME GPUTALLY_OUTPUT GPUTALLY_PCIE_THROUGHPUT GPUTALLY_PROC_ROOT GPUTALLY_PROMETHEUS GPUTALLY_PROMETHEUS_CA_FILE
  GPUTALLY_PROMETHEUS_TOKEN GPUTALLY_PROMETHEUS_TOKEN_FILE GPUTALLY_TENANT
gputally exporter: --compat --config --container-log-dir --fixture --gpm --help --interval --kernel-log
  --kubeconfig --kubelet-socket --listen --no-gpm --node-name --pcie-throughput --per-process --proc-root
  --tls-cert --tls-key --token-file -h GPUTALLY_COMPAT GPUTALLY_CONFIG GPUTALLY_CONTAINER_LOG_DIR GPUTALLY_FIXTURE
  GPUTALLY_GPM GPUTALLY_INTERVAL GPUTALLY_KERNEL_LOG GPUTALLY_KUBECONFIG GPUTALLY_KUBELET_SOCKET GPUTALLY_LISTEN
  GPUTALLY_NODE_NAME GPUTALLY_PCIE_THROUGHPUT GPUTALLY_PER_PROCESS GPUTALLY_PROC_ROOT GPUTALLY_TLS_CERT
  GPUTALLY_TLS_KEY GPUTALLY_TOKEN_FILE
gputally generate: --config --help --out -h GPUTALLY_CONFIG GPUTALLY_OUT
gputally idle: --ca-file --config --from --help --kubeconfig --longer-than --name --namespace --output
  --pool --queue --reverse --scheduler --server --sort --strict --token-file -h -n -o GPUTALLY_CA_FILE
  GPUTALLY_CONFIG GPUTALLY_FROM GPUTALLY_KUBECONFIG GPUTALLY_LONGER_THAN GPUTALLY_NAME GPUTALLY_NAMESPACE
  GPUTALLY_OUTPUT GPUTALLY_POOL GPUTALLY_QUEUE GPUTALLY_REVERSE GPUTALLY_SCHEDULER GPUTALLY_SERVER GPUTALLY_SORT
  GPUTALLY_STRICT GPUTALLY_TOKEN_FILE
gputally pools: --ca-file --config --from --help --kubeconfig --label --mode --name --output --reverse
  --scheduler --server --sort --status --strict --token-file -h -l -o GPUTALLY_CA_FILE GPUTALLY_CONFIG
  GPUTALLY_FROM GPUTALLY_KUBECONFIG GPUTALLY_LABEL GPUTALLY_MODE GPUTALLY_NAME GPUTALLY_OUTPUT GPUTALLY_REVERSE
  GPUTALLY_SCHEDULER GPUTALLY_SERVER GPUTALLY_SORT GPUTALLY_STATUS GPUTALLY_STRICT GPUTALLY_TOKEN_FILE
gputally queues: --ca-file --config --from --help --kubeconfig --label --name --output --pool --reverse
  --scheduler --server --sort --status --strict --token-file --waiting -h -l -o GPUTALLY_CA_FILE GPUTALLY_CONFIG
  GPUTALLY_FROM GPUTALLY_KUBECONFIG GPUTALLY_LABEL GPUTALLY_NAME GPUTALLY_OUTPUT GPUTALLY_POOL GPUTALLY_REVERSE
  GPUTALLY_SCHEDULER GPUTALLY_SERVER GPUTALLY_SORT GPUTALLY_STATUS GPUTALLY_STRICT GPUTALLY_TOKEN_FILE
  GPUTALLY_WAITING
gputally report: --by --cluster --config --help --namespace --output --pool --prometheus --prometheus-ca-file
  --prometheus-token-file --queue --scheduler --since --tenant --timezone --until --workload --workload-kind
  -h -o GPUTALLY_BY GPUTALLY_CLUSTER GPUTALLY_CONFIG GPUTALLY_NAMESPACE GPUTALLY_OUTPUT GPUTALLY_POOL
  GPUTALLY_PROMETHEUS GPUTALLY_PROMETHEUS_CA_FILE GPUTALLY_PROMETHEUS_TOKEN GPUTALLY_PROMETHEUS_TOKEN_FILE
  GPUTALLY_QUEUE GPUTALLY_SCHEDULER GPUTALLY_SINCE GPUTALLY_TENANT GPUTALLY_TIMEZONE GPUTALLY_UNTIL GPUTALLY_WORKLOAD
  GPUTALLY_WORKLOAD_KIND
gputally top: --ca-file --config --fixture --from --help --interval --kubeconfig --local --namespace --node
  --once --output --pool --reverse --server --sort --state --strict --token-file -h -n -o GPUTALLY_CA_FILE
  GPUTALLY_CONFIG GPUTALLY_FIXTURE GPUTALLY_FROM GPUTALLY_INTERVAL GPUTALLY_KUBECONFIG GPUTALLY_LOCAL
  GPUTALLY_NAMESPACE GPUTALLY_NODE GPUTALLY_ONCE GPUTALLY_OUTPUT GPUTALLY_POOL GPUTALLY_REVERSE GPUTALLY_SERVER
  GPUTALLY_SORT GPUTALLY_STATE GPUTALLY_STRICT GPUTALLY_TOKEN_FILE
gputally why: --ca-file --config --from --help --kubeconfig --namespace --output --server --strict --token-file
  -h -n -o GPUTALLY_CA_FILE GPUTALLY_CONFIG GPUTALLY_FROM GPUTALLY_KUBECONFIG GPUTALLY_NAMESPACE GPUTALLY_OUTPUT
  GPUTALLY_SERVER GPUTALLY_STRICT GPUTALLY_TOKEN_FILE
