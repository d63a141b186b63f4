package grpc

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"example.com/klusterlet/pkg/agent/internal/hub/clock"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// link is the way to one server. It outlives a change of credential, CA or proxy.
type link struct {
	clock.Hub
	dialer  Dialer
	name    string
	gate    *gate
	current atomic.Pointer[channel]
	closed  context.Context
	close   context.CancelFunc
}

// channel is the connection that was made with one kubeconfig.
type channel struct {
	*cloudevents.Client
	kubeconfig *remote.Kubeconfig
	// retired is done once the channel takes no new calls.
	retired context.Context
	retire  context.CancelFunc
}

// Use lets the calls under way finish. Streams start again at once.
func (l *link) Use(k *remote.Kubeconfig) error {
	client, err := k.GRPCClient(l.dialer.Options, l.name, l.dialer.UserAgent)
	if err != nil {
		return err
	}
	next := &channel{Client: client, kubeconfig: k}
	next.retired, next.retire = context.WithCancel(context.Background())
	if previous := l.current.Swap(next); previous != nil {
		previous.retire()
		time.AfterFunc(task.RequestTimeout, previous.Close)
	}
	return nil
}

func (l *link) Reconnect() { l.current.Load().Reconnect() }

func (l *link) Close() {
	l.close()
	l.current.Load().Close()
}

func (l *link) Classify(err error) *remote.Failure {
	return remote.Classify(l.current.Load().kubeconfig, err)
}

// write publishes a change.
func (l *link) write(ctx context.Context, e cloudevents.Event) error {
	if err := l.gate.pass(ctx, e.DataType); err != nil {
		return err
	}
	return task.Bounded(ctx, func(ctx context.Context) error { return l.current.Load().Publish(ctx, e) })
}

// writeObject publishes an object as a whole.
func writeObject[O any](ctx context.Context, l *link, dataType cloudevents.DataType, action cloudevents.Action, object O) error {
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return l.write(ctx, cloudevents.Event{DataType: dataType, Action: action, Source: l.name, Data: data})
}
