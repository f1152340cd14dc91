# The Dagster instance. `solver` uses these settings unless the workspace has a dagster.yaml.
telemetry:
  enabled: false
nux:
  enabled: false

# No asset uses this, and it would be a daemon that polls.
auto_materialize:
  enabled: false
  use_sensors: false

run_queue:
  dequeue_interval_seconds: 2
concurrency:
  runs:
    max_concurrent_runs: 4
    tag_concurrency_limits:
      # Days compile and time code, so they leave room for each other and for the routines.
      - {key: dagster/partition, limit: 2}
      - {key: dagster/partition, value: {applyLimitPerUniqueValue: true}, limit: 1}

# Without this, a run whose machine went down stays "started" for ever.
run_monitoring:
  enabled: true
  poll_interval_seconds: 30
  max_runtime_seconds: 7200

# Progress goes to the run's event log; nothing of value is written to standard output.
python_logs:
  managed_python_loggers: [solver_dagster]
  python_log_level: INFO
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Dagster would trust any reading of the clock. `solver` prunes ticks and runs itself: see
# `keep_runs` in docs/unattended.md.
retention:
  sensor:
    purge_after_days: -1
