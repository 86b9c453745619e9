package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const namesPath = "/spec/placement/clusterAffinity/clusterNames"

func TestAMoveIsPutDownToTheEditAndNotToKarmadasSteps(t *testing.T) {
	scenario(t, []string{policy("all", on("m1, m2")), web}, func(p *plane) {
		p.apply(policy("all", on("m1, m3")))
		p.Expect(p.news()).To(HaveExactElements("Updated all " + namesPath + "/1 => web: m1=4 m2=4 > m1=4 m3=4"))
		p.apply(deployment("web", 5, ""))
		p.Expect(p.news()).To(HaveExactElements("Updated web /spec/replicas => web: m1=4 m3=4 > m1=5 m3=5"))
		p.delete(webKey)
		p.Expect(p.news()).To(HaveExactElements("Deleted web => web: m1=5 m3=5 > none"))
		p.apply(web)
		p.Expect(p.news()).To(HaveExactElements("Created web => web: none > m1=4 m3=4"))
	})
}

func TestAnOverrideThatIsDeletedAndPutBackLeavesTwoEntries(t *testing.T) {
	scenario(t, []string{policy("all", on("m1, m2")), web, tag}, func(p *plane) {
		p.delete(tagKey)
		time.Sleep(2 * quiet)
		p.apply(tag)
		p.Expect(p.news()).To(HaveExactElements("Deleted tag => web: m1=4+tag m2=4 > m1=4 m2=4", "Created tag => web: m1=4 m2=4 > m1=4+tag m2=4"))
	})
}

