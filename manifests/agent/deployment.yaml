# What the Deployments of all agents share.
apiVersion: apps/v1
kind: Deployment
spec:
  template:
    metadata:
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
    spec:
      affinity:
        podAntiAffinity:
          # Preferred, not required, so that a rollout has room on a cluster of one node.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 70
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
            - weight: 30
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
      # No UID is fixed: OpenShift assigns one.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: agent
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          livenessProbe: &probe
            httpGet:
              path: /healthz
              port: 8443
              scheme: HTTPS
            initialDelaySeconds: 2
            periodSeconds: 10
          readinessProbe: *probe
          # The kubelet shows the end of the log as the reason for a crash.
          terminationMessagePolicy: FallbackToLogsOnError
          # For spec.resourceRequirement.type Default.
          resources:
            requests:
              cpu: 2m
              memory: 32Mi
