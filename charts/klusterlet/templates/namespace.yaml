{{- $namespace := include "klusterlet.agentNamespace" . }}
{{- $hasSecret := or .Values.bootstrapHubKubeConfig .Values.externalManagedKubeConfig }}
{{- range .Values.multiHubBootstrapHubKubeConfigs }}
{{- $hasSecret = or $hasSecret .kubeConfig }}
{{- end }}
{{- /* Whoever brings their own secrets has made the namespace, and Helm would refuse to adopt it. */}}
{{- if and $hasSecret (ne $namespace .Release.Namespace) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace | quote }}
  annotations:
    workload.openshift.io/allowed: management
    # The hub credential lives here. Only the operator deletes this namespace, with the Klusterlet.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}
