package grpc

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	pb "example.com/klusterlet/internal/cloudeventspb"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/test/harness/bufserver"
)

const validBundle = `{"manifests":[{}]}`

// resyncServer responds to resync requests from fixed objects, all at version 1, whose ID is also their name.
type resyncServer struct {
	pb.UnimplementedCloudEventServiceServer
	// dropCount is the number of events lost on each stream before its subscriber is registered.
	dropCount int

	mu sync.Mutex
	// objects has an ID and the JSON data in each entry.
	objects [][2]string
	streams map[string]chan *pb.CloudEvent
	// sentCount counts the objects in all responses.
	sentCount int
}

func (s *resyncServer) Subscribe(request *pb.SubscriptionRequest, stream grpc.ServerStreamingServer[pb.CloudEvent]) error {
	events := make(chan *pb.CloudEvent, 100)
	s.mu.Lock()
	s.streams[request.GetDataType()] = events
	s.mu.Unlock()
	err := stream.SendHeader(metadata.MD{})
	for index := 0; err == nil; index++ {
		select {
		case <-stream.Context().Done():
			return nil
		case event := <-events:
			if index >= s.dropCount {
				err = stream.Send(event)
			}
		}
	}
	return err
}

func (s *resyncServer) Publish(_ context.Context, request *pb.PublishRequest) (*emptypb.Empty, error) {
	var resync struct{ ResourceVersions []struct{ ResourceID string } }
	if err := json.Unmarshal(request.GetEvent().GetData(), &resync); err != nil {
		return nil, err
	}
	dataType := strings.TrimSuffix(request.GetEvent().GetType(), "."+string(cloudevents.Resync))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range s.objects {
		if !slices.Contains(resync.ResourceVersions, struct{ ResourceID string }{object[0]}) {
			event := newResyncResponse(dataType, object[0])
			event.Data, event.Attributes["ce-resourceversion"] = []byte(object[1]), newTextAttribute("1")
			s.streams[dataType] <- event
			s.sentCount++
		}
	}
	for _, entry := range resync.ResourceVersions {
		if !slices.ContainsFunc(s.objects, func(object [2]string) bool { return object[0] == entry.ResourceID }) {
			tombstone := newResyncResponse(dataType, entry.ResourceID)
			tombstone.Attributes["ce-deletiontimestamp"] = &pb.Attribute{Value: &pb.Attribute_Time{Time: timestamppb.Now()}}
			s.streams[dataType] <- tombstone
		}
	}
	return &emptypb.Empty{}, nil
}

func (s *resyncServer) setObjects(objects ...[2]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects = objects
}

// sendUpdate sends a live event for id on each stream.
func (s *resyncServer) sendUpdate(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for dataType, events := range s.streams {
		event := newResyncResponse(dataType, id)
		event.Type = dataType + "." + string(cloudevents.Update)
		event.Data, event.Attributes["ce-resourceversion"] = []byte(validBundle), newTextAttribute("1")
		events <- event
	}
}

func newTextAttribute(value string) *pb.Attribute {
	return &pb.Attribute{Value: &pb.Attribute_Text{Text: value}}
}

func newResyncResponse(dataType, id string) *pb.CloudEvent {
	return &pb.CloudEvent{Source: stockSource, Type: dataType + "." + string(cloudevents.ResyncResponse), Attributes: map[string]*pb.Attribute{
		"ce-clustername": newTextAttribute("edge"), "ce-resourceid": newTextAttribute(id),
	}}
}

func connectTo(t *testing.T, server *resyncServer) *connection {
	server.streams = map[string]chan *pb.CloudEvent{}
	tlsConfig, dial := bufserver.Start(t, server)
	client, err := cloudevents.NewClient(cloudevents.Config{Address: bufserver.Address, TLS: tlsConfig, Dial: dial}, "edge")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	c := &connection{link: &link{name: "edge"}}
	c.current.Store(&channel{Client: client, retired: t.Context()})
	return c
}

// startWorkSource returns after the first list has ended.
func startWorkSource(t *testing.T, server *resyncServer, handler *told) *workSource {
	works, err := connectTo(t, server).Works()
	if err != nil {
		t.Fatal(err)
	}
	source := works.(*workSource)
	listEnded := source.lists.Next()
	t.Cleanup(task.Start(t.Context(), func(ctx context.Context) { source.Run(ctx, handler) }))
	if !task.Wait(t.Context(), time.Hour, listEnded) {
		t.Fatal("the test context ended before the first list")
	}
	synctest.Wait()
	return source
}

