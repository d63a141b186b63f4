// Package executor checks what a work's executor may do.
package executor

import (
	"context"
	"encoding/json"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// ask asks the API server what the executor may do with a manifest.
func ask(ctx context.Context, client *jsonclient.Client, executor *workv1.ManifestWorkExecutor, m *manifest.Manifest) plan.Permissions {
	account := executor.Subject.ServiceAccount
	if executor.Subject.Type != workv1.ExecutorSubjectTypeServiceAccount || account == nil {
		err := fmt.Errorf("%w: spec.executor.subject must have type ServiceAccount, and name a serviceAccount", plan.ErrDenied)
		return plan.Permissions{Write: err, Read: err}
	}
	s := subject{client, account}
	if err := s.may(ctx, "get", m.Ref); err != nil {
		return plan.Permissions{Write: err, Read: err}
	}
	for _, verb := range writeVerbs(m) {
		if err := s.may(ctx, verb, m.Ref); err != nil {
			return plan.Permissions{Write: err}
		}
	}
	return plan.Permissions{Write: s.mayGrant(ctx, m)}
}

func writeVerbs(m *manifest.Manifest) []string {
	verbs := []string{"create", "update", "patch"}
	if m.Owned || plan.MayRecreate(m) && !m.ReadOnly() {
		// Deletion is allowed now, once and for all, so that a revoked permission cannot strand a work.
		verbs = append(verbs, "delete")
	}
	return verbs
}

// grants remembers what one executor may do with whole collections.
type grants map[grant]bool

type grant struct {
	verb       string
	collection object.Ref
}

// cover reports whether the executor may apply a manifest by rights that hold for any name. Roles
// only ever allow, so this shows that a change of roles took nothing away. It does not replace ask,
// since another authorizer may deny by name.
func (g grants) cover(ctx context.Context, client *jsonclient.Client, account *workv1.ManifestWorkSubjectServiceAccount, m *manifest.Manifest) bool {
	s := subject{client, account}
	for _, verb := range append(writeVerbs(m), "get") {
		key := grant{verb, m.Ref.Collection()}
		if _, asked := g[key]; !asked {
			g[key] = s.may(ctx, verb, key.collection) == nil
		}
		if !g[key] {
			return false
		}
	}
	return s.mayGrant(ctx, m) == nil
}

type subject struct {
	client  *jsonclient.Client
	account *workv1.ManifestWorkSubjectServiceAccount
}

func (s subject) user() string {
	return "system:serviceaccount:" + s.account.Namespace + ":" + s.account.Name
}

func (s subject) may(ctx context.Context, verb string, ref object.Ref) error {
	review := authorizationv1.SubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: authorizationv1.SchemeGroupVersion.String(), Kind: "SubjectAccessReview"},
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:   s.user(),
			Groups: []string{"system:serviceaccounts", "system:serviceaccounts:" + s.account.Namespace, "system:authenticated"},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: ref.Group, Version: ref.Version, Resource: ref.Resource, Namespace: ref.Namespace, Name: ref.Name,
			},
		},
	}
	data, err := s.client.Create(ctx, object.Collection(authorizationv1.GroupName, "v1", "subjectaccessreviews"), review, jsonclient.WriteOptions{})
	if err == nil {
		err = json.Unmarshal(data, &review)
	}
	if err != nil {
		return fmt.Errorf("checking the executor's permissions: %w", err)
	}
	if !review.Status.Allowed {
		return fmt.Errorf("%w: executor %s may not %s %s", plan.ErrDenied, s.user(), verb, ref)
	}
	return nil
}

// mayGrant tries a role or binding as the executor, since only a write is checked for escalation.
func (s subject) mayGrant(ctx context.Context, m *manifest.Manifest) error {
	if m.Ref.Group != rbacv1.GroupName {
		return nil
	}
	obj, err := m.Object()
	if err != nil {
		return err
	}
	obj.SetResourceVersion("")
	obj.SetOwnerReferences(nil)
	_, err = s.client.Create(ctx, m.Ref, obj, jsonclient.WriteOptions{DryRun: true, As: s.user()})
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: permission escalation: %w", plan.ErrDenied, err)
	case apierrors.IsAlreadyExists(err):
		// The server checks for escalation before it looks for the name.
		return nil
	default:
		return err
	}
}
