apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-manifestwork-agent
    app.kubernetes.io/managed-by: Helm
    open-cluster-management.io/created-by-klusterlet: klusterlet
    site: north
    team: shop
  name: klusterlet-work-agent
  namespace: open-cluster-management-agent
spec:
  replicas: 1
  selector:
    matchLabels:
      app: klusterlet-manifestwork-agent
  strategy: {}
  template:
    metadata:
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
      labels:
        app: klusterlet-manifestwork-agent
        app.kubernetes.io/managed-by: Helm
        open-cluster-management.io/created-by-klusterlet: klusterlet
        site: north
        team: shop
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-manifestwork-agent
              topologyKey: topology.kubernetes.io/zone
            weight: 70
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-manifestwork-agent
              topologyKey: kubernetes.io/hostname
            weight: 30
      containers:
      - args:
        - /work
        - agent
        - --spoke-cluster-name=edge1
        - --agent-id=c160db81-4bfa-47de-bd0e-07227c8430bf
        - --workload-source-driver=kube
        - --workload-source-config=/spoke/hub-kubeconfig/kubeconfig
        - --terminate-on-files=/spoke/hub-kubeconfig/kubeconfig
        - --appliedmanifestwork-eviction-grace-period=1m0s
        - --hub-kube-api-qps=50
        - --hub-kube-api-burst=100
        - --kube-api-qps=50
        - --kube-api-burst=100
        - --leader-election-lease-duration=200s
        - --leader-election-renew-deadline=135s
        - --leader-election-retry-period=60s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        image: localhost/klusterlet:0.1.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8443
            scheme: HTTPS
          initialDelaySeconds: 2
          periodSeconds: 10
        name: klusterlet-manifestwork-agent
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
          name: hub-kubeconfig-secret
          readOnly: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: klusterlet-work-sa
      volumes:
      - emptyDir: {}
        name: tmpdir
      - name: hub-kubeconfig-secret
        secret:
          secretName: hub-kubeconfig-secret
