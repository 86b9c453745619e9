package parity_test

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/test/parity/stock"
)

// gap is a reason for which Prism may differ from Karmada. Each is read from
// Karmada's objects with Karmada's functions, never from a view.
// docs/contributing.md#known-differences explains them.
type gap string

const (
	staleClaim        gap = "stale claim"
	noLongerLazy      gap = "policy no longer Lazy"
	leftOverPlacement gap = "left-over placement"
	outdatedWork      gap = "outdated Work"
	frozenParent      gap = "frozen parent"
	lazyActivated     gap = "Lazy activated without an edit"
	frozenWork        gap = "frozen Work"
	formerClaim       gap = "former claim"
	lazyClaim         gap = "Lazy claim"
	unscheduledParent gap = "unscheduled parent"
	notRescheduled    gap = "not rescheduled"
)

// mostWorlds caps the worlds of the seeded run in which each gap may come up. Each must come up in one.
var mostWorlds = map[gap]int{
	staleClaim: 30, noLongerLazy: 5, leftOverPlacement: 10, outdatedWork: 35, frozenParent: 5, lazyActivated: 15,
	frozenWork: 200, formerClaim: 15, lazyClaim: 20, unscheduledParent: 20, notRescheduled: 5,
}

// excuse notes that a gap came up, and reports whether there is one.
func (c *comparison) excuse(g gap) bool {
	if g != "" {
		c.seen[string(g)] = true
	}
	return g != ""
}

// leftUndone names the gap in Karmada that a planned write fills, if there is one.
func (c *comparison) leftUndone(s subject, w plan.Write) gap {
	isWork := w.Type == plan.CreateWork || w.Type == plan.UpdateWork
	switch {
	case w.Type == plan.ReleaseClaim && s.staleClaim():
		return staleClaim
	case w.Type == plan.InheritSettings && s.leftOverPlacement():
		return leftOverPlacement
	case (w.Type == plan.CreateBinding || w.Type == plan.UpdateBinding) && s.overlooked():
		return noLongerLazy
	case w.Type == plan.Reschedule && s.key.Kind == "Widget":
		return notRescheduled
	case !isWork || !c.outdated(w.Target().Key):
		return ""
	case !s.frozen():
		return outdatedWork
	case !(plan.Mode{Name: prism.ModeAssist}).Allows(&w, s.key):
		return frozenWork
	}
	return ""
}

// otherwiseWritten names the gap that explains all that differs in one object, if there is one.
func (c *comparison) otherwiseWritten(stored *stock.Stored) gap {
	karmadas, prisms := c.prompted.server.Get(stored.Key), c.twin.server.Get(stored.Key)
	switch stored.Key.Kind {
	case karmada.KindResourceBinding:
		if difference(withoutUnscheduledParents(karmadas), withoutUnscheduledParents(prisms)) == "" {
			return unscheduledParent
		}
	case karmada.KindWork:
		if binding := c.prompted.server.Get(bindingOf(stored)); binding != nil && prisms != nil {
			return c.otherwiseRendered(subjectIn(c.prompted.server, stock.Subject(binding.Object)), karmadas, prisms)
		}
	}
	return ""
}

// otherwiseRendered names a reason for which one side rendered a Work and the other did not.
func (c *comparison) otherwiseRendered(s subject, karmadas, prisms *stock.Stored) gap {
	sameAs := func(work *stock.Stored) bool { return difference(withoutClaim(work), withoutClaim(prisms)) == "" }
	switch {
	case s.lazy() && sameAs(karmadas):
		return lazyClaim
	case !s.frozen():
		return ""
	case sameAs(karmadas):
		return formerClaim
	case sameAs(stock.Rendered(s.server).Get(prisms.Key)):
		return frozenWork
	case karmadas != nil && sameAs(withSwitchesOf(karmadas, c.before.Get(prisms.Key))):
		return frozenWork
	}
	return ""
}

// withoutUnscheduledParents drops the parents that have no clusters from a binding, and the binding if it then goes nowhere.
func withoutUnscheduledParents(stored *stock.Stored) *stock.Stored {
	if stored == nil {
		return nil
	}
	b := stored.Object.(*workv1alpha2.ResourceBinding).DeepCopy()
	b.Spec.RequiredBy = slices.DeleteFunc(b.Spec.RequiredBy, func(parent workv1alpha2.BindingSnapshot) bool {
		if len(parent.Clusters) == 0 {
			delete(b.Labels, "resourcebinding.karmada.io/depended-by-"+names.GenerateBindingReferenceKey(parent.Namespace, parent.Name))
		}
		return len(parent.Clusters) == 0
	})
	if len(b.Spec.RequiredBy) == 0 && b.Spec.Placement == nil {
		return nil
	}
	return &stock.Stored{Key: stored.Key, Object: b}
}

// claimKeys are the labels and annotations with which a policy claims an object.
var claimKeys = []string{
	policyv1alpha1.PropagationPolicyPermanentIDLabel, policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel,
	policyv1alpha1.PropagationPolicyNameAnnotation, policyv1alpha1.PropagationPolicyNamespaceAnnotation,
	policyv1alpha1.ClusterPropagationPolicyAnnotation,
}

// withoutClaim drops the claim from a Work's manifest, and from its lists of the keys that Karmada manages.
func withoutClaim(stored *stock.Stored) *stock.Stored {
	if stored == nil {
		return nil
	}
	work := stored.Object.(*workv1alpha1.Work).DeepCopy()
	manifest := &unstructured.Unstructured{Object: parse(work.Spec.Workload.Manifests[0].Raw).(map[string]any)}
	util.RemoveLabels(manifest, claimKeys...)
	util.RemoveAnnotations(manifest, claimKeys...)
	for _, list := range []string{workv1alpha2.ManagedLabels, workv1alpha2.ManagedAnnotation} {
		keys := slices.DeleteFunc(strings.Split(manifest.GetAnnotations()[list], ","), func(key string) bool {
			return slices.Contains(claimKeys, key)
		})
		util.MergeAnnotation(manifest, list, strings.Join(keys, ","))
	}
	work.Spec.Workload.Manifests[0].Raw = stock.Encode(manifest)
	return &stock.Stored{Key: stored.Key, Object: work}
}

// withSwitchesOf returns a Work that is suspended and preserving as another is.
func withSwitchesOf(other, stored *stock.Stored) *stock.Stored {
	if stored == nil {
		return nil
	}
	work, switches := stored.Object.(*workv1alpha1.Work).DeepCopy(), other.Object.(*workv1alpha1.Work).Spec
	work.Spec.SuspendDispatching, work.Spec.PreserveResourcesOnDeletion = switches.SuspendDispatching, switches.PreserveResourcesOnDeletion
	return &stock.Stored{Key: stored.Key, Object: work}
}
