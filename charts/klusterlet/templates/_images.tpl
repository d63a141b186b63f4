{{- define "klusterlet.operatorImage" -}}
{{- $images := .Values.images | default dict -}}
{{- $tag := include "klusterlet.text" (list . "images.tag") | default .Chart.AppVersion -}}
{{- if ($images.overrides).operatorImage -}}
{{- $images.overrides.operatorImage -}}
{{- else if $images.registry -}}
{{- printf "%s/registration-operator:%s" $images.registry $tag -}}
{{- else -}}
{{- printf "%s:%s" ($images.repository | default "localhost/klusterlet") $tag -}}
{{- end -}}
{{- end -}}

{{/*
The image of a separate agent, given (list $ "registration") or (list $ "work"). A registry
without a tag yields to an operator image that is given whole: --reuse-values brings the
reference implementation's default registry along, and our one image holds the agents too.
*/}}
{{- define "klusterlet.agentImage" -}}
{{- $root := index . 0 -}}
{{- $agent := index . 1 -}}
{{- $images := $root.Values.images | default dict -}}
{{- $override := get ($images.overrides | default dict) (printf "%sImage" $agent) -}}
{{- $tag := include "klusterlet.text" (list $root "images.tag") -}}
{{- if $override -}}
{{- $override -}}
{{- else if and $images.registry (or $tag (not ($images.overrides).operatorImage)) -}}
{{- printf "%s/%s:%s" $images.registry $agent ($tag | default $root.Chart.AppVersion) -}}
{{- else -}}
{{- include "klusterlet.operatorImage" $root -}}
{{- end -}}
{{- end -}}

{{/* Whether an image bears one of the reference implementation's names. */}}
{{- define "klusterlet.isReferenceImage" -}}
{{- if regexMatch "(^|/)(registration-operator|registration|work)([:@][^/]*)?$" . }}true{{ end -}}
{{- end -}}

{{/* Empty when there is no uninstall Job. The reference implementation has no such command. */}}
{{- define "klusterlet.uninstallImage" -}}
{{- $uninstall := .Values.uninstall | default dict -}}
{{- $operator := include "klusterlet.operatorImage" . -}}
{{- if and (dig "enabled" true $uninstall) (or (.Values.klusterlet).create (include "klusterlet.hasOperator" .)) -}}
{{- if $uninstall.image -}}
{{- $uninstall.image -}}
{{- else if not (include "klusterlet.isReferenceImage" $operator) -}}
{{- $operator -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "klusterlet.dockerConfig" -}}
{{- $user := include "klusterlet.text" (list . "images.imageCredentials.userName") -}}
{{- $password := include "klusterlet.text" (list . "images.imageCredentials.password") -}}
{{- if and $user $password -}}
{{- $registry := .Values.images.registry | default (include "klusterlet.operatorImage" . | dir) -}}
{{- if not (regexMatch "^(localhost(/|$)|[^/]+[.:])" $registry) -}}
{{- fail "images.imageCredentials.userName needs to know its registry: start the image's name with the registry's host" -}}
{{- end -}}
{{- dict "auths" (dict $registry (dict "auth" (printf "%s:%s" $user $password | b64enc))) | toJson -}}
{{- else -}}
{{- .Values.images.imageCredentials.dockerConfigJson | default "{}" -}}
{{- end -}}
{{- end -}}
