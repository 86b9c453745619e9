package live

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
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
	lists, err := s.discovery.ServerPreferredResources()
	var partial *discovery.ErrGroupDiscoveryFailed
	if err != nil && !errors.As(err, &partial) {
		return err
	}
	failed := failedGroups(partial)
	if !slices.Equal(failed, s.undiscovered) {
		klog.InfoS("The API groups that cannot be discovered have changed", "groups", failed)
		s.undiscovered = failed
		// Until their kinds are in the store, recovered groups must stay unknown.
		defer s.update(func(store *state.Store) { store.SetUndiscovered(failed) })
	}
	offered := propagatable(lists)
	for name, kind := range offered {
		// With one of a group's versions missing, another only seems to be preferred.
		if old := s.kinds[name]; old == nil || old.kind != kind && !slices.Contains(failed, name.Group) {
			s.follow(ctx, kind)
		}
	}
	for name, k := range s.kinds {
		if _, ok := offered[name]; !ok && !slices.Contains(failed, name.Group) && s.gone(ctx, k.kind) {
			s.drop(k)
		}
	}
	return nil
}

// failedGroups leaves out Prism's own, which has no templates.
func failedGroups(partial *discovery.ErrGroupDiscoveryFailed) []string {
	if partial == nil {
		return nil
	}
	var groups []string
	for version := range partial.Groups {
		if version.Group != prism.GroupName {
			groups = append(groups, version.Group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// propagatable returns the kinds that Karmada's detector would consider.
func propagatable(lists []*metav1.APIResourceList) map[schema.GroupKind]state.Kind {
	kinds := map[schema.GroupKind]state.Kind{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"delete", "list", "watch"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		for _, r := range list.APIResources {
			name := schema.GroupKind{Group: version.Group, Kind: r.Kind}
			// Of two resources with one kind, always take the same.
			if other, ok := kinds[name]; !strings.Contains(r.Name, "/") && (!ok || r.Name < other.Resource) {
				kinds[name] = state.Kind{GroupKind: name, Version: version.Version, Resource: r.Name, Namespaced: r.Namespaced}
			}
		}
	}
	return kinds
}

// gone confirms that a kind which discovery no longer lists has been removed.
// Discovery also omits kinds while the API server starts, and while a CRD moves
// from one version to another.
func (s *Source) gone(ctx context.Context, kind state.Kind) bool {
	_, err := collection{s.client, kind}.request(metav1.ListOptions{Limit: 1}).Timeout(requestTimeout).Do(ctx).Raw()
	if !apierrors.IsNotFound(err) {
		return false
	}
	_, err = s.get(ctx, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", kind.Resource+"."+kind.Group)
	return apierrors.IsNotFound(err)
}