func TestPathsStopBeforeWhatIsAValue(t *testing.T) {
	secret := func(data string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: keys}, data: {` + data + `}}`
	}
	mounts := deployment("web", 4, "volumes: [{name: v, secret: {secretName: keys}}]")
	scenario(t, []string{policy("all", "propagateDeps: true, "+on("m1")), secret("a: YQ=="), mounts, tag}, func(p *plane) {
		p.apply(override("clusterNames: [m1]", "{hidden: key}"))
		parts := p.newParts()
		p.Expect(parts).To(HaveLen(1))
		p.Expect(parts[0].Causes).To(HaveExactElements(HaveField("Paths", []string{"/spec/overrideRules/0/overriders/plaintext/0/value"})))
		p.Expect(parts[0].Effects).To(HaveExactElements(HaveField("Rewritten", []string{"m1"})))
		p.apply(secret("a: Yg==, b: Yg=="))
		p.Expect(p.news()).To(HaveExactElements("Updated keys /data/*** => keys: m1 > m1"))
	})
}

func TestAClustersLabelIsBlamedOnlyForWhatItMoves(t *testing.T) {
	byLabel := policy("all", "placement: {clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}")
	scenario(t, []string{cluster("m1", "env: prod", ""), byLabel, web}, func(p *plane) {
		p.apply(cluster("m3", "team: a", ""))
		p.Expect(p.news()).To(BeEmpty())
		p.apply(cluster("m2", "env: prod", "apiEndpoint: https://m2.example"), cluster("m3", "team: b", ""))
		p.Expect(p.news()).To(HaveExactElements("Updated m2 /metadata/labels/env => web: m1=4 > m1=4 m2=4"))
	})
}

func TestAnEditThatKarmadaActsOnLaterIsNamedThen(t *testing.T) {
	t.Run("a label that an override goes by", func(t *testing.T) {
		scenario(t, []string{policy("all", on("m1")), web, override("labelSelector: {matchLabels: {gpu: a}}", "{a: b}")}, func(p *plane) {
			p.apply(cluster("m1", "gpu: a", ""))
			p.Expect(p.news()).To(HaveExactElements("Updated m1 /metadata/labels/gpu => web: m1=4 > Drifted m1=4"))
			time.Sleep(time.Hour)
			p.apply(deployment("web", 5, ""))
			p.Expect(p.news()).To(HaveExactElements("Updated m1 /metadata/labels/gpu, Updated web /spec/replicas => web: Drifted m1=4 > m1=5+tag"))
		})
	})
	t.Run("a Lazy policy", func(t *testing.T) {
		scenario(t, []string{policy("all", "activationPreference: Lazy, "+on("m1"))}, func(p *plane) {
			p.apply(web)
			p.Expect(p.news()).To(HaveLen(1))
			p.apply(policy("all", "activationPreference: Lazy, "+on("m2")))
			p.Expect(p.news()).To(HaveExactElements("Updated all " + namesPath + "/0 => web: m1=4 > Pending m1=4"))
			time.Sleep(time.Hour)
			p.apply(deployment("web", 5, ""))
			p.Expect(p.news()).To(HaveExactElements("Updated all " + namesPath + "/0, Updated web /spec/replicas => web: Pending m1=4 > m2=5"))
			p.apply(web)
			p.Expect(p.news()).To(HaveExactElements("Updated web /spec/replicas => web: m2=5 > m2=4"))
		})
	})
}

func TestADependencyHasItsParentsCause(t *testing.T) {
	settings := `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: settings}}`
	mounts := deployment("web", 4, "volumes: [{name: v, configMap: {name: settings}}]")
	scenario(t, []string{policy("all", "propagateDeps: true, "+on("m1")), settings, mounts}, func(p *plane) {
		p.apply(policy("all", "propagateDeps: true, "+on("m2")))
		parts := p.newParts()
		p.Expect(parts).To(HaveLen(1))
		p.Expect(parts[0].Causes).To(HaveExactElements(HaveField("Object.Name", "all")))
		p.Expect(parts[0].Effects).To(ConsistOf(HaveField("Object.Name", "web"), HaveField("Object.Name", "settings")))
		p.delete(webKey)
		p.Expect(p.news()).To(ConsistOf("Deleted web => web: m2=4 > none", "Deleted web => settings: m2 > Unmatched"))
	})
}

func TestARebalanceIsPutDownToItsRebalancer(t *testing.T) {
	fallback := policy("all", `placement: {clusterAffinities: [{affinityName: first, labelSelector: {matchLabels: {env: prod}}},
  {affinityName: second, clusterNames: [m2]}]}`)
	scenario(t, []string{fallback, web}, func(p *plane) {
		p.apply(cluster("m1", "env: prod", ""))
		p.Expect(p.news()).To(BeEmpty())
		time.Sleep(time.Hour)
		p.apply(`{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: back},
  spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: ns, name: web}]}}`)
		p.Expect(p.news()).To(HaveExactElements("Created back => web: m2=4 > m1=4"))
	})
}

func TestOneEditOfManyObjectsIsOneEntry(t *testing.T) {
	documents := []string{policy("all", on("m1"))}
	for i := range 40 {
		documents = append(documents, deployment(fmt.Sprint("web", i), 1, ""))
	}
	scenario(t, documents, func(p *plane) {
		p.apply(tag)
		p.Expect(p.newParts()).To(HaveExactElements(HaveField("Effects", HaveLen(40))))
	})
}

func TestWhatKeepsComingBackIsCounted(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		entries := map[string]int32{}
		for i := range 20 {
			p.apply(deployment("web", 5-i%2, ""))
			parts := p.newParts()
			p.Expect(parts).To(HaveLen(1))
			entries[parts[0].Name] = max(parts[0].Effects[0].Count, 1)
		}
		p.Expect(entries).To(ConsistOf(int32(1), int32(1), int32(8), int32(1), int32(1), int32(8)))
	})
}

func TestAWriteOfPrismsOwnIsAnEntry(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		result := p.leader.views.Result(webKey)
		p.leader.Wrote(result, &plan.Write{Type: plan.RecordPolicy, Old: result.Binding, New: result.Binding})
		parts := p.newParts()
		p.Expect(parts).To(HaveLen(1))
		p.Expect(parts[0].Causes).To(HaveExactElements(And(HaveField("Manager", prism.ManagedBy), HaveField("Object.Name", "web-deployment"))))
		p.Expect(parts[0].Effects).To(HaveExactElements(HaveField("Writes", []string{plan.RecordPolicy})))
	})
}

func TestAWriteThatNothingExplainsHasNoCause(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		work := *p.leader.views.Result(webKey).Copies[0].Work
		work.Generation++
		p.leader.views.Update(func(s *store.Store) { s.Put(&work) })
		p.leader.views.Evaluate()
		p.Expect(p.news()).To(HaveExactElements(" => web: m1=4 > m1=4"))
	})
}

func TestAnEditIsOneEntryHoweverLongItTakesToEvaluate(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web, deployment("api", 1, "")}, func(p *plane) {
		p.leader.views.Update(func(s *store.Store) { s.Put(p.admit(tag)) })
		p.leader.views.Result(webKey)
		time.Sleep(2 * tickInterval)
		p.leader.views.Evaluate()
		parts := p.newParts()
		p.Expect(parts).To(HaveLen(2))
		p.Expect(parts[1].Name).To(Equal(parts[0].Name))
	})
}

func TestAnObjectThatComesAndGoesAtOnceLeavesBothEntries(t *testing.T) {
	scenario(t, []string{policy("all", on("m1"))}, func(p *plane) {
		p.apply(web)
		p.delete(webKey)
		p.Expect(p.news()).To(HaveExactElements("Created web => web: none > m1=4", "Deleted web => web: m1=4 > none"))
	})
}

func TestKarmadasDeletionOfAWorkIsNoCause(t *testing.T) {
	scenario(t, []string{policy("all", on("m1, m2")), web}, func(p *plane) {
		binding := *p.leader.views.Result(webKey).Binding
		binding.Spec.Clusters = binding.Spec.Clusters[:1]
		binding.Generation++
		binding.Status.SchedulerObservedGeneration++
		work := p.leader.views.Result(webKey).Copies[1].Work.Key
		p.leader.views.Update(func(s *store.Store) { s.Put(&binding); s.Delete(work) })
		p.leader.views.Evaluate()
		p.Expect(p.newParts()).To(HaveExactElements(HaveField("Causes", BeEmpty())))
	})
}

func TestAWriteThatIsAnsweredLateBringsBackNoOldStanding(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		planned := p.leader.views.Result(webKey)
		p.apply(deployment("web", 5, ""))
		p.Expect(p.news()).To(HaveLen(1))
		p.leader.Wrote(planned, &plan.Write{Type: plan.RecordPolicy, Old: planned.Binding, New: planned.Binding})
		p.Expect(p.news()).To(HaveExactElements(HaveSuffix("web: m1=5 > m1=5")))
	})
}

func TestTheHistoryDoesNotRecordItsOwnWrites(t *testing.T) {
	segment := func(data string) string {
		return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: ` + segmentKey.Name + `}, data: {a: ` + data + `}}`
	}
	all := strings.Replace(policy("all", on("m1")), "apps/v1, kind: Deployment", "v1, kind: ConfigMap", 1)
	scenario(t, []string{all, segment("b")}, func(p *plane) {
		stored := len(p.batches)
		p.apply(segment("c"))
		p.kill(p.leader)
		p.lead(p.start())
		p.apply(segment("d"))
		p.Expect(p.news()).To(BeEmpty())
		p.Expect(p.batches).To(HaveLen(stored))
	})
}

