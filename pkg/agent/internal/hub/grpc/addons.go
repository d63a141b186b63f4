package grpc

import (
	"context"
	"encoding/json"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

// addOnView is not current after a list that may lack add-ons, whose secrets would be deleted: an
// empty one, or one with a terminating add-on that has no name.
type addOnView struct {
	feed
	objects[*addonv1beta1.ManagedClusterAddOn]
	// heard says that the server has shown an add-on, so its cache is not empty for being new.
	heard, unnamed bool
}

func (c *connection) WatchAddOns(changed func()) hub.View[*addonv1beta1.ManagedClusterAddOn] {
	v := &addOnView{}
	v.link, v.sink, v.subject, v.refused, v.changed = c.link, v, "ManagedClusterAddOns", watch.Patiently, changed
	v.decode = decodeAs[addonv1beta1.ManagedClusterAddOn]
	c.addOns.Store(v)
	return v
}

func (v *addOnView) dataType() cloudevents.DataType { return cloudevents.AddOns }

func (v *addOnView) put(e cloudevents.Event) {
	named := v.store(e)
	v.heard, v.unnamed = true, v.unnamed || !named && e.Action != cloudevents.Delete
}

func (v *addOnView) listed(has func(id string) bool) {
	v.keep(has, func(int) watch.Status { return watch.Status{Synced: true, Current: v.heard && !v.unnamed} })
	v.unnamed = false
}

func (v *addOnView) recheck() time.Duration {
	if v.heard && !v.Status().Current {
		return terminatingRecheck
	}
	return task.Forever
}

func (v *addOnView) doubt() { v.heard = false }

func (v *addOnView) broken(err error) {
	v.heard, v.unnamed = false, false
	v.objects.broken(err)
}

func (c *connection) UpdateAddOnStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus) (bool, error) {
	// Of a terminating add-on the server sends no new state, so every update would conflict.
	if addOn.DeletionTimestamp != nil || equality.Semantic.DeepEqual(&addOn.Status, status) {
		return false, nil
	}
	type part = withStatus[*addonv1beta1.ManagedClusterAddOnStatus]
	data, err := edited(&c.addOns.Load().objects, addOn, part{&addOn.Status}, part{status})
	if err == nil {
		err = writeObject(ctx, c.link, cloudevents.AddOns, cloudevents.UpdateStatus, data)
	}
	return err == nil, err
}

func (c *connection) RequestToken(ctx context.Context, account string, expirationSeconds int64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	stream, err := c.current.Load().Subscribe(ctx, cloudevents.TokenRequest)
	if err != nil {
		return "", err
	}
	request := authenticationv1.TokenRequest{
		ObjectMeta: metav1.ObjectMeta{Name: account, Namespace: c.name, UID: uuid.NewUUID()},
		Spec:       authenticationv1.TokenRequestSpec{ExpirationSeconds: &expirationSeconds},
	}
	if err := writeObject(ctx, c.link, cloudevents.TokenRequest, cloudevents.Create, request); err != nil {
		return "", err
	}
	for {
		e, err := stream.Next()
		if err != nil {
			return "", err
		}
		var answer authenticationv1.TokenRequest
		if json.Unmarshal(e.Data, &answer) == nil && answer.UID == request.UID {
			return answer.Status.Token, nil
		}
	}
}
