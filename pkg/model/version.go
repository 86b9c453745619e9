package model

import (
	"reflect"
	"strconv"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// Version returns a resource version as a number, 0 if it is not one.
func Version(resourceVersion string) uint64 {
	n, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return n
}

// WithHistory notes on a copy of object what only a change can tell: Karmada's
// detector acts on events, so their order decides Lazy activation and preemption.
func WithHistory(old, object Object) Object {
	version := Version(object.Metadata().ResourceVersion)
	switch o := object.(type) {
	case *Template:
		t := *o
		before, _ := old.(*Template)
		t.ChangedAt = version
		if before != nil && before.UserContent == t.UserContent {
			t.ChangedAt = before.ChangedAt
		}
		claimed := t.Claim() != nil
		switch {
		case before == nil && claimed:
			t.EditedAt, t.Edited = 0, false
		case before == nil, before.UserContent != t.UserContent, before.Content != t.Content && !claimed:
			t.EditedAt, t.Edited = version, before != nil
		default:
			t.EditedAt, t.Edited = before.EditedAt, before.Edited
		}
		return &t
	case *Policy:
		p := *o
		p.Changed, p.ChangedAt, p.FormerPriority = false, version, p.Priority()
		if before, _ := old.(*Policy); before != nil && before.UID == p.UID {
			p.Changed, p.FormerPriority = true, before.Priority()
			if before.Generation == p.Generation {
				p.Changed, p.ChangedAt, p.FormerPriority = before.Changed, before.ChangedAt, before.FormerPriority
				if p.Override != nil {
					// Karmada does not hear of an edit of an override's metadata.
					p.WrittenAt = before.WrittenAt
				}
			}
		}
		return &p
	case *Work:
		w := *o
		before, _ := old.(*Work)
		w.Exchange.History, w.LastSent = historyOf(before, o), lastSent(before, o)
		return &w
	}
	return object
}

// Equivalent reports whether two versions of an object give the same answers.
func Equivalent(old, object Object) bool {
	switch before := old.(type) {
	case *Template:
		after := object.(*Template)
		return before.Content == after.Content && before.EditedAt == after.EditedAt && before.HasBody() == after.HasBody()
	case *Binding:
		return equalButVersion(before, object.(*Binding))
	case *Work:
		return reflect.DeepEqual(before, object.(*Work).withStatusOf(before))
	case *Policy:
		return equalButVersion(before, object.(*Policy))
	case *Cluster:
		return equality.Semantic.DeepEqual(schedulingView(before), schedulingView(object.(*Cluster)))
	}
	return false
}

type pointerTo[T any] interface {
	*T
	Object
}

func atVersion[T any, P pointerTo[T]](object P, resourceVersion string) P {
	copied := *object
	P(&copied).Metadata().ResourceVersion = resourceVersion
	return &copied
}

func equalButVersion[T any, P pointerTo[T]](before, after P) bool {
	return reflect.DeepEqual(before, atVersion(after, before.Metadata().ResourceVersion))
}

func schedulingView(c *Cluster) clusterv1alpha1.Cluster {
	view := *c.Object
	view.ResourceVersion, view.Status.ResourceSummary, view.Status.NodeSummary = "", nil, nil
	return view
}

// Sharing returns an equivalent new version that shares its memory with the old
// one, which results go on holding.
func Sharing(old, object Object) Object {
	switch before := old.(type) {
	case *Work:
		return before.withStatusOf(object.(*Work))
	case *Binding:
		return atVersion(before, object.Metadata().ResourceVersion)
	case *Policy:
		return atVersion(before, object.Metadata().ResourceVersion)
	}
	return object
}
