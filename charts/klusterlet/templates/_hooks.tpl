{{/* The metadata of a hook: the root, its weight and, unless it is pre-delete, its events. */}}
{{- define "klusterlet.hook" -}}
labels:
  {{- include "klusterlet.labels" (index . 0) | nindent 2 }}
annotations:
  helm.sh/hook: {{ ternary "pre-delete" (last .) (eq (len .) 2) }}
  helm.sh/hook-weight: {{ index . 1 | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}

{{/* The spec of a hook's Job. */}}
{{- define "klusterlet.hookJob" -}}
{{- $root := .root -}}
spec:
  backoffLimit: 0
  # A pod that could not start must not delete the Klusterlet long after Helm gave up.
  activeDeadlineSeconds: {{ add .timeout 30 }}
  template:
    metadata:
      labels:
        app: klusterlet-uninstall
    spec:
      restartPolicy: Never
      serviceAccountName: {{ quote .account }}
      {{- range $field, $value := dict "securityContext" $root.Values.podSecurityContext "nodeSelector" $root.Values.nodeSelector "tolerations" $root.Values.tolerations }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: uninstall
          image: {{ quote .image }}
          imagePullPolicy: {{ ($root.Values.images).imagePullPolicy | default "IfNotPresent" }}
          args:
            {{- toYaml .args | nindent 12 }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          volumeMounts:
            - name: tmpdir
              mountPath: /tmp
          {{- range $field, $value := pick $root.Values "resources" "securityContext" }}
          {{- if $value }}
          {{- dict $field $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
      volumes:
        - name: tmpdir
          emptyDir: {}
{{- end -}}
