{{/* Our own settings, as the annotations that pkg/internal/names names. */}}
{{- define "klusterlet.settings" -}}
{{- $agent := .Values.agent | default dict -}}
{{- $bootstrap := include "klusterlet.bootstrapSecret" . -}}
{{- $settings := dict
  "agent-replicas" ($agent.replicas | int)
  "log-level" ($agent.logLevel | int)
  "leader-election-lease-duration" ($agent.leaderElection).leaseDuration
  "leader-election-renew-deadline" ($agent.leaderElection).renewDeadline
  "leader-election-retry-period" ($agent.leaderElection).retryPeriod
  "http-proxy" ($agent.proxy).httpProxy
  "https-proxy" ($agent.proxy).httpsProxy
  "no-proxy" ($agent.proxy).noProxy
  "drift-repair" $agent.driftRepair
  "profiling" $agent.profiling
  "report-to-hub" (ternary "false" "" (eq (toString $agent.reportToHub) "false"))
  "confine-hosted-addons" $agent.confineHostedAddOns
  "rollback" (ternary "false" "" (eq (toString ($agent.rollback).enabled) "false"))
  "rollback-timeout" ($agent.rollback).timeout
  "force-rollout" ($agent.rollback).force
  "retry-rollout" ($agent.rollback).retry
  "bootstrap-secret" (ternary "" $bootstrap (eq $bootstrap "bootstrap-hub-kubeconfig"))
-}}
{{- range $name, $value := $settings }}
{{- if $value }}
klusterlet.open-cluster-management.io/{{ $name }}: {{ toString $value | toJson }}
{{- end }}
{{- end }}
{{- end -}}

{{/* spec.registrationConfiguration as JSON. Several hubs fill in whatever the user has not said. */}}
{{- define "klusterlet.registrationConfiguration" -}}
{{- $config := (.Values.klusterlet).registrationConfiguration | default dict | deepCopy -}}
{{- $hubs := include "klusterlet.hubSecrets" . | fromJsonArray -}}
{{- if gt (len $hubs) 1 -}}
{{- $gates := $config.featureGates | default list -}}
{{- $listed := false -}}
{{- range $gates }}{{ $listed = or $listed (eq (toString .feature) "MultipleHubs") }}{{ end -}}
{{- if not $listed -}}
{{- $_ := set $config "featureGates" (append $gates (dict "feature" "MultipleHubs" "mode" "Enable")) -}}
{{- end -}}
{{- $secrets := list -}}
{{- range $hubs }}{{ $secrets = append $secrets (dict "name" .) }}{{ end -}}
{{- $config = merge $config (dict "bootstrapKubeConfigs" (dict "localSecretsConfig" (dict "kubeConfigSecrets" $secrets))) -}}
{{- /* Values copied from a live Klusterlet carry the API's default, None. */ -}}
{{- $_ := set $config.bootstrapKubeConfigs "type" "LocalSecrets" -}}
{{- end -}}
{{- toJson $config -}}
{{- end -}}
