---
apiVersion: v1
imagePullSecrets:
- name: open-cluster-management-image-pull-credentials
kind: ServiceAccount
metadata:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws-cn:iam::210987654321:role/ocm-managed-cluster-41f2a769d7bd8ce8209db32cff03925c
  labels:
    open-cluster-management.io/created-by-klusterlet: klusterlet
  name: klusterlet-work-sa
  namespace: open-cluster-management-agent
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
        klusterlet.open-cluster-management.io/role-arn: arn:aws-cn:iam::210987654321:role/ocm-managed-cluster-41f2a769d7bd8ce8209db32cff03925c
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
        - --registration-auth=awsirsa
        - --hub-cluster-arn=arn:aws-cn:eks:cn-north-1:123456789012:cluster/hub
        - --managed-cluster-arn=arn:aws-cn:eks:cn-north-1:210987654321:cluster/edge1
        - --managed-cluster-role-suffix=41f2a769d7bd8ce8209db32cff03925c
        - --agent-id=11111111-2222-3333-4444-555555555555
        - --workload-source-driver=kube
        - --workload-source-config=/spoke/hub-kubeconfig/kubeconfig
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
        image: example.test/registration-operator:1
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
        - mountPath: /.aws
          name: dot-aws
        - mountPath: /awscli
          name: awscli
        - mountPath: /spoke/bootstrap
          name: bootstrap-secret
          readOnly: true
      initContainers:
      - command:
        - cp
        - -r
        - /usr/local/aws-cli/v2/current/dist
        - /awscli
        image: amazon/aws-cli:2.27.50
        name: load-awscli
        resources:
          requests:
            cpu: 2m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          runAsUser: 10001
        volumeMounts:
        - mountPath: /awscli
          name: awscli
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
      - emptyDir: {}
        name: dot-aws
      - emptyDir: {}
        name: awscli
      - name: bootstrap-secret
        secret:
          optional: true
          secretName: bootstrap-hub-kubeconfig
