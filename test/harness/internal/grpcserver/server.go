// Package grpcserver stands in for a hub's gRPC server, with the habits that a client must live with.
package grpcserver

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	pb "example.com/klusterlet/internal/cloudeventspb"
)

type server struct {
	pb.UnimplementedCloudEventServiceServer
	objects dynamic.Interface
	kube    kubernetes.Interface
	caches  map[string]cache.Indexer

	mu          sync.Mutex
	subscribers map[*subscriber]bool
}

type subscriber struct {
	dataType, cluster string
	events            chan *pb.CloudEvent
	done              <-chan struct{}
}

// Start serves at once, while its caches are still empty, until stop is called.
func Start(address string, serving *tls.Config, hub *rest.Config) (stop func(), err error) {
	hub = rest.CopyConfig(hub)
	hub.QPS = -1
	s := &server{objects: dynamic.NewForConfigOrDie(hub), kube: kubernetes.NewForConfigOrDie(hub), caches: map[string]cache.Indexer{}, subscribers: map[*subscriber]bool{}}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	// Specs stop the API server on purpose, so watch errors are no news.
	ctx, cancel := context.WithCancel(klog.NewContext(context.Background(), logr.Discard()))
	var running sync.WaitGroup
	for dataType, k := range kinds {
		if k.watched {
			informer := s.newInformer(dataType)
			running.Go(func() { informer.RunWithContext(ctx) })
		}
	}
	service := grpc.NewServer(grpc.Creds(credentials.NewTLS(serving)), grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second}))
	pb.RegisterCloudEventServiceServer(service, s)
	running.Go(func() { _ = service.Serve(listener) })
	return func() {
		service.Stop()
		cancel()
		running.Wait()
	}, nil
}

func (s *server) Subscribe(request *pb.SubscriptionRequest, stream grpc.ServerStreamingServer[pb.CloudEvent]) error {
	ctx, verb := stream.Context(), "watch"
	if request.GetDataType() == tokens {
		verb = "subscribe"
	}
	if _, err := s.admit(ctx, call{dataType: request.GetDataType(), cluster: request.GetClusterName(), verb: verb}); err != nil {
		return err
	}
	// The stock server also sends the header before it registers the subscriber.
	err := stream.SendHeader(metadata.Pairs("subscription-id", string(uuid.NewUUID())))
	me := &subscriber{request.GetDataType(), request.GetClusterName(), make(chan *pb.CloudEvent, 100), ctx.Done()}
	s.mu.Lock()
	s.subscribers[me] = true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subscribers, me)
	}()
	heartbeats := time.NewTicker(10 * time.Second)
	defer heartbeats.Stop()
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case event := <-me.events:
			err = stream.Send(event)
		case <-heartbeats.C:
			err = stream.Send(&pb.CloudEvent{Id: string(uuid.NewUUID()), SpecVersion: "1.0", Type: "io.open-cluster-management.cloudevents.heartbeat"})
		}
	}
	return err
}

// send goes to every subscriber of the cluster, whoever asked.
func (s *server) send(dataType, cluster string, event *pb.CloudEvent) {
	var receivers []*subscriber
	s.mu.Lock()
	for to := range s.subscribers {
		if to.dataType == dataType && to.cluster == cluster {
			receivers = append(receivers, to)
		}
	}
	s.mu.Unlock()
	for _, to := range receivers {
		select {
		case to.events <- event:
		case <-to.done:
		}
	}
}

func (s *server) Publish(ctx context.Context, request *pb.PublishRequest) (*emptypb.Empty, error) {
	event := request.GetEvent()
	if err := validateAttributes(event); err != nil {
		return nil, status.Errorf(codes.PermissionDenied, "access denied: %v", err)
	}
	parts := strings.Split(event.GetType(), ".")
	if len(parts) < 3 {
		return nil, status.Error(codes.PermissionDenied, "unknown type")
	}
	last := len(parts) - 1
	c := call{
		dataType: strings.Join(parts[:last-1], "."), cluster: attribute(event, "clustername").GetText(), status: parts[last-1] == "status",
		verb: map[string]string{"resync_request": "list", "create_request": "create", "update_request": "update"}[parts[last]], data: event.GetData(),
	}
	user, err := s.admit(ctx, c)
	if err != nil {
		return nil, err
	}
	switch err = validateSubresource(c); {
	case c.verb == "list":
		err = s.resync(c)
	case err != nil:
	case c.dataType == works:
		err = s.takeStatus(ctx, c, event)
	default:
		err = s.write(ctx, c, user)
	}
	if refusal := new(apierrors.StatusError); errors.As(err, &refusal) {
		text, _ := json.Marshal(refusal)
		return nil, status.Error(codes.FailedPrecondition, string(text))
	} else if err != nil {
		return nil, status.Error(codes.FailedPrecondition, "{}")
	}
	return &emptypb.Empty{}, nil
}
