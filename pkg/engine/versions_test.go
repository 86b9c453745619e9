package engine_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

func (p *plane) configure(edit func(*engine.Engine)) {
	e := *p.views.Engine()
	edit(&e)
	p.views.Configure(e.Settings, e.Mode)
}

// rewrite changes the JSON of a stored object, past every schema.
func (p *plane) rewrite(key model.Key, old, with string) {
	p.change(func(s *store.Store) {
		text, err := model.Encode(s.Reader().Get(key))
		p.Expect(string(text), err).To(ContainSubstring(old))
		object, err := model.Decode([]byte(strings.Replace(string(text), old, with, 1)))
		p.Expect(err).NotTo(HaveOccurred())
		controllers.Put(s, object)
	})
}

func TestAnUnknownFieldHoldsOnlyTheObjectsThatUseIt(t *testing.T) {
	const override = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: o},
  spec: {resourceSelectors: [` + byName + `], overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}}]}}`
	for name, user := range map[string]func(*plane) model.Key{
		"policy": func(*plane) model.Key { return ppKey("p") },
		"override": func(*plane) model.Key {
			return model.PolicyKey(prism.PolicyReference{Kind: karmada.KindOverridePolicy, Namespace: "ns", Name: "o"})
		},
		"binding": func(*plane) model.Key { return model.BindingKeyFor(web, "ns") },
		"Work":    func(p *plane) model.Key { return p.works(web)[0].Key },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlane(t, prism.ModeFull, pp("p", byName, ""), pp("q", "{apiVersion: v1, kind: ConfigMap}", ""), override, webYAML, configYAML)
			p.converge()
			p.rewrite(user(p), `"spec":{`, `"spec":{"stage":"canary",`)
			p.apply(strings.Replace(webYAML, "nginx:1", "nginx:2", 1), strings.Replace(configYAML, "a: b", "a: edited", 1))
			p.converge()
			p.Expect(p.status(web)).To(And(HaveField("State", prism.StateUnknown), haveFinding("UnknownField", "spec.stage", "reach no cluster")))
			p.Expect(p.works(web)[0].Manifest.Text()).To(ContainSubstring("nginx:1"))
			p.Expect(p.status(config).Findings).To(BeEmpty())
			p.Expect(p.works(config)[0].Manifest.Text()).To(ContainSubstring("edited"))

			p.configure(func(e *engine.Engine) { e.Mode.AllowUnsupported = true })
			p.converge()
			p.Expect(p.works(web)[0].Manifest.Text()).To(ContainSubstring("nginx:2"))
		})
	}
}

func TestNothingIsCleanedUpAfterAPolicyThatMaySelectByAnUnknownField(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, policy(karmada.KindPropagationPolicy, "p", "Delete", byName, ""), webYAML)
	p.converge()
	p.rewrite(ppKey("p"), `"name":"web"`, `"name":"other","alsoNamed":["web"]`)
	p.converge()
	p.Expect(p.works(web)).To(HaveLen(1))
	p.Expect(p.status(web)).To(haveFinding("UnknownField", "spec.resourceSelectors[0].alsoNamed"))
}

func TestWhatKarmadaLeavesUndoneIsAFindingOnceItLasts(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, webYAML, configYAML, pp("p", byName, "propagateDeps: true"))
	edited := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	p.rewrite(ppKey("p"), `"metadata":{`, `"metadata":{"creationTimestamp":"2025-01-01T00:00:00Z","managedFields":[
		{"time":"2026-01-02T00:00:00Z"},{"time":"2026-01-03T00:00:00Z","subresource":"status"}],`)
	p.configure(func(e *engine.Engine) { e.Settings.Assumed = sets.New(string(karmada.PropagateDeps)) })
	after := func(wait time.Duration) (status prism.EffectiveBindingStatus) {
		result := p.views.Result(web)
		p.views.Read(func(r *store.Reader) { result, _ = p.views.Engine().AddReports(r, result, edited.Add(wait)) })
		return result.View.Status
	}
	p.Expect(after(59 * time.Second)).NotTo(haveFinding("AwaitingKarmada"))
	p.Expect(after(time.Minute)).To(haveFinding("AwaitingKarmada", "has not claimed", "--skipped-propagating-namespaces"))

	p.converge()
	p.Expect(after(time.Hour)).NotTo(haveFinding("AwaitingKarmada"))
	p.rewrite(model.BindingKeyFor(web, "ns"), "resourcebinding.karmada.io/dependencies", "unread")
	p.Expect(after(time.Minute)).To(haveFinding("AwaitingKarmada", "list its dependencies", "PropagateDeps is taken to be on"))
}

func TestAnOldPurgeModeStillDeletesTheOldCopyFirst(t *testing.T) {
	for mode, left := range map[string]int{"Immediately": 0, "Directly": 0, "Graciously": 1} {
		p := newPlane(t, prism.ModeFull, pp("p", byName, ""), webYAML)
		p.converge()
		p.rewrite(model.BindingKeyFor(web, "ns"), `"clusters":[{"name":"m1","replicas":2}]`,
			`"gracefulEvictionTasks":[{"fromCluster":"m1","purgeMode":"`+mode+`"}]`)
		p.converge()
		p.Expect(p.works(web)).To(HaveLen(left), mode)
	}
}

func TestAnUnknownValueInABindingHoldsItsObject(t *testing.T) {
	for field, with := range map[string][2]string{
		"spec.conflictResolution":                 {`"conflictResolution":"Abort"`, `"conflictResolution":"Adopt"`},
		"spec.gracefulEvictionTasks[0].purgeMode": {`"spec":{`, `"spec":{"gracefulEvictionTasks":[{"purgeMode":"Staged"}],`},
		"spec.placement.replicaScheduling.replicaSchedulingType": {
			`"placement":{`, `"placement":{"replicaScheduling":{"replicaSchedulingType":"Staged"},`,
		},
	} {
		p := newPlane(t, prism.ModeFull, pp("p", byName, ""), webYAML)
		p.converge()
		p.rewrite(model.BindingKeyFor(web, "ns"), with[0], with[1])
		p.Expect(p.status(web)).To(And(haveFinding("UnknownField", field), HaveField("Actions", BeEmpty())))
	}
}

func TestAPolicyThatAnEarlierVersionStoredMakesNoNewBinding(t *testing.T) {
	p := newPlane(t, prism.ModeFull, pp("p", byKind, "propagateDeps: true, failover: {application: {decisionConditions: {}}}"), webYAML)
	p.rewrite(ppKey("p"), "Gracefully", "Graciously")
	p.configure(func(e *engine.Engine) { e.Settings.Version = 18 })
	p.converge()
	p.Expect(p.match("p")).NotTo(haveFinding("PurgeModeRemoved"))

	p.configure(func(e *engine.Engine) { e.Settings.Version = 19 })
	late := model.Key{Group: web.Group, Kind: web.Kind, Namespace: "ns", Name: "late"}
	p.apply(strings.Replace(webYAML, "name: web", "name: late", 1), strings.Replace(webYAML, "nginx:1", "nginx:2", 1))
	p.converge()
	p.Expect(p.match("p")).To(haveFinding("PurgeModeRemoved", "Write Gracefully"))
	p.Expect(p.status(late)).To(And(HaveField("State", prism.StateBlocked), haveFinding("PurgeModeRemoved")))
	p.Expect(p.works(web)[0].Manifest.Text()).To(ContainSubstring("nginx:2"))
}
