{{- with $image := include "klusterlet.uninstallImage" . }}
{{- $name := printf "%s-uninstall" $.Release.Name }}
{{- $clusterWideName := printf "klusterlet:%s:%s" $.Release.Namespace $name }}
{{- $klusterlet := ternary "" (include "klusterlet.name" $) (empty ($.Values.klusterlet).create) }}
{{- $timeout := ($.Values.uninstall).timeoutSeconds | default 240 | int }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  {{- include "klusterlet.hook" (list $ 0) | nindent 2 }}
imagePullSecrets:
  - name: {{ include "klusterlet.pullSecret" $ | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $clusterWideName }}
  {{- include "klusterlet.hook" (list $ 0) | nindent 2 }}
rules:
  # See whether other Klusterlets need the operator, and when this release's is gone.
  - apiGroups: [operator.open-cluster-management.io]
    resources: [klusterlets]
    verbs: [list]
  {{- with $klusterlet }}
  # Delete this release's Klusterlet.
  - apiGroups: [operator.open-cluster-management.io]
    resources: [klusterlets]
    resourceNames: [{{ quote . }}]
    verbs: [delete]
  {{- end }}
  # Wait for its namespaces to go, so that a reinstall can follow at once.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  {{- include "klusterlet.hook" (list $ 0) | nindent 2 }}
rules:
  # Read the labels of Helm's record, to act only during a real `helm uninstall`.
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [list]
  {{- if include "klusterlet.hasOperator" $ }}
  # Stop the operator and drop its lease, which the next install would otherwise have to wait out.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [klusterlet]
    verbs: [delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [klusterlet-lock]
    verbs: [delete]
  {{- end }}
{{- range $kind, $role := dict "ClusterRole" $clusterWideName "Role" $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ quote $role }}
  {{- if eq $kind "Role" }}
  namespace: {{ quote $.Release.Namespace }}
  {{- end }}
  {{- include "klusterlet.hook" (list $ 1) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $role }}
subjects:
  - kind: ServiceAccount
    name: {{ quote $name }}
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  {{- include "klusterlet.hook" (list $ 2) | nindent 2 }}
    helm.sh/hook-output-log-policy: hook-failed
{{- $args := list "/klusterlet" "uninstall" (printf "--release=%s" $.Release.Name) (printf "--release-namespace=%s" $.Release.Namespace)
  (printf "--klusterlet=%s" $klusterlet) (printf "--removes-operator=%s" (include "klusterlet.hasOperator" $ | default "false")) (printf "--timeout=%ds" $timeout) }}
{{ include "klusterlet.hookJob" (dict "root" $ "account" $name "image" $image "timeout" $timeout "args" $args) }}
{{- end }}
