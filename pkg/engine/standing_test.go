package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

func (p *plane) reschedule(key model.Key, cluster string, replicas int32) {
	p.editBinding(key, func(b *model.Binding) {
		b.Spec.Clusters = []workv1alpha2.TargetCluster{{Name: cluster, Replicas: replicas}}
	})
}

func write(writeType, cluster string) OmegaMatcher {
	return And(HaveField("Type", writeType), HaveField("Cluster", cluster))
}

func manifestWith(text string) OmegaMatcher {
	return WithTransform(func(w plan.Write) string { return string(w.New.(*model.Work).Manifest.JSON()) }, ContainSubstring(text))
}

func TestWorksFollowTheStoredBindingWhileItsUpdateIsDue(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""))
	p.converge()
	p.apply(strings.NewReplacer("nginx:1", "nginx:2", "replicas: 2", "replicas: 9").Replace(webYAML))
	update := write(plan.UpdateBinding, "")
	p.Expect(p.views.Result(web).Writes).To(ConsistOf(update), "an edit alone must not get round the binding")

	p.reschedule(web, "m1", 1)
	p.Expect(p.views.Result(web).Writes).To(HaveExactElements(update, And(write(plan.UpdateWork, "m1"), manifestWith(`"replicas":1`))))

	p.reschedule(web, "m2", 2)
	p.Expect(p.views.Result(web).Writes).To(HaveExactElements(update, write(plan.DeleteWork, "m1"),
		And(write(plan.CreateWork, "m2"), HaveField("Interim", true), manifestWith(`"replicas":2`))))
}

