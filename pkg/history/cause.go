package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

const (
	maxCauses = 10
	maxPaths  = 10
)

// cause is immutable, and shared by all the objects that it reaches.
type cause struct {
	prism.Cause
	key model.Key
	// id is the same for one change on every replica.
	id string
	// edit is what an Author would call it.
	edit string
	// anonymous is set for the deletion of a binding or a Work. Nothing tells who made it, and it is mostly Karmada.
	anonymous bool
}

// newCause takes a version that tells the change from others of its object.
func newCause(object prism.ObjectReference, operation prism.Operation, version string, at time.Time) *cause {
	key := model.KeyFor(object)
	return &cause{
		Cause: prism.Cause{Object: object, Operation: operation, Time: metav1.NewMicroTime(at)},
		key:   key, id: fmt.Sprint(key.Group, " ", key, " ", operation, " ", version),
	}
}

// causeOf returns nil for a step of Karmada's own, and for an edit of nothing that matters.
func causeOf(edit *store.Edit, now time.Time) *cause {
	object := cmp.Or(edit.New, edit.Old)
	m := object.Metadata()
	if _, isWarning := object.(*model.Warning); isWarning {
		return nil
	}
	operation := operationOf(edit)
	if operation == "" {
		return nil
	}
	if operation == prism.OperationDeleted {
		c := newCause(m.Reference(), operation, string(m.UID), now)
		c.edit, c.anonymous = editID(object, true), karmadaWrites(object)
		return c
	}
	updated := operation == prism.OperationUpdated
	if updated && !edited(edit) || karmadaWrites(object) && !lastWrittenByOutsider(edit.Text) {
		return nil
	}
	var differences []prism.Difference
	if updated && hasBody(edit.Old) && hasBody(edit.New) {
		if differences = jsondiff.Diff(written(edit.Old), written(edit.New)); len(differences) == 0 {
			return nil
		}
	} else if updated {
		// Of an object that nothing propagated there is only the metadata, where a label may have opted it in.
		differences = jsondiff.Diff(written(edit.Old.(*model.Template).WithoutBody()), written(object.(*model.Template).WithoutBody()))
	}
	c := newCause(m.Reference(), operation, m.ResourceVersion, now)
	c.Manager, c.edit = managerOf(edit, differences), editID(object, false)
	if karmadaWrites(object) && isKarmadas(c.Manager) {
		return nil // It came within a second of the outsider's write.
	}
	paths := redact.Paths(m.Key, shownPaths(object, differences))
	c.Paths, c.FurtherPaths = slices.Clone(paths[:min(len(paths), maxPaths)]), int32(max(len(paths)-maxPaths, 0))
	return c
}

// operationOf counts a deletion from when it is asked for. A template's counts again once it is gone, as finalizers
// can put that off for any time, and its Works with it.
func operationOf(edit *store.Edit) prism.Operation {
	_, isTemplate := edit.Old.(*model.Template)
	switch {
	case edit.New != nil && (edit.Old == nil || edit.Old.Metadata().UID != edit.New.Metadata().UID):
		return prism.OperationCreated
	case edit.Old.Metadata().Terminating && (edit.New != nil || !isTemplate):
		return ""
	case edit.New == nil || edit.New.Metadata().Terminating:
		return prism.OperationDeleted
	}
	return prism.OperationUpdated
}

// edited spares most updates a comparison: those of Karmada's own keys, and of a binding's status.
func edited(edit *store.Edit) bool {
	if before, ok := edit.Old.(*model.Template); ok {
		return before.UserContent != edit.New.(*model.Template).UserContent
	}
	return !karmadaWrites(edit.Old) || edit.Old.Metadata().Generation != edit.New.Metadata().Generation
}

// karmadaWrites reports whether an object is a binding or a Work.
func karmadaWrites(object model.Object) bool {
	switch object.(type) {
	case *model.Binding, *model.Work:
		return true
	}
	return false
}

// isShownWith reports whether an object's entry may name a cause. Whoever reads that may not see other namespaces.
func (c *cause) isShownWith(object model.Key) bool {
	return c.key.Namespace == "" || c.key.Namespace == object.Namespace
}

func (c *cause) isReport() bool { return c.Operation == prism.OperationReported }

func (c *cause) isOfCluster() bool { return c.key == model.ClusterKey(c.key.Name) }

// mayOnlyMove reports whether a cause is an edit of a Cluster that says nothing of how that is doing.
func (c *cause) mayOnlyMove() bool {
	return c.isOfCluster() && c.Operation == prism.OperationUpdated &&
		!slices.ContainsFunc(c.Paths, func(path string) bool { return strings.HasPrefix(path, "/status/conditions/") })
}

func (c *cause) isOfWork() bool { return c.key.Kind == karmada.KindWork }

// causes have each change once, oldest first.
type causes []*cause

// with returns a new list if any is new.
func (list causes) with(further ...*cause) causes {
	for _, c := range further {
		if !slices.ContainsFunc(list, func(known *cause) bool { return known.id == c.id }) {
			at, _ := slices.BinarySearchFunc(list, c, func(a, b *cause) int {
				return cmp.Or(a.Time.Compare(b.Time.Time), cmp.Compare(a.id, b.id))
			})
			list = slices.Insert(slices.Clip(list), at, c)
		}
	}
	return list
}

func (list causes) only(keep func(*cause) bool) (kept causes) {
	for _, c := range list {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (list causes) newest(count int) causes { return list[max(len(list)-count, 0):] }
