package cloudevents

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"k8s.io/client-go/util/connrotation"

	"example.com/klusterlet/internal/cloudeventspb"
)

// largestEvent is above the stock server's limit, so that no work that it sends ends the stream.
const largestEvent = 8 << 20

const (
	heartbeatType = "io.open-cluster-management.cloudevents.heartbeat"
	// leastSilence allows for a large event on a thin uplink.
	leastSilence = time.Minute
)

var errSilent = errors.New("the stream went silent")

// Config says how to reach a server.
type Config struct {
	// Address is a host and port, which Dial is given.
	Address string
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	TLS     *tls.Config
	// Token may be empty.
	Token, UserAgent string
}

// Client speaks for one cluster. All its calls share one connection, since a server's replicas share
// nothing. An error that is the hub's own answer is an *apierrors.StatusError.
type Client struct {
	cluster, token string
	channel        *grpc.ClientConn
	service        cloudeventspb.CloudEventServiceClient
	dialer         *connrotation.Dialer
	// unconnected is why the last connection was not made. gRPC would keep only its text.
	unconnected atomic.Pointer[error]
	// period is the time between the server's heartbeats, once one has come. It may send none.
	period atomic.Int64
}

// NewClient returns a Client. It connects at the first call.
func NewClient(config Config, cluster string) (c *Client, err error) {
	c = &Client{cluster: cluster, token: config.Token, dialer: connrotation.NewDialer(config.Dial)}
	c.channel, err = grpc.NewClient("passthrough:///"+config.Address,
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := c.dialer.DialContext(ctx, "tcp", address)
			c.unconnected.Store(&err)
			return conn, err
		}),
		grpc.WithTransportCredentials(handshaker{credentials.NewTLS(config.TLS), &c.unconnected}),
		// The server sends a heartbeat every 10 s, so a connection that works is never pinged.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 250 * time.Millisecond, Multiplier: 2, Jitter: 0.5, MaxDelay: 10 * time.Second},
			MinConnectTimeout: 20 * time.Second,
		}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestEvent)), grpc.WithUserAgent(config.UserAgent),
	)
	c.service = cloudeventspb.NewCloudEventServiceClient(c.channel)
	return c, err
}

// handshaker notes why a handshake failed.
type handshaker struct {
	credentials.TransportCredentials
	failure *atomic.Pointer[error]
}

func (h handshaker) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := h.TransportCredentials.ClientHandshake(ctx, authority, raw)
	if err != nil {
		h.failure.Store(new(error(&HandshakeError{err})))
	}
	return conn, info, err
}

func (h handshaker) Clone() credentials.TransportCredentials {
	return handshaker{h.TransportCredentials.Clone(), h.failure}
}

// Reconnect drops the connection. The next call makes another.
func (c *Client) Reconnect() { c.dialer.CloseAll() }

// Close ends all calls.
func (c *Client) Close() { _ = c.channel.Close() }

func (c *Client) authorize(ctx context.Context) context.Context {
	if c.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token)
}

// Publish sends an event. Success means that the server took it, and not always that the hub stored it.
func (c *Client) Publish(ctx context.Context, e Event) error {
	_, err := c.service.Publish(c.authorize(ctx), &cloudeventspb.PublishRequest{Event: e.encode(c.cluster)})
	return c.translate(ctx, err, "publish "+string(e.Action)+" for "+string(e.DataType))
}

// Stream is the events of one data type. It says nothing of the present state before a Resync.
type Stream struct {
	ctx      context.Context
	end      context.CancelCauseFunc
	client   *Client
	lastBeat time.Time
	dataType DataType
	events   grpc.ServerStreamingClient[cloudeventspb.CloudEvent]
}

// Subscribe returns once the server has authorized the stream, which lasts until ctx is done.
func (c *Client) Subscribe(ctx context.Context, dataType DataType) (*Stream, error) {
	ctx, end := context.WithCancelCause(ctx)
	events, err := c.service.Subscribe(c.authorize(ctx), &cloudeventspb.SubscriptionRequest{ClusterName: c.cluster, DataType: string(dataType)})
	s := &Stream{ctx: ctx, end: end, client: c, lastBeat: time.Now(), dataType: dataType, events: events}
	if err != nil {
		return nil, s.translate(err)
	}
	if header, _ := events.Header(); header == nil {
		// The stream has ended, and only a read tells why.
		_, err := s.Next()
		return nil, err
	}
	return s, nil
}

// Next waits for an event.
func (s *Stream) Next() (Event, error) {
	for {
		wire, err := s.receive()
		if err != nil {
			return Event{}, s.translate(err)
		}
		if e, wanted := decode(wire, s.dataType, s.client.cluster); wanted {
			return e, nil
		}
	}
}

// receive notices a stream that a proxy has dropped from a connection that it keeps alive.
func (s *Stream) receive() (*cloudeventspb.CloudEvent, error) {
	if period := time.Duration(s.client.period.Load()); period > 0 {
		defer time.AfterFunc(max(3*period, leastSilence), func() { s.end(errSilent) }).Stop()
	}
	wire, err := s.events.Recv()
	if wire.GetType() == heartbeatType {
		s.client.period.Store(int64(time.Since(s.lastBeat)))
		s.lastBeat = time.Now()
	}
	return wire, err
}

func (s *Stream) translate(err error) error {
	return s.client.translate(s.ctx, err, "subscribe to "+string(s.dataType))
}
