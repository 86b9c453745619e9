package rest

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/history/topic"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// Historian is the part of a backend that knows of the history.
type Historian interface {
	// Coverage is archive.Archive's, with any gaps of the backend's own. That it is cut off, Backend.Gaps says.
	Coverage(scope archive.Scope) (since time.Time, gaps []prism.Gap)
	// ShowsAllHistory reports whether the caller in ctx may read that of every namespace.
	ShowsAllHistory(ctx context.Context) (bool, error)
}

type change = *prism.PropagationChange

var changeFamily = &family[change]{
	empty:   &prism.PropagationChange{},
	meta:    func(c change) *metav1.ObjectMeta { return &c.ObjectMeta },
	entries: func(c change) int { return len(c.Status.Effects) },
	fields: map[string]func(change, string) bool{
		topic.ObjectField:  func(c change, value string) bool { return topic.Object(value).In(&c.Status) },
		topic.ClusterField: func(c change, value string) bool { return topic.Cluster(value).In(&c.Status) },
		topic.SinceField: func(c change, value string) bool {
			since, _ := time.Parse(time.RFC3339, value) // checkValue has refused any other.
			return topic.Since(since).In(&c.Status)
		},
	},
	aliases:  func(change) []string { return nil },
	recorded: true,
	columns: []metav1.TableColumnDefinition{
		{Name: "Name", Type: "string", Format: "name", Description: "The entry's name, which sorts by time."},
		{Name: "Time", Type: "string", Description: "When the first object began to change."},
		{Name: "Cause", Type: "string", Description: "The first cause, and how many more there could be."},
		{Name: "By", Type: "string", Description: "Its user and field manager."},
		{Name: "Objects", Type: "string", Description: "The first object that changed, and how many more did."},
		{Name: "Effect", Type: "string", Description: "The first thing that changed about that object, and how many more did."},
		{Name: "Paths", Type: "string", Priority: wide, Description: "Where the first cause changed its object."},
	},
	cells: func(object runtime.Object) []any {
		if twin, ok := object.(*prism.ClusterPropagationChange); ok {
			return changeCells((*prism.PropagationChange)(twin))
		}
		return changeCells(object.(change))
	},
}

var propagationChanges = kind[change]{
	family: changeFamily, name: "PropagationChange", plural: "propagationchanges", namespaced: true,
	object:    func(c change) runtime.Object { return new(*c) },
	emptyList: &prism.PropagationChangeList{},
}

var clusterPropagationChanges = kind[change]{
	family: changeFamily, name: "ClusterPropagationChange", plural: "clusterpropagationchanges",
	object:    func(c change) runtime.Object { return new(prism.ClusterPropagationChange(*c)) },
	emptyList: &prism.ClusterPropagationChangeList{},
}

// SetChange serves an entry of the history. Nil removes it.
func (r *Group) SetChange(namespace, name string, entry *prism.PropagationChange) {
	store, key := r.changes.store, watchcache.Key{Namespace: namespace, Name: name}
	if namespace == "" {
		store = r.clusterChanges.store
	}
	if entry == nil {
		store.Delete(key)
		return
	}
	store.Put(key, entry)
}

// coverage returns how far back a scope's history goes, and its gaps. Of those in the present views, only being cut
// off bears on the past.
func coverage(backend Backend, scope archive.Scope) (*metav1.Time, []prism.Gap) {
	isOther := func(gap prism.Gap) bool { return gap.Reason != prism.GapCutOff }
	since, gaps := backend.Coverage(scope)
	gaps = slices.Concat(slices.DeleteFunc(slices.Clone(backend.Gaps(engine.Scope{Namespace: scope.Namespace})), isOther), gaps)
	if since.IsZero() {
		return nil, gaps
	}
	return &metav1.Time{Time: since}, gaps
}

func changeCells(entry change) []any {
	status := &entry.Status
	cause, by, paths := describe.NoCause, "", ""
	if len(status.Causes) > 0 {
		first := status.Causes[0]
		cause = abridge([]string{describe.Act(first)}, len(status.Causes)+int(status.FurtherCauses), 1)
		by, paths = describe.Author(first), describe.Paths(first)
	}
	if status.Unwatched != nil {
		cause += ", " + describe.Unwatched
	}
	var objects, effect string
	if len(status.Effects) > 0 {
		first := status.Effects[0]
		changes := describe.Changes(first)
		objects = abridge([]string{first.Object.Kind + " " + first.Object.Name}, len(status.Effects), 1)
		effect = abridge([]string{changes[0].String()}, len(changes), 1)
	}
	began, _ := describe.Span(status.Effects)
	cell := func(text string) string { return cmp.Or(oneLine(text), none) }
	return []any{entry.Name, began.UTC().Format(time.RFC3339), cell(cause), cell(by), cell(objects), cell(effect), cell(paths)}
}
