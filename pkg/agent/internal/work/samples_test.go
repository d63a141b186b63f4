package work_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// sample is a kind's manifests. In its text, <<a|b>> is one of the alternatives, which may be empty.
type sample struct {
	resource, text string
	// edit is what someone does to the object by hand.
	edit string
}

var alternatives = regexp.MustCompile(`<<([^<>]*)>>`)

func (s sample) draw(random *rand.Rand) string {
	text := s.text
	for alternatives.MatchString(text) {
		text = alternatives.ReplaceAllStringFunc(text, func(match string) string {
			choices := strings.Split(match[2:len(match)-2], "|")
			return choices[random.IntN(len(choices))]
		})
	}
	return text
}

const (
	podSpec = `{<<|hostNetwork: false,|nodeSelector: {<<a|b>>: c},>> <<|tolerations: [{key: <<a|b>>, operator: Exists}],>> <<|volumes: [{name: v, emptyDir: {}}],>>
		containers: [{name: app, image: "app.test/app:<<1|2>>", <<|args: [<<a|a, b>>],>> <<|env: [<<|{name: A, value: <<a|b>>},>> {name: B, value: b}],>>
			<<|securityContext: {<<privileged|readOnlyRootFilesystem>>: true},>> <<|resources: {limits: {cpu: <<1000m|500m>>}},>>
			<<|ports: [<<|{containerPort: 53},>> {containerPort: 53, protocol: UDP, <<|name: dns>>}]>>}, <<|{name: sidecar, image: app.test/sidecar}>>], `
	podTemplate = `template: {metadata: {labels: {app: a, <<|tier: a>>}, <<|annotations: {sum: <<a|b>>}>>}, spec: ` + podSpec
	podEdit     = `{spec: {template: {spec: {hostPID: true, initContainers: [{name: debug, image: app.test/shell}]}}}}`
	ruleList    = `rules: [{apiGroups: [""], resources: [pods], verbs: [get, <<|list>>], <<|resourceNames: [a]>>}, <<|{apiGroups: [""], resources: [secrets], verbs: [get]}>>]`
)

var samples = []sample{
	{"configmaps", `apiVersion: v1, kind: ConfigMap, data: {<<a|b>>: <<x|z>>, <<|c: x>>}, <<|binaryData: {d: eA==}>>`, `{data: {a: edited, extra: edited}}`},
	{"secrets", `apiVersion: v1, kind: Secret, <<|type: example.test/key,>> stringData: {<<a|b>>: <<x|z>>, <<|c: x>>}`, `{data: {extra: eA==}}`},
	{"serviceaccounts", `apiVersion: v1, kind: ServiceAccount, automountServiceAccountToken: <<true|false>>, <<|imagePullSecrets: [{name: <<a|b>>}]>>`,
		`{automountServiceAccountToken: null}`},
	{"services", `apiVersion: v1, kind: Service, spec: {<<|type: NodePort,|clusterIP: None,|type: LoadBalancer, externalTrafficPolicy: Local,>> selector: {<<a|b>>: c},
		<<|sessionAffinity: ClientIP,>> <<|ipFamilyPolicy: PreferDualStack,>>
		ports: [<<|{name: tcp, port: 53},>> {name: <<udp|dns>>, port: 53, protocol: UDP, <<|targetPort: 5353>>}]}`, `{spec: {publishNotReadyAddresses: true}}`},
	{"persistentvolumeclaims", `apiVersion: v1, kind: PersistentVolumeClaim, spec: {<<|volumeName: "",>> accessModes: [ReadWriteOnce], resources: {requests: {storage: <<1Gi|1024Mi>>}}}`, `{}`},
	{"pods", `apiVersion: v1, kind: Pod, spec: ` + podSpec + `}`, `{}`},
	{"deployments.apps", `apiVersion: apps/v1, kind: Deployment, spec: {paused: true, <<|replicas: 0,>> <<|minReadySeconds: 5,>> <<|strategy: {type: Recreate},>>
		selector: {matchLabels: {app: a}}, ` + podTemplate + `}}}`, podEdit},
	{"daemonsets.apps", `apiVersion: apps/v1, kind: DaemonSet, spec: {<<|revisionHistoryLimit: 1,>> selector: {matchLabels: {app: a}}, ` + podTemplate + `}}}`, podEdit},
	{"statefulsets.apps", `apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 0, <<|podManagementPolicy: Parallel,>> selector: {matchLabels: {app: a}}, ` + podTemplate + `}},
		<<|volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]>>}`, podEdit},
	{"jobs.batch", `apiVersion: batch/v1, kind: Job, spec: {` + unmanaged() + `<<|backoffLimit: 1,>>
		template: {spec: {restartPolicy: Never, containers: [{name: run, image: "app.test/run:<<1|1|2>>"}]}}}`, `{spec: {ttlSecondsAfterFinished: 9}}`},
	{"cronjobs.batch", `apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 0 <<30|31>> 2 *", <<|suspend: true,>>
		jobTemplate: {spec: {` + podTemplate + `restartPolicy: Never}}}}}`, `{spec: {startingDeadlineSeconds: 9}}`},
	{"horizontalpodautoscalers.autoscaling", `kind: HorizontalPodAutoscaler, <<apiVersion: autoscaling/v1, spec: {<<|targetCPUUtilizationPercentage: 50,>>|` +
		`apiVersion: autoscaling/v2, spec: {<<|behavior: {scaleDown: {selectPolicy: Disabled}},>> <<|metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}],>>>>
		<<|minReplicas: 2,>> maxReplicas: <<3|4>>, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}}`, `{spec: {maxReplicas: 9}}`},
	{"networkpolicies.networking.k8s.io", `apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {<<|matchLabels: {a: b}>>}, policyTypes: [Ingress, <<|Egress>>],
		<<|ingress: [],|ingress: [{}],|ingress: [{ports: [{port: 80}]}],>>}`, `{spec: {ingress: [{}]}}`},
	{"poddisruptionbudgets.policy", `apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {<<minAvailable|maxUnavailable>>: 1, selector: {matchLabels: {<<a|b>>: c}}}`,
		`{spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}`},
	{"roles.rbac.authorization.k8s.io", `apiVersion: rbac.authorization.k8s.io/v1, kind: Role, ` + ruleList, `{rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`},
	{"rolebindings.rbac.authorization.k8s.io", `apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: <<view|view|edit>>},
		<<|subjects: [{kind: Group, name: <<a|b>>}]>>`, `{subjects: [{kind: Group, name: intruders}]}`},
	{"widgets.example.test", `apiVersion: example.test/v1, kind: Widget, spec: {size: <<1|2>>, <<|parts: [a, <<|b>>],>> <<|finish: {colour: red, <<|gloss: true>>}>>}`,
		`{spec: {size: 9, extra: edited}}`},
}
