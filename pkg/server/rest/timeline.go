package rest

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/timeline"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// timelines serves the subresource timeline, in a namespace and outside one. What is cluster-scoped can be the cause
// of a change anywhere, so the latter covers all namespaces too, for a caller who may read them.
type timelines struct{ changes, clusterChanges *resource[change] }

var _ interface {
	rest.Storage
	rest.GetterWithOptions
} = (*timelines)(nil)

var namespacesHidden = prism.Gap{
	Reason:  prism.GapNotVisible,
	Message: "You may not read the history of all namespaces, so this has only that of cluster-scoped objects.",
	Remedy:  "Name a namespace, or ask for the ClusterRole karmada-prism:view by a ClusterRoleBinding.",
}

func (t *timelines) New() runtime.Object { return &prism.Timeline{} }
func (t *timelines) Destroy()            {}

func (t *timelines) NewGetOptions() (runtime.Object, bool, string) {
	return &prism.TimelineOptions{}, false, ""
}

func readTimelineOptions(from, to any, _ conversion.Scope) error {
	query, options := from.(*url.Values), to.(*prism.TimelineOptions)
	options.From = query.Get("from")
	if !query.Has("limit") {
		return nil
	}
	limit, err := strconv.ParseInt(query.Get("limit"), 10, 32)
	options.Limit = int32(limit)
	return err
}

func (t *timelines) Get(ctx context.Context, name string, options runtime.Object) (runtime.Object, error) {
	question, err := timeline.Parse(name, *options.(*prism.TimelineOptions))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	backend, namespace := t.changes.backend, request.NamespaceValue(ctx)
	if !backend.Ready() {
		return nil, NotReady()
	}
	scopes, gaps := []archive.Scope{{Namespace: namespace}}, []prism.Gap(nil)
	if namespace == "" {
		switch all, err := backend.ShowsAllHistory(ctx); {
		case err != nil:
			return nil, err
		case all:
			scopes = append(scopes, archive.Scope{AllNamespaces: true})
		default:
			gaps = append(gaps, namespacesHidden)
		}
	}
	var begins time.Time
	var history []change
	for _, scope := range scopes {
		since, unseen := coverage(backend, scope)
		if since := ptr.Deref(since, metav1.Time{}); since.After(begins) {
			begins = since.Time
		}
		gaps = append(gaps, unseen...)
		store := t.changes.store
		if scope == (archive.Scope{}) {
			store = t.clusterChanges.store
		}
		for item := range store.Snapshot().Items(watchcache.Filter[change]{Namespace: namespace}, watchcache.Key{}) {
			history = append(history, item.Value)
		}
	}
	gaps = verdict.Merge(gaps)
	// The other gaps bear on the past alone, which is no reason to doubt the rest of a screen.
	warnOf(ctx, slices.DeleteFunc(slices.Clone(gaps), func(gap prism.Gap) bool { return gap.Reason != prism.GapCutOff }))
	answer := question.Answer(slices.Values(history), begins, time.Now(), gaps)
	answer.Namespace, answer.Name = namespace, name
	return answer, nil
}