func TestListIsCompleteWhenTheSubscriberIsRegisteredLate(t *testing.T) {
	for name, c := range map[string]struct {
		dropCount, expectedSentCount int
		expected                     string
	}{
		"no event lost":        {0, 2, "put a@1, put b@1, current"},
		"first object lost":    {1, 3, "put b@1, put a@1, current"},
		"all objects lost":     {2, 4, "put a@1, put b@1, current"},
		"whole response lost":  {3, 4, "put a@1, put b@1, current"},
		"second response also": {4, 5, "put b@1, put a@1, current"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, handler := &resyncServer{dropCount: c.dropCount, objects: [][2]string{{"a", validBundle}, {"b", validBundle}}}, &told{applied: true}
				source := startWorkSource(t, server, handler)
				if actual := strings.Join(handler.lines, ", "); actual != c.expected || server.sentCount != c.expectedSentCount {
					t.Errorf("got %q from %d sent objects, expected %q from %d", actual, server.sentCount, c.expected, c.expectedSentCount)
				}
				if isGone, err := source.ConfirmGone(t.Context(), "a"); isGone || err != nil {
					t.Errorf("ConfirmGone(a) = %t, %v, expected false, nil", isGone, err)
				}
			})
		})
	}
}

func TestListEndsWhenOnlyLiveEventsFollowALostResponse(t *testing.T) {
	// The interval of 1 s is below, and that of 1 h above, the timeouts of a list.
	for _, interval := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			server, handler := &resyncServer{dropCount: 3, objects: [][2]string{{"a", validBundle}, {"b", validBundle}}}, &told{applied: true}
			works, err := connectTo(t, server).Works()
			if err != nil {
				t.Fatal(err)
			}
			listEnded := works.(*workSource).lists.Next()
			stop := task.Start(t.Context(), func(ctx context.Context) { works.Run(ctx, handler) }, func(ctx context.Context) {
				for delay := time.Second; task.Wait(ctx, delay, nil); delay = interval {
					server.sendUpdate("b")
				}
			})
			select {
			case <-listEnded:
			case <-time.After(30 * time.Second):
			}
			stop()
			if !slices.Contains(handler.lines, "put a@1") || !slices.Contains(handler.lines, "current") {
				t.Errorf("interval %s: got %q, expected put a@1 and current", interval, handler.lines)
			}
		})
	}
}

func TestLookupFindsTheClusterWhenTheSubscriberIsRegisteredLate(t *testing.T) {
	for dropCount := range 3 {
		synctest.Test(t, func(t *testing.T) {
			server := &resyncServer{dropCount: dropCount, objects: [][2]string{{"uid", `{"metadata":{"name":"edge"}}`}}}
			if _, err := connectTo(t, server).Lookup(t.Context()); err != nil {
				t.Errorf("dropCount %d: %v", dropCount, err)
			}
		})
	}
}

func TestServerThatSendsNothingHasNoWorksForANewCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := &told{}
		startWorkSource(t, &resyncServer{dropCount: 100}, handler)
		if !slices.Equal(handler.lines, []string{"current"}) {
			t.Errorf("got %q, expected only current", handler.lines)
		}
	})
}

func TestUndecodableClusterIsNotReportedAsMissing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &resyncServer{objects: [][2]string{{"uid", `{"metadata":{"name":"edge"},"spec":[]}`}}}
		if _, err := connectTo(t, server).Lookup(t.Context()); err == nil || apierrors.IsNotFound(err) {
			t.Errorf("got %v, expected a decoding error", err)
		}
	})
}

func TestUndecodableWorkSuspendsEviction(t *testing.T) {
	valid, undecodable := [2]string{"a", validBundle}, [2]string{"b", `{"manifests":[{}],"deleteOption":1}`}
	for name, c := range map[string]struct {
		next         [][2]string
		expectedGone bool
	}{
		"until it is corrected": {[][2]string{valid, {"b", validBundle}}, false},
		"until it is removed":   {[][2]string{valid}, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, handler := &resyncServer{objects: [][2]string{valid, undecodable}}, &told{applied: true}
				source := startWorkSource(t, server, handler)
				if !slices.Equal(handler.lines, []string{"put a@1", "current"}) {
					t.Errorf("got %q, expected work a to be applied", handler.lines)
				}
				isGone, errGone := source.ConfirmGone(t.Context(), "b")
				_, errHeld := source.EvictionHeld(t.Context())
				for _, err := range []error{errGone, errHeld} {
					if _, isDecodeError := errors.AsType[*json.UnmarshalTypeError](err); isGone || !isDecodeError {
						t.Errorf("got %t, %v, expected false and the decoding error", isGone, err)
					}
				}

				server.setObjects(c.next...)
				source.Refresh()
				synctest.Wait()
				if isGone, err := source.ConfirmGone(t.Context(), "b"); isGone != c.expectedGone || err != nil {
					t.Errorf("ConfirmGone(b) = %t, %v, expected %t, nil", isGone, err, c.expectedGone)
				}
			})
		})
	}
}
