rule_files: [Singleton.rules, operator.rules]
tests:
  - name: an agent leads, and then does not
    interval: 1m
    input_series:
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="agent"}', values: 1+0x15 0+0x15}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletAgentDown"})', exp_samples: []}
      - {eval_time: 27m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletAgentDown"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: only the operator leads, in the agent's namespace
    interval: 1m
    input_series:
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="operator"}', values: 1+0x20}
      - {series: 'klusterlet_operator_reconcile_errors_total{namespace="open-cluster-management-agent", pod="operator"}', values: 0+0x20}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletAgentDown"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: heartbeats every ten minutes, and then none
    interval: 1m
    input_series:
      - {series: 'klusterlet_hub_last_heartbeat_timestamp_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 1+0x9 601+0x70}
      - {series: 'klusterlet_hub_lease_duration_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 600+0x80}
    promql_expr_test:
      - {eval_time: 20m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: []}
      - {eval_time: 55m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: []}
      - {eval_time: 67m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: no heartbeat under a short lease
    interval: 1m
    input_series:
      - {series: 'klusterlet_hub_last_heartbeat_timestamp_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 1+0x20}
      - {series: 'klusterlet_hub_lease_duration_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 10+0x20}
    promql_expr_test:
      - {eval_time: 7m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: no heartbeat from an agent that does not tell its lease
    interval: 1m
    input_series:
      - {series: 'klusterlet_hub_last_heartbeat_timestamp_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 1+0x20}
    promql_expr_test:
      - {eval_time: 7m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: []}
      - {eval_time: 12m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHeartbeatStale"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: one of two hubs is connected, and then none
    interval: 1m
    input_series:
      - {series: 'klusterlet_hub_connected{namespace="open-cluster-management-agent", pod="agent", hub="a"}', values: 1+0x15 0+0x15}
      - {series: 'klusterlet_hub_connected{namespace="open-cluster-management-agent", pod="agent", hub="b"}', values: 0+0x31}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHubDisconnected"})', exp_samples: []}
      - {eval_time: 27m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletHubDisconnected"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a certificate runs out
    interval: 1m
    input_series:
      - {series: 'klusterlet_hub_certificate_expiry_timestamp_seconds{namespace="open-cluster-management-agent", pod="agent"}', values: 1200+0x20}
    promql_expr_test:
      - {eval_time: 10m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletCertificateNotRenewed"})', exp_samples: []}
      - {eval_time: 18m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletCertificateNotRenewed"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a work fails, and an eviction is pending
    interval: 1m
    input_series:
      - {series: 'klusterlet_works{namespace="open-cluster-management-agent", pod="agent", state="failed"}', values: 0+0x19 1+0x20}
      - {series: 'klusterlet_works{namespace="open-cluster-management-agent", pod="agent", state="applied"}', values: 5+0x40}
      - {series: 'klusterlet_work_pending_evictions{namespace="open-cluster-management-agent", pod="agent"}', values: 0+0x19 1+0x20}
    promql_expr_test:
      - {eval_time: 19m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletWorkFailing"})', exp_samples: []}
      - {eval_time: 19m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletWorkEvictionPending"})', exp_samples: []}
      - {eval_time: 36m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletWorkFailing"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 36m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletWorkEvictionPending"})', exp_samples: [{labels: "{}", value: 1}]}
  - name: a change is held, and the operator fails
    interval: 1m
    input_series:
      - {series: 'klusterlet_operator_refused_changes{namespace="ocm", pod="operator", outcome="held"}', values: 0+0x39 1+0x40}
      - {series: 'klusterlet_operator_reconcile_errors_total{namespace="ocm", pod="operator"}', values: 3+0x39 4+1x40}
    promql_expr_test:
      - {eval_time: 39m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletChangeRefused"})', exp_samples: []}
      - {eval_time: 39m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletOperatorFailing"})', exp_samples: []}
      - {eval_time: 75m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletChangeRefused"})', exp_samples: [{labels: "{}", value: 1}]}
      - {eval_time: 75m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletOperatorFailing"})', exp_samples: [{labels: "{}", value: 1}]}
