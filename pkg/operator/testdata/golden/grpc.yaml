---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-registration-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet
  name: klusterlet-registration-agent
  namespace: open-cluster-management-agent
spec:
  replicas: 1
  selector:
    matchLabels:
      app: klusterlet-registration-agent
  strategy: {}
  template:
    metadata:
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
      labels:
        app: klusterlet-registration-agent
        open-cluster-management.io/created-by-klusterlet: klusterlet
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-registration-agent
              topologyKey: topology.kubernetes.io/zone
            weight: 70
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet-registration-agent
              topologyKey: kubernetes.io/hostname
            weight: 30
      containers:
      - args:
        - /registration
        - agent
        - --spoke-cluster-name=edge1
        - --bootstrap-kubeconfig=/spoke/bootstrap/kubeconfig
        - --registration-auth=grpc
        - --grpc-bootstrap-config=/spoke/bootstrap/config.yaml
        - --grpc-config=/spoke/hub-kubeconfig/config.yaml
        - --leader-election-lease-duration=200s
        - --leader-election-renew-deadline=135s
        - --leader-election-retry-period=60s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: KLUSTERLET_REPORT_TO_HUB
          value: "true"
        image: example.test/registration:1
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8443
            scheme: HTTPS
          initialDelaySeconds: 2
          periodSeconds: 10
        name: registration-controller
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
      serviceAccountName: klusterlet-registration-sa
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-manifestwork-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet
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
        open-cluster-management.io/created-by-klusterlet: klusterlet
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
        - --agent-id=11111111-2222-3333-4444-555555555555
        - --workload-source-driver=grpc
        - --workload-source-config=/spoke/hub-kubeconfig/config.yaml
        - --cloudevents-client-id=edge1-work-agent
        - --terminate-on-files=/spoke/hub-kubeconfig/kubeconfig
        - --leader-election-lease-duration=200s
        - --leader-election-renew-deadline=135s
        - --leader-election-retry-period=60s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        image: example.test/work:1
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
