// Package jsonclient is a Kubernetes client that deals in JSON bytes. Unlike the dynamic client it
// decodes only what the caller needs, shows the reply to a delete, and bounds every request.
package jsonclient

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Client talks to one API server under one rate limit.
type Client struct {
	// DryRun makes every write one.
	DryRun bool

	rest    *rest.RESTClient
	limiter *limiter
}

// New makes a client.
func New(cfg *rest.Config) (*Client, error) {
	cfg = dynamic.ConfigFor(cfg)
	cfg.ContentType, cfg.AcceptContentTypes = "application/json", "application/json"
	cfg.Timeout = 0 // It would cut watches.
	// The part before the first slash is what the server takes for the field manager.
	cfg.UserAgent = workv1.DefaultFieldManager + "/" + cfg.UserAgent
	c := &Client{limiter: &limiter{}}
	if cfg.QPS >= 0 {
		c.limiter = newLimiter(cmp.Or(cfg.QPS, rest.DefaultQPS), cmp.Or(cfg.Burst, rest.DefaultBurst))
		cfg.RateLimiter = c.limiter
	}
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(cfg)
	return c, err
}

// Throttled returns how many requests are waiting for the rate limit.
func (c *Client) Throttled() int { return int(c.limiter.waiting.Load()) }

// WriteOptions qualify a write.
type WriteOptions struct {
	DryRun bool
	// As is a user to impersonate.
	As string
	// FieldManager defaults to the reference implementation's, so that a takeover moves no field.
	FieldManager string
	Force        bool
	Subresource  string
}

// Get reads an object.
func (c *Client) Get(ctx context.Context, ref object.Ref) ([]byte, error) {
	return c.do(ctx, c.rest.Get().AbsPath(ref.Path()...))
}

// Discover reads the discovery document at path into doc.
func (c *Client) Discover(ctx context.Context, path string, doc any) error {
	data, err := c.do(ctx, c.rest.Get().AbsPath(path))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, doc)
}

// Create creates an object in ref's collection.
func (c *Client) Create(ctx context.Context, ref object.Ref, body any, o WriteOptions) ([]byte, error) {
	return c.write(ctx, c.rest.Post(), ref.Collection(), body, o)
}

// Update replaces an object.
func (c *Client) Update(ctx context.Context, ref object.Ref, body any, o WriteOptions) ([]byte, error) {
	return c.write(ctx, c.rest.Put(), ref, body, o)
}

// Patch sends a JSON merge patch.
func (c *Client) Patch(ctx context.Context, ref object.Ref, patch any, o WriteOptions) ([]byte, error) {
	return c.write(ctx, c.rest.Patch(types.MergePatchType), ref, patch, o)
}

// Apply sends a server-side apply.
func (c *Client) Apply(ctx context.Context, ref object.Ref, body any, o WriteOptions) ([]byte, error) {
	return c.write(ctx, c.rest.Patch(types.ApplyPatchType).Param("force", strconv.FormatBool(o.Force)), ref, body, o)
}

// Delete deletes an object, if it still has that UID and resource version. While the object is
// terminating, Delete returns it.
func (c *Client) Delete(ctx context.Context, ref object.Ref, uid types.UID, version string) ([]byte, error) {
	options := metav1.DeleteOptions{
		TypeMeta:          metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"},
		Preconditions:     &metav1.Preconditions{UID: &uid, ResourceVersion: &version},
		PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
	}
	if c.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	reply, err := c.do(ctx, c.rest.Delete().AbsPath(ref.Path()...).SetHeader("Content-Type", "application/json").Body(body))
	if err != nil {
		return nil, err
	}
	if raw, err := NewRaw(reply); err != nil || raw.DeletionTimestamp == nil {
		return nil, err
	}
	return reply, nil
}

func (c *Client) write(ctx context.Context, req *rest.Request, ref object.Ref, body any, o WriteOptions) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	if o.FieldManager == "" {
		o.FieldManager = workv1.DefaultFieldManager
	}
	req.AbsPath(append(ref.Path(), o.Subresource)...).Param("fieldManager", o.FieldManager).Body(data)
	if o.DryRun || c.DryRun {
		req.Param("dryRun", metav1.DryRunAll)
	}
	if o.As != "" {
		req.SetHeader(transport.ImpersonateUserHeader, o.As)
	}
	return c.do(ctx, req)
}

func (c *Client) do(ctx context.Context, req *rest.Request) ([]byte, error) {
	return c.doWithTimeout(ctx, req, task.RequestTimeout)
}

func (c *Client) doWithTimeout(ctx context.Context, req *rest.Request, timeout time.Duration) ([]byte, error) {
	result := req.Timeout(timeout).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	return result.Raw()
}

// Raw is an object as the server sent it. Of its metadata, only what tells objects and their states
// apart is decoded.
type Raw struct {
	metav1.PartialObjectMetadata
	JSON []byte
}

// NewRaw decodes that little.
func NewRaw(data []byte) (*Raw, error) {
	var head struct {
		Metadata struct {
			Name, Namespace, ResourceVersion string
			UID                              types.UID
			DeletionTimestamp                *metav1.Time
		}
	}
	err := json.Unmarshal(data, &head)
	raw, m := &Raw{JSON: data}, head.Metadata
	raw.ObjectMeta = metav1.ObjectMeta{Name: m.Name, Namespace: m.Namespace, UID: m.UID, ResourceVersion: m.ResourceVersion, DeletionTimestamp: m.DeletionTimestamp}
	return raw, err
}
