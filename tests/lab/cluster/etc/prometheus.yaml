# Twice for each collection, so that a wrong value that lasts for only one is recorded too.
global: {scrape_interval: 250ms, scrape_timeout: 250ms}
scrape_configs:
  - {job_name: exporter, static_configs: [{targets: ["10.99.0.1:9420"]}]}
  - {job_name: exporter-without-api, static_configs: [{targets: ["127.0.0.1:9422"]}]}
  - {job_name: aggregator, static_configs: [{targets: ["127.0.0.1:9421"]}]}
