package ssar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// standbyPatience is how long good news of the current hub waits for the other hubs' checks.
const standbyPatience = time.Second

// finding is the result for one secret.
type finding struct {
	reason, message string
	// kubeconfig is set if the secret works.
	kubeconfig *remote.Kubeconfig
	// failure is set if the secret could not be loaded, or was tried in vain.
	failure *remote.Failure
}

func degraded(status metav1.ConditionStatus, reason string, lines ...string) metav1.Condition {
	return metav1.Condition{Type: operatorv1.ConditionHubConnectionDegraded, Status: status, Reason: reason, Message: strings.Join(lines, "\n")}
}

func (f finding) because(failure *remote.Failure) finding {
	f.message, f.failure = f.message+failure.Error(), failure
	return f
}

// detail names the step that fails, which HubConnectionDegraded has only in its message.
func (f finding) detail(conditionType string) []metav1.Condition {
	if f.failure == nil {
		return nil
	}
	text := (&remote.Failure{Cause: f.failure.Cause, Fix: f.failure.Fix}).Error()
	return []metav1.Condition{status.New(conditionType, true, string(f.failure.Step), text)}
}

// check is a checkFunc.
func check(ctx context.Context, t Target, early func(metav1.Condition)) []metav1.Condition {
	current := t.checkHubSecret(ctx)
	switch current.reason {
	case names.ReasonHubNotChecked:
		return []metav1.Condition{degraded(metav1.ConditionUnknown, current.reason, current.message)}
	case operatorv1.ReasonHubConnectionFunctional:
		slow := time.AfterFunc(standbyPatience, func() { early(degraded(metav1.ConditionFalse, current.reason, current.message)) })
		defer slow.Stop()
		// A single bootstrap secret is needed only once the certificate is lost. Several are what a failover depends on.
		if len(t.Bootstrap) <= 1 {
			return append([]metav1.Condition{degraded(metav1.ConditionFalse, current.reason, current.message)}, bootstrapDegraded(t.checkReserve(ctx))...)
		}
		standbys := t.checkBootstrapSecrets(ctx)
		lines := append([]string{current.message}, messages(standbys)...)
		return append([]metav1.Condition{degraded(metav1.ConditionFalse, current.reason, lines...)}, bootstrapDegraded(standbys)...)
	}

	bootstraps := t.checkBootstrapSecrets(ctx)
	best := finding{reason: names.ReasonBootstrapMissing}
	if len(bootstraps) > 0 {
		best = bootstraps[max(0, slices.IndexFunc(bootstraps, func(f finding) bool { return f.kubeconfig != nil }))]
	}
	// The line that calls for action comes first, for tools that show only that.
	lines := append(messages(bootstraps), current.message)
	if best.kubeconfig != nil || t.Hub.Data[names.KeyKubeconfig] != nil {
		lines = append([]string{current.message}, messages(bootstraps)...)
	}
	if waiting := t.waitingFor(ctx, current.reason, best.kubeconfig); waiting != "" {
		lines = append([]string{waiting}, lines...)
	}
	result := []metav1.Condition{degraded(metav1.ConditionTrue, best.reason+","+current.reason, lines...)}
	if t.Agent != nil {
		return result
	}
	return slices.Concat(result, current.detail(names.ConditionHubSecretDegraded), best.detail(names.ConditionBootstrapSecretDegraded))
}

func messages(findings []finding) []string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.message
	}
	return lines
}

func (t Target) checkHubSecret(ctx context.Context) finding {
	say := func(reason, text string) finding {
		return finding{reason: reason, message: fmt.Sprintf("Secret %s/%s%s", t.Namespace, t.Hub.Name, text)}
	}
	const notYet = ": the registration agent writes it once a hub has issued its certificate"
	switch {
	case t.Hub.Unreadable != "":
		return say(operatorv1.ReasonHubKubeConfigError, " cannot be checked: "+t.Hub.Unreadable)
	case !t.Hub.Exists:
		return say(operatorv1.ReasonHubKubeConfigSecretMissing, " does not exist yet"+notYet)
	case len(t.Hub.Data[names.KeyKubeconfig]) == 0:
		return say(operatorv1.ReasonHubKubeConfigMissing, " has no kubeconfig yet"+notYet)
	}
	k, err := remote.LoadHubSecret(t.Hub.Data)
	switch {
	case t.runsPlugin(err):
		return say(names.ReasonHubNotChecked, notCheckedForAWS)
	case err != nil:
		return say(operatorv1.ReasonHubKubeConfigError, ": ").because(remote.Classify(nil, err))
	case hasRole(k):
		return t.judgeRole(k, say)
	case t.clusterName() == "":
		return say(operatorv1.ReasonClusterNameMissing, " has no cluster-name; fix: set spec.clusterName")
	}
	switch failure := remote.Check(ctx, k, t.Route.DialOptions(), remote.AgentAccess(t.clusterName())); {
	case failure == nil:
		return say(operatorv1.ReasonHubConnectionFunctional, " works with "+k.Server)
	case failure.Step == remote.StepPermission:
		return say(operatorv1.ReasonHubKubeConfigUnauthorized, ": ").because(failure)
	default:
		return say(operatorv1.ReasonHubKubeConfigError, ": ").because(failure)
	}
}

const notCheckedForAWS = " was not checked: awsirsa authenticates through an exec plugin, which the operator does not run"

// runsPlugin is true of a secret that the reference implementation's agents can use: with awsirsa they have aws-cli.
func (t Target) runsPlugin(err error) bool {
	return errors.Is(err, remote.ErrExecPlugin) && t.Driver == operatorv1.AwsIrsaAuthType && t.Agent == nil
}

func (t Target) checkBootstrapSecrets(ctx context.Context) []finding {
	findings := make([]finding, len(t.Bootstrap))
	var checks sync.WaitGroup
	for i, secret := range t.Bootstrap {
		checks.Go(func() {
			err := task.Recover(ctx, func() error {
				findings[i] = t.checkBootstrapSecret(ctx, secret)
				return nil
			})
			if err != nil {
				findings[i] = finding{reason: names.ReasonBootstrapError, message: secret.Name + ": " + err.Error()}
			}
		})
	}
	checks.Wait()
	return findings
}

func (t Target) checkBootstrapSecret(ctx context.Context, secret Secret) finding {
	say := func(reason, text string) finding {
		return finding{reason: reason, message: fmt.Sprintf("Bootstrap secret %s/%s%s", t.Namespace, secret.Name, text)}
	}
	switch {
	case secret.Unreadable != "":
		return say(names.ReasonBootstrapError, " cannot be checked: "+secret.Unreadable)
	case !secret.Exists:
		return say(names.ReasonBootstrapMissing, fmt.Sprintf(
			" does not exist; fix: kubectl -n %s create secret generic %s --from-file=kubeconfig=FILE", t.Namespace, secret.Name))
	}
	k, err := remote.LoadBootstrap(t.Driver, secret.Data)
	switch {
	case t.runsPlugin(err):
		return say(names.ReasonBootstrapNotChecked, notCheckedForAWS)
	case err != nil:
		return say(names.ReasonBootstrapError, ": ").because(remote.Classify(nil, err))
	}
	switch failure := remote.CheckBootstrap(ctx, k, t.Route.DialOptions(), t.clusterName()); {
	case failure == nil:
		works := say(names.ReasonBootstrapFunctional, " works with "+k.Server)
		works.kubeconfig = k
		return works
	case failure.Step == remote.StepPermission:
		return say(names.ReasonBootstrapUnauthorized, ": ").because(failure)
	default:
		return say(names.ReasonBootstrapError, ": ").because(failure)
	}
}
