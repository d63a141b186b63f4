package grpcserver

import (
	"encoding/json"
	"maps"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	pb "example.com/klusterlet/internal/cloudeventspb"
)

const (
	addOns   = "addon.open-cluster-management.io.v1beta1.managedclusteraddons"
	clusters = "cluster.open-cluster-management.io.v1.managedclusters"
	csrs     = "certificates.k8s.io.v1.certificatesigningrequests"
	events   = "events.k8s.io.v1.events"
	tokens   = "authentication.k8s.io.v1.tokenrequests"
	works    = "io.open-cluster-management.works.v1alpha1.manifestbundles"
)

type kind struct {
	resource schema.GroupVersionResource
	name     string
	// Of a watched kind, only some send an event when an object is gone.
	watched, deletions bool
}

var kinds = map[string]kind{
	clusters:                        {resource("cluster.open-cluster-management.io", "v1", "managedclusters"), "ManagedCluster", true, false},
	csrs:                            {resource("certificates.k8s.io", "v1", "certificatesigningrequests"), "CertificateSigningRequest", true, false},
	events:                          {resource("events.k8s.io", "v1", "events"), "Event", false, false},
	tokens:                          {resource("", "v1", "serviceaccounts"), "", false, false},
	works:                           {resource("work.open-cluster-management.io", "v1", "manifestworks"), "ManifestWork", true, true},
	"coordination.k8s.io.v1.leases": {resource("coordination.k8s.io", "v1", "leases"), "Lease", true, false},
	addOns:                          {resource("addon.open-cluster-management.io", "v1beta1", "managedclusteraddons"), "ManagedClusterAddOn", true, true},
}

func resource(group, version, name string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: name}
}

func clusterOf(dataType string, object *unstructured.Unstructured) string {
	switch dataType {
	case clusters:
		return object.GetName()
	case csrs:
		return object.GetLabels()[clusterv1.ClusterNameLabelKey]
	}
	return object.GetNamespace()
}

func (s *server) newInformer(dataType string) cache.SharedIndexInformer {
	informer := dynamicinformer.NewFilteredDynamicInformer(s.objects, kinds[dataType].resource, "", 0, cache.Indexers{
		"cluster": func(object any) ([]string, error) {
			return []string{clusterOf(dataType, object.(*unstructured.Unstructured))}, nil
		},
	}, nil).Informer()
	announce := func(action string, item any) {
		if last, inferred := item.(cache.DeletedFinalStateUnknown); inferred {
			item = last.Obj
		}
		object := item.(*unstructured.Unstructured)
		s.send(dataType, clusterOf(dataType, object), encode(dataType, action, object))
	}
	// It fails only once the informer has stopped.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { announce("create_request", object) },
		UpdateFunc: func(old, object any) {
			if dataType != works || specChanged(old.(*unstructured.Unstructured), object.(*unstructured.Unstructured)) {
				announce("update_request", object)
			}
		},
		DeleteFunc: func(object any) {
			if kinds[dataType].deletions {
				announce("delete_request", object)
			}
		},
	})
	s.caches[dataType] = informer.GetIndexer()
	return informer
}

func specChanged(old, work *unstructured.Unstructured) bool {
	return old.GetGeneration() != work.GetGeneration() || work.GetDeletionTimestamp() != nil ||
		!maps.Equal(old.GetLabels(), work.GetLabels()) || !maps.Equal(old.GetAnnotations(), work.GetAnnotations())
}

// resync sends every object that is terminating or newer than listed, and then a tombstone for each listed ID that is none of them.
func (s *server) resync(c call) error {
	var request struct {
		ResourceVersions []struct {
			ResourceID      string
			ResourceVersion int64
		}
	}
	if err := json.Unmarshal(c.data, &request); err != nil {
		return err
	}
	listedVersions := map[string]int64{}
	for _, listed := range request.ResourceVersions {
		listedVersions[listed.ResourceID] = listed.ResourceVersion
	}
	items, err := s.caches[c.dataType].ByIndex("cluster", c.cluster)
	sent := map[string]bool{}
	for _, item := range items {
		object := item.(*unstructured.Unstructured)
		sent[string(object.GetUID())] = true
		version, _ := strconv.ParseInt(object.GetResourceVersion(), 10, 64)
		if c.dataType == works {
			version = object.GetGeneration()
		}
		if object.GetDeletionTimestamp() != nil || version > listedVersions[string(object.GetUID())] {
			s.send(c.dataType, c.cluster, encode(c.dataType, "resync_response", object))
		}
	}
	for _, listed := range request.ResourceVersions {
		if !sent[listed.ResourceID] {
			tombstone := newEvent(c.dataType, "resync_response", c.cluster, listed.ResourceID)
			tombstone.Source, tombstone.Attributes["ce-deletiontimestamp"] = "source", stamp(time.Now())
			s.send(c.dataType, c.cluster, tombstone)
		}
	}
	return err
}

func encode(dataType, action string, object *unstructured.Unstructured) *pb.CloudEvent {
	event := newEvent(dataType, action, clusterOf(dataType, object), string(object.GetUID()))
	event.Attributes["ce-resourceversion"] = text(object.GetResourceVersion())
	data := object.Object
	if dataType == works {
		// Nothing tells a client that a work's status has changed.
		object = object.DeepCopy()
		object.SetResourceVersion(strconv.FormatInt(object.GetGeneration(), 10))
		metadata, _ := json.Marshal(object.Object["metadata"])
		event.Attributes["ce-metadata"] = text(string(metadata))
		event.Attributes["ce-resourceversion"] = &pb.Attribute{Value: &pb.Attribute_Integer{Integer: int32(object.GetGeneration())}}
		spec, _, _ := unstructured.NestedMap(object.Object, "spec")
		manifests, _, _ := unstructured.NestedFieldNoCopy(spec, "workload", "manifests")
		data = map[string]any{"manifests": manifests, "deleteOption": spec["deleteOption"], "manifestConfigs": spec["manifestConfigs"], "executer": spec["executor"]} // Misspelt on the wire.
	}
	switch deleted := object.GetDeletionTimestamp(); {
	case deleted != nil:
		event.Attributes["ce-deletiontimestamp"] = stamp(deleted.Time)
	case action == "delete_request":
		event.Attributes["ce-deletiontimestamp"] = stamp(time.Now())
	default:
		event.Data, _ = json.Marshal(data)
	}
	return event
}

func newEvent(dataType, action, cluster, id string) *pb.CloudEvent {
	return &pb.CloudEvent{Id: string(uuid.NewUUID()), Source: "kube", SpecVersion: "1.0", Type: dataType + ".spec." + action, Attributes: map[string]*pb.Attribute{
		"contenttype": text("application/json"), "ce-time": stamp(time.Now()), "ce-clustername": text(cluster), "ce-resourceid": text(id),
	}}
}

func text(value string) *pb.Attribute { return &pb.Attribute{Value: &pb.Attribute_Text{Text: value}} }

func stamp(at time.Time) *pb.Attribute {
	return &pb.Attribute{Value: &pb.Attribute_Time{Time: timestamppb.New(at)}}
}

func attribute(event *pb.CloudEvent, name string) *pb.Attribute {
	return event.GetAttributes()["ce-"+name]
}
