apiVersion: v1
data:
  v1.json: '{"klusterlet":"c160db81-4bfa-47de-bd0e-07227c8430bf","good":{"id":"4d0a0491ed","generation":1,"spec":{"namespace":"open-cluster-management-agent","registrationImagePullSpec":"localhost/klusterlet:0.1.0","workImagePullSpec":"localhost/klusterlet:0.1.0","imagePullSpec":"localhost/klusterlet:0.1.0","clusterName":"edge1","externalServerURLs":[{"url":"https://edge1.example.test:6443"}],"nodePlacement":{},"deployOption":{"mode":"Default"},"registrationConfiguration":{"featureGates":[{"feature":"MultipleHubs","mode":"Enable"}],"kubeAPIQPS":50,"kubeAPIBurst":100,"bootstrapKubeConfigs":{"type":"LocalSecrets","localSecretsConfig":{"kubeConfigSecrets":[{"name":"first-hub"},{"name":"second-hub"}],"hubConnectionTimeoutSeconds":600}},"registrationDriver":{}},"workConfiguration":{"kubeAPIQPS":50,"kubeAPIBurst":100,"hubKubeAPIQPS":50,"hubKubeAPIBurst":100,"appliedManifestWorkEvictionGracePeriod":"1m0s"},"resourceRequirement":{"type":"Default"}},"annotations":{"klusterlet.open-cluster-management.io/rollback-timeout":"15s"},"ownImage":"localhost/klusterlet:0.1.0","templates":{"klusterlet-registration-agent":{"metadata":{"labels":{"app":"klusterlet-registration-agent","app.kubernetes.io/managed-by":"Helm","open-cluster-management.io/created-by-klusterlet":"klusterlet","site":"north","team":"shop"},"annotations":{"target.workload.openshift.io/management":"{\"effect\":
    \"PreferredDuringScheduling\"}"}},"spec":{"volumes":[{"name":"tmpdir","emptyDir":{}},{"name":"hub-kubeconfig","emptyDir":{"medium":"Memory"}},{"name":"first-hub","secret":{"secretName":"first-hub","optional":true}},{"name":"second-hub","secret":{"secretName":"second-hub","optional":true}}],"containers":[{"name":"registration-controller","image":"localhost/klusterlet:0.1.0","args":["/registration","agent","--spoke-cluster-name=edge1","--bootstrap-kubeconfigs=/spoke/first-hub/kubeconfig","--bootstrap-kubeconfigs=/spoke/second-hub/kubeconfig","--hub-connection-timeout-seconds=600","--feature-gates=MultipleHubs=true","--spoke-external-server-urls=https://edge1.example.test:6443","--kube-api-qps=50","--kube-api-burst=100","--leader-election-lease-duration=200s","--leader-election-renew-deadline=135s","--leader-election-retry-period=60s"],"env":[{"name":"POD_NAME","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}},{"name":"KLUSTERLET_REPORT_TO_HUB","value":"true"}],"resources":{"requests":{"cpu":"2m","memory":"32Mi"}},"volumeMounts":[{"name":"tmpdir","mountPath":"/tmp"},{"name":"hub-kubeconfig","mountPath":"/spoke/hub-kubeconfig"},{"name":"first-hub","readOnly":true,"mountPath":"/spoke/first-hub"},{"name":"second-hub","readOnly":true,"mountPath":"/spoke/second-hub"}],"livenessProbe":{"httpGet":{"path":"/healthz","port":8443,"scheme":"HTTPS"},"initialDelaySeconds":2,"periodSeconds":10},"readinessProbe":{"httpGet":{"path":"/healthz","port":8443,"scheme":"HTTPS"},"initialDelaySeconds":2,"periodSeconds":10},"terminationMessagePolicy":"FallbackToLogsOnError","securityContext":{"capabilities":{"drop":["ALL"]},"privileged":false,"runAsNonRoot":true,"readOnlyRootFilesystem":true,"allowPrivilegeEscalation":false}}],"serviceAccountName":"klusterlet-registration-sa","securityContext":{"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}},"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":70,"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"klusterlet-registration-agent"}},"topologyKey":"topology.kubernetes.io/zone"}},{"weight":30,"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"klusterlet-registration-agent"}},"topologyKey":"kubernetes.io/hostname"}}]}}}},"klusterlet-work-agent":{"metadata":{"labels":{"app":"klusterlet-manifestwork-agent","app.kubernetes.io/managed-by":"Helm","open-cluster-management.io/created-by-klusterlet":"klusterlet","site":"north","team":"shop"},"annotations":{"target.workload.openshift.io/management":"{\"effect\":
    \"PreferredDuringScheduling\"}"}},"spec":{"volumes":[{"name":"tmpdir","emptyDir":{}},{"name":"hub-kubeconfig-secret","secret":{"secretName":"hub-kubeconfig-secret"}}],"containers":[{"name":"klusterlet-manifestwork-agent","image":"localhost/klusterlet:0.1.0","args":["/work","agent","--spoke-cluster-name=edge1","--agent-id=c160db81-4bfa-47de-bd0e-07227c8430bf","--workload-source-driver=kube","--workload-source-config=/spoke/hub-kubeconfig/kubeconfig","--terminate-on-files=/spoke/hub-kubeconfig/kubeconfig","--appliedmanifestwork-eviction-grace-period=1m0s","--hub-kube-api-qps=50","--hub-kube-api-burst=100","--kube-api-qps=50","--kube-api-burst=100","--leader-election-lease-duration=200s","--leader-election-renew-deadline=135s","--leader-election-retry-period=60s"],"env":[{"name":"POD_NAME","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}],"resources":{"requests":{"cpu":"2m","memory":"32Mi"}},"volumeMounts":[{"name":"tmpdir","mountPath":"/tmp"},{"name":"hub-kubeconfig-secret","readOnly":true,"mountPath":"/spoke/hub-kubeconfig"}],"livenessProbe":{"httpGet":{"path":"/healthz","port":8443,"scheme":"HTTPS"},"initialDelaySeconds":2,"periodSeconds":10},"readinessProbe":{"httpGet":{"path":"/healthz","port":8443,"scheme":"HTTPS"},"initialDelaySeconds":2,"periodSeconds":10},"terminationMessagePolicy":"FallbackToLogsOnError","securityContext":{"capabilities":{"drop":["ALL"]},"privileged":false,"runAsNonRoot":true,"readOnlyRootFilesystem":true,"allowPrivilegeEscalation":false}}],"serviceAccountName":"klusterlet-work-sa","securityContext":{"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}},"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":70,"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"klusterlet-manifestwork-agent"}},"topologyKey":"topology.kubernetes.io/zone"}},{"weight":30,"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"klusterlet-manifestwork-agent"}},"topologyKey":"kubernetes.io/hostname"}}]}}}}}},"rollback":{"request":"bf053f96e7","at":"2027-01-10T09:31:49Z","change":"image
    lab.test/crashing:1","cause":"its pods kept crashing: pod klusterlet-work-agent-547954cdb6-7vdgv
    is in a crash loop: it exited with code 127 (restarts: 3). Its last line: \"applet
    not found\""},"history":[{"id":"b0a232e35d","generation":2,"change":"image lab.test/crashing:1","outcome":"rolled
    back","at":"2027-01-10T09:31:49Z"},{"id":"f7f7502ea0","generation":1,"change":"the
    pods as the operator renders them","outcome":"superseded","at":"2027-01-10T09:31:41Z"},{"id":"4d0a0491ed","generation":1,"change":"the
    first installation","outcome":"confirmed","at":"2027-01-10T09:31:40Z"}]}'
kind: ConfigMap
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-labels: klusterlet.open-cluster-management.io/agent-state
  creationTimestamp: "2027-01-10T09:31:30Z"
  labels:
    klusterlet.open-cluster-management.io/agent-state: "true"
    open-cluster-management.io/created-by-klusterlet: klusterlet
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:v1.json: {}
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/applied-labels: {}
        f:labels:
          .: {}
          f:klusterlet.open-cluster-management.io/agent-state: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"c160db81-4bfa-47de-bd0e-07227c8430bf"}: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:49Z"
  name: klusterlet-revisions
  namespace: open-cluster-management
  ownerReferences:
  - apiVersion: operator.open-cluster-management.io/v1
    kind: Klusterlet
    name: klusterlet
    uid: c160db81-4bfa-47de-bd0e-07227c8430bf
  resourceVersion: "547"
  uid: 09c10391-1c58-4b7e-b026-848ea03cffa9
