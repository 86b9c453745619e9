package engine_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

func inM2(policy string) string { return strings.Replace(policy, "[m1]", "[m2]", 1) }

var relabelledWeb = strings.Replace(webYAML, "app: web", "app: other", 1)

func (p *plane) guarded(key model.Key) []prism.Action {
	return slices.DeleteFunc(slices.Clone(p.status(key).Actions), func(a prism.Action) bool { return !a.Guarded })
}

func TestEveryHandoverOfPrismsOwnThatRemovesSomethingIsGuarded(t *testing.T) {
	anyInNamespace := `{apiVersion: "*", kind: "*", name: web}`
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		for name, test := range map[string]struct {
			first  string
			change func(*plane)
		}{
			"to a catch-all": {pp("p", byLabel, ""), func(p *plane) { p.apply(inM2(cpp("all", byKind, "")), relabelledWeb) }},
			"that drops dependencies": {pp("p", byLabel, "propagateDeps: true"), func(p *plane) {
				p.apply(cpp("all", byKind, ""), relabelledWeb)
			}},
			"between wildcards": {pp("p", byWildcard, ""), func(p *plane) { p.apply(inM2(cpp("all", anyInNamespace, "")), relabelledWeb) }},
			"of a stale binding to a wildcard": {pp("p", byName, ""), func(p *plane) {
				p.retire(ppKey("p"))
				p.converge()
				p.apply(inM2(cpp("all", anyInNamespace, "")))
			}},
			"by a wildcard's new placement": {pp("p", byWildcard, ""), func(p *plane) { p.apply(inM2(pp("p", byWildcard, ""))) }},
		} {
			p := newPlane(t, mode, test.first, webYAML, configYAML)
			p.converge()
			test.change(p)
			p.Expect(p.guarded(web)).To(HaveLen(1), name)
			p.Expect(p.status(web).Actions).To(HaveEach(Or(HaveField("Guarded", true), HaveField("Mode", prism.ModeFull))), name)
		}
	})
}

func TestAHandoverThatKarmadaMakesByItselfIsNotGuarded(t *testing.T) {
	p := newPlane(t, prism.ModeFull, pp("p", byName, ""), inM2(cpp("all", byKind, "")), webYAML)
	p.converge()
	p.apply(pp("p", `{apiVersion: apps/v1, kind: Deployment, name: other}`, ""))
	p.Expect(p.status(web).Actions).To(ConsistOf(And(HaveField("Type", plan.ReleaseClaim), HaveField("Guarded", false))))
}

func TestNoHandoverDeletesAProtectedDependency(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		for first, next := range map[string]string{byLabel: byKind, byWildcard: `{apiVersion: "*", kind: "*", name: web}`} {
			p := newPlane(t, mode, pp("p", first, "propagateDeps: true"), webYAML, dataYAML)
			p.converge()
			p.apply(inM2(cpp("all", next, "propagateDeps: true")), relabelledWeb)
			p.converge()
			p.Expect(p.status(web)).To(haveFinding("HandoverRefused", "PersistentVolumeClaim ns/data", "m1"))
			p.Expect(p.works(data)).To(ConsistOf(HaveField("Cluster", "m1")))
		}
	})
}

func TestAMarkedDependencyOutlivesItsParentsCleanup(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		kept := strings.Replace(configYAML, "name: config", "name: config, annotations: {helm.sh/resource-policy: keep}", 1)
		p := newPlane(t, mode, optingIn("Delete", byName, ""), webYAML, kept)
		p.converge()
		p.retire(ppKey("p"))
		p.converge(plan.DeleteBinding)
		p.Expect(p.works(config)).To(ConsistOf(HaveField("Preserve", true)))
		p.Expect(p.works(web)).To(ConsistOf(HaveField("Preserve", false)))
	})
}

func TestADeletedParentsLastWordReachesItsDependencies(t *testing.T) {
	p := newPlane(t, prism.ModeFull, pp("p", byName, "propagateDeps: true"), webYAML, configYAML)
	p.converge()
	p.editBinding(web, func(b *model.Binding) { b.Terminating, b.Spec.PreserveResourcesOnDeletion = true, ptr.To(true) })
	for _, key := range []model.Key{web, config} {
		p.Expect(p.status(key).Actions).To(ConsistOf(HaveField("Type", plan.PreserveWork)), "%s", key)
	}
}

func TestASelectorThatExcludesItsClaimStartsNoFight(t *testing.T) {
	unclaimed := `{apiVersion: apps/v1, kind: Deployment,
  labelSelector: {matchExpressions: [{key: propagationpolicy.karmada.io/permanent-id, operator: DoesNotExist}]}}`
	inBothModes(t, func(t *testing.T, mode prism.Mode) {
		p := newPlane(t, mode, pp("p", unclaimed, ""), webYAML)
		p.converge()
		p.Expect(p.status(web)).To(And(haveFinding("SelectorExcludesClaim"), HaveField("Actions", BeEmpty())))
		p.Expect(p.match("p").Findings).To(ConsistOf(HaveField("Reason", "SelectorExcludesClaim")))
	})
}

func TestALazyChangeSaysWhatARestartWouldDo(t *testing.T) {
	lazy := pp("p", byName, "activationPreference: Lazy")
	p := newPlane(t, prism.ModeObserve, lazy, webYAML)
	p.converge()
	p.apply(inM2(lazy))
	p.Expect(p.status(web)).To(haveFinding("LazyChangeWaiting", "restart of karmada-controller-manager", "out of m1"))
}
