package reconcile

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

func TestOtherWorksComingAndGoingIsNoNews(t *testing.T) {
	owner := func(name string) object.Owner { return object.Owner{Name: name, UID: types.UID(name)} }
	objectAt := func(version, data string, works ...string) *object.Object {
		o := &object.Object{Object: map[string]any{"data": data}}
		o.SetResourceVersion(version)
		o.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: version}})
		for _, name := range works {
			o.SetOwnerReferences(owner(name).Set(o.GetOwnerReferences(), true))
		}
		return o
	}
	for name, c := range map[string]struct {
		next       *object.Object
		config     manifest.Config
		news, sole bool
	}{
		"another came":      {next: objectAt("2", "a", "ours", "second", "third")},
		"the other went":    {next: objectAt("2", "a", "ours"), sole: true},
		"ours was removed":  {next: objectAt("2", "a", "second"), news: true},
		"an edit":           {next: objectAt("2", "b", "ours", "second"), news: true},
		"feedback may tell": {next: objectAt("2", "a", "ours"), config: manifest.Config{Feedback: []workv1.FeedbackRule{{}}}, news: true},
	} {
		o, live := &trackedObject{}, objectAt("1", "a", "ours", "second")
		o.see(live, owner("ours"))
		o.noteOutline(&manifest.Manifest{Config: c.config}, live, owner("ours"))
		news := o.handleEvent(tracker.Event{ResourceVersion: "2", Outline: object.OutlineOf(c.next)}, "ours")
		if sole := o.state.LastSeen.Sole; news != c.news || sole != c.sole {
			t.Errorf("%s: news is %t and sole %t, want %t and %t", name, news, sole, c.news, c.sole)
		}
	}
}
