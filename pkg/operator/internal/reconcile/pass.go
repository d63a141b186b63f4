package reconcile

import (
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/hosted"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// conditionError ends a pass with Applied=False.
type conditionError struct {
	reason string
	err    error
	// waiting is set where trying again is no use: an edit or another watched change will come.
	waiting bool
}

func (e *conditionError) Error() string { return e.err.Error() }
func (e *conditionError) Unwrap() error { return e.err }

// failed gives an error, if there is one, its reason.
func failed(reason string, err error) error {
	if _, known := errors.AsType[*conditionError](err); err == nil || known {
		return err
	}
	return &conditionError{reason: reason, err: err}
}

func waiting(reason, format string, args ...any) error {
	return &conditionError{reason: reason, err: fmt.Errorf(format, args...), waiting: true}
}

// pass is one reconciliation of one Klusterlet.
type pass struct {
	options Options
	watches *watches
	events  record.EventRecorder
	state   *state
	local   *cluster.Cluster

	k operatorapi.Klusterlet
	// unsupportedFields are the paths in the spec that this version does not implement.
	unsupportedFields []string
	config            *render.Config
	topology          topology.Facts
	// config and layout are the spec's, unless that is refused, held or undone: then they are those of the agents that run.
	layout names.Layout
	// templates are set if those are a stored revision's.
	templates map[string]corev1.PodTemplateSpec
	// managed is the managed cluster: the local one, or for a hosted Klusterlet that of connection.
	managed    *cluster.Cluster
	connection *hosted.Connection

	status operatorv1.KlusterletStatus
	// notes are added to the message of Applied=True.
	notes []string
	again time.Duration
}

func (p *pass) dueIn(wait time.Duration) {
	p.again = min(p.again, max(wait, time.Second))
}

// inAgentNamespace names an object beside the agents' pods.
func (p *pass) inAgentNamespace(kind kube.Kind, name string) kube.Ref {
	return kube.Ref{Kind: kind, Namespace: p.layout.AgentNamespace(), Name: name}
}

func (p *pass) event(eventType, reason, format string, args ...any) {
	p.events.Eventf(&corev1.ObjectReference{
		APIVersion: operatorv1.GroupVersion.String(), Kind: "Klusterlet", Name: p.k.Name, UID: p.k.UID,
	}, eventType, reason, format, args...)
}

func (p *pass) set(condition metav1.Condition) {
	if len(condition.Message) > maxMessage {
		condition.Message = condition.Message[:maxMessage] + "..."
	}
	// JSON would change invalid UTF-8, and the status would then differ at every pass.
	condition.Message = strings.ToValidUTF8(condition.Message, "?")
	condition.ObservedGeneration = p.k.Generation
	meta.SetStatusCondition(&p.status.Conditions, condition)
}
