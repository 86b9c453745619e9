package safety

import (
	"context"
	"errors"
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// ErrOutdated means that the store is behind, so the write is planned anew.
var ErrOutdated = errors.New("the API server has changes that Prism has not seen")

// Confirmation checks one round of a subject's writes against the API server.
type Confirmation struct {
	api     writer.API
	views   Views
	subject model.Key
	// due returns the subject's writes as they are planned by now.
	due func() []*plan.Write
	// confirmed holds the evidence that the API server has shown in this round.
	confirmed sets.Set[model.Key]
}

// NewConfirmation starts a round.
func NewConfirmation(api writer.API, v Views, subject model.Key, due func() []*plan.Write) *Confirmation {
	return &Confirmation{api, v, subject, due, sets.New[model.Key]()}
}

// Confirm returns nil if a write has no evidence, or the API server agrees with all of it.
func (c *Confirmation) Confirm(ctx context.Context, w *plan.Write) error {
	if len(w.Evidence) == 0 {
		return nil
	}
	for _, key := range w.Evidence {
		if c.confirmed.Has(key) {
			continue
		}
		if err := c.confirmObject(ctx, key); err != nil {
			return fmt.Errorf("confirming %s: %w", key, err)
		}
		c.confirmed.Insert(key)
	}
	if w.Job == prism.JobCleanup || w.Job == prism.JobClaims && w.By == plan.Assist {
		if err := c.confirmPolicies(ctx); err != nil {
			return fmt.Errorf("confirming which policies select it: %w", err)
		}
	}
	// The store agrees with the API, but it may have moved on since the plan.
	if !slices.ContainsFunc(c.due(), func(due *plan.Write) bool {
		return due.Type == w.Type && due.Target().Key == w.Target().Key &&
			due.Action() == w.Action() && slices.Equal(due.Evidence, w.Evidence)
	}) {
		return ErrOutdated
	}
	return nil
}

func (c *Confirmation) confirmObject(ctx context.Context, key model.Key) error {
	var at writer.Location
	var served bool
	var known *model.Meta
	c.views.Read(func(reader *store.Reader) {
		at, served = writer.Locate(reader, key)
		known = stored(reader, key)
	})
	if !served {
		served, err := c.api.Serves(ctx, key.GroupKind())
		if served {
			return ErrOutdated
		}
		return err
	}
	actual, err := c.api.Get(ctx, at)
	if err == nil && !agrees(known, actual) {
		return ErrOutdated
	}
	return err
}

// confirmPolicies makes sure that the store has every policy that could take the
// subject. Evidence cannot name one that the store has not seen.
func (c *Confirmation) confirmPolicies(ctx context.Context) error {
	scopes := []model.Key{{Group: policyv1alpha1.GroupName, Kind: karmada.KindClusterPropagationPolicy}}
	if c.subject.Namespace != "" {
		scopes = append(scopes, model.Key{
			Group: policyv1alpha1.GroupName, Kind: karmada.KindPropagationPolicy, Namespace: c.subject.Namespace,
		})
	}
	for _, key := range scopes {
		kind, _ := karmada.InputKindOf(key.GroupKind())
		policies, err := c.api.List(ctx, writer.Location{Resource: kind.GroupVersionResource(), Namespace: key.Namespace})
		if err != nil {
			return err
		}
		current := true
		c.views.Read(func(reader *store.Reader) {
			for i := range policies {
				key.Name = policies[i].Name
				known := stored(reader, key)
				current = current && known != nil && known.UID == policies[i].UID && known.Generation == policies[i].Generation
			}
		})
		if !current {
			return ErrOutdated
		}
	}
	return nil
}

// agrees reports whether the store has the object as the API server has it. A newer status
// does not count, or a busy workload could never be confirmed.
func agrees(known *model.Meta, actual *metav1.ObjectMeta) bool {
	if known == nil || actual == nil {
		return known == nil && actual == nil
	}
	if known.UID != actual.UID {
		return false
	}
	return known.ResourceVersion == actual.ResourceVersion ||
		actual.Generation > 0 && known.Generation == actual.Generation &&
			known.Terminating == (actual.DeletionTimestamp != nil) &&
			known.Labels == entries.Of(actual.Labels) && known.Annotations == entries.Of(actual.Annotations)
}

// Outdated reports whether a write failed because its object has changed.
func Outdated(ctx context.Context, api writer.API, w *plan.Write, req *writer.Request, err error) bool {
	switch {
	case w.Old == nil:
		return apierrors.IsAlreadyExists(err)
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return true
	case req.PatchType == types.JSONPatchType && apierrors.IsInvalid(err):
		// The server does not say whether it was a test in the patch that failed.
		actual, err := api.Get(ctx, req.Location)
		return err == nil && (actual == nil || actual.ResourceVersion != w.Target().ResourceVersion)
	}
	return false
}
