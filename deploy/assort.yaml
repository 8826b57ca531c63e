# The config of docker-compose.yml. Describe your own files here; ./files is mounted as files/.
products: {path: files/products.csv, key: sku}
schedule: "0 2 * * *"

metadata:
  url: postgres://assort@postgres:5432/assort?sslmode=disable # the password is in PGPASSWORD
clickhouse:
  addresses: ["clickhouse-1a:9000"] # it alone holds all but the day tables
  cluster: assort
  user: assort
  password: ${CLICKHOUSE_PASSWORD}
search:
  urls: ["http://elasticsearch:9200"]
  user: elastic
  password: ${ELASTIC_PASSWORD}
cache:
  redis: redis://:${REDIS_PASSWORD}@redis:6379
live:
  kafka: {brokers: ["kafka:9092"], topic: live-updates}
