// Package cloudevents is a client of a hub's gRPC server, which carries objects as CloudEvents.
package cloudevents

import (
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/util/uuid"

	"example.com/klusterlet/internal/cloudeventspb"
)

// DataType is a kind of object. Each has its own stream.
type DataType string

// The data types.
const (
	Clusters     DataType = "cluster.open-cluster-management.io.v1.managedclusters"
	CSRs         DataType = "certificates.k8s.io.v1.certificatesigningrequests"
	Leases       DataType = "coordination.k8s.io.v1.leases"
	AddOns       DataType = "addon.open-cluster-management.io.v1beta1.managedclusteraddons"
	Events       DataType = "events.k8s.io.v1.events"
	TokenRequest DataType = "authentication.k8s.io.v1.tokenrequests"
	Works        DataType = "io.open-cluster-management.works.v1alpha1.manifestbundles"
)

// Action is the rest of an event's type.
type Action string

// The actions.
const (
	Create         Action = "spec.create_request"
	Update         Action = "spec.update_request"
	Delete         Action = "spec.delete_request"
	UpdateStatus   Action = "status.update_request"
	Resync         Action = "spec.resync_request"
	ResyncResponse Action = "spec.resync_response"
)

// Event is a CloudEvent about one object.
type Event struct {
	DataType DataType
	Action   Action
	Source   string
	// ID is the object's UID. Version is its resourceVersion, or a work's generation, or 0 if there is none.
	ID      string
	Version int64
	// Sent is on the sender's clock, or zero. Deleted is set for an object that is terminating or gone.
	Sent, Deleted time.Time
	// Extensions are the other attributes that are strings.
	Extensions map[string]string
	// Data is JSON. An object that is Deleted may have none.
	Data []byte
}

const attributePrefix = "ce-"

func (e Event) encode(cluster string) *cloudeventspb.CloudEvent {
	text := func(value string) *cloudeventspb.Attribute {
		return &cloudeventspb.Attribute{Value: &cloudeventspb.Attribute_Text{Text: value}}
	}
	attributes := map[string]*cloudeventspb.Attribute{
		"contenttype": text("application/json"), "ce-clustername": text(cluster), "ce-originalsource": text(""),
		"ce-time": {Value: &cloudeventspb.Attribute_Time{Time: timestamppb.Now()}},
	}
	for name, value := range e.Extensions {
		attributes[attributePrefix+name] = text(value)
	}
	if e.ID != "" {
		attributes["ce-resourceid"], attributes["ce-resourceversion"] = text(e.ID), text(strconv.FormatInt(e.Version, 10))
		if e.DataType == Works {
			attributes["ce-resourceversion"].Value = &cloudeventspb.Attribute_Integer{Integer: int32(e.Version)}
		}
	}
	return &cloudeventspb.CloudEvent{
		Id: string(uuid.NewUUID()), Source: e.Source, SpecVersion: "1.0", Type: string(e.DataType) + "." + string(e.Action), Attributes: attributes, Data: e.Data,
	}
}

// decode is false for what is not of that type and cluster, such as the server's heartbeat.
func decode(wire *cloudeventspb.CloudEvent, dataType DataType, cluster string) (Event, bool) {
	action, ofType := strings.CutPrefix(wire.GetType(), string(dataType)+".")
	e := Event{DataType: dataType, Action: Action(action), Source: wire.GetSource(), Extensions: map[string]string{}, Data: wire.GetData()}
	for key, value := range wire.GetAttributes() {
		switch name, isExtension := strings.CutPrefix(key, attributePrefix); {
		case !isExtension:
		case name == "resourceid":
			e.ID = value.GetText()
		case name == "resourceversion":
			number, _ := strconv.ParseInt(value.GetText(), 10, 64) // It is either a string or an integer.
			e.Version = number + int64(value.GetInteger())
		case name == "time":
			e.Sent = timeOf(value)
		case name == "deletiontimestamp":
			e.Deleted = timeOf(value)
		default:
			e.Extensions[name] = value.GetText()
		}
	}
	return e, ofType && strings.HasPrefix(action, "spec.") && e.Extensions["clustername"] == cluster
}

func timeOf(value *cloudeventspb.Attribute) time.Time {
	if stamp := value.GetTime(); stamp != nil {
		return stamp.AsTime()
	}
	parsed, _ := time.Parse(time.RFC3339, value.GetText())
	return parsed
}
