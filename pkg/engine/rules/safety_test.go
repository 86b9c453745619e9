package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// rebalance does to the binding of web what a WorkloadRebalancer does.
func (p *plane) rebalance() {
	b := *p.views.Result(web).Binding
	next := metav1.Unix(1, 0)
	if last := b.Spec.RescheduleTriggeredAt; last != nil {
		next = metav1.NewTime(last.Add(time.Second))
	}
	// The simulated scheduler has no clock, and Karmada ignores a request for a binding without this time.
	b.Spec.RescheduleTriggeredAt, b.Status.LastScheduledTime = &next, new(metav1.Unix(0, 0))
	b.Generation++
	p.views.Update(func(s *store.Store) {
		controllers.Put(s, place.Reschedule(s.Reader(), p.views.Engine().Settings, &b))
	})
	p.simulation.Prompt([]model.Key{web})
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
}

func (p *plane) copyOf(name string) (c model.Cluster) {
	p.views.Read(func(r *store.Reader) { c = *r.Cluster(name) })
	c.Object = c.Object.DeepCopy()
	return c
}

func (p *plane) resize(name string, cpus int) {
	c := p.copyOf(name)
	c.Object.Status.ResourceSummary.Allocatable[corev1.ResourceCPU] = *resource.NewQuantity(int64(cpus),
		resource.DecimalSI)
	p.views.Update(func(s *store.Store) { s.Put(&c) })
}

// setLost gives a cluster a taint that evicts, or takes all its taints away.
func (p *plane) setLost(name string, lost bool) {
	c := p.copyOf(name)
	if c.Object.Spec.Taints = nil; lost {
		c.Object.Spec.Taints = []corev1.Taint{{Key: "lost", Effect: corev1.TaintEffectNoExecute}}
	}
	c.Generation++
	p.simulation.Apply(controllers.Change{Apply: []model.Object{&c}})
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
}

// world is a Deployment with a dependency, and the rules that are asked of both.
type world struct {
	*rand.Rand
	clusters, documents []string
}

// claim is one constraint of a rule.
type claim struct {
	spec    string
	allowed []string
	unit    place.Unit
	n       int
}

func (w *world) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *world) some() (names []string) {
	for _, i := range w.Perm(len(w.clusters))[w.IntN(1+w.IntN(len(w.clusters))):] {
		names = append(names, w.clusters[i])
	}
	return names
}

func (w *world) affinity() string {
	if w.IntN(4) == 0 {
		return fmt.Sprintf("fieldSelector: {matchExpressions: [{key: region, operator: %s, values: [%s]}]}",
			w.oneOf("In", "NotIn"), w.oneOf("eu", "us", "eu, ap"))
	}
	return "clusterNames: [" + strings.Join(w.some(), ", ") + "]"
}

func (w *world) placement() string {
	var list []string
	for _, name := range w.some() {
		list = append(list, fmt.Sprintf("%s=%d", name, 1+w.IntN(1+w.IntN(7))))
	}
	static := weights(strings.Join(list, " "))
	few := "clusterNames: [" + w.oneOf(w.clusters...) + ", " + w.oneOf(w.clusters...) + "]"
	// Karmada takes an overflow group only with division by room.
	if w.IntN(8) == 0 {
		return fmt.Sprintf("clusterAffinities: [{affinityName: a, %s, overflowAffinities: [{affinityName: more, %s}]}], %s",
			few, w.affinity(), w.oneOf(packed, byRoom))
	}
	terms := func(first, second string) string {
		return fmt.Sprintf("clusterAffinities: [{affinityName: a, %s}, {affinityName: b, %s}], ", first, second)
	}
	affinity := w.oneOf("", "clusterAffinity: {"+w.affinity()+"}, ", terms(w.affinity(), w.affinity()), terms(few,
		w.oneOf(few, w.affinity(),
			"clusterNames: ["+w.oneOf(w.clusters...)+"]")))
	by := func(field string) string {
		least := 1 + w.IntN(1+w.IntN(3))
		return fmt.Sprintf("{spreadByField: %s, minGroups: %d, maxGroups: %d}", field, least, least+w.IntN(3))
	}
	spread := w.oneOf("", "spreadConstraints: ["+by("cluster")+"], ",
		"spreadConstraints: ["+by("cluster")+", "+by("region")+"], ")
	return affinity + spread + w.oneOf("", "", "", equally, static, static, packed, byRoom)
}

func newWorld(seed uint64) (w *world, claims []claim) {
	w = &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range 3 + w.IntN(4) {
		name := fmt.Sprint(w.oneOf("eu", "eu", "us", "us", "ap"), i)
		spec := w.oneOf("", "", "", "", "", "", "", `region: ""`, "taints: [{key: closed, effect: NoSchedule}]")
		w.clusters, w.documents = append(w.clusters, name), append(w.documents, cluster(name, w.IntN(20), spec))
	}
	w.documents = append(w.documents, policy("web", w.placement()), deployment("web", 1+w.IntN(9)), cardYAML)
	for _, name := range w.clusters {
		allowed := slices.DeleteFunc(slices.Clone(w.clusters), func(other string) bool { return other == name })
		claims = append(claims, claim{spec: "onlyIn: {exclude: [" + name + "]}", allowed: allowed})
	}
	for n := 1; n <= 3; n++ {
		claims = append(claims, claim{spec: fmt.Sprint("minClusters: ", n), unit: place.Clusters, n: n},
			claim{spec: fmt.Sprint("minRegions: ", n), unit: place.Regions, n: n})
	}
	return w, claims
}

