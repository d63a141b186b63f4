{{- if include "klusterlet.hasOperator" . }}
{{- $image := include "klusterlet.operatorImage" . }}
{{- $priorityClass := include "klusterlet.text" (list . "priorityClassName") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: klusterlet
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app: klusterlet
    {{- include "klusterlet.labels" . | nindent 4 }}
spec:
  replicas: {{ ternary 1 .Values.replicaCount (kindIs "invalid" .Values.replicaCount) | int }}
  # The selector cannot change, and is the reference implementation's.
  selector:
    matchLabels:
      app: klusterlet
  template:
    metadata:
      labels:
        app: klusterlet
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
    spec:
      serviceAccountName: klusterlet
      {{- with $priorityClass }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- range $field, $value := dict "securityContext" .Values.podSecurityContext "nodeSelector" .Values.nodeSelector "tolerations" .Values.tolerations "affinity" .Values.affinity }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: klusterlet
          image: {{ quote $image }}
          imagePullPolicy: {{ (.Values.images).imagePullPolicy | default "IfNotPresent" }}
          # Only what the reference implementation's image accepts too.
          args:
            - /registration-operator
            - klusterlet
            {{- $flags := dict
              "enable-sync-labels" .Values.enableSyncLabels
              "disable-default-addon-namespace" .Values.disableDefaultAddonNamespace
              "control-plane-node-label-selector" .Values.controlPlaneNodeLabelSelector
              "leader-election-lease-duration" (.Values.leaderElection).leaseDuration
              "leader-election-renew-deadline" (.Values.leaderElection).renewDeadline
              "leader-election-retry-period" (.Values.leaderElection).retryPeriod
              "v" (.Values.logLevel | int)
            }}
            {{- range $flag, $value := $flags }}
            {{- if $value }}
            - {{ ternary (printf "--%s" $flag) (printf "--%s=%v" $flag $value) (kindIs "bool" $value) | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: KLUSTERLET_IMAGE
              value: {{ quote $image }}
            {{- with include "klusterlet.text" (list . "images.imageCredentials.secretName") }}
            - name: KLUSTERLET_PULL_SECRET
              value: {{ quote . }}
            {{- end }}
            {{- if .Values.profiling }}
            - name: KLUSTERLET_PROFILING
              value: "true"
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              scheme: HTTPS
              port: 8443
            initialDelaySeconds: 2
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /healthz
              scheme: HTTPS
              port: 8443
            initialDelaySeconds: 2
            timeoutSeconds: 5
          {{- range $field, $value := pick .Values "resources" "securityContext" }}
          {{- if $value }}
          {{- dict $field $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmpdir
              mountPath: /tmp
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmpdir
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- if and $priorityClass (not (hasPrefix "system-" $priorityClass)) }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ quote $priorityClass }}
  labels:
    {{- include "klusterlet.labels" . | nindent 4 }}
value: 1000000
globalDefault: false
preemptionPolicy: PreemptLowerPriority
description: For the klusterlet's operator and agents.
{{- end }}
{{- end }}
