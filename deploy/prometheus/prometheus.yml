global: {scrape_interval: 15s, evaluation_interval: 30s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: assort
    static_configs: [{targets: ["assort:8080"]}]
  - job_name: clickhouse
    static_configs: [{targets: ["clickhouse-1a:9363", "clickhouse-1b:9363", "clickhouse-2a:9363", "clickhouse-2b:9363"]}]
  - job_name: node
    static_configs: [{targets: ["node-exporter:9100"]}]
