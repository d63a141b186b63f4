package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	minWorks, maxWorks = 6, 12
	maxBundles         = 4
	// contentAnnotation spares comparing manifests, which the hub reformats.
	contentAnnotation = "chaos.test/content"
)

// lasting are works that are edited but never lose a bundle, so that no deletion of theirs has an excuse.
var lasting = []string{"lasting0", "lasting1"}

// works maps each work's name to its bundles, and those to their values.
type works map[string]map[string]string

func (w works) clone() works {
	copied := works{}
	for name, held := range w {
		copied[name] = maps.Clone(held)
	}
	return copied
}

func (w works) bundles() map[string]string {
	all := map[string]string{}
	for _, held := range w {
		maps.Copy(all, held)
	}
	return all
}

// delivered is what a cluster has once it has the works.
func (w works) delivered() map[string]string {
	var objects []*unstructured.Unstructured
	for bundle, value := range w.bundles() {
		objects = append(objects, manifestsOf(bundle, value)...)
	}
	return valuesIn(objects)
}

// model is what the fleet's owner wants. No name is used twice.
type model struct {
	random *rand.Rand
	serial int
	wanted works
	// withdrawn are the bundles that were unwanted at some time, and so may have been deleted.
	withdrawn sets.Set[string]
	// uids are those of the objects that have been wanted ever since they were last seen.
	uids map[string]types.UID
}

func newModel(random *rand.Rand) *model {
	m := &model{random: random, wanted: works{}, withdrawn: sets.New[string](), uids: map[string]types.UID{}}
	for _, name := range lasting {
		m.wanted[name] = map[string]string{}
		for _, sort := range sorts {
			m.wanted[name][m.fresh(sort)] = m.fresh("value")
		}
	}
	for len(m.wanted) < minWorks {
		m.change()
	}
	return m
}

func (m *model) fresh(prefix string) string {
	m.serial++
	return fmt.Sprint(prefix, m.serial)
}

// addBundle adds one of any sort, but a scarce one only while the lasting works have the only others.
func (m *model) addBundle(next works, work string) {
	sort, count := sorts[m.random.IntN(len(sorts))], 0
	for bundle := range next.bundles() {
		if sortOf(bundle) == sort {
			count++
		}
	}
	if count > len(lasting) && slices.Contains(scarce, sort) {
		sort = "deployment"
	}
	next[work][m.fresh(sort)] = m.fresh("value")
}

func pick[V any](random *rand.Rand, from map[string]V) string {
	return slices.Sorted(maps.Keys(from))[random.IntN(len(from))]
}

// change adds, edits or removes one work or bundle.
func (m *model) change() {
	next, choice := m.wanted.clone(), m.random.IntN(10)
	defer m.want(next)
	if len(next) < minWorks || choice == 0 && len(next) < maxWorks {
		name := m.fresh("work")
		next[name] = map[string]string{}
		m.addBundle(next, name)
		m.addBundle(next, name)
		return
	}
	name := pick(m.random, next)
	switch held, lasts := next[name], slices.Contains(lasting, name); {
	case choice == 1 && !lasts:
		delete(next, name)
	case choice == 2 && len(held) < maxBundles:
		m.addBundle(next, name)
	case choice == 3 && len(held) > 1 && !lasts:
		delete(held, pick(m.random, held))
	default:
		held[pick(m.random, held)] = m.fresh("value")
	}
}

func (m *model) want(next works) {
	kept := next.bundles()
	for name := range m.wanted.bundles() {
		if _, ok := kept[name]; !ok {
			m.withdrawn.Insert(name)
			maps.DeleteFunc(m.uids, func(key string, _ types.UID) bool { return bundleName.FindString(key) == name })
		}
	}
	m.wanted = next
}

// publish makes a hub's works those of the model. No agent would let a standby hub's works go.
func (m *model) publish(ctx context.Context, hub *harness.Hub, standby bool) error {
	var list workv1.ManifestWorkList
	if err := hub.Client.List(ctx, &list, client.InNamespace(clusterName)); err != nil {
		return err
	}
	var errs []error
	missing := sets.KeySet(m.wanted)
	for _, work := range list.Items {
		missing.Delete(work.Name)
		patch := client.MergeFrom(work.DeepCopy())
		if m.wanted[work.Name] == nil {
			if standby {
				work.Finalizers = nil
				errs = append(errs, client.IgnoreNotFound(hub.Client.Patch(ctx, &work, patch)))
			}
			errs = append(errs, client.IgnoreNotFound(hub.Client.Delete(ctx, &work)))
		} else if wanted := m.work(work.Name); work.Annotations[contentAnnotation] != wanted.Annotations[contentAnnotation] {
			work.Annotations, work.Spec.Workload = wanted.Annotations, wanted.Spec.Workload
			errs = append(errs, hub.Client.Patch(ctx, &work, patch))
		}
	}
	for name := range missing {
		errs = append(errs, hub.Client.Create(ctx, m.work(name)))
	}
	return errors.Join(errs...)
}

func (m *model) work(name string) *workv1.ManifestWork {
	var objects []runtime.Object
	var configs []workv1.ManifestConfigOption
	for _, bundle := range slices.Sorted(maps.Keys(m.wanted[name])) {
		for _, object := range manifestsOf(bundle, m.wanted[name][bundle]) {
			objects = append(objects, object)
		}
	}
	if odd := name[len(name)-1]%2 == 1; odd {
		for _, resource := range []string{"configmaps", "services", "deployments.apps", "roles.rbac.authorization.k8s.io"} {
			resource, group, _ := strings.Cut(resource, ".")
			configs = append(configs, workv1.ManifestConfigOption{
				ResourceIdentifier: workv1.ResourceIdentifier{Group: group, Resource: resource, Namespace: workloadNamespace, Name: "*"},
				UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeServerSideApply},
			})
		}
	}
	work := harness.NewWork(clusterName, name, objects...)
	work.Annotations, work.Spec.ManifestConfigs = map[string]string{contentAnnotation: fmt.Sprint(m.wanted[name])}, configs
	if name == lasting[0] {
		work.Annotations["klusterlet.open-cluster-management.io/drift-repair"] = "immediate"
	}
	return work
}
