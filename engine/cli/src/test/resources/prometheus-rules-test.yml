# For `promtool test rules`. Each case lists all the alerts that fire after an hour.
rule_files: [../../../../dist/conf/prometheus-rules.yml]
evaluation_interval: 1m
tests:
  - name: busy, with the usual mishaps
    interval: 1m
    input_series:
      - &active {series: 'heddle_rm_status{status="up"}', values: 1x90}
      - {series: 'heddle_rm_status{status="stuck"}', values: 0x90}
      - {series: 'up{job="heddle-rm"}', values: 1x90}
      - {series: 'up{job="another"}', values: 0x90}
      - {series: 'heddle_rm_epoch', values: 4x30 5x60}
      - {series: 'heddle_rm_policy_failed', values: 0x90}
      - {series: 'heddle_rm_cycle_seconds_sum', values: 0+30x90}
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="0.025"}', values: 0+1000x90}
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="0.1"}', values: 0+1001x90}
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="+Inf"}', values: 0+1001x90}
      - {series: 'heddle_rm_ledger_uncommitted', values: 2x90}
      - {series: 'heddle_rm_ledger_commit_seconds_count', values: 0+9x90}
      - {series: 'heddle_rm_back_pressure_total{buffer="link"}', values: 0+9x90}
      - {series: 'heddle_rm_nodes{state="running"}', values: 95x90}
      - {series: 'heddle_rm_nodes{state="lost"}', values: 5x90}
      - {series: 'heddle_rm_nodes{state="shutdown"}', values: 50x90}
      - {series: 'heddle_nm_status{status="unregistered"}', values: 0x55 1x30}
      - {series: 'heddle_nm_containers_completed_total{outcome="not_launched"}', values: 0+1x90}
      - {series: 'heddle_nm_containers_completed_total{outcome="succeeded"}', values: 0+9x90}
      - {series: 'heddle_rm_queue_used{resource="memory-mb"}', values: 80x90}
      - {series: 'heddle_rm_queue_entitlement{resource="memory-mb"}', values: 100x90}
      - {series: 'heddle_rm_queue_pending{resource="memory-mb"}', values: 900x90}
      - {series: 'heddle_rm_frames_rejected_total{cause="stale_epoch"}', values: 0+1x90}
    promql_expr_test:
      - &firing {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 1h}

  - interval: 1m
    input_series:
      - {series: 'heddle_rm_status{status="up"}', values: 1x50 0x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleNoActiveResourceManager"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'up{job="heddle-nm"}', values: 0x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleDaemonDown"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_nm_status{status="stuck"}', values: 1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleDaemonStuck"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_epoch{instance="a"}', values: 1x9 stale _x9 3x9 stale}
      - {series: 'heddle_rm_epoch{instance="b"}', values: _x10 2x9 stale _x9 4x60}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleFrequentFailovers"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_policy_failed', values: 1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddlePolicyFailed"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_cycle_seconds_sum', values: 0+55x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleSchedulerSaturated"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="0.025"}', values: 0+90x90}
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="0.1"}', values: 0+100x90}
      - {series: 'heddle_rm_ask_to_grant_seconds_bucket{le="+Inf"}', values: 0+100x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleSlowGrants"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_ledger_uncommitted', values: 2x90}
      - {series: 'heddle_rm_ledger_commit_seconds_count', values: 7x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleLedgerStalled"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_back_pressure_total{buffer="commands"}', values: 0+1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleBackPressure"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_nodes{state="running"}', values: 85x90}
      - {series: 'heddle_rm_nodes{state="lost"}', values: 8x90}
      - {series: 'heddle_rm_nodes{state="unhealthy"}', values: 7x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleManyNodesOut"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_nm_status{status="unhealthy"}', values: 1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleNodeNotReady"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_relay_status{status="unregistered"}', values: 1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleRelayCutOff"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_nm_containers_completed_total{outcome="not_launched"}', values: 0+9x90}
      - {series: 'heddle_nm_containers_completed_total{outcome="succeeded"}', values: 0+1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleLaunchesFailing"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_queue_used{resource="memory-mb"}', values: 20x90}
      - {series: 'heddle_rm_queue_entitlement{resource="memory-mb"}', values: 100x90}
      - {series: 'heddle_rm_queue_pending{resource="memory-mb"}', values: 900x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleQueueStarved"}', value: 1}]}

  - interval: 1m
    input_series:
      - *active
      - {series: 'heddle_rm_frames_rejected_total{cause="bad_signature"}', values: 0+1x90}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="HeddleFramesRejected"}', value: 1}]}
