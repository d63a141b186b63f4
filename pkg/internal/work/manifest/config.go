package manifest

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/object"
)

// Config is what a work's spec says of one object.
type Config struct {
	Strategy   workv1.UpdateStrategy
	Feedback   []workv1.FeedbackRule
	Conditions []workv1.ConditionRule
	// Watched is true if its feedbackScrapeType is Watch.
	Watched bool
	// Owned is true if the object is to go when its manifest or its work does.
	Owned bool
}

// ConfigFor takes each setting from the first manifestConfig that matches and has it, but
// the feedbackScrapeType from the last, as the reference implementation does.
func ConfigFor(spec *workv1.ManifestWorkSpec, id object.ID) Config {
	var c Config
	var strategy *workv1.UpdateStrategy
	for _, option := range spec.ManifestConfigs {
		if !selectsObject(option.ResourceIdentifier, id) {
			continue
		}
		c.Watched = option.FeedbackScrapeType == workv1.FeedbackWatchType
		if strategy == nil {
			strategy = option.UpdateStrategy
		}
		if len(c.Feedback) == 0 {
			c.Feedback = option.FeedbackRules
		}
		if len(c.Conditions) == 0 {
			c.Conditions = option.ConditionRules
		}
	}
	if strategy != nil {
		c.Strategy = *strategy
	}
	if c.Strategy.Type == "" {
		c.Strategy.Type = workv1.UpdateStrategyTypeUpdate
	}
	c.Owned = !c.ReadOnly() && !orphaned(spec.DeleteOption, id)
	return c
}

// ReadOnly reports whether the object is only observed.
func (c Config) ReadOnly() bool { return c.Strategy.Type == workv1.UpdateStrategyTypeReadOnly }

// ServerSide reports whether the object is written by server-side apply.
func (c Config) ServerSide() bool { return c.Strategy.Type == workv1.UpdateStrategyTypeServerSideApply }

// ApplyConfig returns the settings of server-side apply, which are all optional.
func (c Config) ApplyConfig() workv1.ServerSideApplyConfig {
	return ptr.Deref(c.Strategy.ServerSideApply, workv1.ServerSideApplyConfig{})
}

func orphaned(option *workv1.DeleteOption, id object.ID) bool {
	switch {
	case option == nil:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil:
		rule := workv1.OrphaningRule{Group: id.Group, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name}
		return slices.Contains(option.SelectivelyOrphan.OrphaningRules, rule)
	default:
		return option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
	}
}

func selectsObject(r workv1.ResourceIdentifier, id object.ID) bool {
	return r.Group == id.Group && r.Resource == id.Resource && matches(r.Namespace, id.Namespace) && matches(r.Name, id.Name)
}

// matches reports whether s fits a pattern in which only * is special.
func matches(pattern, s string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, s, ok = strings.Cut(s, part)
		}
	}
	return ok && strings.HasSuffix(s, parts[len(parts)-1])
}
