// Package events records Kubernetes events through client-go's recorder, which makes nobody wait,
// counts repeats and limits the rate for each object.
package events

import (
	"context"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
)

const (
	burst, perSecond = 100, 0.1
	// longestNote is the API's limit on the message of an event that has an eventTime.
	longestNote = 1024
)

// NewRecorder returns a recorder that writes to sink until ctx is done. Give it each object as a
// *corev1.ObjectReference.
func NewRecorder(ctx context.Context, sink record.EventSink, component string) record.EventRecorder {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx),
		record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: burst, QPS: perSecond, LRUCacheSize: 512}))
	broadcaster.StartRecordingToSink(sink)
	return broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: component})
}

// NewSink returns a sink whose requests end with ctx. With a namespace it stores every event there,
// wherever its object is, for a writer that has no rights elsewhere.
func NewSink(ctx context.Context, client *typed.Client, namespace string) record.EventSink {
	return sink{ctx, client, namespace}
}

type sink struct {
	ctx       context.Context
	client    *typed.Client
	namespace string
}

func (s sink) Create(event *corev1.Event) (*corev1.Event, error) {
	if s.namespace != "" {
		event = Relocate(event, s.namespace)
	}
	ctx, cancel := context.WithTimeout(s.ctx, task.RequestTimeout)
	defer cancel()
	return s.client.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
}

func (s sink) Patch(event *corev1.Event, patch []byte) (*corev1.Event, error) {
	if s.namespace != "" {
		event = Relocate(event, s.namespace)
	}
	ctx, cancel := context.WithTimeout(s.ctx, task.RequestTimeout)
	defer cancel()
	return s.client.Events(event.Namespace).Patch(ctx, event.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
}

// Update is in the interface, but the recorder only creates and patches.
func (s sink) Update(event *corev1.Event) (*corev1.Event, error) { return s.Create(event) }

// Relocate returns a copy in another namespace. It sets eventTime, without which the server wants an event beside its object, and the
// fields that the server then requires.
func Relocate(original *corev1.Event, namespace string) *corev1.Event {
	event := original.DeepCopy()
	event.Namespace = namespace
	if event.InvolvedObject.Namespace == "" {
		// The server takes events about cluster-scoped objects only in the default namespace.
		event.InvolvedObject.Namespace = namespace
	}
	host, _ := os.Hostname() // The instance is only a hint.
	event.EventTime, event.Action = metav1.NewMicroTime(event.LastTimestamp.Time), event.Reason
	event.ReportingInstance = event.ReportingController + "-" + host
	event.Message = strings.ToValidUTF8(event.Message[:min(len(event.Message), longestNote)], "")
	return event
}
