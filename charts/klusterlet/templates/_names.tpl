{{/*
Every template reads values through `dig` or `with`, because `helm upgrade --reuse-values` takes
its defaults from the previous chart, which may lack any of our keys.
*/}}

{{/*
The value at a dotted path as text, given (list $ "path"). A whole number from --set has kept its
spelling. A number from a file has not (1.10, 1e3, 010), nor has a boolean (yes, on, y).
*/}}
{{- define "klusterlet.text" -}}
{{- $path := index . 1 -}}
{{- $value := (index . 0).Values -}}
{{- range splitList "." $path -}}
{{- $value = get (default dict $value) . -}}
{{- end -}}
{{- include "klusterlet.asText" (list $value $path) -}}
{{- end -}}

{{- define "klusterlet.asText" -}}
{{- $value := index . 0 -}}
{{- $path := index . 1 -}}
{{- if or (kindIs "float64" $value) (kindIs "bool" $value) -}}
{{- fail (printf "%s was read as a %s, which may have changed its spelling: put it in quotes in the values file, or use --set-string %s=..." $path (ternary "boolean" "number" (kindIs "bool" $value)) $path) -}}
{{- else if not (kindIs "invalid" $value) -}}
{{- toString $value -}}
{{- end -}}
{{- end -}}

{{- define "klusterlet.mode" -}}
{{- (.Values.klusterlet).mode | default "Singleton" -}}
{{- end -}}

{{- define "klusterlet.hosted" -}}
{{- if hasSuffix "Hosted" (include "klusterlet.mode" .) }}true{{ end -}}
{{- end -}}

{{- define "klusterlet.hasOperator" -}}
{{- if not (or .Values.noOperator (include "klusterlet.hosted" .)) }}true{{ end -}}
{{- end -}}

{{- define "klusterlet.clusterName" -}}
{{- include "klusterlet.text" (list . "klusterlet.clusterName") -}}
{{- end -}}

{{- define "klusterlet.name" -}}
{{- $hosted := printf "klusterlet-%s" (include "klusterlet.clusterName" .) -}}
{{- include "klusterlet.text" (list . "klusterlet.name") | default (ternary "klusterlet" $hosted (empty (include "klusterlet.hosted" .))) -}}
{{- end -}}

{{/* The Klusterlet's spec.namespace, which is on the managed cluster. */}}
{{- define "klusterlet.namespace" -}}
{{- $suffix := ternary "agent" (include "klusterlet.clusterName" .) (empty (include "klusterlet.hosted" .)) -}}
{{- (.Values.klusterlet).namespace | default (printf "open-cluster-management-%s" $suffix) -}}
{{- end -}}

{{/* Where the agents and their secrets are, on this cluster. */}}
{{- define "klusterlet.agentNamespace" -}}
{{- include (ternary "klusterlet.namespace" "klusterlet.name" (empty (include "klusterlet.hosted" .))) . -}}
{{- end -}}

{{- define "klusterlet.operatorNamespace" -}}
{{- if include "klusterlet.hasOperator" . -}}
{{- .Release.Namespace -}}
{{- else -}}
{{- include "klusterlet.text" (list . "operatorNamespace") | default "open-cluster-management" -}}
{{- end -}}
{{- end -}}

{{- define "klusterlet.pullSecret" -}}
{{- include "klusterlet.text" (list . "images.imageCredentials.secretName") | default "open-cluster-management-image-pull-credentials" -}}
{{- end -}}

{{/* The names in multiHubBootstrapHubKubeConfigs, as a JSON array. */}}
{{- define "klusterlet.hubSecrets" -}}
{{- $names := list -}}
{{- range $i, $hub := .Values.multiHubBootstrapHubKubeConfigs -}}
{{- $names = append $names (include "klusterlet.asText" (list $hub.name (printf "multiHubBootstrapHubKubeConfigs[%d].name" $i))) -}}
{{- end -}}
{{- toJson $names -}}
{{- end -}}

{{/* The secret of the only hub. A list of one is no case for MultipleHubs. */}}
{{- define "klusterlet.bootstrapSecret" -}}
{{- $hubs := include "klusterlet.hubSecrets" . | fromJsonArray -}}
{{- if eq (len $hubs) 1 -}}
{{- first $hubs -}}
{{- else -}}
{{- include "klusterlet.text" (list . "bootstrapSecretName") | default "bootstrap-hub-kubeconfig" -}}
{{- end -}}
{{- end -}}

{{/* No version here: the label would roll nothing but would change every object at each upgrade. */}}
{{- define "klusterlet.labels" -}}
app.kubernetes.io/name: klusterlet
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}
