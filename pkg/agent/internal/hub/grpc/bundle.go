package grpc

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

const (
	sourceLabel = "cloudevents.open-cluster-management.io/originalsource"
	// stockSource is the hub's own server, whose works are objects with finalizers.
	stockSource = "kube"
)

// bundle is a work's spec on the wire.
type bundle struct {
	Manifests       []workv1.Manifest            `json:"manifests"`
	DeleteOption    *workv1.DeleteOption         `json:"deleteOption"`
	ManifestConfigs []manifest.WireConfig        `json:"manifestConfigs"`
	Executor        *workv1.ManifestWorkExecutor `json:"executer"` // Misspelt on the wire.
}

// decodeWork returns a work without status. One that is being deleted may have no spec either.
func decodeWork(e cloudevents.Event, cluster string) (*workv1.ManifestWork, error) {
	work := &workv1.ManifestWork{}
	if err := json.Unmarshal([]byte(cmp.Or(e.Extensions["metadata"], "{}")), &work.ObjectMeta); err != nil {
		return nil, err
	}
	work.Name, work.Namespace, work.UID, work.Generation = cmp.Or(work.Name, e.ID), cluster, types.UID(e.ID), e.Version
	work.ManagedFields, work.DeletionTimestamp = nil, nil
	metav1.SetMetaDataLabel(&work.ObjectMeta, sourceLabel, e.Source)
	delete(work.Annotations, hub.SpecUnknown)
	delete(work.Annotations, hub.StatusUnknown)
	delete(work.Annotations, manifest.ExpectedOwnersAnnotation)
	if !e.Deleted.IsZero() {
		work.DeletionTimestamp = &metav1.Time{Time: e.Deleted}
		if len(e.Data) == 0 {
			metav1.SetMetaDataAnnotation(&work.ObjectMeta, hub.SpecUnknown, "")
			return work, nil
		}
	}
	var b bundle
	if err := json.Unmarshal(e.Data, &b); err != nil {
		return nil, err
	}
	if len(b.Manifests) == 0 && e.Source != stockSource && e.Deleted.IsZero() {
		return nil, errors.New("it has no manifests")
	}
	work.Spec = workv1.ManifestWorkSpec{
		Workload: workv1.ManifestsTemplate{Manifests: b.Manifests}, DeleteOption: b.DeleteOption, Executor: b.Executor,
	}
	manifest.SetConfigs(work, b.ManifestConfigs)
	return work, nil
}

func statusEvent(work *workv1.ManifestWork, status *workv1.ManifestWorkStatus, source string) (cloudevents.Event, error) {
	data, errData := json.Marshal(struct {
		Conditions     []metav1.Condition         `json:"conditions"`
		ResourceStatus []workv1.ManifestCondition `json:"resourceStatus,omitempty"`
	}{status.Conditions, status.ResourceStatus.Manifests})
	// A source without a cache needs the name. Annotations may hold the whole work again.
	metadata, errMetadata := json.Marshal(metav1.ObjectMeta{Name: work.Name, Namespace: work.Namespace, UID: work.UID, Generation: work.Generation, Labels: work.Labels})
	hash, errHash := statusHash(status)
	return cloudevents.Event{
		DataType: cloudevents.Works, Action: cloudevents.UpdateStatus, Source: source, ID: string(work.UID), Version: work.Generation, Data: data,
		Extensions: map[string]string{
			"originalsource": work.Labels[sourceLabel], "metadata": string(metadata), "statushash": hash, "sequenceid": statuses.next(time.Now()), "logtracing": "{}",
		},
	}, errors.Join(errData, errMetadata, errHash)
}

// statusHash is of the JSON with sorted keys, as a map gives it.
func statusHash(status *workv1.ManifestWorkStatus) (string, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(fields)
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// sequence numbers a process's statuses as Snowflake IDs of node 1. Some sources drop one that is not above the last.
type sequence struct {
	mu   sync.Mutex
	tick int64
}

var statuses sequence

func (s *sequence) next(now time.Time) string {
	const epoch, counterBits, nodeBits = 1288834974657, 12, 10
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick = max(s.tick+1, (now.UnixMilli()-epoch)<<counterBits)
	return strconv.FormatInt(s.tick>>counterBits<<(counterBits+nodeBits)|1<<counterBits|s.tick&(1<<counterBits-1), 10)
}
