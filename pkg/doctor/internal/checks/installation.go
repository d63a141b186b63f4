package checks

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/version"
)

// Neither command can reset a live release: one refuses if there is a release, and the other keeps its values.
const (
	helmInstall = " install klusterlet CHART -n " + names.OperatorNamespace + " --create-namespace " +
		"--set klusterlet.clusterName=NAME --set images.overrides.operatorImage=IMAGE --set-file bootstrapHubKubeConfig=FILE"
	helmReapply = " upgrade klusterlet CHART -n " + names.OperatorNamespace + " --reset-then-reuse-values"
)

func (e *examiner) cluster() verdict {
	switch err := e.Klusterlets.Err; {
	case err == nil || apierrors.IsNotFound(err):
		return ok(report.Cluster, "%s", e.Server)
	case apierrors.IsForbidden(err):
		return fail(report.Cluster, "%v", err).
			fix(report.OnWorkstation, "use a context that may read Klusterlets and the agents' namespace", e.command("config get-contexts"))
	default:
		return fail("", "cannot use %s: %v", e.Server, err).
			fix(report.OnWorkstation, "choose the managed cluster with --context or --kubeconfig", e.command("config get-contexts"))
	}
}

func (e *examiner) crd() verdict {
	if e.Klusterlets.Err != nil {
		return fail(report.Cluster, "the cluster does not serve klusterlets.operator.open-cluster-management.io").
			note("If this is the hub, choose the managed cluster with --context.").
			fix(report.OnManaged, "install the chart", e.helm+helmInstall)
	}
	return ok(report.Cluster, "")
}

func (e *examiner) klusterlet() verdict {
	if e.Klusterlet == nil {
		return e.noKlusterlet()
	}
	v := e.applied()
	// A spec that is refused leaves running agents alone, so there is more to learn about them.
	v.passable = e.Agents[0].Deployment.Value != nil && e.Klusterlet.DeletionTimestamp == nil
	if v.passable {
		v.lacks = ""
	}
	return v
}

func (e *examiner) noKlusterlet() verdict {
	if others := e.Klusterlets.Value; len(others) > 0 {
		return fail(report.Cluster, "there is no Klusterlet named %s, only %s", cmp.Or(e.Name, "klusterlet"), strings.Join(others, ", ")).
			fix(report.OnWorkstation, "name one of those", shell("kubectl klusterlet doctor %s", others[0])+strings.TrimPrefix(e.kubectl, "kubectl"))
	}
	return fail(report.Cluster, "there is no Klusterlet").
		fix(e.here(), "have the chart create one", e.helm+helmReapply+" --set klusterlet.create=true --set klusterlet.clusterName=NAME")
}

