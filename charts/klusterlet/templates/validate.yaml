{{- /* What the schema cannot say, or cannot say with a fix. This file renders nothing. */ -}}
{{- $label := "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" -}}
{{- $subdomain := "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$" -}}
{{- $rule := "use lowercase letters, digits and '-', starting and ending with a letter or digit" -}}

{{- $cluster := include "klusterlet.clusterName" . -}}
{{- if and $cluster (or (gt (len $cluster) 63) (not (regexMatch $label $cluster))) -}}
{{- fail (printf "klusterlet.clusterName %q is not a valid cluster name: %s, at most 63 characters" $cluster $rule) -}}
{{- end -}}
{{- if and (not $cluster) (include "klusterlet.hosted" .) (not (and .Values.klusterlet.name .Values.klusterlet.namespace)) -}}
{{- fail "klusterlet.clusterName is empty: in a hosted mode, set it, or set both klusterlet.name and klusterlet.namespace" -}}
{{- end -}}

{{- $name := include "klusterlet.name" . -}}
{{- if or (gt (len $name) 63) (not (regexMatch (ternary $subdomain $label (empty (include "klusterlet.hosted" .))) $name)) -}}
{{- fail (printf "klusterlet.name %q is not a valid name: %s, at most 63 characters" $name $rule) -}}
{{- end -}}

{{- $namespace := include "klusterlet.namespace" . -}}
{{- if or (gt (len $namespace) 57) (not (regexMatch "^open-cluster-management-[-a-z0-9]*[a-z0-9]$" $namespace)) -}}
{{- fail (printf "klusterlet.namespace %q is not allowed: it must be a namespace name of at most 57 characters that starts with open-cluster-management-" $namespace) -}}
{{- end -}}

{{- $tag := include "klusterlet.text" (list . "images.tag") -}}
{{- if and $tag (not (regexMatch "^\\w[\\w.-]{0,127}(@\\w+:[0-9a-f]+)?$" $tag)) -}}
{{- fail (printf "images.tag %q is not an image tag: to give a whole image reference, set images.overrides.operatorImage" $tag) -}}
{{- end -}}
{{- with (.Values.images).repository -}}
{{- if regexMatch "[:@]" (base .) -}}
{{- fail (printf "images.repository %q has a tag or digest: move that to images.tag, or set images.overrides.operatorImage" .) -}}
{{- end -}}
{{- end -}}

{{- if and (.Values.klusterlet).create (not (hasPrefix "Singleton" (include "klusterlet.mode" .))) -}}
{{- $operatorImage := include "klusterlet.operatorImage" . -}}
{{- range $agent := list "registration" "work" -}}
{{- $given := get (($.Values.images).overrides | default dict) (printf "%sImage" $agent) -}}
{{- if and (not $given) (include "klusterlet.isReferenceImage" $operatorImage) (eq $operatorImage (include "klusterlet.agentImage" (list $ $agent))) -}}
{{- fail (printf "images.overrides.%sImage is needed in this mode: %s is named like the reference implementation's operator, which has no separate agents" $agent $operatorImage) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- $secrets := dict "bootstrapSecretName" (include "klusterlet.bootstrapSecret" .) "images.imageCredentials.secretName" (include "klusterlet.pullSecret" .) -}}
{{- $hubs := include "klusterlet.hubSecrets" . | fromJsonArray -}}
{{- if $hubs }}{{ $_ := unset $secrets "bootstrapSecretName" }}{{ end -}}
{{- range $i, $hub := $hubs -}}
{{- $_ := set $secrets (printf "multiHubBootstrapHubKubeConfigs[%d].name" $i) $hub -}}
{{- end -}}
{{- range $path, $secret := $secrets -}}
{{- if not (regexMatch $subdomain $secret) -}}
{{- fail (printf "%s %q is not a valid secret name: %s" $path $secret $rule) -}}
{{- end -}}
{{- end -}}
{{- if ne (len $hubs) (len (uniq $hubs)) -}}
{{- fail (printf "multiHubBootstrapHubKubeConfigs repeats a name in %v: give each hub its own" $hubs) -}}
{{- end -}}

{{- /* The commonest slip is --set where --set-file was meant. The value is not shown: it may be a credential. */ -}}
{{- $kubeconfigs := pick .Values "bootstrapHubKubeConfig" "externalManagedKubeConfig" -}}
{{- range $i, $hub := .Values.multiHubBootstrapHubKubeConfigs -}}
{{- $_ := set $kubeconfigs (printf "multiHubBootstrapHubKubeConfigs[%d].kubeConfig" $i) $hub.kubeConfig -}}
{{- end -}}
{{- range $path, $content := $kubeconfigs -}}
{{- if and $content (regexMatch "^[^\\s{]*[./][^\\s{]*$" $content) -}}
{{- fail (printf "%s holds a file name or base64, not a kubeconfig: pass the file with --set-file %s=FILE" $path $path) -}}
{{- end -}}
{{- end -}}

{{- with (.Values.klusterlet).hubApiServerHostAlias -}}
{{- if not (and .hostname .ip) -}}
{{- fail "klusterlet.hubApiServerHostAlias needs both hostname and ip" -}}
{{- end -}}
{{- end -}}
