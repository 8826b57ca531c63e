# Each alert is quiet while all is well, and fires after a fault that begins at minute 11.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="assort"}', values: 1+0x10 0+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortDown}
      - eval_time: 40m
        alertname: AssortDown
        exp_alerts:
          - exp_labels: {job: assort, severity: critical}
            exp_annotations: {summary: "assort does not answer. Read its log, and run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_engine_up{engine="clickhouse"}', values: 1+0x10 0+0x90}
      - {series: 'assort_engine_up{engine="search"}', values: 0+0x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortStoreDown}
      - eval_time: 40m
        alertname: AssortStoreDown
        exp_alerts:
          - exp_labels: {engine: clickhouse, severity: critical}
            exp_annotations: {summary: "ClickHouse or the metadata store does not answer. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_engine_up{engine="search"}', values: 1+0x10 0+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortSearchDown}
      - eval_time: 40m
        alertname: AssortSearchDown
        exp_alerts:
          - exp_labels: {engine: search, severity: warning}
            exp_annotations: {summary: "The search engine does not answer, and ClickHouse does its work. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_last_build_state{state="held"}', values: 0+0x10 1+0x90}
      - {series: 'assort_last_build_state{state="published"}', values: 1+0x10 0+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortBuildNotPublished}
      - eval_time: 40m
        alertname: AssortBuildNotPublished
        exp_alerts:
          - exp_labels: {state: held, severity: warning}
            exp_annotations: {summary: "The newest build failed or is held. assort builds says why."}
  - interval: 1m
    input_series:
      - {series: 'assort_last_build_start_timestamp_seconds', values: -13700+0x100}
      - {series: 'assort_last_build_state{state="running"}', values: 1+0x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortBuildSlow}
      - eval_time: 40m
        alertname: AssortBuildSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A build has run for over four hours. assort builds shows its stage."}
  - interval: 1m
    input_series:
      - {series: 'assort_serving_day_timestamp_seconds', values: -128900+0x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortStaleDay}
      - eval_time: 40m
        alertname: AssortStaleDay
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "It is past noon, and an earlier day is still served. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_build_repairs{engine="search"}', values: 0+0x10 2+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortBuildRepaired}
      - eval_time: 40m
        alertname: AssortBuildRepaired
        exp_alerts:
          - exp_labels: {engine: search, severity: warning}
            exp_annotations: {summary: "An engine lost or doubled rows in the last build, and was repaired. Look at its log and disks."}
  - interval: 1m
    input_series:
      - {series: 'assort_build_flagged_pools', values: 0+0x10 1+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortPoolsFlagged}
      - eval_time: 40m
        alertname: AssortPoolsFlagged
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Pools kept their last good members in the last build. Its warnings say why."}
  - interval: 1m
    input_series:
      - {series: 'assort_http_request_duration_seconds_count{status="500", route="/api/v1/select"}', values: 0+0x10 10+10x90}
      - {series: 'assort_http_request_duration_seconds_count{status="200", route="/api/v1/select"}', values: 0+100x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortErrors}
      - eval_time: 40m
        alertname: AssortErrors
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Over 2% of requests fail. Read the log, and run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_lane_refused_total{lane="heavy"}', values: 0+0x10 1+1x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortQueriesRefused}
      - eval_time: 40m
        alertname: AssortQueriesRefused
        exp_alerts:
          - exp_labels: {lane: heavy, severity: warning}
            exp_annotations: {summary: "A lane is full, and refuses queries. Run assort advise, or raise the limits under queries."}
  - interval: 1m
    input_series:
      - {series: 'assort_live_engine_lag_seconds{engine="search"}', values: 1+0x10 400+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortLiveLag}
      - eval_time: 40m
        alertname: AssortLiveLag
        exp_alerts:
          - exp_labels: {engine: search, severity: warning}
            exp_annotations: {summary: "An engine does not keep up with live updates. Answers stay exact, but slower."}
  - interval: 1m
    input_series:
      - {series: 'assort_live_kafka_failing', values: 0+0x100}
      - {series: 'assort_streams_failing', values: 0+0x10 1+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortUpdatesNotRead}
      - eval_time: 40m
        alertname: AssortUpdatesNotRead
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A topic or a stream is failing, so live tags go stale. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_live_kafka_behind_records', values: 10+0x10 200000+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortKafkaBehind}
      - eval_time: 40m
        alertname: AssortKafkaBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over 100,000 records wait in Kafka."}
  - interval: 1m
    input_series:
      - {series: 'assort_data_free_bytes', values: 50000000000+0x10 1000000000+0x90}
      - {series: 'assort_data_size_bytes', values: 100000000000+0x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortDiskLow}
      - eval_time: 40m
        alertname: AssortDiskLow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The disk of the data folder is nearly full. Free some space, or keep less."}
  - interval: 1m
    input_series:
      - {series: 'assort_clickhouse_node_up{name="east", shard="1", replica="2"}', values: 1+0x10 0+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortClickHouseNodeDown}
      - eval_time: 40m
        alertname: AssortClickHouseNodeDown
        exp_alerts:
          - exp_labels: {name: east, shard: "1", replica: "2", severity: warning}
            exp_annotations: {summary: "A ClickHouse server does not answer. assort clusters names it."}
  - interval: 1m
    input_series:
      - {series: 'assort_clickhouse_node_behind{name="east", shard="1", replica="2"}', values: 0+0x10 1+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortClickHouseNodeBehind}
      - eval_time: 40m
        alertname: AssortClickHouseNodeBehind
        exp_alerts:
          - exp_labels: {name: east, shard: "1", replica: "2", severity: warning}
            exp_annotations: {summary: "A ClickHouse server has not been given its copy of the served build. Read assort's log."}
  - interval: 1m
    input_series:
      - {series: 'assort_clickhouse_cluster_ready{name="west"}', values: 1+0x10 0+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortClickHouseClusterOut}
      - eval_time: 40m
        alertname: AssortClickHouseClusterOut
        exp_alerts:
          - exp_labels: {name: west, severity: warning}
            exp_annotations: {summary: "A ClickHouse cluster has lost a shard, or lacks the served build. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_clickhouse_unserved_total', values: 0+0x10 5+5x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortClickHouseUnserved}
      - eval_time: 40m
        alertname: AssortClickHouseUnserved
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No ClickHouse cluster can read all the products, so queries fail. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_clickhouse_copies_behind', values: 0+0x10 1+0x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortClickHouseCopyBehind}
      - eval_time: 40m
        alertname: AssortClickHouseCopyBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A ClickHouse server has missed events or stream rows, and has not been caught up. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_server_leading{job="assort", instance="a"}', values: 1+0x10 0+0x90}
      - {series: 'assort_server_leading{job="assort", instance="b"}', values: 0+0x100}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortNoLeader}
      - eval_time: 40m
        alertname: AssortNoLeader
        exp_alerts:
          - exp_labels: {job: assort, severity: critical}
            exp_annotations: {summary: "No server leads, so nothing is built or changed. Run assort doctor."}
  - interval: 1m
    input_series:
      - {series: 'assort_breaker_refused_total{breaker="search"}', values: 0+0x10 1+1x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: AssortBreakerOpen}
      - eval_time: 40m
        alertname: AssortBreakerOpen
        exp_alerts:
          - exp_labels: {breaker: search, severity: warning}
            exp_annotations: {summary: "An engine keeps failing, and requests pass it by. Read the log, and run assort doctor."}
