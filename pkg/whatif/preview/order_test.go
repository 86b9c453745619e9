package preview_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestAnOrderThatDoesHarmIsARiskWithASafeOne(t *testing.T) {
	a, z := policy("a", "app: web", "m1", "priority: 2"), policy("z", "app: web", "m2", "priority: 1")
	next := policy("next", "app: web", "m1", "")
	w := newWorld(t, prism.ModeObserve, web, a, z)
	w.Expect(w.preview(next, gone(a), gone(z)).Objects).To(ConsistOf(HaveField("Risks", ConsistOf(prism.Risk{
		Type: prism.RiskDependsOnOrder,
		Message: "If the objects are applied one by one, it goes to m2 and is deleted from m1 once you delete PropagationPolicy ns/a. " +
			"A safe order is to apply PropagationPolicy ns/next, then delete PropagationPolicy ns/z, then delete PropagationPolicy ns/a.",
	}))))
	w.Expect(w.preview(next, gone(z), gone(a)).Summary.Risks).To(BeEmpty())
}

func TestAClaimThatAnEarlierStepMakesSticks(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, policy("all", "", "m2", ""))
	own := policy("own", "app: web", "m1", "priority: 1")
	w.Expect(w.preview(web, own).Objects).To(ConsistOf(HaveField("Risks", ConsistOf(HaveField("Message", And(
		ContainSubstring("it ends in m2, held by PropagationPolicy ns/all."), HaveSuffix("ns/own, then apply the templates.")))))))
	w.Expect(w.preview(own, web).Summary.Risks).To(BeEmpty())
}

func TestAnOrdinaryChangeIsSafeInAnyOrder(t *testing.T) {
	cleaned := strings.Replace(one, "name: p}", "name: p, annotations: {"+prism.OnUnmatchAnnotation+": Delete}}", 1)
	fresh, w := newWorld(t, prism.ModeAssist), newWorld(t, prism.ModeAssist, web, cleaned)
	for _, change := range [][]string{{web, settings, one}, {one, settings, web}} {
		w.Expect(fresh.preview(change...).Summary.Risks).To(BeEmpty())
	}
	// Between the two steps nothing selects it, and the grace period covers that.
	relabelled, follows := deployment("web", "app: shop", 2), strings.Replace(cleaned, "app: web", "app: shop", 1)
	for _, change := range [][]string{{relabelled, follows}, {follows, relabelled}} {
		w.Expect(w.preview(change...).Summary.Risks).To(BeEmpty())
	}
}
