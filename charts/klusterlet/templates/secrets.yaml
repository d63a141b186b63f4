{{- $namespace := include "klusterlet.agentNamespace" . }}
{{- $secrets := dict }}
{{- $hubs := include "klusterlet.hubSecrets" . | fromJsonArray }}
{{- range $i, $hub := .Values.multiHubBootstrapHubKubeConfigs }}
{{- with $hub.kubeConfig }}
{{- $_ := set $secrets (index $hubs $i) (dict "kubeconfig" .) }}
{{- end }}
{{- end }}
{{- if and (not $hubs) .Values.bootstrapHubKubeConfig }}
{{- $data := dict "kubeconfig" .Values.bootstrapHubKubeConfig }}
{{- with .Values.grpcConfig }}{{ $_ := set $data "config.yaml" . }}{{ end }}
{{- $_ := set $secrets (include "klusterlet.bootstrapSecret" .) $data }}
{{- end }}
{{- with .Values.externalManagedKubeConfig }}
{{- $_ := set $secrets "external-managed-kubeconfig" (dict "kubeconfig" .) }}
{{- end }}
{{- range $name, $data := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name | quote }}
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "klusterlet.labels" $ | nindent 4 }}
type: Opaque
data:
  {{- range $key, $content := $data }}
  {{ $key }}: {{ $content | b64enc | quote }}
  {{- end }}
{{- end }}
{{- if ((.Values.images).imageCredentials).createImageCredentials }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "klusterlet.pullSecret" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app: klusterlet
    {{- include "klusterlet.labels" . | nindent 4 }}
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: {{ include "klusterlet.dockerConfig" . | b64enc | quote }}
{{- end }}
