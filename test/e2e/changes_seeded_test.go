package e2e

import (
	"maps"
	"reflect"
	"slices"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/world"
)

// memberCopy is an object in a member.
type memberCopy struct {
	thing
	member string
}

// memberChange is a copy that came, went or was rewritten in one round of seeded steps.
type memberChange struct {
	memberCopy
	steps        []world.Step
	began, ended time.Time
}

// witness notes what seeded steps do in the members, to hold Prism's history against.
type witness struct {
	copies  map[memberCopy]tree
	changes map[string][]memberChange
	// removedWorks are those that the spec itself deleted.
	removedWorks []thing
}

// note ends a round, whose steps are by namespace.
func (w *witness) note(began time.Time, steps map[string][]world.Step) {
	GinkgoHelper()
	copies, ended := copiesInMembers(), time.Now()
	all := maps.Clone(copies)
	maps.Copy(all, w.copies)
	for c := range all {
		if played, found := steps[c.namespace]; found && !reflect.DeepEqual(copies[c], w.copies[c]) {
			w.changes[c.namespace] = append(w.changes[c.namespace], memberChange{c, played, began, ended})
		}
	}
	w.copies = copies
}

// copiesInMembers has the kinds of a shared world, less what a member's own controllers write.
func copiesInMembers() map[memberCopy]tree {
	GinkgoHelper()
	copies := map[memberCopy]tree{}
	for _, member := range on(member1, member2) {
		for _, kind := range []thing{{apiVersion: "apps/v1", kind: "Deployment"}, {apiVersion: "v1", kind: "ConfigMap"}, {apiVersion: "v1", kind: "Secret"}} {
			list, err := kind.client(member).List(ctx, metav1.ListOptions{LabelSelector: "karmada.io/managed"})
			Expect(err).NotTo(HaveOccurred())
			for _, object := range list.Items {
				for _, path := range [][]string{
					{"status"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "managedFields"},
					{"metadata", "annotations", "deployment.kubernetes.io/revision"},
				} {
					unstructured.RemoveNestedField(object.Object, path...)
				}
				copies[memberCopy{thing{kind.apiVersion, kind.kind, object.GetNamespace(), object.GetName()}, member.Name}] = object.Object
			}
		}
	}
	return copies
}

// expectRecorded holds a namespace's history against what the members showed, and returns how many changes that was.
func (w *witness) expectRecorded(namespace string) int {
	GinkgoHelper()
	history, err := happeningsIn(namespace)
	Expect(err).NotTo(HaveOccurred())
	for _, change := range w.changes[namespace] {
		ofObject := slices.DeleteFunc(slices.Clone(history), func(h happening) bool { return h.Object != change.reference() })
		Expect(ofObject).To(ContainElement(Satisfy(change.isToldBy)), "%s changed in %s between %s and %s, after %s",
			change.thing, change.member, change.began.UTC().Format(time.StampMilli), change.ended.UTC().Format(time.StampMilli), change.steps)
	}
	for _, h := range history {
		Expect(h).NotTo(HaveField("Causes", ContainElement(Satisfy(w.isKarmadasStep))))
	}
	return len(w.changes[namespace])
}

func (c memberChange) isToldBy(h happening) bool {
	changed := slices.Contains(h.Rewritten, c.member) || !describe.Alike(describe.In(h.Before, c.member), describe.In(h.After, c.member))
	return changed && h.Unwatched == nil && slices.ContainsFunc(h.Causes, func(cause prismv1alpha1.Cause) bool {
		return cause.Time.After(c.began) && cause.Time.Time.Before(c.ended) &&
			slices.ContainsFunc(c.steps, func(step world.Step) bool { return step.Key() == model.KeyFor(cause.Object) })
	})
}

func (w *witness) isKarmadasStep(cause prismv1alpha1.Cause) bool {
	return model.KeyFor(cause.Object).Group == workv1alpha2.GroupName &&
		!slices.ContainsFunc(w.removedWorks, func(work thing) bool { return work.reference() == cause.Object })
}