func TestADependencyHasNoCauseInItsParentsNamespace(t *testing.T) {
	g, r, now := NewWithT(t), NewRecorder(), time.Now()
	shared := newCause(model.ClusterKey("m1").Reference(), prism.OperationUpdated, "1", now)
	r.trails[webKey] = &trail{at: now, causes: causes{newCause(tagKey.Reference(), prism.OperationUpdated, "1", now), shared}}
	e := r.episodeOf(model.KeyOf("v1", "Secret", "other", "keys"), nil, now)
	e.parents.Insert(webKey)
	g.Expect(r.ownCauses(e, &prism.Effect{}, now)).To(HaveExactElements(shared))
}

func TestANamespacesWorksArePutDownToItsCreation(t *testing.T) {
	scenario(t, nil, func(p *plane) {
		p.leader.views.Update(func(s *store.Store) {
			s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "Namespace"}, Version: "v1", Synced: true})
		})
		const namespace = `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`
		for _, document := range []string{namespace, `{"apiVersion": "work.karmada.io/v1alpha1", "kind": "Work",
  "metadata": {"namespace": "karmada-es-m1", "name": "shop"}, "spec": {"workload": {"manifests": [` + namespace + `]}}}`} {
			object, err := model.Decode([]byte(document))
			p.Expect(err).NotTo(HaveOccurred())
			p.leader.views.Update(func(s *store.Store) { s.Put(object) })
			p.leader.views.Evaluate()
		}
		p.Expect(p.news()).To(HaveExactElements(MatchRegexp(`^Created shop => shop: none > .*m1$`)))
	})
}

func TestAnEffectDoesNotBeginBeforeItsCause(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		result := p.leader.views.Result(webKey)
		p.leader.Wrote(result, &plan.Write{Type: plan.RecordPolicy, Old: result.Binding, New: result.Binding})
		time.Sleep(quiet / 2)
		p.apply(tag)
		parts := p.newParts()
		p.Expect(parts).To(HaveLen(1))
		p.Expect(parts[0].Effects[0].Time).To(Equal(parts[0].Causes[0].Time))
	})
}

func TestAChangeOfHealthIsNotPutDownToATaint(t *testing.T) {
	now := time.Now()
	edit := func(path string) *cause {
		c := newCause(model.ClusterKey("m1").Reference(), prism.OperationUpdated, path, now)
		c.Paths = []string{path}
		return c
	}
	ready, taint := edit("/status/conditions/Ready"), edit(taintsPath)
	effect := &prism.Effect{Before: &prism.Standing{Health: prism.HealthUnknown}, After: &prism.Standing{Health: prism.HealthHealthy}}
	b := NewRecorder().attribute(&episode{likely: causes{ready, taint}}, effect, &trail{}, now)
	NewWithT(t).Expect(b.causes).To(HaveExactElements(ready))
}

func TestAnObjectThatFinalizersKeptIsGoneForItsDeletion(t *testing.T) {
	scenario(t, []string{policy("all", on("m1")), web}, func(p *plane) {
		leaving := *p.leader.views.Result(webKey).Template
		leaving.Terminating, leaving.Content = true, [16]byte{}
		p.leader.views.Update(func(s *store.Store) { s.Put(&leaving) })
		p.leader.views.Evaluate()
		time.Sleep(time.Hour)
		p.newParts()
		p.delete(webKey)
		p.Expect(p.news()).To(HaveExactElements(MatchRegexp(`^Deleted web => web: .*m1=4 > none$`)))
	})
}
