package cluster

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const discoveryInterval = 30 * time.Second

// afterNudge are the pauses between discoveries once a CRD or APIService has
// changed. Discovery documents trail such a change, so one look is not enough.
var afterNudge = []time.Duration{100 * time.Millisecond, time.Second, 3 * time.Second}

func (s *Source) nudge() {
	select {
	case s.nudges <- struct{}{}:
	default:
	}
}

func (s *Source) followDiscovery(ctx context.Context) {
	discover := func() error {
		return s.discover(s.kinds, func(kind model.Kind) { s.follow(ctx, kind) }, func(kind model.Kind) {
			if s.gone(ctx, kind) {
				s.drop(kind.GroupKind)
			}
		})
	}
	for failures := 0; ; failures++ {
		err := discover()
		if err == nil {
			break
		}
		if failures%30 == 0 {
			klog.ErrorS(err, "Cannot discover the kinds of the Karmada API server; retrying")
		}
		if !sleep(ctx, time.Second) {
			return
		}
	}
	var templates []*feed
	for _, running := range s.templates {
		templates = append(templates, running.feed)
	}
	s.running.Go(func() { s.awaitSync(ctx, templates) })

	var pauses []time.Duration
	for {
		pause := discoveryInterval
		if len(pauses) > 0 {
			pause, pauses = pauses[0], pauses[1:]
		}
		select {
		case <-ctx.Done():
			return
		case <-s.nudges:
			sleep(ctx, afterNudge[0])
			pauses = afterNudge[1:]
		case <-time.After(pause):
		}
		if err := discover(); err != nil && s.reachable.Load() {
			klog.ErrorS(err, "Discovery failed; keeping the known kinds")
		}
	}
}

// discover tells follow of each kind that is new or has moved to another version, and lose of each known one that is
// no longer listed. Both may change known. The kinds of a group that cannot be discovered stay as they are.
func (s *Source) discover(known map[schema.GroupKind]model.Kind, follow, lose func(model.Kind)) error {
	found, err := karmada.Discover(s.discovery)
	if err != nil {
		return err
	}
	failed := found.FailedGroups
	if !slices.Equal(failed, s.undiscovered) {
		klog.InfoS("The API groups that cannot be discovered have changed", "groups", failed)
		s.undiscovered = failed
		// Until their kinds are in the store, recovered groups must stay unknown.
		defer s.update(func(st *store.Store) { st.SetUndiscovered(failed) })
	}
	for name, served := range found.Kinds {
		kind := model.Kind{
			GroupKind: name, Version: served.Versions[0], Resource: served.Resource, Namespaced: served.Namespaced,
		}
		// With one of a group's versions missing, another only seems to be preferred.
		if old, isKnown := known[name]; !isKnown || old != kind && !slices.Contains(failed, name.Group) {
			follow(kind)
		}
	}
	for name, kind := range known {
		if _, listed := found.Kinds[name]; !listed && !slices.Contains(failed, name.Group) {
			lose(kind)
		}
	}
	return nil
}

// watched is false for a kind that Karmada never propagates. One that only a flag skips may still be a dependency.
func watched(kind model.Kind) bool { return karmada.Watched(kind.WithVersion(kind.Version)) }

// gone confirms that a kind which discovery no longer lists has been removed.
// Discovery also omits kinds while the API server starts, and while a CRD moves
// from one version to another.
func (s *Source) gone(ctx context.Context, kind model.Kind) bool {
	_, err := collection{client: s.client, kind: kind}.request(metav1.ListOptions{Limit: 1}).Timeout(requestTimeout).Do(ctx).Raw()
	if !apierrors.IsNotFound(err) {
		return false
	}
	_, err = s.get(ctx, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", kind.Resource+"."+kind.Group)
	return apierrors.IsNotFound(err)
}
