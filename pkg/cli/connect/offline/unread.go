package offline

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// UnreadGap returns the gap that something which was skipped leaves.
func UnreadGap(o files.Omission) prism.Gap {
	return prism.Gap{Reason: prism.GapFileUnread, Message: o.Message, Remedy: o.Remedy}
}

// noteUnread tells a store of the objects that were skipped.
func noteUnread(s *store.Store, omitted []files.Omission, entries []entry) {
	var unread []store.Unread
	open := sync.OnceValue(func() []model.Key { return openSelectors(entries) })
	for _, o := range omitted {
		switch {
		case o.Steers:
			unread = append(unread, store.Unread{Steers: true, Gap: UnreadGap(o)})
		case o.Kind == files.AnyKind:
			for _, key := range open() {
				if model.Overlap(key.Namespace, o.Namespace) {
					unread = append(unread, store.Unread{Key: key, Gap: UnreadGap(o)})
				}
			}
		case o.Kind != "":
			unread = append(unread, store.Unread{Key: model.Key{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}, Gap: UnreadGap(o)})
		}
	}
	s.AddUnread(unread...)
}

// reach returns what a policy's selectors name. An empty part stands for any.
func reach(entries []entry) (keys []model.Key) {
	for _, e := range entries {
		p, isPolicy := e.object.(*model.Policy)
		for i := 0; isPolicy && p.Propagation != nil && i < len(p.Selectors); i++ {
			s := &p.Selectors[i]
			keys = append(keys, model.Key{Kind: s.Kind, Namespace: cmp.Or(p.Namespace, s.Namespace), Name: s.Name})
		}
	}
	return keys
}

// openSelectors returns the reach of those that could select more than the files have.
func openSelectors(entries []entry) []model.Key {
	present := sets.New[model.Key]()
	for _, e := range entries {
		key := e.key()
		present.Insert(model.Key{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	return sets.New(reach(entries)...).Difference(present).UnsortedList()
}

// dependencyKinds are those that Karmada's own interpreters propagate along with a workload.
var dependencyKinds = []string{"ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount", "Service", "EndpointSlice"}

// excuseUnselectable makes notes of the errors in objects that would go to no cluster.
func (l *loader) excuseUnselectable(entries []entry) {
	selected := reach(entries)
	for _, e := range entries {
		if p, isPolicy := e.object.(*model.Policy); isPolicy && p.Propagation != nil && p.Propagation.PropagateDeps {
			for _, kind := range dependencyKinds {
				selected = append(selected, model.Key{Kind: kind, Namespace: p.Namespace})
			}
		}
	}
	l.errs = slices.DeleteFunc(files.Errors(files.Join(l.errs)), func(err error) bool {
		var located *files.Error
		if !errors.As(err, &located) {
			return false
		}
		s := located.Subject
		if s.Steers || s.Kind == "" || s.Kind == files.AnyKind ||
			slices.ContainsFunc(selected, func(key model.Key) bool {
				// Karmada copies a Namespace with no policy.
				return s.Kind == "Namespace" && key.Namespace == s.Name || (model.IsAny(key.Kind) || key.Kind == s.Kind) && model.Overlap(key.Namespace, s.Namespace) && model.Overlap(key.Name, s.Name)
			}) {
			return false
		}
		l.Notes.Add("left out objects that have errors, and that no policy selects", files.Position{File: located.File, Line: located.Line}.String())
		return true
	})
}

// refusedIn returns the objects that some errors kept from being read.
func refusedIn(failure error) (refused []files.Omission) {
	for _, err := range files.Errors(failure) {
		if located := (*files.Error)(nil); errors.As(err, &located) {
			refused = append(refused, files.Omission{Subject: located.Subject})
		}
	}
	return refused
}
