{{- with (.Values.agent).extraWorkRules }}
{{- if include "klusterlet.hosted" $ }}
{{- fail "agent.extraWorkRules cannot reach the managed cluster in a hosted mode: create a ClusterRole there with the label open-cluster-management.io/aggregate-to-work=true" }}
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ printf "klusterlet:%s:extra-work-rules" (include "klusterlet.name" $) | quote }}
  labels:
    open-cluster-management.io/aggregate-to-work: "true"
    {{- include "klusterlet.labels" $ | nindent 4 }}
rules:
  {{- toYaml . | nindent 2 }}
{{- end }}
