package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/history/topic"
)

var (
	clusterScoped = archive.Scope{}
	allNamespaces = archive.Scope{AllNamespaces: true}
)

// question is what a command line asks.
type question struct {
	answers *connect.Client
	// namespace is the one in view, and empty for all.
	namespace string
	// These narrow it, unless they are zero.
	target  *session.Target
	cluster string
	since   time.Time
}

// answer is the history of some scopes.
type answer struct {
	scopes  []archive.Scope
	entries []prism.PropagationChange
	// begins is how far back all the scopes go, or zero if no history is stored.
	begins time.Time
	gaps   []prism.Gap
	// hidden are the gaps for the scopes that the caller may not list.
	hidden []prism.Gap
}

func (q *question) topics() (topics []topic.Topic) {
	switch {
	case q.target == nil:
	case q.target.IsCluster():
		topics = append(topics, topic.Cluster(q.target.Name))
	default:
		topics = append(topics, topic.Object(q.target.ViewName()))
	}
	if q.cluster != "" {
		topics = append(topics, topic.Cluster(q.cluster))
	}
	if !q.since.IsZero() {
		topics = append(topics, topic.Since(q.since))
	}
	return topics
}

// ask reads each scope that the question reaches. Those that the user did not ask for by name may be forbidden.
func (q *question) ask(ctx context.Context, from *session.Source) (*answer, error) {
	a := &answer{}
	read := func(scope archive.Scope) error {
		list, err := q.answers.Changes(ctx, scope, q.topics()...)
		if err == nil {
			a.add(scope, list)
		}
		return err
	}
	// What is cluster-scoped can be the cause of a change in any namespace.
	wide := q.target != nil && !q.target.Served.Namespaced
	isTemplate := wide && !q.target.IsCluster() && !q.target.IsPolicy()
	scope := scopeOf(q.namespace)
	if wide && from.GivenNamespace() == "" {
		scope = allNamespaces
	}
	err := read(scope)
	if apierrors.IsForbidden(err) && scope != scopeOf(q.namespace) {
		if err = read(scopeOf(q.namespace)); err == nil {
			a.hide("You may not list the history of all namespaces, so this has only that of " + q.namespace + ".")
		}
	}
	if isTemplate && apierrors.IsForbidden(err) {
		a.hide("You may not list the history of namespaces, so this has only that of cluster-scoped objects.")
	} else if err != nil {
		return nil, err
	}
	if isTemplate || scope == allNamespaces && (wide || q.target == nil) {
		if err := read(clusterScoped); !isTemplate && apierrors.IsForbidden(err) {
			a.hide("You may not list the history of cluster-scoped objects, so they are left out.")
		} else if err != nil {
			return nil, err
		}
	}
	sortByTime(a.entries)
	return a, nil
}

func scopeOf(namespace string) archive.Scope {
	return archive.Scope{Namespace: namespace, AllNamespaces: namespace == ""}
}

func (a *answer) add(scope archive.Scope, list *prism.PropagationChangeList) {
	a.scopes, a.entries = append(a.scopes, scope), append(a.entries, list.Items...)
	a.gaps = verdict.Merge(slices.Concat(a.gaps, list.Gaps))
	if list.Since != nil && list.Since.After(a.begins) {
		a.begins = list.Since.Time
	}
}

func (a *answer) hide(message string) {
	a.hidden = append(a.hidden, prism.Gap{
		Reason: prism.GapNotVisible, Message: message,
		Remedy: "Ask for the ClusterRoles karmada-prism:view and karmada-prism:cluster-view, by ClusterRoleBindings.",
	})
}

// data returns the answer for programs.
func (a *answer) data() any {
	list := session.List(a.entries)
	if !a.begins.IsZero() {
		list["since"] = describe.Stamp(a.begins)
	}
	if gaps := slices.Concat(a.gaps, a.hidden); len(gaps) > 0 {
		list["gaps"] = gaps
	}
	return list
}

// sortByTime puts the oldest first, and those of one name side by side.
func sortByTime(entries []prism.PropagationChange) {
	began := map[string]time.Time{}
	for i := range entries {
		first, _ := describe.Span(entries[i].Status.Effects)
		if other, known := began[entries[i].Name]; !known || first.Before(other) {
			began[entries[i].Name] = first
		}
	}
	slices.SortStableFunc(entries, func(a, b prism.PropagationChange) int {
		return cmp.Or(began[a.Name].Compare(began[b.Name]), strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
	})
}