func (e *examiner) applied() verdict {
	k := e.Klusterlet
	ready, applied := e.condition(operatorv1.ConditionReadyToApply), e.condition(operatorv1.ConditionKlusterletApplied)
	edit := e.command("edit klusterlet %s", k.Name)
	switch {
	case k.DeletionTimestamp != nil:
		v := fail(report.Cluster, "Klusterlet %s has been in deletion for %s", k.Name, e.since(k.DeletionTimestamp.Time))
		if applied.Status == metav1.ConditionFalse {
			v = v.note("%s", applied.Message)
		}
		return v.fix(e.here(), "see what the deletion waits for", e.command("describe klusterlet %s", k.Name))
	case k.Status.ObservedGeneration < k.Generation || applied.Status == metav1.ConditionUnknown && ready.Status != metav1.ConditionFalse:
		if e.operator().Status == report.Fail {
			return blocked("the operator")
		}
		return fail(report.Cluster, "the operator has not yet acted on generation %d of Klusterlet %s", k.Generation, k.Name).
			fix(e.here(), "wait a moment, then read the operator's log", e.logs(&e.Operator))
	case ready.Status == metav1.ConditionFalse:
		return fail(report.Cluster, "%s: %s", ready.Reason, ready.Message).
			fix(e.here(), "store an administrator's kubeconfig of the managed cluster", e.replaceSecret(names.ExternalSecret))
	case applied.Reason == names.ReasonAgentsMoving:
		return fail(report.Cluster, "%s: %s", applied.Reason, applied.Message).fix(e.here(), "wait for the old agents to stop", e.command("describe klusterlet %s", k.Name))
	case applied.Reason == names.ReasonChecking:
		return warn(report.Cluster, "%s", applied.Message)
	case applied.Reason == names.ReasonHeld:
		return e.refusedChange("the last change is held, and the agents run as before", applied, "force it through", names.ForceRollout)
	case applied.Reason == names.ReasonRolledBack:
		return e.refusedChange("the last change failed, and was undone", applied, "try it again", names.RetryRollout)
	case applied.Reason == names.ReasonInternalError:
		return fail(report.Cluster, "%s: %s", applied.Reason, applied.Message).fix(e.here(), "find the stack in the operator's log", e.logs(&e.Operator))
	case applied.Status == metav1.ConditionFalse:
		return fail(report.Cluster, "%s: %s", applied.Reason, applied.Message).fix(e.here(), "correct what that names", edit)
	}
	if fields := e.condition(names.ConditionValidFields); fields.Status == metav1.ConditionFalse {
		cause, fix, _ := strings.Cut(fields.Message, "; fix: ")
		return warn(report.Cluster, "%s", cause).fix(e.here(), fix, edit)
	}
	if validGates := e.condition(names.ConditionValidFeatureGates); validGates.Status == metav1.ConditionFalse {
		return warn(report.Cluster, "%s", validGates.Message).fix(e.here(), "remove or correct the feature gate", edit)
	}
	return ok(report.Cluster, "%s mode", cmp.Or(k.Spec.DeployOption.Mode, operatorv1.InstallModeDefault))
}

func (e *examiner) refusedChange(what string, applied metav1.Condition, otherwise, annotation string) verdict {
	name := e.Klusterlet.Name
	return fail(report.Cluster, "%s", what).note("%s", applied.Message).
		list(strings.Split(e.condition(names.ConditionRevisionConfirmed).Message, "\n")[1:]).
		fix(e.here(), "correct the Klusterlet where it is kept, or "+otherwise,
			e.command("edit klusterlet %s", name), e.command("annotate --overwrite klusterlet %s %s=%s", name, annotation, strconv.FormatInt(e.Now.Unix(), 10)))
}

// takeover is in the report only where a part of the reference implementation runs.
func (e *examiner) takeover() verdict {
	if e.Klusterlet == nil {
		return verdict{}
	}
	_, operator := e.Operator.Holder()
	if _, agent := e.Agents[0].Holder(); !operator && !agent {
		return verdict{}
	}
	edit := e.command("edit klusterlet %s", e.Klusterlet.Name)
	if unsupported := slices.Concat(e.UnsupportedFields, gates.ReadSettings(e.Klusterlet.Spec).Unknown); len(unsupported) > 0 {
		return fail(report.Cluster, "version %s of this project would ignore %s", version.Version, strings.Join(unsupported, ", ")).
			fix(e.here(), "take over with a version that implements that, or remove it if the cluster works without it", edit)
	}
	if e.InvalidSpec != nil {
		return fail(report.Cluster, "this project's operator would refuse the Klusterlet: %v", e.InvalidSpec).fix(e.here(), "correct what that names", edit)
	}
	for _, c := range e.Bootstraps {
		if errors.Is(c.Invalid, remote.ErrExecPlugin) || errors.Is(c.Invalid, remote.ErrFileReference) {
			return warn(report.Cluster, "this project's agents would refuse secret %s: %s", c.Name, remote.Classify(nil, c.Invalid).Cause).
				fix(e.here(), "store a kubeconfig that holds its own token or certificate", e.replaceSecret(c.Name))
		}
	}
	return ok(report.Cluster, "")
}
