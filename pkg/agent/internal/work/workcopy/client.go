package workcopy

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work/packed"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

// key holds a Copy's JSON, compressed by DEFLATE.
const key = "v1.json.deflate"

// ErrDamaged marks a Secret that holds no Copy.
var ErrDamaged = errors.New("it is damaged")

// Client reads and writes one agent's copies. They are Secrets, because works hold users' Secrets.
type Client struct {
	Client             *jsonclient.Client
	Namespace, AgentID string
}

// Ref locates a work's copy. It is the same under every hub, so a work of the same name inherits it.
func (c Client) Ref(work string) object.Ref {
	sum := sha256.Sum256([]byte(c.AgentID + "/" + work))
	return c.secrets().Named(fmt.Sprintf("work-%x", sum[:16]))
}

func (c Client) secrets() object.Ref {
	ref := object.Collection("", "v1", "secrets")
	ref.Namespace = c.Namespace
	return ref
}

// Stored is a Copy, and what its Secret is like.
type Stored struct {
	// Copy is nil if there is none.
	Copy   *Copy
	secret metav1.ObjectMeta
}

// Load reads a work's copy.
func (c Client) Load(ctx context.Context, work string) (Stored, error) {
	ref := c.Ref(work)
	data, err := c.Client.Get(ctx, ref)
	if object.Absent(err, ref) {
		return Stored{}, nil
	}
	if err != nil {
		return Stored{}, fmt.Errorf("reading the work's stored copy: %w", err)
	}
	stored, err := decode(data)
	if stored.Copy == nil || stored.Copy.Name != work {
		return Stored{}, fmt.Errorf("reading the work's stored copy, %s: %w", ref, errors.Join(ErrDamaged, err))
	}
	return stored, nil
}

func decode(data []byte) (Stored, error) {
	var secret corev1.Secret
	if err := json.Unmarshal(data, &secret); err != nil {
		return Stored{}, err
	}
	c, err := packed.Value[Copy](secret.Data[key]).Unpack()
	return Stored{c, secret.ObjectMeta}, err
}

// Each visits the copies that are not damaged.
func (c Client) Each(ctx context.Context, visit func(Stored)) error {
	copies := c.Client.Select(c.secrets(), watch.Selector{Labels: names.WorkCopySelector(c.AgentID)})
	copies.PageSize = 20
	_, err := copies.Each(ctx, func(secret metav1.Object) {
		if stored, _ := decode(secret.(*jsonclient.Raw).JSON); stored.Copy != nil && secret.GetName() == c.Ref(stored.Copy.Name).Name {
			visit(stored)
		}
	})
	return err
}

// Save writes a copy, unless it is stored already, and returns its Secret's resourceVersion. Its owner
// takes it along, whichever agent runs by then.
func (c Client) Save(ctx context.Context, stored Stored, next *Copy, owner object.Owner) (string, error) {
	secret := c.secretFor(next, owner.Set(nil, true))
	label := names.WorkCopyLabel
	if object.HashJSON(stored.Copy, stored.secret.OwnerReferences, stored.secret.Labels[label]) == object.HashJSON(next, secret.OwnerReferences, secret.Labels[label]) {
		return stored.secret.ResourceVersion, nil
	}
	data, err := c.Client.Apply(ctx, c.Ref(next.Name), withData(secret, next), jsonclient.WriteOptions{Force: true})
	if err != nil {
		return "", fmt.Errorf("storing a copy of the work: %w", err)
	}
	written, err := jsonclient.NewRaw(data)
	return written.ResourceVersion, err
}

// MoveFrom brings the copies over from the agent's last namespace.
func (c Client) MoveFrom(ctx context.Context, namespace string) error {
	former := Client{c.Client, namespace, c.AgentID}
	var failure error
	err := former.Each(ctx, func(stored Stored) {
		_, err := c.Client.Apply(ctx, c.Ref(stored.Copy.Name), withData(c.secretFor(stored.Copy, stored.secret.OwnerReferences), stored.Copy), jsonclient.WriteOptions{Force: true})
		if err == nil {
			_, err = c.Client.Delete(ctx, former.Ref(stored.Copy.Name), stored.secret.UID, stored.secret.ResourceVersion)
		}
		if failure == nil && !apierrors.IsNotFound(err) {
			failure = err
		}
	})
	return errors.Join(err, failure)
}

func (c Client) secretFor(content *Copy, owners []metav1.OwnerReference) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.Namespace, Name: c.Ref(content.Name).Name, OwnerReferences: owners,
			Labels: map[string]string{names.WorkCopyLabel: names.WorkCopyOf(c.AgentID)},
		},
	}
}

// withData gives up the earlier manifests before it gives up the copy. Their objects are then updated as on adoption.
func withData(secret *corev1.Secret, content *Copy) *corev1.Secret {
	data := packed.From(content)
	if len(data) > corev1.MaxSecretSize {
		shorter := *content
		shorter.Earlier = nil
		data = packed.From(&shorter)
	}
	secret.Data = map[string][]byte{key: data}
	return secret
}
