package cluster

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	for failures := 0; ; failures++ {
		err := s.discover(ctx)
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
	for _, k := range s.kinds {
		if k.feed != nil {
			templates = append(templates, k.feed)
		}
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
		if err := s.discover(ctx); err != nil && s.reachable.Load() {
			klog.ErrorS(err, "Discovery failed; keeping the known kinds")
		}
	}
}

// discover brings the followed kinds in line with the API server's.
func (s *Source) discover(ctx context.Context) error {
	found, err := karmada.Discover(s.discovery)
	if err != nil {
		return err
	}
	failed := found.FailedGroups
	if !slices.Equal(failed, s.undiscovered) {
		klog.InfoS("The API groups that cannot be discovered have changed", "groups", failed)
		s.undiscovered = failed
		// Until their kinds are in the store, recovered groups must stay unknown.
		defer s.update(func(store *store.Store) { store.SetUndiscovered(failed) })
	}
	for name, served := range found.Kinds {
		kind := model.Kind{
			GroupKind: name, Version: served.Versions[0], Resource: served.Resource, Namespaced: served.Namespaced,
		}
		// With one of a group's versions missing, another only seems to be preferred.
		if old := s.kinds[name]; old == nil || old.kind != kind && !slices.Contains(failed, name.Group) {
			s.follow(ctx, kind)
		}
	}
	for name, k := range s.kinds {
		if _, ok := found.Kinds[name]; !ok && !slices.Contains(failed, name.Group) && s.gone(ctx, k.kind) {
			s.drop(k)
		}
	}
	return nil
}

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
