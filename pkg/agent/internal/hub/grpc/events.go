package grpc

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/events"
)

func (c *connection) Events(ctx context.Context) record.EventSink { return eventSink{ctx, c.link} }

type eventSink struct {
	ctx  context.Context
	link *link
}

func (s eventSink) Create(event *corev1.Event) (*corev1.Event, error) {
	return s.send(cloudevents.Create, event)
}

func (s eventSink) Update(event *corev1.Event) (*corev1.Event, error) {
	return s.send(cloudevents.Update, event)
}

func (s eventSink) Patch(event *corev1.Event, _ []byte) (*corev1.Event, error) {
	return s.Update(event)
}

func (s eventSink) send(action cloudevents.Action, original *corev1.Event) (*corev1.Event, error) {
	e := events.Relocate(original, s.link.name)
	event := eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name},
		Regarding:  e.InvolvedObject, Type: e.Type, Reason: e.Reason, Action: e.Action, Note: e.Message,
		EventTime: e.EventTime, ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
	}
	if e.Count > 1 {
		event.Series = &eventsv1.EventSeries{Count: e.Count, LastObservedTime: e.EventTime}
	}
	return e, writeObject(s.ctx, s.link, cloudevents.Events, action, event)
}
