groups:
  - name: assort
    rules:
      - alert: AssortDown
        expr: up{job="assort"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "assort does not answer. Read its log, and run assort doctor."}
      - alert: AssortNoLeader
        expr: max by (job) (assort_server_leading) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No server leads, so nothing is built or changed. Run assort doctor."}
      - alert: AssortStoreDown
        expr: assort_engine_up{engine!="search"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "ClickHouse or the metadata store does not answer. Run assort doctor."}
      - alert: AssortSearchDown
        expr: assort_engine_up{engine="search"} == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The search engine does not answer, and ClickHouse does its work. Run assort doctor."}
      - alert: AssortBuildNotPublished
        expr: assort_last_build_state{state=~"failed|held"} == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The newest build failed or is held. assort builds says why."}
      - alert: AssortBuildSlow
        expr: time() - assort_last_build_start_timestamp_seconds > 4 * 3600 and ignoring (state) assort_last_build_state{state="running"} == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A build has run for over four hours. assort builds shows its stage."}
      - alert: AssortStaleDay
        expr: time() - assort_serving_day_timestamp_seconds > 36 * 3600
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "It is past noon, and an earlier day is still served. Run assort doctor."}
      - alert: AssortBuildRepaired
        expr: assort_build_repairs > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "An engine lost or doubled rows in the last build, and was repaired. Look at its log and disks."}
      - alert: AssortPoolsFlagged
        expr: assort_build_flagged_pools > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Pools kept their last good members in the last build. Its warnings say why."}
      - alert: AssortErrors
        expr: sum by (job, instance) (rate(assort_http_request_duration_seconds_count{status=~"5..", route=~"/api/.*"}[5m])) / sum by (job, instance) (rate(assort_http_request_duration_seconds_count{route=~"/api/.*"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 2% of requests fail. Read the log, and run assort doctor."}
      - alert: AssortQueriesRefused
        expr: rate(assort_lane_refused_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A lane is full, and refuses queries. Run assort advise, or raise the limits under queries."}
      - alert: AssortLiveLag
        expr: assort_live_engine_lag_seconds > 300 or assort_live_engine_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "An engine does not keep up with live updates. Answers stay exact, but slower."}
      - alert: AssortUpdatesNotRead
        expr: assort_live_kafka_failing > 0 or assort_streams_failing > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A topic or a stream is failing, so live tags go stale. Run assort doctor."}
      - alert: AssortKafkaBehind
        expr: assort_live_kafka_behind_records > 100000 or assort_stream_kafka_behind_records > 100000
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Over 100,000 records wait in Kafka."}
      - alert: AssortDiskLow
        expr: assort_data_free_bytes < 5 * 1024 ^ 3 or assort_data_free_bytes / assort_data_size_bytes < 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The disk of the data folder is nearly full. Free some space, or keep less."}
      - alert: AssortClickHouseNodeDown
        expr: assort_clickhouse_node_up == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A ClickHouse server does not answer. assort clusters names it."}
      - alert: AssortClickHouseNodeBehind
        expr: assort_clickhouse_node_behind == 1
        for: 25m
        labels: {severity: warning}
        annotations: {summary: "A ClickHouse server has not been given its copy of the served build. Read assort's log."}
      - alert: AssortClickHouseClusterOut
        expr: assort_clickhouse_cluster_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A ClickHouse cluster has lost a shard, or lacks the served build. Run assort doctor."}
      - alert: AssortClickHouseUnserved
        expr: rate(assort_clickhouse_unserved_total[5m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No ClickHouse cluster can read all the products, so queries fail. Run assort doctor."}
      - alert: AssortClickHouseCopyBehind
        expr: assort_clickhouse_copies_behind > 0
        for: 25m
        labels: {severity: warning}
        annotations: {summary: "A ClickHouse server has missed events or stream rows, and has not been caught up. Run assort doctor."}
      - alert: AssortBreakerOpen
        expr: rate(assort_breaker_refused_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "An engine keeps failing, and requests pass it by. Read the log, and run assort doctor."}
