package engine_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// plane is a simulated control plane with the clusters m1 and m2.
type plane struct {
	*WithT
	t     *testing.T
	views *memo.Views
}

var (
	web    = model.Key{Group: "apps", Kind: "Deployment", Namespace: "ns", Name: "web"}
	config = model.Key{Kind: "ConfigMap", Namespace: "ns", Name: "config"}
	data   = model.Key{Kind: "PersistentVolumeClaim", Namespace: "ns", Name: "data"}
)

const (
	webYAML = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: web, labels: {app: web, tier: front}}, spec: {replicas: 2, template: {spec: {
  containers: [{name: c, image: "nginx:1"}], volumes: [{name: a, configMap: {name: config}}, {name: b, persistentVolumeClaim: {claimName: data}}]}}}}`
	configYAML = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: config}, data: {a: b}}`
	dataYAML   = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: ns, name: data}, spec: {}}`

	byKind     = `{apiVersion: apps/v1, kind: Deployment}`
	byName     = `{apiVersion: apps/v1, kind: Deployment, name: web}`
	byLabel    = `{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: web}}}`
	byWildcard = `{apiVersion: "*", kind: "*", labelSelector: {matchLabels: {app: web}}}`
)

// policy places in m1. more holds further fields of its spec.
func policy(kind, name, onUnmatch, selector, more string) string {
	namespace, annotations := "ns", ""
	if kind == karmada.KindClusterPropagationPolicy {
		namespace = `""`
	}
	if onUnmatch != "" {
		annotations = prism.OnUnmatchAnnotation + ": " + onUnmatch
	}
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {namespace: %s, name: %s, annotations: {%s}},
  spec: {resourceSelectors: [%s], placement: {clusterAffinity: {clusterNames: [m1]}}, %s}}`, kind, namespace, name, annotations, selector, more)
}

func pp(name, selector, more string) string {
	return policy(karmada.KindPropagationPolicy, name, "", selector, more)
}

func cpp(name, selector, more string) string {
	return policy(karmada.KindClusterPropagationPolicy, name, "", selector, more)
}

func ppKey(name string) model.Key {
	return model.PolicyKey(prism.PolicyReference{Kind: karmada.KindPropagationPolicy, Namespace: "ns", Name: name})
}

func newPlane(t *testing.T, mode prism.Mode, documents ...string) *plane {
	p := &plane{WithT: NewWithT(t), t: t}
	s := store.New()
	for _, key := range []model.Key{web, config, data} {
		s.SetKind(model.Kind{GroupKind: key.GroupKind(), Version: "v1", Namespaced: true, Synced: true})
	}
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "Namespace"}, Version: "v1", Synced: true})
	settings, err := karmada.DefaultFlags().Settings()
	p.Expect(err).NotTo(HaveOccurred())
	p.views = memo.New(&engine.Engine{Settings: settings, Mode: plan.Mode{Name: mode}, Interpreter: interpreter.Offline(nil), Validate: apiserver.Stored}, s)
	for _, name := range []string{"m1", "m2"} {
		p.apply(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: ` + name + `}, spec: {}, status: {apiEnablements: [
  {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}, {groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}]}]}}`)
	}
	p.apply(documents...)
	return p
}

func (p *plane) change(change func(*store.Store)) {
	p.views.Update(change)
	p.views.Flush()
}

// apply stores objects as the API server would, and lets no controller react.
func (p *plane) apply(documents ...string) {
	p.change(func(s *store.Store) {
		for _, document := range documents {
			raw, err := yaml.YAMLToJSON([]byte(document))
			p.Expect(err).NotTo(HaveOccurred())
			object, err := model.Decode(raw)
			p.Expect(err).NotTo(HaveOccurred())
			object, err = apiserver.Admit(karmada.Linked, raw, s.Reader().Get(object.Metadata().Key))
			p.Expect(err).NotTo(HaveOccurred())
			controllers.Put(s, object)
		}
	})
}

// converge runs Karmada and Prism. It leaves out the writes of the given types.
func (p *plane) converge(except ...string) {
	p.t.Helper()
	p.Expect(controllers.Converge(p.t.Context(), p.views, except...)).To(BeEmpty())
}

// retire deletes a policy while Prism watches.
func (p *plane) retire(key model.Key) {
	p.change(func(s *store.Store) { s.Retire(s.Reader().Policy(key)) })
}

func (p *plane) status(key model.Key) prism.EffectiveBindingStatus {
	return p.views.Result(key).View.Status
}

func (p *plane) match(name string) prism.PolicyMatchStatus {
	for _, m := range p.views.Matches() {
		if m.Spec.Policy.Name == name {
			return m.Status
		}
	}
	p.t.Fatalf("no PolicyMatch for %s", name)
	return prism.PolicyMatchStatus{}
}

func (p *plane) works(key model.Key) (works []*model.Work) {
	p.views.Read(func(r *store.Reader) { works = r.WorksOf(key) })
	return works
}

func haveFinding(reason string, words ...string) OmegaMatcher {
	matchers := []OmegaMatcher{HaveField("Reason", reason)}
	for _, word := range words {
		matchers = append(matchers, HaveField("Message", ContainSubstring(word)))
	}
	return HaveField("Findings", ContainElement(And(matchers...)))
}
