// Package appliedwork reads and writes AppliedManifestWorks, through which works own their objects.
package appliedwork

import (
	"context"
	"slices"
	"strings"
	"sync"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work/packed"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Client caches all of a cluster's AppliedManifestWorks.
type Client struct {
	writer jsonclient.Writer[wireObject, cached]

	mu      sync.Mutex
	changed func(name string, deleting bool)
	// hubHashes are those that names have begun with.
	hubHashes []string
}

type cached struct {
	object   packed.Value[wireObject]
	version  string
	deleting bool
}

// NewClient returns a Client, which is empty until Run.
func NewClient(client *jsonclient.Client) *Client {
	c := &Client{changed: func(string, bool) {}}
	c.writer.Client, c.writer.Collection = client, object.Collection(workv1.GroupName, "v1", "appliedmanifestworks")
	c.writer.Cache = watch.NewCache(client.Collection(c.writer.Collection, false), func(raw *jsonclient.Raw) cached {
		return cached{packed.FromJSON[wireObject](raw.JSON), raw.ResourceVersion, raw.DeletionTimestamp != nil}
	}, watch.Options[cached]{Subject: "AppliedManifestWorks", Silence: tracker.Silence, OnEvent: c.onEvent})
	return c
}

// Run keeps the cache current until ctx is done.
func (c *Client) Run(ctx context.Context) { c.writer.Cache.Run(ctx) }

// Check returns why they cannot be listed, if so.
func (c *Client) Check(ctx context.Context) error {
	_, err := c.writer.Client.Collection(c.writer.Collection, true).Version(ctx)
	return err
}

// Synced returns a channel that is closed once the cache is filled.
func (c *Client) Synced() <-chan struct{} { return c.writer.Cache.Synced() }

// Notify tells changed of each AppliedManifestWork there is, and then of each change, in place of the
// function that it was given before.
func (c *Client) Notify(changed func(name string, deleting bool)) {
	c.mu.Lock()
	c.changed = changed
	c.mu.Unlock()
	for key, value := range c.writer.Cache.All {
		changed(key.Name, value.deleting)
	}
}

func (c *Client) onEvent(e watch.Event[cached]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if hash, _, _ := strings.Cut(e.Key.Name, "-"); !slices.Contains(c.hubHashes, hash) {
		c.hubHashes = append(c.hubHashes, hash)
	}
	c.changed(e.Key.Name, e.Deleted || e.New.deleting)
}

// Names lists the AppliedManifestWorks.
func (c *Client) Names() (names []string) {
	for key := range c.writer.Cache.All {
		names = append(names, key.Name)
	}
	return names
}

// Version returns a resourceVersion, or "" if there is no such object.
func (c *Client) Version(name string) string {
	value, _ := c.writer.Cache.Get("", name)
	return value.version
}

func (c *Client) get(name string) (*wireObject, error) {
	value, _ := c.writer.Cache.Get("", name)
	return value.object.Unpack()
}

func (c *Client) knownHubs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.hubHashes)
}
