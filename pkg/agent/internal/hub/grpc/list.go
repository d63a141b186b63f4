package grpc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/remote"
)

// ListWorks reads a cluster's works once. An empty answer is an error, as it is no list.
func (d Dialer) ListWorks(ctx context.Context, k *remote.Kubeconfig, clusterName string) ([]*workv1.ManifestWork, error) {
	l, err := d.newLink(k, clusterName)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	list := &workList{cluster: clusterName, works: map[string]*workv1.ManifestWork{}}
	switch err := (&subscription{link: l, channel: l.current.Load(), sink: list}).run(ctx); {
	case !errors.Is(err, errListAgain):
		return nil, err
	case len(list.works) == 0 && list.err == nil:
		return nil, errEmptyAnswer
	}
	return slices.Collect(maps.Values(list.works)), list.err
}

type workList struct {
	cluster string
	works   map[string]*workv1.ManifestWork
	err     error
}

func (l *workList) put(e cloudevents.Event) {
	work, err := decodeWork(e, l.cluster)
	if l.err = errors.Join(l.err, err); err == nil {
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, hub.StatusUnknown, "")
		l.works[work.Name] = work
	}
}

func (*workList) dataType() cloudevents.DataType { return cloudevents.Works }
func (*workList) listed(func(string) bool)       {}
func (*workList) recheck() time.Duration         { return 0 }
func (*workList) broken(error)                   {}
func (*workList) doubt()                         {}
