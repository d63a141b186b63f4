{{- /* Helm would adopt a Klusterlet that is still being deleted, report success, and lose it a moment later. */}}
{{- $api := "operator.open-cluster-management.io/v1" }}
{{- if and (.Values.klusterlet).create (.Capabilities.APIVersions.Has (printf "%s/Klusterlet" $api)) }}
{{- $klusterlet := include "klusterlet.name" . }}
{{- with $since := ((lookup $api "Klusterlet" "" $klusterlet).metadata).deletionTimestamp }}
{{- $image := include "klusterlet.uninstallImage" $ }}
{{- if not (and $image (include "klusterlet.hasOperator" $)) }}
{{- fail (printf "Klusterlet %s has been in deletion since %s. Install again once its operator has finished that: kubectl wait --for=delete klusterlet/%s" $klusterlet $since $klusterlet) }}
{{- end }}
{{- /* Its pod is then named like one of the operator's, whose lease it may have to take over. */}}
{{- $name := "klusterlet-leftover" }}
{{- $events := "pre-install,pre-upgrade" }}
{{- $timeout := ($.Values.uninstall).timeoutSeconds | default 240 | int }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  {{- include "klusterlet.hook" (list $ 0 $events) | nindent 2 }}
imagePullSecrets:
  - name: {{ include "klusterlet.pullSecret" $ | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "klusterlet.hook" (list $ 0 $events) | nindent 2 }}
rules:
{{- include "klusterlet.operatorRules" $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  {{- include "klusterlet.hook" (list $ 1 $events) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ quote $.Release.Namespace }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  {{- include "klusterlet.hook" (list $ 2 $events) | nindent 2 }}
    helm.sh/hook-output-log-policy: hook-failed
{{- $args := list "/klusterlet" "uninstall" "leftover" $klusterlet (printf "--release-namespace=%s" $.Release.Namespace)
  (printf "--disable-default-addon-namespace=%t" (not (empty $.Values.disableDefaultAddonNamespace))) (printf "--timeout=%ds" $timeout) }}
{{ include "klusterlet.hookJob" (dict "root" $ "account" $name "image" $image "timeout" $timeout "args" $args) }}
{{- end }}
{{- end }}
