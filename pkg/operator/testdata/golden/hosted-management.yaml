---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    workload.openshift.io/allowed: management
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: klusterlet-edge1
---
apiVersion: v1
imagePullSecrets:
- name: open-cluster-management-image-pull-credentials
kind: ServiceAccount
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: klusterlet-edge1-registration-sa
  namespace: klusterlet-edge1
---
apiVersion: v1
imagePullSecrets:
- name: open-cluster-management-image-pull-credentials
kind: ServiceAccount
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: klusterlet-edge1-work-sa
  namespace: klusterlet-edge1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-registration:addon-management
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - delete
  - update
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - list
  - update
  - watch
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-registration:addon-management
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: open-cluster-management:management:klusterlet-edge1-registration:addon-management
subjects:
- kind: ServiceAccount
  name: klusterlet-edge1-registration-sa
  namespace: klusterlet-edge1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-registration:agent
  namespace: klusterlet-edge1
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - delete
  - update
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - list
  - update
  - watch
  - patch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
  - update
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - delete
  - update
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-registration:agent
  namespace: klusterlet-edge1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: open-cluster-management:management:klusterlet-edge1-registration:agent
subjects:
- kind: ServiceAccount
  name: klusterlet-edge1-registration-sa
  namespace: klusterlet-edge1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-work:agent
  namespace: klusterlet-edge1
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - delete
  - update
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - list
  - update
  - watch
  - patch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
  - update
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - hub-kubeconfig-secret
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: open-cluster-management:management:klusterlet-edge1-work:agent
  namespace: klusterlet-edge1
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: open-cluster-management:management:klusterlet-edge1-work:agent
subjects:
- kind: ServiceAccount
  name: klusterlet-edge1-work-sa
  namespace: klusterlet-edge1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: klusterlet-registration-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: klusterlet-edge1-registration-agent
  namespace: klusterlet-edge1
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
        open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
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
        - --spoke-kubeconfig=/spoke/config/kubeconfig
        - --terminate-on-files=/spoke/config/kubeconfig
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
        - name: KLUSTERLET_HOSTING_CLUSTER
          value: host1
        image: example.test/klusterlet:1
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
        - mountPath: /spoke/config
          name: spoke-kubeconfig-secret
          readOnly: true
        - mountPath: /spoke/bootstrap
          name: bootstrap-secret
          readOnly: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: klusterlet-edge1-registration-sa
      volumes:
      - emptyDir: {}
        name: tmpdir
      - emptyDir:
          medium: Memory
        name: hub-kubeconfig
      - name: spoke-kubeconfig-secret
        secret:
          secretName: external-managed-kubeconfig-registration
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
    open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
  name: klusterlet-edge1-work-agent
  namespace: klusterlet-edge1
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
        open-cluster-management.io/created-by-klusterlet: klusterlet-edge1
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
        - --workload-source-driver=kube
        - --workload-source-config=/spoke/hub-kubeconfig/kubeconfig
        - --terminate-on-files=/spoke/hub-kubeconfig/kubeconfig
        - --spoke-kubeconfig=/spoke/config/kubeconfig
        - --terminate-on-files=/spoke/config/kubeconfig
        - --leader-election-lease-duration=137s
        - --leader-election-renew-deadline=107s
        - --leader-election-retry-period=26s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: KLUSTERLET_MANAGED_NAMESPACE
          value: open-cluster-management-edge1
        image: example.test/klusterlet:1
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
        - mountPath: /spoke/config
          name: spoke-kubeconfig-secret
          readOnly: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: klusterlet-edge1-work-sa
      volumes:
      - emptyDir: {}
        name: tmpdir
      - name: hub-kubeconfig-secret
        secret:
          secretName: hub-kubeconfig-secret
      - name: spoke-kubeconfig-secret
        secret:
          secretName: external-managed-kubeconfig-work
