---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet
  name: klusterlet-agent
  namespace: open-cluster-management-agent
spec:
  replicas: 1
  selector:
    matchLabels:
      app: klusterlet-agent
  strategy: {}
  template:
    metadata:
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
      labels:
        app: klusterlet-agent
        open-cluster-management.io/created-by-klusterlet: klusterlet
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-agent
              topologyKey: topology.kubernetes.io/zone
            weight: 70
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-agent
              topologyKey: kubernetes.io/hostname
            weight: 30
      containers:
      - args:
        - /registration-operator
        - agent
        - --spoke-cluster-name=edge1
        - --bootstrap-kubeconfig=/spoke/bootstrap/kubeconfig
        - --agent-id=11111111-2222-3333-4444-555555555555
        - --workload-source-driver=kube
        - --workload-source-config=/spoke/hub-kubeconfig/kubeconfig
        - --leader-election-lease-duration=137s
        - --leader-election-renew-deadline=107s
        - --leader-election-retry-period=26s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: KLUSTERLET_REPORT_TO_HUB
          value: "true"
        image: example.test/klusterlet:1
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8443
            scheme: HTTPS
          initialDelaySeconds: 2
          periodSeconds: 10
        name: klusterlet-agent
        readinessProbe:
          httpGet:
            path: /healthz
            port: 8443
            scheme: HTTPS
          initialDelaySeconds: 2
          periodSeconds: 10
        resources:
          requests:
            cpu: 2m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          privileged: false
          readOnlyRootFilesystem: true
          runAsNonRoot: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: tmpdir
        - mountPath: /spoke/hub-kubeconfig
          name: hub-kubeconfig
        - mountPath: /spoke/bootstrap
          name: bootstrap-secret
          readOnly: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: klusterlet-work-sa
      volumes:
      - emptyDir: {}
        name: tmpdir
      - emptyDir:
          medium: Memory
        name: hub-kubeconfig
      - name: bootstrap-secret
        secret:
          optional: true
          secretName: bootstrap-hub-kubeconfig
