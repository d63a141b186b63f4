{{- if (.Values.klusterlet).create }}
{{- $values := .Values.klusterlet }}
apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: {{ include "klusterlet.name" . | quote }}
  {{- with $values.labels }}
  labels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  annotations:
    # Argo CD deletes later waves first, so the operator is still there to clean up.
    argocd.argoproj.io/sync-wave: "1"
    {{- with include "klusterlet.settings" . | trim }}
    {{- . | nindent 4 }}
    {{- end }}
spec:
  deployOption:
    mode: {{ include "klusterlet.mode" . }}
    {{- if $values.reportHostingCluster }}
    reportHostingCluster: Enable
    {{- end }}
    {{- with include "klusterlet.text" (list . "klusterlet.managementClusterName") }}
    hosted:
      managementClusterName: {{ quote . }}
    {{- end }}
  {{- with include "klusterlet.clusterName" . }}
  clusterName: {{ quote . }}
  {{- end }}
  namespace: {{ include "klusterlet.namespace" . | quote }}
  imagePullSpec: {{ include "klusterlet.operatorImage" . | quote }}
  registrationImagePullSpec: {{ include "klusterlet.agentImage" (list . "registration") | quote }}
  workImagePullSpec: {{ include "klusterlet.agentImage" (list . "work") | quote }}
  {{- with include "klusterlet.text" (list . "priorityClassName") }}
  priorityClassName: {{ quote . }}
  {{- end }}
  {{- $sections := pick $values "hubApiServerHostAlias" "externalServerURLs" "resourceRequirement" "nodePlacement" "workConfiguration" "agentConfiguration" }}
  {{- $_ := set $sections "registrationConfiguration" (include "klusterlet.registrationConfiguration" . | fromJson) }}
  {{- range $field, $section := $sections }}
  {{- if $section }}
  {{- dict $field $section | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}
