{{- /*
Helm does not update a CRD. The API server would drop a field that the live one lacks, and Helm 3 would
never send it again. This file renders nothing, so its lookup cannot change a render.
*/ -}}
{{- $klusterlet := .Values.klusterlet | default dict -}}
{{- $newFields := dict
  "agentConfiguration" $klusterlet.agentConfiguration
  "registrationConfiguration.registrationDriver.awsIrsa.credentialSource" ((($klusterlet.registrationConfiguration).registrationDriver).awsIrsa).credentialSource
-}}
{{- range $path, $value := $newFields -}}
{{- if and $value $klusterlet.create -}}
{{- range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "klusterlets.operator.open-cluster-management.io" | dig "spec" "versions" list) -}}
{{- $schema := .schema.openAPIV3Schema.properties.spec -}}
{{- range splitList "." $path }}{{ $schema = dig "properties" . dict $schema }}{{ end -}}
{{- if and (eq .name "v1") (not $schema) -}}
{{- fail (printf "klusterlet.%s would be dropped, because the cluster's Klusterlet CRD is too old for it: run this without that value first, so that the new operator updates the CRD, and then upgrade again with it" $path) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
