package workstate

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Pod is where the leader stands in its Deployment's history.
type Pod struct {
	agentstate.Rollout
	Created time.Time
}

// ReadPod returns nil for a process that no Deployment runs, or that may not find out.
func ReadPod(ctx context.Context, client *jsonclient.Client, namespace, name string) (*Pod, error) {
	read := func(collection object.Ref, name string) (found metav1.PartialObjectMetadata, err error) {
		collection.Namespace = namespace
		data, err := client.Get(ctx, collection.Named(name))
		if err == nil {
			err = json.Unmarshal(data, &found)
		}
		if err != nil && !object.Transient(err) {
			err = nil
		}
		return found, err
	}
	pod, err := read(object.Collection("", "v1", "pods"), name)
	if metav1.GetControllerOf(&pod) == nil {
		return nil, err
	}
	replicaSet, err := read(object.Collection("apps", "v1", "replicasets"), metav1.GetControllerOf(&pod).Name)
	revision, _ := strconv.Atoi(replicaSet.Annotations[names.DeploymentRevision])
	if metav1.GetControllerOf(&replicaSet) == nil || revision == 0 {
		return nil, err
	}
	return &Pod{agentstate.Rollout{Deployment: metav1.GetControllerOf(&replicaSet).UID, Revision: revision}, pod.CreationTimestamp.Time}, nil
}

// NoteLeader notes a new leader's pod, and reports whether another agent may have led since the last
// one. The reference implementation leaves no trace of that but a revision of the Deployment.
func NoteLeader(state *agentstate.Work, pod Pod, now time.Time) (interrupted bool) {
	last := state.Rollout
	next := 1
	if last != nil && last.Deployment == pod.Deployment {
		next = last.Revision + 1
	}
	// A pod that was there all along has seen a rollout that never got under way.
	interrupted = last != nil && pod.Revision > next && pod.Created.After(last.Seen.Time)
	if interrupted {
		state.Epoch = string(pod.Deployment) + "/" + strconv.Itoa(pod.Revision)
	}
	pod.Seen = metav1.NewTime(now)
	state.Rollout = &pod.Rollout
	return interrupted
}
