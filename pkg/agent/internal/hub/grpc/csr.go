package grpc

import (
	"context"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/watch"
)

// cacheLag is how long a request that was just made may be missing from the server's lists.
const cacheLag = 5 * time.Second

// csrView asks again and again, since a request's deletion sends no event.
type csrView struct {
	feed
	objects[*certificatesv1.CertificateSigningRequest]
	began time.Time
}

func (c *connection) CreateCSR(ctx context.Context, request *certificatesv1.CertificateSigningRequest) error {
	return writeObject(ctx, c.link, cloudevents.CSRs, cloudevents.Create, request)
}

func (c *connection) WatchCSR(name string, changed func()) hub.View[*certificatesv1.CertificateSigningRequest] {
	v := &csrView{began: time.Now()}
	v.link, v.sink, v.refused = c.link, v, watch.Patiently
	v.decode, v.only, v.changed = decodeAs[certificatesv1.CertificateSigningRequest], name, changed
	return v
}

func (v *csrView) dataType() cloudevents.DataType { return cloudevents.CSRs }

func (v *csrView) listed(has func(id string) bool) {
	v.keep(has, func(left int) watch.Status {
		sure := left > 0 || time.Since(v.began) > cacheLag
		return watch.Status{Synced: sure, Current: sure}
	})
}

func (v *csrView) recheck() time.Duration { return watch.Patiently(time.Since(v.began) / 2) }
