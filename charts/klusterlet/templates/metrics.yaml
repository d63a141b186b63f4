{{- $metrics := .Values.metrics | default dict }}
{{- if or ($metrics.service).enabled ($metrics.serviceMonitor).enabled }}
{{- $name := include "klusterlet.name" . | replace "." "-" | trunc 35 | trimSuffix "-" }}
{{- if regexMatch "^[0-9]" $name }}{{ $name = printf "klusterlet-%s" $name | trunc 35 | trimSuffix "-" }}{{ end }}
{{- $agentNamespace := include "klusterlet.agentNamespace" . }}
{{- $services := list }}
{{- if include "klusterlet.hasOperator" . }}
{{- $services = append $services (list "klusterlet-operator" .Release.Namespace "klusterlet" dict) }}
{{- end }}
{{- if (.Values.klusterlet).create }}
{{- $agents := .Values.klusterlet.agentConfiguration | default dict }}
{{- $bind := $agents.bindConfiguration }}
{{- if hasPrefix "Singleton" (include "klusterlet.mode" .) }}
{{- $services = append $services (list (printf "%s-agent" $name) $agentNamespace "klusterlet-agent" $bind) }}
{{- else }}
{{- $registration := ($agents.registrationAgentConfiguration).bindConfiguration }}
{{- $work := ($agents.workAgentConfiguration).bindConfiguration }}
{{- $services = append $services (list (printf "%s-registration-agent" $name) $agentNamespace "klusterlet-registration-agent" (ternary $bind $registration (kindIs "invalid" $registration))) }}
{{- $services = append $services (list (printf "%s-work-agent" $name) $agentNamespace "klusterlet-manifestwork-agent" (ternary $bind $work (kindIs "invalid" $work))) }}
{{- end }}
{{- end }}
{{- range $services }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ index . 0 }}-metrics
  namespace: {{ index . 1 | quote }}
  labels:
    {{- include "klusterlet.labels" $ | nindent 4 }}
spec:
  clusterIP: None
  selector:
    app: {{ index . 2 }}
  ports:
    - name: https
      port: {{ (index . 3 | default dict).healthProbePort | default 8443 | int }}
{{- end }}
{{- with $monitor := $metrics.serviceMonitor }}
{{- if .enabled }}
{{- $namespaces := list }}
{{- range $services }}{{ $namespaces = append $namespaces (index . 1) }}{{ end }}
{{- /* One in each namespace, since OpenShift's user monitoring ignores namespaceSelector. */}}
{{- range uniq $namespaces }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ ternary $.Release.Name (printf "%s-agent" $.Release.Name) (eq . $.Release.Namespace) | quote }}
  namespace: {{ quote . }}
  labels:
    {{- merge (include "klusterlet.labels" $ | fromYaml) ($monitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "klusterlet.labels" $ | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      {{- with $monitor.interval }}
      interval: {{ quote . }}
      {{- end }}
      # Each pod signs its own certificate when it starts. The scrape sends no credential.
      tlsConfig:
        insecureSkipVerify: true
{{- end }}
{{- end }}
{{- end }}
{{- end }}
