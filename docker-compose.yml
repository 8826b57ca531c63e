# Untested: see docs/operations.md, which also says how to write the passwords into .env.
name: assort

x-clickhouse: &clickhouse
  image: clickhouse/clickhouse-server:26.7
  restart: unless-stopped
  depends_on: [keeper]
  environment:
    CLICKHOUSE_USER: assort
    CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
  configs:
    - {source: clickhouse, target: /etc/clickhouse-server/config.d/cluster.xml}
  ulimits:
    nofile: {soft: 262144, hard: 262144}
  healthcheck:
    # By its name, as the image first starts a server on loopback alone.
    test: [CMD-SHELL, "wget -q -O /dev/null http://$$(hostname):8123/ping"]
    interval: 5s
    retries: 60

services:
  assort:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["${LISTEN_ON:-127.0.0.1}:8080:8080"]
    environment:
      ASSORT_ADMIN_TOKEN: ${ASSORT_ADMIN_TOKEN:?set it in .env}
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - ./deploy/assort.yaml:/shop/assort.yaml:ro
      - ./files:/shop/files:ro
      - assort:/shop/.assort
    depends_on:
      clickhouse-1a: &healthy {condition: service_healthy}
      clickhouse-1b: *healthy
      clickhouse-2a: *healthy
      clickhouse-2b: *healthy
      elasticsearch: *healthy
      postgres: *healthy
      redis: {condition: service_started}
      kafka-topics: {condition: service_completed_successfully}

  clickhouse-1a: {<<: *clickhouse, hostname: clickhouse-1a, volumes: ["clickhouse-1a:/var/lib/clickhouse"]}
  clickhouse-1b: {<<: *clickhouse, hostname: clickhouse-1b, volumes: ["clickhouse-1b:/var/lib/clickhouse"]}
  clickhouse-2a: {<<: *clickhouse, hostname: clickhouse-2a, volumes: ["clickhouse-2a:/var/lib/clickhouse"]}
  clickhouse-2b: {<<: *clickhouse, hostname: clickhouse-2b, volumes: ["clickhouse-2b:/var/lib/clickhouse"]}

  keeper:
    image: clickhouse/clickhouse-keeper:26.7
    restart: unless-stopped
    configs:
      - {source: keeper, target: /etc/clickhouse-keeper/keeper_config.xml}
    volumes: ["keeper:/var/lib/clickhouse"]

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.7
    restart: unless-stopped
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test: [CMD-SHELL, "curl -s http://127.0.0.1:9200 | grep -q 'missing authentication'"]
      interval: 5s
      retries: 60

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: assort
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, assort]
      interval: 5s
      retries: 60

  kafka:
    image: &kafka apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]

  kafka-topics:
    image: *kafka
    restart: on-failure
    depends_on: [kafka]
    command: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --topic live-updates --partitions 4

  redis:
    image: redis:8
    restart: unless-stopped
    user: redis
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
    # The password goes through a file, to stay out of the process list.
    command:
      - sh
      - -c
      - >-
        umask 077 && echo "requirepass $$REDIS_PASSWORD" > /tmp/redis.conf &&
        exec redis-server /tmp/redis.conf --save '' --maxmemory 512mb --maxmemory-policy allkeys-lru

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  node-exporter:
    image: prom/node-exporter:v1.9.1
    restart: unless-stopped
    command: [--path.rootfs=/host]
    pid: host
    volumes: ["/:/host:ro,rslave"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["${LISTEN_ON:-127.0.0.1}:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/assort.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/assort.yml:ro
      - ./deploy/grafana/assort.json:/etc/grafana/dashboards/assort.json:ro
      - grafana:/var/lib/grafana

configs:
  clickhouse: {file: ./deploy/clickhouse/cluster.xml}
  keeper: {file: ./deploy/clickhouse/keeper.xml}

volumes:
  assort:
  clickhouse-1a:
  clickhouse-1b:
  clickhouse-2a:
  clickhouse-2b:
  keeper:
  elasticsearch:
  postgres:
  kafka:
  prometheus:
  grafana:
