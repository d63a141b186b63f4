rule_files: [Default.rules]
tests:
  - name: both agents lead
    interval: 1m
    input_series:
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="registration"}', values: 1+0x20}
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="work"}', values: 1+0x20}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletAgentDown"})', exp_samples: []}
  - name: one agent leads, beside the operator
    interval: 1m
    input_series:
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="registration"}', values: 1+0x20}
      - {series: 'klusterlet_leader{namespace="open-cluster-management-agent", pod="operator"}', values: 1+0x20}
      - {series: 'klusterlet_operator_reconcile_errors_total{namespace="open-cluster-management-agent", pod="operator"}', values: 0+0x20}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing", alertname="KlusterletAgentDown"})', exp_samples: [{labels: "{}", value: 1}]}
