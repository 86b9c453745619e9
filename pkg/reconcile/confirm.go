package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// errOutdated means that the store is behind, so the write is planned anew.
var errOutdated = errors.New("the API server has changes that Prism has not seen")

// confirm checks a destructive write's evidence against the live API.
func (r *round) confirm(ctx context.Context, w *plan.Write) error {
	if len(w.Evidence) == 0 {
		return nil
	}
	for _, key := range w.Evidence {
		if r.confirmed.Has(key) {
			continue
		}
		if err := r.confirmObject(ctx, key); err != nil {
			return fmt.Errorf("confirming %s: %w", key, err)
		}
		r.confirmed.Insert(key)
	}
	if w.Job == prism.JobCleanup || w.Job == prism.JobClaims && w.By == plan.Assist {
		if err := r.confirmPolicies(ctx); err != nil {
			return fmt.Errorf("confirming which policies select it: %w", err)
		}
	}
	// The store agrees with the API, but it may have moved on since the plan.
	current := r.options.allowed(r.views.Result(r.key))
	if !slices.ContainsFunc(current, func(due *plan.Write) bool {
		return timerOf(due) == timerOf(w) && due.Action() == w.Action() && slices.Equal(due.Evidence, w.Evidence)
	}) {
		return errOutdated
	}
	return nil
}

func (r *round) confirmObject(ctx context.Context, key model.Key) error {
	var at location
	var served bool
	var known *model.Meta
	r.views.Read(func(reader *store.Reader) {
		at, served = locate(reader, key)
		known = stored(reader, key)
	})
	if !served {
		served, err := r.api.serves(ctx, key.GroupKind())
		if served {
			return errOutdated
		}
		return err
	}
	live, err := r.api.get(ctx, at)
	if err == nil && !agrees(known, live) {
		return errOutdated
	}
	return err
}

// confirmPolicies makes sure that the store has every policy that could take the
// subject. Evidence cannot name one that the store has not seen.
func (r *round) confirmPolicies(ctx context.Context) error {
	scopes := []model.Key{{Group: policyv1alpha1.GroupName, Kind: karmada.KindClusterPropagationPolicy}}
	if r.key.Namespace != "" {
		scopes = append(scopes, model.Key{Group: policyv1alpha1.GroupName, Kind: karmada.KindPropagationPolicy, Namespace: r.key.Namespace})
	}
	for _, key := range scopes {
		kind, _ := karmada.InputKindOf(key.GroupKind())
		policies, err := r.api.list(ctx, location{kind.GroupVersionResource(), key.Namespace, ""})
		if err != nil {
			return err
		}
		current := true
		r.views.Read(func(reader *store.Reader) {
			for i := range policies {
				key.Name = policies[i].Name
				known := stored(reader, key)
				current = current && known != nil && known.UID == policies[i].UID && known.Generation == policies[i].Generation
			}
		})
		if !current {
			return errOutdated
		}
	}
	return nil
}

// agrees reports whether the store has the live object. A newer status does not
// count, or a busy workload could never be confirmed.
func agrees(known *model.Meta, live *metav1.ObjectMeta) bool {
	if known == nil || live == nil {
		return known == nil && live == nil
	}
	if known.UID != live.UID {
		return false
	}
	return known.ResourceVersion == live.ResourceVersion ||
		live.Generation > 0 && known.Generation == live.Generation && known.Terminating == (live.DeletionTimestamp != nil) &&
			known.Labels == entries.Of(live.Labels) && known.Annotations == entries.Of(live.Annotations)
}

// outdated reports whether a write failed because its object has changed.
func (r *round) outdated(ctx context.Context, w *plan.Write, req *request, err error) bool {
	switch {
	case w.Old == nil:
		return apierrors.IsAlreadyExists(err)
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return true
	case req.patchType == types.JSONPatchType && apierrors.IsInvalid(err):
		// The server does not say whether it was a test in the patch that failed.
		live, err := r.api.get(ctx, req.location)
		return err == nil && (live == nil || live.ResourceVersion != w.Target().ResourceVersion)
	}
	return false
}
