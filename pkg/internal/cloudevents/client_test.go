package cloudevents

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example.com/klusterlet/internal/cloudeventspb"
	"example.com/klusterlet/test/harness/bufserver"
)

// fadingServer sends some heartbeats, and then nothing. Its connection still answers pings.
type fadingServer struct {
	cloudeventspb.UnimplementedCloudEventServiceServer
	period time.Duration
	beats  int
}

func (s fadingServer) Subscribe(_ *cloudeventspb.SubscriptionRequest, stream grpc.ServerStreamingServer[cloudeventspb.CloudEvent]) error {
	err := stream.SendHeader(metadata.MD{})
	for i := 0; i < s.beats && err == nil; i++ {
		time.Sleep(s.period)
		err = stream.Send(&cloudeventspb.CloudEvent{Type: heartbeatType})
	}
	<-stream.Context().Done()
	return err
}

// connect serves in memory, where the test's clock holds.
func connect(t *testing.T, service cloudeventspb.CloudEventServiceServer) *Client {
	tlsConfig, dial := bufserver.Start(t, service)
	client, err := NewClient(Config{Address: bufserver.Address, TLS: tlsConfig, Dial: dial}, "edge")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestAStreamThatGoesSilentEnds(t *testing.T) {
	const limit = time.Hour
	for name, c := range map[string]struct {
		server fadingServer
		want   time.Duration
	}{
		"a minute after the last heartbeat":     {fadingServer{period: 10 * time.Second, beats: 12}, 3 * time.Minute},
		"three periods after a slow heartbeat":  {fadingServer{period: 2 * time.Minute, beats: 2}, 10 * time.Minute},
		"unless its server sends no heartbeats": {fadingServer{}, limit},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				defer cancel()
				began := time.Now()
				stream, err := connect(t, c.server).Subscribe(ctx, Works)
				if err != nil {
					t.Fatal(err)
				}
				_, err = stream.Next()
				if got := time.Since(began); got != c.want || strings.Contains(err.Error(), errSilent.Error()) != (c.want < limit) {
					t.Errorf("it ended after %s, want %s: %v", got, c.want, err)
				}
			})
		})
	}
}
