{{- with (.Values.metrics).prometheusRule }}
{{- if .enabled }}
{{- $agent := printf "{namespace=%q}" (include "klusterlet.agentNamespace" $) }}
{{- $doctor := printf "Run: kubectl klusterlet doctor %s" (include "klusterlet.name" $) }}
{{- $labels := merge (include "klusterlet.labels" $ | fromYaml) (.labels | default dict) | toYaml }}
{{- /* Each group is in the namespace of its pods: OpenShift's user monitoring lets a rule see no other. */}}
{{- if ($.Values.klusterlet).create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ printf "%s-agent" $.Release.Name | quote }}
  namespace: {{ include "klusterlet.agentNamespace" $ | quote }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  groups:
    - name: klusterlet-agent
      rules:
        # The operator leads too, and may be in the same namespace.
        - alert: KlusterletAgentDown
          expr: |-
            (sum(klusterlet_leader{{ $agent }} unless klusterlet_operator_reconcile_errors_total{{ $agent }}) or vector(0))
            < {{ ternary 1 2 (hasPrefix "Singleton" (include "klusterlet.mode" $)) }}
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: An agent has no leading pod, so the cluster does not report to the hub or does not apply its work.
            description: {{ quote $doctor }}
        - alert: KlusterletHubDisconnected
          expr: max by (namespace) (klusterlet_hub_connected{{ $agent }}) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The agent is connected to no hub.
            description: {{ quote $doctor }}
        # The hub waits for five lease durations. An agent that does not tell its own has the default.
        - alert: KlusterletHeartbeatStale
          {{- $beat := printf "max by (namespace) (klusterlet_hub_last_heartbeat_timestamp_seconds%s > 0)" $agent }}
          expr: |-
            time() - {{ $beat }}
            > 5 * (max by (namespace) (klusterlet_hub_lease_duration_seconds{{ $agent }}) or {{ $beat }} * 0 + 60)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The hub has had no heartbeat for so long that it takes the cluster for unavailable.
            description: {{ quote $doctor }}
        # Lifetimes range from an hour to a year. One that was the same five days ago is a long
        # one, and should have been renewed more than a day before its end.
        - alert: KlusterletCertificateNotRenewed
          {{- $expiry := printf "klusterlet_hub_certificate_expiry_timestamp_seconds%s" $agent }}
          expr: |-
            max by (namespace) ({{ $expiry }} > 0) - time() < 300
            or (max by (namespace) ({{ $expiry }} > 0) == max by (namespace) ({{ $expiry }} offset 5d)) - time() < 86400
          for: 1m
          labels: {severity: warning}
          annotations:
            summary: The hub certificate is about to expire and has not been renewed.
            description: {{ quote $doctor }}
        - alert: KlusterletWorkFailing
          expr: max by (namespace) (klusterlet_works{{ trimSuffix "}" $agent }},state="failed"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: ManifestWorks cannot be applied.
            description: {{ quote $doctor }}
        - alert: KlusterletWorkEvictionPending
          expr: max by (namespace) (klusterlet_work_pending_evictions{{ $agent }}) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The hub no longer has some delivered works, and their workloads will be deleted.
            description: {{ quote $doctor }}
{{- end }}
{{- if include "klusterlet.hasOperator" $ }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote $.Release.Name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  groups:
    - name: klusterlet-operator
      rules:
        - alert: KlusterletChangeRefused
          expr: max by (namespace, outcome) (klusterlet_operator_refused_changes{namespace={{ quote $.Release.Namespace }}}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A change of a Klusterlet is held or was undone, so its agents do not run as its spec says.
            description: {{ quote $doctor }}
        - alert: KlusterletOperatorFailing
          expr: sum by (namespace) (increase(klusterlet_operator_reconcile_errors_total{namespace={{ quote $.Release.Namespace }}}[15m])) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The operator keeps failing to apply a Klusterlet.
            description: {{ quote $doctor }}
{{- end }}
{{- end }}
{{- end }}
