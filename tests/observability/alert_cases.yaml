# For `promtool test rules`: each alert is quiet at 14 minutes and fires at 20.
rule_files: [../../ops/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'dsm_budget{scope="service"}', values: 10x30}
      - {series: 'dsm_budget_left{scope="service"}', values: 5x15 0.5x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekBudgetNearlySpent, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekBudgetNearlySpent
        exp_alerts:
          - exp_labels: {severity: warning, scope: service}
            exp_annotations:
              summary: Under 10% of a budget is left. `usage` shows who spent it.
  - interval: 1m
    input_series:
      - {series: 'dsm_calls_total{outcome="key_refused"}', values: _x16 1x14}
      - {series: 'dsm_calls_total{outcome="ok"}', values: 0+9x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekKeyRefused, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekKeyRefused
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: DeepSeek refuses the API key. Put a valid one in the key file.
  - interval: 1m
    input_series:
      - {series: 'dsm_calls_total{outcome="no_balance"}', values: 3x15 4x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekNoBalance, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekNoBalance
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The DeepSeek account has no balance. Top it up.
  - interval: 1m
    input_series:
      - {series: 'dsm_redis_up', values: 1x15 0x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekRedisDown, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekRedisDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Redis takes no writes, so every tool call is refused. `doctor` says why.
  - interval: 1m
    input_series:
      - {series: 'dsm_calls_total{outcome="queue_timeout"}', values: 1x15 20x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekQueueRefusals, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekQueueRefusals
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Calls give up waiting for a slot. Raise MCP_MAX_CONCURRENCY, or cap the busy profile.
  - interval: 1m
    input_series:
      - {series: 'dsm_secret_file_valid{file="tokens"}', values: 1x15 0x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekSecretFileInvalid, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekSecretFileInvalid
        exp_alerts:
          - exp_labels: {severity: critical, file: tokens}
            exp_annotations:
              summary: The tokens file or the key file is invalid, so changes to it have no effect. `doctor` says why.
  - interval: 1m
    input_series:
      - {series: 'dsm_breaker_open{tool="search"}', values: 0x15 1x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: DeepSeekBreakerOpen, exp_alerts: []}
      - eval_time: 20m
        alertname: DeepSeekBreakerOpen
        exp_alerts:
          - exp_labels: {severity: critical, tool: search}
            exp_annotations:
              summary: DeepSeek keeps failing, so calls of this tool are paused. Check the network and DeepSeek's status.
