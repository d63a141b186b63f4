{{- $secrets := append (include "klusterlet.hubSecrets" . | fromJsonArray) (include "klusterlet.bootstrapSecret" .) }}
{{- range ((((.Values.klusterlet).registrationConfiguration).bootstrapKubeConfigs).localSecretsConfig).kubeConfigSecrets }}
{{- $secrets = append $secrets .name }}
{{- end }}
{{- with without $secrets "bootstrap-hub-kubeconfig" | compact | uniq }}
{{- $name := printf "klusterlet:%s:bootstrap-secrets" (include "klusterlet.name" $) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "klusterlet.labels" $ | nindent 4 }}
rules:
  # The operator checks each hub with its bootstrap secret, and carries it to a new agent namespace.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toJson . }}
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "klusterlet.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: klusterlet
    namespace: {{ include "klusterlet.operatorNamespace" $ | quote }}
{{- end }}
