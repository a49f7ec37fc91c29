# For every node: faultline serve -c cluster.yml --role ROLE
public_url: https://crashes.example.com
listen: 0.0.0.0:3021

postgres:
  url: ${POSTGRES_URL}
kafka:
  brokers: ${KAFKA_BROKERS}
  partitions: 96
clickhouse:
  url: ${CLICKHOUSE_URL}
  user: faultline
  password: ${CLICKHOUSE_PASSWORD}
s3:
  endpoint: ${S3_ENDPOINT}
  bucket: faultline
  access_key: ${S3_ACCESS_KEY}
  secret_key: ${S3_SECRET_KEY}

# The default, a million for each project on each ingest node, is also the most that can be set.
max_envelopes_per_minute: null
# Two for each core of a worker node, since each waits for ClickHouse about half the time.
inbox_workers: 16
# About two thirds of a ClickHouse server's disk. The default, 10GiB, is meant for a single server.
inbox_max_size: 2000GiB
inbox_max_age: 30d
