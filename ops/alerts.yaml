# Prometheus alert rules. A counter's series begins with its first event, which increase() cannot see:
# each `unless ... offset` catches that one.
groups:
  - name: deepseek-search-mcp
    rules:
      - alert: DeepSeekBudgetNearlySpent
        expr: dsm_budget_left < 0.1 * dsm_budget or dsm_monthly_budget_left < 0.1 * dsm_monthly_budget
        labels: {severity: warning}
        annotations:
          summary: Under 10% of a budget is left. `usage` shows who spent it.

      - alert: DeepSeekKeyRefused
        expr: >
          sum by (job, instance) (
            increase(dsm_calls_total{outcome="key_refused"}[10m]) > 0
            or (dsm_calls_total{outcome="key_refused"} unless dsm_calls_total offset 10m))
        labels: {severity: critical}
        annotations:
          summary: DeepSeek refuses the API key. Put a valid one in the key file.

      - alert: DeepSeekNoBalance
        expr: >
          sum by (job, instance) (
            increase(dsm_calls_total{outcome="no_balance"}[10m]) > 0
            or (dsm_calls_total{outcome="no_balance"} unless dsm_calls_total offset 10m))
        labels: {severity: critical}
        annotations:
          summary: The DeepSeek account has no balance. Top it up.

      - alert: DeepSeekRedisDown
        expr: dsm_redis_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Redis takes no writes, so every tool call is refused. `doctor` says why.

      - alert: DeepSeekQueueRefusals
        expr: >
          sum by (job, instance) (
            increase(dsm_calls_total{outcome="queue_timeout"}[10m]) > 0
            or (dsm_calls_total{outcome="queue_timeout"} unless dsm_calls_total offset 10m)) > 5
        labels: {severity: warning}
        annotations:
          summary: Calls give up waiting for a slot. Raise MCP_MAX_CONCURRENCY, or cap the busy profile.

      - alert: DeepSeekSecretFileInvalid
        expr: dsm_secret_file_valid == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The tokens file or the key file is invalid, so changes to it have no effect. `doctor` says why.

      - alert: DeepSeekBreakerOpen
        expr: dsm_breaker_open == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: DeepSeek keeps failing, so calls of this tool are paused. Check the network and DeepSeek's status.
