---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    operator.open-cluster-management.io/version: 1.4.0
  labels:
    klusterlet.open-cluster-management.io/agent-crd: "true"
  name: appliedmanifestworks.work.open-cluster-management.io
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    operator.open-cluster-management.io/version: 1.4.0
  labels:
    klusterlet.open-cluster-management.io/agent-crd: "true"
  name: clusterclaims.cluster.open-cluster-management.io
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes/enhancements/pull/3084
    operator.open-cluster-management.io/version: 1.4.0
  labels:
    klusterlet.open-cluster-management.io/agent-crd: "true"
  name: clusterproperties.about.k8s.io
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet
    team: edge
  name: allow-dns-and-api
  namespace: open-cluster-management-edge
spec:
  egress:
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
  - ports:
    - port: 443
      protocol: TCP
    - port: 6443
      protocol: TCP
  podSelector: {}
  policyTypes:
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet
    team: edge
  name: klusterlet
  namespace: open-cluster-management-edge
spec:
  egress:
  - to:
    - podSelector: {}
  - ports:
    - port: 443
      protocol: TCP
  ingress:
  - from:
    - podSelector: {}
  podSelector:
    matchLabels:
      app: klusterlet
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet
    team: edge
  name: klusterlet-agent
  namespace: open-cluster-management-edge
spec:
  egress:
  - to:
    - podSelector: {}
  - ports:
    - port: 443
      protocol: TCP
    - port: 9443
      protocol: TCP
  ingress:
  - from:
    - podSelector: {}
  podSelector:
    matchLabels:
      app: klusterlet-agent
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet
    team: edge
  name: default-deny-all
  namespace: open-cluster-management-edge
spec:
  podSelector: {}
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet
    team: edge
  name: klusterlet-agent
  namespace: open-cluster-management-edge
spec:
  replicas: 2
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
        team: edge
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
        - --bootstrap-kubeconfigs=/spoke/primary/kubeconfig
        - --bootstrap-kubeconfigs=/spoke/hub.backup/kubeconfig
        - --bootstrap-kubeconfigs=/spoke/tmpdir/kubeconfig
        - --hub-connection-timeout-seconds=180
        - --feature-gates=AddonManagement=false
        - --feature-gates=ClusterProperty=true
        - --feature-gates=MultipleHubs=true
        - --spoke-external-server-urls=https://a.example.test:6443
        - --spoke-external-server-urls=https://b.example.test
        - --client-cert-expiration-seconds=7200
        - --cluster-annotations=agent.open-cluster-management.io/owner=ops,"agent.open-cluster-management.io/site=Oslo,
          hall 2"
        - --max-custom-cluster-claims=5
        - --reserved-cluster-claim-suffixes=a.example.test,b.example.test
        - --addon-kubeclient-registration-auth=token
        - --addon-token-expiration-seconds=3600
        - --agent-id=11111111-2222-3333-4444-555555555555
        - --workload-source-driver=kube
        - --workload-source-config=/spoke/hub-kubeconfig/kubeconfig
        - --feature-gates=RawFeedbackJsonString=true
        - --status-sync-interval=30s
        - --appliedmanifestwork-eviction-grace-period=2h0m0s
        - --hub-kube-api-qps=10
        - --hub-kube-api-burst=20
        - --kube-api-qps=70
        - --kube-api-burst=90
        - --leader-election-lease-duration=30s
        - --leader-election-renew-deadline=20s
        - --leader-election-retry-period=2.5s
        - --v=4
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: HTTPS_PROXY
          value: http://proxy.example.test:3128
        - name: NO_PROXY
          value: .corp.test,$(KUBERNETES_SERVICE_HOST)
        - name: KLUSTERLET_PROFILING
          value: "true"
        - name: KLUSTERLET_DRIFT_REPAIR
          value: immediate
        - name: KLUSTERLET_REPORT_TO_HUB
          value: "true"
        - name: KLUSTERLET_CLUSTER_LABELS
          value: '{"env":"prod","region":"north"}'
        - name: KLUSTERLET_EXTERNAL_SERVER_URLS
          value: '[{"url":"https://a.example.test:6443","caBundle":"Q0E="},{"url":"https://b.example.test"}]'
        - name: KLUSTERLET_HOSTING_CLUSTER
          value: edge1
        image: example.test/klusterlet:2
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
          limits:
            memory: 1Gi
          requests:
            cpu: 10m
            memory: 64Mi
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
        - mountPath: /spoke/primary
          name: primary
          readOnly: true
        - mountPath: /spoke/hub.backup
          name: bootstrap-secret-1
          readOnly: true
        - mountPath: /spoke/tmpdir
          name: bootstrap-secret-2
          readOnly: true
      hostAliases:
      - hostnames:
        - hub.example.test
        ip: 192.0.2.10
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: klusterlet-critical
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: klusterlet-work-sa
      tolerations:
      - effect: NoSchedule
        key: dedicated
        operator: Exists
      volumes:
      - emptyDir: {}
        name: tmpdir
      - emptyDir:
          medium: Memory
        name: hub-kubeconfig
      - name: primary
        secret:
          optional: true
          secretName: primary
      - name: bootstrap-secret-1
        secret:
          optional: true
          secretName: hub.backup
      - name: bootstrap-secret-2
        secret:
          optional: true
          secretName: tmpdir
