package addon

import (
	"context"
	"fmt"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/task"
)

const (
	// namespaceWait is the longest time between two looks for a namespace that a work has yet to create.
	namespaceWait = 10 * time.Second
	// namespaceGrace is how long that is too usual to be worth a report.
	namespaceGrace = 3 * time.Second
	// An add-on whose secrets or registrations keep changing is served a few times at once, then once a
	// period, since each time may cost a CSR. Renewals do not count.
	repairBurst, repairPeriod = 8, 5 * time.Minute
)

// issuer keeps the secret of one registration.
type issuer struct {
	registration
	config   *Config
	caches   *caches
	stopping func() bool
	report   func(metav1.Condition)
	// repairs is keyed by addOnUID, so its rate limit outlasts a registration and is reset by a reinstall.
	repairs  *task.Allowances
	addOnUID string

	// obtained is when this issuer last got a credential, and waitingSince when it began to miss the namespace.
	obtained, waitingSince time.Time
	// requesting is true while a key is pending.
	requesting bool
}

// run keeps the secret until ctx is done. Unless the manager is stopping, the registration has ended.
func (i *issuer) run(ctx context.Context) {
	defer func() {
		if i.requesting && !i.stopping() {
			if err := i.forgetKey(context.WithoutCancel(ctx)); err != nil {
				klog.FromContext(ctx).Error(err, "Cannot drop the key of an abandoned CSR")
			}
		}
	}()
	task.Reconcile(ctx, &i.caches.changed, "Cannot keep an add-on's secret", func(ctx context.Context) (time.Duration, error) {
		again, err := i.sync(ctx)
		if err != nil && ctx.Err() == nil {
			i.failed(err.Error())
		}
		return again, err
	})
}

func (i *issuer) sync(ctx context.Context) (time.Duration, error) {
	if why := i.config.outOfBounds(i.secret); why != "" {
		i.failed(why)
		return task.Forever, nil
	}
	cache, account := i.caches.secrets[i.secret.hosting], i.account()
	if !cache.Status().Synced || i.signer == "" && account == "" {
		return task.Forever, nil
	}
	agent := i.config.Credential.Get()
	mutateSecret, err := i.secretMutator(agent)
	if err != nil {
		return 0, err
	}
	if s, _ := cache.Get(i.secret.namespace, i.secret.name); s != nil && upToDate(s, mutateSecret) {
		if left := i.timeLeft(s, agent, account); left > 0 {
			return left, nil
		}
	}

	// The cache may lag, and does not show a secret that the reference implementation wrote.
	s, err := i.read(ctx)
	if apierrors.IsNotFound(err) {
		return i.awaitNamespace(ctx), nil
	} else if err != nil {
		return 0, err
	}
	if !i.waitingSince.IsZero() && time.Since(i.waitingSince) >= namespaceGrace {
		i.waiting("WaitingForHub", "The hub has yet to grant the request for secret "+i.secret.key())
	}
	i.waitingSince = time.Time{}

	due, _ := i.due(s, account)
	usable := !due.IsZero() && fromHub(s, agent, i.config.Credential)
	if (!usable && !i.requesting || usable && !upToDate(s, mutateSecret)) && !i.repairs.Left(i.addOnUID) {
		i.failed(fmt.Sprintf("the add-on's registrations keep changing, or another writer keeps replacing or deleting secret %s; "+
			"until that ends it is served once in %.0f minutes", i.secret.key(), repairPeriod.Minutes()))
		return time.Minute, nil
	}
	// New connection settings do not wait for a renewal.
	if usable && !upToDate(s, mutateSecret) {
		if err := i.write(ctx, mutateSecret, nil); err != nil {
			return 0, err
		}
		i.repairs.Take(i.addOnUID)
	}
	if left := i.timeLeft(s, agent, account); left > 0 {
		return left, nil
	}
	// A CSR stays on the hub even if the registration ends while it waits.
	if !usable && i.signer != "" && !i.requesting {
		i.repairs.Take(i.addOnUID)
	}
	saved, err := i.renew(ctx, agent, account)
	if !usable && i.signer == "" && saved {
		i.repairs.Take(i.addOnUID)
	}
	return time.Second, err
}

// awaitNamespace returns when to look again.
func (i *issuer) awaitNamespace(ctx context.Context) time.Duration {
	if i.waitingSince.IsZero() {
		i.waitingSince = time.Now()
		klog.FromContext(ctx).Info("Waiting for an add-on's namespace", "namespace", i.secret.namespace)
	}
	waited := time.Since(i.waitingSince)
	if waited >= namespaceGrace {
		i.waiting("WaitingForNamespace", fmt.Sprintf("Namespace %s does not exist; fix: create it, or check the ManifestWork that delivers the add-on", i.secret.namespace))
	}
	return min(200*time.Millisecond+waited/2, namespaceWait)
}

func upToDate(s *secret, mutateSecret func(*secret)) bool {
	edited := s.DeepCopy()
	mutateSecret(edited)
	return reflect.DeepEqual(s, edited)
}

// timeLeft is how long s needs no new credential. It reports a good one.
func (i *issuer) timeLeft(s *secret, agent *auth.Credential, account string) time.Duration {
	due, expiry := i.due(s, account)
	left := csr.Recheck(due, i.config.Hub.Now())
	if left <= 0 || !fromHub(s, agent, i.config.Credential) {
		return 0
	}
	if i.signer != "" {
		i.report(csr.Rotated(expiry))
	} else {
		i.report(metav1.Condition{
			Type: "TokenRefreshed", Status: metav1.ConditionTrue, Reason: "AddonTokenRefreshed",
			Message: "The token is valid until " + expiry.UTC().Format(time.RFC3339),
		})
	}
	return left
}

func (i *issuer) due(s *secret, account string) (due, expiry time.Time) {
	if i.signer == "" {
		return tokenDue(s, account)
	}
	return certificateDue(s, i.registration, i.obtained)
}

// account returns the UID of the ServiceAccount that the hub has made for the add-on, or "".
func (i *issuer) account() string {
	if addOn, _ := i.caches.addOns.Get(i.config.Cluster, i.addOn); addOn != nil {
		if ready := meta.FindStatusCondition(addOn.Status.Conditions, "TokenInfrastructureReady"); ready != nil && ready.Status == metav1.ConditionTrue {
			return accountUID(ready.Message)
		}
	}
	return ""
}