func overrideOfWeb(name, labels, overriders string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: ` + name + `}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {` + labels + `}}}], overrideRules: [{overriders: {` + overriders + `}}]}}`
}

func TestARefusedEditDoesNotReachWorksByChangingWhichOverridesSelectIt(t *testing.T) {
	const annotate, resize = "annotationsOverrider: [{operator: add, value: {a: b}}]", "plaintext: [{operator: replace, path: /spec/replicas, value: 5}]"
	for _, labels := range []string{"tier: front", "tier: back"} {
		for _, overriders := range []string{annotate, resize} {
			p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""), overrideOfWeb("o", labels, overriders))
			p.converge()
			p.apply(strings.NewReplacer("tier: front", "tier: back", "replicas: 2", "replicas: 9").Replace(webYAML))
			update := write(plan.UpdateBinding, "")
			p.Expect(p.views.Result(web).Writes).To(ConsistOf(update), "%s, %s", labels, overriders)

			p.apply(overrideOfWeb("later", "app: web", annotate))
			p.Expect(p.views.Result(web).Writes).To(HaveExactElements(update, write(plan.UpdateWork, "m1")))
		}
	}
}

func TestADeletedOverrideLeavesWorksWhileTheBindingsUpdateIsDue(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""), overrideOfWeb("o", "app: web", "labelsOverrider: [{operator: add, value: {a: b}}]"))
	p.converge()
	p.apply(strings.Replace(webYAML, "replicas: 2", "replicas: 9", 1))
	p.retire(model.PolicyKey(prism.PolicyReference{Kind: "OverridePolicy", Namespace: "ns", Name: "o"}))
	p.Expect(p.views.Result(web).Writes).To(HaveExactElements(write(plan.UpdateBinding, ""), write(plan.UpdateWork, "m1")))
}

func TestDependenciesFollowARefusedEditOnceAWorkHasIt(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, configYAML, pp("p", byName, "propagateDeps: true"))
	p.converge()
	p.apply(strings.Replace(configYAML, "name: config", "name: newer", 1),
		strings.NewReplacer("name: config", "name: newer", "replicas: 2", "replicas: 9").Replace(webYAML))
	// refusing makes the writes that are left if the binding may not grow.
	refusing := func() {
		for _, w := range p.views.Result(web).Writes {
			if b, ok := w.New.(*model.Binding); w.New != nil && (!ok || b.Spec.Replicas == 2) {
				p.change(func(s *store.Store) { controllers.Put(s, w.New) })
			}
		}
	}
	newer := model.Key{Kind: "ConfigMap", Namespace: "ns", Name: "newer"}
	refusing()
	p.Expect(p.views.Result(newer).Writes).To(BeEmpty(), "no member runs the edit")

	p.reschedule(web, "m2", 2)
	refusing()
	refusing()
	p.Expect(p.views.Result(web).Binding.Spec.Replicas).To(BeEquivalentTo(2))
	p.Expect(p.views.Result(newer).Writes).To(ContainElement(write(plan.CreateBinding, "")))
	p.converge()
	p.Expect(p.works(newer)).NotTo(BeEmpty())
}

// unsized is an interpreter that cannot tell replicas.
type unsized struct{ engine.Interpreter }

func (unsized) Revision(schema.GroupVersionKind) uint64 { return 99 }

func (unsized) Replicas(*model.Template) (int32, *workv1alpha2.ReplicaRequirements, error) {
	return 0, nil, errors.New("broken")
}

func TestWorksFollowABindingWhoseReplicasCannotBeRead(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""))
	p.converge()
	p.reschedule(web, "m2", 2)
	broken := *p.views.Engine()
	broken.Interpreter = unsized{broken.Interpreter}
	var result *engine.Result
	p.views.Read(func(r *store.Reader) { result = broken.Evaluate(r, web, nil) })
	p.Expect(result.View.Status).To(haveFinding("InterpreterFailed"))
	p.Expect(result.Writes).To(ConsistOf(write(plan.DeleteWork, "m1"), write(plan.CreateWork, "m2")))
}

func TestWorksFollowABindingAtAnEarlierVersionOnlyIfTheTemplateIsTheSameThere(t *testing.T) {
	const (
		widgetYAML = `{apiVersion: example.com/%s, kind: Widget, metadata: {namespace: ns, name: w}, spec: {size: 1}}`
		crdYAML    = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {
  conversion: {strategy: %s}, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object}}},
    {name: v1beta1, served: %t, schema: {openAPIV3Schema: {type: object, %s}}}]}}`
	)
	widget := model.Key{Group: "example.com", Kind: "Widget", Namespace: "ns", Name: "w"}
	for crd, follows := range map[string]bool{
		fmt.Sprintf(crdYAML, "None", true, "description: older"):                    true,
		fmt.Sprintf(crdYAML, "None", true, "properties: {dropped: {type: string}}"): false,
		fmt.Sprintf(crdYAML, "None", false, ""):                                     false,
		fmt.Sprintf(crdYAML, "Webhook", true, ""):                                   false,
	} {
		p := newPlane(t, prism.ModeFull, crd, strings.Replace(pp("p", `{apiVersion: example.com/v1beta1, kind: Widget}`, ""), "[m1]", "[m3]", 1),
			`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m3}, spec: {}, status: {apiEnablements: [
  {groupVersion: example.com/v1beta1, resources: [{name: widgets, kind: Widget}]}]}}`)
		for _, version := range []string{"v1beta1", "v1"} {
			p.change(func(s *store.Store) {
				s.SetKind(model.Kind{GroupKind: widget.GroupKind(), Version: version, Resource: "widgets", Namespaced: true, Synced: true})
			})
			p.apply(fmt.Sprintf(widgetYAML, version))
			p.converge()
		}
		p.Expect(p.works(widget)).To(HaveLen(1))
		p.reschedule(widget, "m2", 0)
		want := BeEmpty()
		if follows {
			want = ConsistOf(write(plan.DeleteWork, "m3"), And(write(plan.CreateWork, "m2"), manifestWith(`"example.com/v1beta1"`)))
		}
		p.Expect(p.views.Result(widget).Writes).To(want, crd)
	}
}