// left returns the clusters of the term in use that are not lost, and the whole term. It goes by the manual's words
// alone: with static weights only the weighted ones count, for as long as any is left.
func left(b *model.Binding, clusters []*model.Cluster) (usable, term []*model.Cluster) {
	placement := b.Spec.Placement
	affinities := []*policyv1alpha1.ClusterAffinity{placement.ClusterAffinity}
	for _, t := range placement.ClusterAffinities {
		if t.AffinityName == b.Status.SchedulerObservedAffinityName {
			affinities[0] = &t.ClusterAffinity
			for _, group := range t.OverflowAffinities {
				affinities = append(affinities, &group.ClusterAffinity)
			}
		}
	}
	needsRegion := len(placement.SpreadConstraints) == 2
	var weighted []*model.Cluster
	for _, c := range clusters {
		selects := func(a *policyv1alpha1.ClusterAffinity) bool { return karmada.Linked.Selects(a, c.Object) }
		if !slices.ContainsFunc(affinities, selects) || needsRegion && c.Object.Spec.Region == "" {
			continue
		}
		if term = append(term, c); len(c.Object.Spec.Taints) > 0 {
			continue
		}
		usable = append(usable, c)
		if s := placement.ReplicaScheduling; s != nil && s.WeightPreference != nil && slices.ContainsFunc(s.WeightPreference.StaticWeightList,
			func(w policyv1alpha1.StaticClusterWeight) bool { return selects(&w.TargetCluster) }) {
			weighted = append(weighted, c)
		}
	}
	if len(weighted) > 0 {
		return weighted, term
	}
	return usable, term
}

// broken reports whether the Works of an object contradict a claim, and whether the claim was put to the test.
func (p *plane) broken(c claim, key model.Key) (broken, tested bool) {
	b := p.views.Result(web).Binding
	p.views.Read(func(r *store.Reader) {
		var has []*model.Cluster
		for _, work := range r.WorksOf(key) {
			has = append(has, r.Cluster(work.Cluster))
		}
		if c.allowed != nil {
			broken, tested = !sets.New(c.allowed...).IsSuperset(place.Clusters.Among(has)), true
			return
		}
		usable, term := left(b, r.Clusters())
		tested = b.Refusal() == nil && (len(c.unit.Among(usable)) >= c.n || len(c.unit.Among(term)) < c.n)
		broken = tested && len(c.unit.Among(has)) < c.n
	})
	return broken, tested
}

// judge returns the claims that are called safe of each object, and those that web is said to put at risk.
func (p *plane) judge(claims []claim) (safe map[model.Key][]claim, risky []claim) {
	var keys []model.Key
	for i, c := range claims {
		key := ruleKey
		key.Name = fmt.Sprint("rule", i)
		keys = append(keys, key)
		p.put(strings.Replace(rule(`resourceSelectors: [{apiVersion: "*", kind: "*", namespace: ns}], `+c.spec),
			"pci", key.Name, 1))
	}
	safe = map[model.Key][]claim{}
	for _, key := range []model.Key{web, card} {
		for i, c := range claims {
			found := slices.DeleteFunc(p.findings(key), func(f prism.Finding) bool { return f.Details.Object.Name != keys[i].Name })
			if len(found) == 0 && len(p.views.Result(key).Copies) > 0 {
				safe[key] = append(safe[key], c)
			} else if key == web && len(found) > 0 && found[0].Reason == atRisk {
				risky = append(risky, c)
			}
		}
	}
	p.delete(keys...)
	return safe, risky
}

func TestNoLossAndNoRebalanceBreaksARuleThatWasCalledSafe(t *testing.T) {
	g, tally := NewWithT(t), map[string]int{}
	for seed := range uint64(300) {
		w, claims := newWorld(seed)
		p := emptyPlane(t)
		p.apply(w.documents...)
		safe, risky := p.judge(claims)
		tally["at risk"] += len(risky)
		var history []string
		for step := 0; step < 14 && len(safe)+len(risky) > 0; step++ {
			for _, name := range w.clusters {
				p.resize(name, w.IntN(2)*w.IntN(30))
			}
			name, lost := w.oneOf(w.clusters...), w.IntN(5) < 3
			if has := p.views.Result(web).Binding.Spec.Clusters; lost && len(has) > 0 && w.IntN(3) > 0 {
				name = has[w.IntN(len(has))].Name
			}
			p.setLost(name, lost)
			history = append(history, fmt.Sprintf("%s lost: %t", name, lost))
			// A cluster that comes back gets nothing by itself, which is the loss's doing and not the scheduler's.
			if !lost || w.IntN(2) == 0 {
				p.rebalance()
				history = append(history, "rebalance")
			}
			for key, claims := range safe {
				for _, c := range claims {
					broken, tested := p.broken(c, key)
					g.Expect(broken).To(BeFalse(), "seed %d: %s breaks %s after %q\n%s", seed, key, c.spec, history,
						strings.Join(w.documents, "\n"))
					if tested && c.n != 1 {
						tally["safe "+strings.Fields(c.spec)[0]]++
					}
				}
			}
			risky = slices.DeleteFunc(risky, func(c claim) bool { broken, _ := p.broken(c, web); return broken })
		}
		tally["never broken"] += len(risky)
	}
	t.Log(tally)
	for _, kind := range []string{"onlyIn:", "minClusters:", "minRegions:"} {
		g.Expect(tally["safe "+kind]).To(BeNumerically(">", 300), "too few claims of %s were called safe and tested", kind)
	}
	g.Expect(tally["never broken"]).To(BeNumerically("<", tally["at risk"]*2/3), "too few of the risks come true")
}
