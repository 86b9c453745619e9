package engine_test

import (
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func patching(namespace, patches string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ` + namespace + `, name: o}, spec: {overrideRules: [{overriders: {plaintext: [` + patches + `]}}]}}`
}

func (p *plane) editBinding(key model.Key, edit func(*model.Binding)) {
	b := bind.Editable(p.views.Result(key).Binding)
	edit(b)
	p.change(func(s *store.Store) { s.Put(b) })
}

func TestAnOverrideCannotAimAtAnotherObjectsWork(t *testing.T) {
	p := newPlane(t, prism.ModeFull, configYAML, cpp("all", `{apiVersion: v1, kind: ConfigMap}`, ""))
	p.converge()
	victim := p.works(config)
	p.apply(strings.Replace(configYAML, "namespace: ns", "namespace: tenant", 1), patching("tenant", `{operator: replace, path: /metadata/namespace, value: ns}`))
	p.converge()
	result := p.views.Result(model.Key{Kind: "ConfigMap", Namespace: "tenant", Name: "config"})
	p.Expect(result.Copies).To(ConsistOf(And(HaveField("Work", BeNil()), HaveField("State", prism.WorkRenderFailed))))
	p.Expect(p.works(config)).To(Equal(victim))
}

func TestARenamedManifestsWorkStillBelongsToItsBinding(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""), patching("ns", `{operator: replace, path: /metadata/namespace, value: moved}`))
	p.converge()
	p.apply(strings.Replace(pp("p", byName, ""), "[m1]", "[m2]", 1))
	p.converge()
	p.Expect(p.works(web)).To(ConsistOf(And(HaveField("Cluster", "m2"), HaveField("Identity.Namespace", "moved"))))
	p.Expect(p.status(web).State).To(Equal(prism.StatePropagated))
}

func TestUpdatesRestOnWhatKarmadaMayHaveSeenFirst(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""))
	p.converge()
	p.editBinding(web, func(b *model.Binding) { b.Spec.Replicas = 10 })
	p.Expect(p.views.Result(web).Writes).To(ConsistOf(HaveField("Evidence", ConsistOf(web, ppKey("p")))))

	p = newPlane(t, prism.ModeAssist, webYAML, pp("p", byName, ""), patching("ns", `{operator: add, path: /spec/paused, value: true}`))
	p.converge()
	override := model.PolicyKey(prism.PolicyReference{Kind: karmada.KindOverridePolicy, Namespace: "ns", Name: "o"})
	p.change(func(s *store.Store) { s.Delete(override) })
	p.Expect(p.views.Result(web).Writes).To(ConsistOf(HaveField("Evidence", ContainElements(web, override))))
}

func TestADriftedWorkDoesNotActivateALazyPolicy(t *testing.T) {
	lazy := pp("p", byName, "activationPreference: Lazy")
	p := newPlane(t, prism.ModeFull, lazy, webYAML)
	p.converge()
	p.apply(strings.Replace(lazy, "[m1]", "[m2]", 1))
	p.change(func(s *store.Store) {
		statusChanged := *s.Reader().Template(web)
		statusChanged.ResourceVersion = "9000"
		s.Put(&statusChanged)
		work := *s.Reader().WorksOf(web)[0]
		work.Manifest = model.NewManifest(strings.NewReplacer(`"replicas":2`, `"replicas":1`, "nginx:1", "nginx:0").Replace(string(work.Manifest.JSON())))
		s.Put(&work)
	})
	p.Expect(p.views.Result(web).Writes).To(ConsistOf(HaveField("Type", plan.UpdateWork)))
	p.Expect(p.status(web)).To(haveFinding("LazyChangeWaiting", "placement"))
}

func TestABindingThatCannotBeRenderedKeepsItsLastWork(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""))
	p.converge()
	p.change(func(s *store.Store) {
		s.SetKind(model.Kind{GroupKind: web.GroupKind(), Version: "v1", Namespaced: true})
	})
	p.editBinding(web, func(b *model.Binding) { b.Spec.Clusters = []workv1alpha2.TargetCluster{{Name: "m2", Replicas: 2}} })
	p.Expect(p.views.Result(web).Writes).To(BeEmpty())
}

func TestOnlyFullDeletesAWorkThatKarmadaMissed(t *testing.T) {
	reported := haveFinding("SurplusWork", "no longer targets m1", "karmada-es-m1", "edit the object")
	for mode, want := range map[prism.Mode]OmegaMatcher{prism.ModeObserve: reported, prism.ModeAssist: reported, prism.ModeFull: Not(haveFinding("SurplusWork"))} {
		p := newPlane(t, mode, webYAML, pp("p", byName, ""))
		p.converge()
		p.Expect(p.status(web)).NotTo(haveFinding("SurplusWork"))
		p.editBinding(web, func(b *model.Binding) { b.Spec.Clusters = []workv1alpha2.TargetCluster{{Name: "m2", Replicas: 2}} })
		p.Expect(p.status(web)).To(want, string(mode))
		p.Expect(p.status(web).Actions).To(ContainElement(And(HaveField("Type", plan.DeleteWork), HaveField("Mode", prism.ModeFull))))
	}
}

func TestAnEditIsNoRemedyForAStaleBindingsSurplusWork(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, webYAML, pp("p", byName, ""))
	p.converge()
	p.retire(ppKey("p"))
	p.converge()
	p.editBinding(web, func(b *model.Binding) { b.Spec.Clusters = nil })
	p.Expect(p.status(web)).To(haveFinding("SurplusWork", "delete the Work"))
}

func TestAStaleParentThatIsRenderedAgainBringsItsNewDependencies(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, "propagateDeps: true"))
	p.converge()
	p.retire(ppKey("p"))
	p.converge()
	p.apply(strings.Replace(webYAML, "{name: config}", "{name: newer}", 1))
	p.converge()
	newer := ContainElement(HaveField("Resource.Name", "newer"))
	p.Expect(p.status(web).Dependencies).NotTo(newer)
	p.apply(patching("ns", `{operator: add, path: /spec/paused, value: true}`))
	p.converge()
	p.Expect(p.status(web).Dependencies).To(newer)
}

func TestAWildcardLeavesAnotherControllersBindingAlone(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, webYAML, pp("p", byWildcard, ""))
	p.converge()
	p.editBinding(web, func(b *model.Binding) { b.Labels = b.Labels.With(workv1alpha2.BindingManagedByLabel, "other") })
	p.Expect(p.status(web)).To(And(HaveField("State", prism.StateBlocked), HaveField("Actions", BeEmpty())))
}

func TestAWildcardIsNotRenderedWhileAKindLoads(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, webYAML, pp("p", byWildcard, ""))
	p.converge()
	p.Expect(p.match("p").Conditions[0].Status).To(Equal(metav1.ConditionTrue))
	p.change(func(s *store.Store) {
		s.SetKind(model.Kind{GroupKind: schema.GroupKind{Group: "example.com", Kind: "Widget"}, Version: "v1", Namespaced: true})
	})
	p.Expect(p.match("p").Conditions[0].Status).To(Equal(metav1.ConditionUnknown))
}

func TestANamespacesPolicyMatchDoesNotTellWhatExistsOutsideIt(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, pp("p", `{apiVersion: v1, kind: Namespace, name: bank}`, ""))
	before := p.match("p")
	p.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: bank}}`)
	p.Expect(p.match("p")).To(And(Equal(before), haveFinding("SelectorMatchesNothing", "ClusterPropagationPolicy")))
}
