# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: klusterlet
  namespace: "open-cluster-management"
  labels:
    app: klusterlet
    app.kubernetes.io/name: klusterlet
    app.kubernetes.io/instance: "klusterlet"
spec:
  replicas: 1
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
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet
              topologyKey: topology.kubernetes.io/zone
            weight: 70
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app: klusterlet
              topologyKey: kubernetes.io/hostname
            weight: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: klusterlet
          image: "localhost/klusterlet:0.2.0"
          imagePullPolicy: IfNotPresent
          # Only what the reference implementation's image accepts too.
          args:
            - /registration-operator
            - klusterlet
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: KLUSTERLET_IMAGE
              value: "localhost/klusterlet:0.2.0"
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
          resources:
            limits:
              memory: 2Gi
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
            - name: tmpdir
              mountPath: /tmp
      volumes:
        - name: tmpdir
          emptyDir: {}
