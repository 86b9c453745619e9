package engine_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func optingIn(choice, selector, more string) string {
	return policy(karmada.KindPropagationPolicy, "p", choice, selector, "propagateDeps: true, "+more)
}

func inBothModes(t *testing.T, test func(*testing.T, prism.Mode)) {
	for _, mode := range []prism.Mode{prism.ModeAssist, prism.ModeFull} {
		t.Run(string(mode), func(t *testing.T) { test(t, mode) })
	}
}

func TestWhatMustSurviveIsPreservedBeforeTheBindingGoes(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		for document, preserved := range map[string][]bool{
			optingIn("delete", byName, ""):                                  {false, false, true},
			optingIn("Delete", byWildcard, ""):                              {false, false, true},
			optingIn("Delete", byName, "preserveResourcesOnDeletion: true"): {true, true, true},
			optingIn("Preserve", byName, ""):                                {true, true, true},
		} {
			p := newPlane(t, mode, document, webYAML, configYAML, dataYAML)
			p.converge()
			p.retire(ppKey("p"))
			p.converge(plan.DeleteBinding)
			for i, key := range []model.Key{web, config, data} {
				p.Expect(p.works(key)).To(ConsistOf(HaveField("Preserve", preserved[i])), "%s under %s", key, document)
			}
			p.converge()
			p.Expect(p.status(web)).To(And(HaveField("State", prism.StateUnmatched), HaveField("Binding", BeNil())))
			p.Expect(p.works(data)).To(BeEmpty())
		}
	})
}

func TestAssistLetsKarmadaSettleBeforeItDeletesAPreservingBinding(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, optingIn("Preserve", byName, ""), webYAML)
	p.converge()
	p.retire(ppKey("p"))
	p.converge(plan.DeleteBinding)
	p.Expect(p.views.Result(web).Writes).To(ContainElement(And(HaveField("Type", plan.DeleteBinding), HaveField("Wait", plan.Settle))))
}

func TestOnlyAPreservingWorkIsSaidToLinger(t *testing.T) {
	lingers := haveFinding("PreservingWorkLingers", `-n karmada-es-m1 --type=merge -p '{"metadata":{"finalizers":["example.com/audit"],"uid":"first"}}'`)
	for more, want := range map[string]OmegaMatcher{"preserveResourcesOnDeletion: true": lingers, "": Not(haveFinding("PreservingWorkLingers"))} {
		p := newPlane(t, prism.ModeObserve, pp("p", byName, more), webYAML)
		p.converge()
		p.Expect(p.status(web)).NotTo(haveFinding("PreservingWorkLingers"))
		work := *p.works(web)[0]
		work.Terminating, work.UID, work.Finalizers = true, "first", []string{"karmada.io/execution-controller", "example.com/audit"}
		p.change(func(s *store.Store) { s.Put(&work) })
		p.Expect(p.status(web)).To(want, more)
	}
}

func TestNothingIsDeletedWithoutConsent(t *testing.T) {
	narrowed := `{apiVersion: apps/v1, kind: Deployment, name: other}`
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		for name, unmatch := range map[string]func(*plane){
			"withdrawn as the selector changes": func(p *plane) { p.apply(optingIn("Keep", narrowed, "")) },
			"misspelt":                          func(p *plane) { p.apply(optingIn("Delet", narrowed, "")) },
			"withdrawn just before deletion": func(p *plane) {
				p.apply(optingIn("Keep", byName, ""))
				p.retire(ppKey("p"))
			},
			"deleted unseen": func(p *plane) { p.change(func(s *store.Store) { s.Delete(ppKey("p")) }) },
			"selector made malformed": func(p *plane) {
				p.apply(optingIn("Delete", `{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchExpressions: [{key: app, operator: in}]}}`, ""))
			},
			"preferred version moved on": func(p *plane) {
				p.change(func(s *store.Store) {
					moved, err := model.Decode([]byte(strings.Replace(string(s.Reader().Template(web).JSON), `"apps/v1"`, `"apps/v2"`, 1)))
					p.Expect(err).NotTo(HaveOccurred())
					s.Put(moved)
				})
			},
			"taken by a blocked policy": func(p *plane) {
				p.apply(pp("next", byName, "dependentOverrides: [absent]"))
				p.retire(ppKey("p"))
			},
		} {
			p := newPlane(t, mode, optingIn("Delete", byName, ""), webYAML)
			p.converge()
			unmatch(p)
			p.converge()
			p.Expect(p.works(web)).To(HaveLen(1), name)
			p.Expect(p.status(web).Actions).To(BeEmpty(), name)
		}
	})
}

func TestANewMatchCallsOffACleanupUnderWay(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		p := newPlane(t, mode, optingIn("Preserve", byName, ""), webYAML)
		p.converge()
		p.retire(ppKey("p"))
		p.converge(plan.DeleteBinding)
		p.Expect(p.status(web)).To(And(HaveField("LastPolicy.Name", "p"), haveFinding("CleanupPending")))
		p.apply(pp("next", byName, ""))
		p.converge()
		p.Expect(p.status(web).State).To(Equal(prism.StatePropagated))
		p.Expect(p.views.Result(web).Binding.Annotations.Map()).NotTo(HaveKey(HavePrefix(prism.GroupName)))
		p.Expect(p.works(web)).To(ConsistOf(HaveField("Preserve", false)))
	})
}

func TestEditsDoNotReachTheWorksOfAStaleBinding(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		p := newPlane(t, mode, pp("p", byName, ""), webYAML)
		p.converge()
		p.retire(ppKey("p"))
		p.converge()
		p.apply(strings.NewReplacer("nginx:1", "nginx:2", "replicas: 2", "replicas: 5").Replace(webYAML))
		p.converge()
		p.Expect(p.status(web)).To(And(HaveField("State", prism.StateStale), HaveField("Clusters", ConsistOf(HaveField("Work", prism.WorkHeld)))))
		p.Expect(string(p.works(web)[0].Manifest.JSON())).To(ContainSubstring("nginx:1"))
	})
}
