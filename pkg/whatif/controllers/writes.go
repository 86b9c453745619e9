package controllers

import (
	"errors"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// write does what the API server and the webhooks do with a planned write.
func (s *Simulation) write(w *plan.Write) {
	switch object := w.New.(type) {
	case nil:
		s.remove(w.Old.Metadata().Key)
	case *model.Template:
		s.put(apiserver.Relabelled(object, s.reader.Template(object.Key)))
	case *model.Binding:
		s.putBinding(*object)
	case *model.Work:
		s.putWork(*object)
	}
}

// put stores an object that nothing else refers to yet.
func (s *Simulation) put(object model.Object) {
	Put(s.store, object)
	s.wrote = true
}

func (s *Simulation) putBinding(b model.Binding) {
	old := s.reader.Binding(b.Key)
	if place.QuotaRefusal(s.reader, s.settings(), old, &b) != nil {
		return
	}
	if old == nil {
		b.UID, b.Generation = model.SimulatedUID(b.Key), 1
		b.Labels = entries.Set{}.With(karmada.BindingIDLabel(b.Namespace), model.SimulatedID(b.Key)).Merged(b.Labels)
	} else {
		b.Generation = generationAfter(old, &b)
	}
	if old == nil || old.Generation != b.Generation {
		s.rendering[b.Subject()] = true
		s.enqueue(&b)
	}
	s.put(&b)
}

func generationAfter(old, b *model.Binding) int64 {
	if bind.SameSpec(old, b) {
		return old.Generation
	}
	return old.Generation + 1
}

func (s *Simulation) putWork(w model.Work) {
	old := s.reader.Work(w.Key)
	if old == nil {
		// A cluster's Works go with its execution namespace.
		if cluster := s.reader.Cluster(w.Cluster); cluster == nil || cluster.Terminating {
			return
		}
		w.UID, w.Generation = model.SimulatedUID(w.Key), 1
		delete(s.preserved, w.Key)
	} else {
		w.Generation, w.Applied, w.AppliedMessage = old.Generation+1, old.Applied, old.AppliedMessage
	}
	// The member takes the Work, unless an object of its own is still in the way.
	if blocked := (Conflicts(&w) || s.leftInMember(&w)) && !Overwrites(&w); !blocked && !w.Suspended {
		w.Applied, w.AppliedMessage = metav1.ConditionTrue, ""
	}
	s.put(&w)
}

// leftInMember reports whether a Work that no member has answered is for an object that a cleanup left there.
func (s *Simulation) leftInMember(w *model.Work) bool {
	left := s.views.Engine().Records.LeftBehind(s.reader, s.reader.TemplateOf(w))
	return w.Applied == "" && slices.Contains(left.Clusters, w.Cluster)
}

// Conflicts reports whether the member refused a Work for having the object already.
func Conflicts(w *model.Work) bool {
	return w.Applied == metav1.ConditionFalse && strings.Contains(w.AppliedMessage, "already exists in the cluster")
}

// Overwrites reports whether a Work replaces an object that the member has already.
func Overwrites(w *model.Work) bool {
	resolution := w.Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation)
	if w.BindingID() == "" {
		resolution = w.ManifestMeta().Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation)
	}
	return resolution == workv1alpha2.ResourceConflictResolutionOverwrite
}

// rebased returns a write as the patch that it is, made on the stored object.
// It was planned on top of an earlier write, which nobody makes.
func (s *Simulation) rebased(w plan.Write) (*plan.Write, error) {
	old, errOld := model.Encode(w.Old)
	planned, errPlanned := model.Encode(w.New)
	stored, errStored := model.Encode(s.reader.Get(w.Target().Key))
	if err := errors.Join(errOld, errPlanned, errStored); err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreateMergePatch(old, planned)
	if err != nil {
		return nil, err
	}
	stored, err = jsonpatch.MergePatch(stored, patch)
	if err != nil {
		return nil, err
	}
	w.New, err = model.Decode(stored)
	return &w, err
}
