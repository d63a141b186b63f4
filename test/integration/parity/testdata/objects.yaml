# Candidates for well-known status. An agent reports a value only if the object has the field, so each status is filled in.
apiVersion: apps/v1
kind: Deployment
metadata: {name: example}
spec:
  selector: {matchLabels: {app: deployment}}
  template:
    metadata: {labels: {app: deployment}}
    spec: {nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  observedGeneration: 1
  replicas: 9
  updatedReplicas: 8
  readyReplicas: 7
  availableReplicas: 6
  unavailableReplicas: 3
  conditions:
    - {type: Available, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Progressing, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: ReplicaFailure, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: example}
spec:
  selector: {matchLabels: {app: daemonset}}
  template:
    metadata: {labels: {app: daemonset}}
    spec: {nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  observedGeneration: 1
  desiredNumberScheduled: 9
  currentNumberScheduled: 8
  updatedNumberScheduled: 7
  numberReady: 6
  numberAvailable: 5
  numberUnavailable: 4
  numberMisscheduled: 2
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: example}
spec:
  serviceName: example
  selector: {matchLabels: {app: statefulset}}
  template:
    metadata: {labels: {app: statefulset}}
    spec: {nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  observedGeneration: 1
  replicas: 9
  currentReplicas: 8
  updatedReplicas: 7
  readyReplicas: 6
  availableReplicas: 5
  currentRevision: a
  updateRevision: b
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: example}
spec:
  selector: {matchLabels: {app: replicaset}}
  template:
    metadata: {labels: {app: replicaset}}
    spec: {nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  observedGeneration: 1
  replicas: 9
  fullyLabeledReplicas: 8
  readyReplicas: 7
  availableReplicas: 6
  conditions:
    - {type: ReplicaFailure, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {name: running}
spec:
  managedBy: example.test/parity
  template:
    spec: {restartPolicy: Never, nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  startTime: "2026-01-01T00:00:00Z"
  active: 3
  ready: 2
  terminating: 1
---
apiVersion: batch/v1
kind: Job
metadata: {name: complete}
spec:
  managedBy: example.test/parity
  template:
    spec: {restartPolicy: Never, nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  startTime: "2026-01-01T00:00:00Z"
  completionTime: "2026-01-01T00:00:00Z"
  succeeded: 1
  failed: 2
  conditions:
    - {type: SuccessCriteriaMet, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Complete, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {name: failed}
spec:
  managedBy: example.test/parity
  template:
    spec: {restartPolicy: Never, nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  startTime: "2026-01-01T00:00:00Z"
  failed: 7
  conditions:
    - {type: FailureTarget, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Failed, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: example}
spec:
  schedule: "0 0 1 1 *"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, nodeName: absent, containers: [{name: main, image: example.test/absent}]}
status:
  lastScheduleTime: "2026-01-01T00:00:00Z"
  lastSuccessfulTime: "2026-01-01T00:00:00Z"
---
apiVersion: v1
kind: Pod
metadata: {name: example}
spec:
  nodeName: absent
  containers: [{name: main, image: example.test/absent}]
status:
  phase: Running
  reason: Example
  message: example
  podIP: 192.0.2.1
  hostIP: 192.0.2.2
  startTime: "2026-01-01T00:00:00Z"
  conditions:
    - {type: PodScheduled, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Initialized, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: ContainersReady, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Ready, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: v1
kind: Service
metadata: {name: example}
spec:
  type: LoadBalancer
  ports: [{port: 80}]
status:
  loadBalancer: {ingress: [{ip: 192.0.2.3, hostname: example.test}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: example}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
status:
  phase: Bound
  capacity: {storage: 1Gi}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: example}
spec:
  defaultBackend: {service: {name: example, port: {number: 80}}}
status:
  loadBalancer: {ingress: [{ip: 192.0.2.4, hostname: example.test}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: example}
spec:
  maxReplicas: 9
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: example}
status:
  currentReplicas: 2
  desiredReplicas: 3
  conditions:
    - {type: AbleToScale, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: ScalingActive, status: "True", reason: Example, lastTransitionTime: "2026-01-01T00:00:00Z"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: example}
spec:
  minAvailable: 1
status:
  expectedPods: 9
  currentHealthy: 8
  desiredHealthy: 1
  disruptionsAllowed: 7
