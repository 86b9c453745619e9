package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

const cluster = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m1},
  status: {apiEnablements: [{groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}]}]}}`

func configMap(name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: %s}}`, name)
}

func key(name string) model.Key { return model.Key{Kind: "ConfigMap", Namespace: "ns", Name: name} }

func policy(more string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: p},
  spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], ` + more + `}}`
}

func admitted(g *WithT, documents ...string) (objects []model.Object) {
	for _, document := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		g.Expect(err).NotTo(HaveOccurred())
		object, err := apiserver.Admit(karmada.Linked, data, nil)
		g.Expect(err).NotTo(HaveOccurred())
		objects = append(objects, object)
	}
	return objects
}

func newViews(fill func(*store.Store)) *memo.Views {
	s := store.New()
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Namespaced: true, Synced: true})
	fill(s)
	return memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, s)
}

func TestALazyPolicyActsOnWhatArrivesAfterIt(t *testing.T) {
	g := NewWithT(t)
	documents := []string{cluster, configMap("early"), policy("activationPreference: Lazy"), configMap("late")}

	inOrder := newViews(func(s *store.Store) { controllers.Put(s, admitted(g, documents...)...) })
	g.Expect(controllers.Converge(t.Context(), inOrder)).To(BeEmpty())
	g.Expect(inOrder.Result(key("early")).Binding).To(BeNil())
	g.Expect(inOrder.Result(key("late")).View.Status.State).To(Equal(prism.StatePropagated))

	atOnce := newViews(func(s *store.Store) { controllers.PutAtOnce(s, admitted(g, documents...)) })
	g.Expect(controllers.Converge(t.Context(), atOnce)).To(BeEmpty())
	g.Expect(atOnce.Result(key("early")).View.Status.State).To(Equal(prism.StatePropagated))
}

func TestEndlessWritesSpoilOnlyTheirOwnObject(t *testing.T) {
	g := NewWithT(t)
	v := newViews(func(st *store.Store) {
		controllers.PutAtOnce(st, admitted(g, cluster, policy(""), configMap("fought"), configMap("calm")))
	})
	// Some other controller takes the claim off again, each time.
	fighting := true
	v.Subscribe(func(change memo.Change) {
		if fighting && change.Key == key("fought") && change.New.Template.Claim() != nil {
			v.Update(func(st *store.Store) { controllers.Put(st, admitted(g, configMap("fought"))...) })
		}
	})
	s := controllers.New(v)
	g.Expect(s.Converge(t.Context())).To(Equal(map[model.Key]bool{key("fought"): true}))
	g.Expect(v.Result(key("calm")).View.Status.State).To(Equal(prism.StatePropagated))

	fighting = false
	g.Expect(s.Converge(t.Context())).To(BeEmpty())
	g.Expect(v.Result(key("fought")).View.Status.State).To(Equal(prism.StatePropagated))
}

func TestOnlyAnEditIsAChange(t *testing.T) {
	g := NewWithT(t)
	for document, edited := range map[string]string{
		policy(""):     policy("priority: 1"),
		cluster:        strings.Replace(cluster, "name: m1", "name: m1, labels: {a: b}", 1),
		configMap("a"): configMap("a, labels: {a: b}"),
	} {
		old := admitted(g, document)[0]
		controllers.Put(store.New(), old)
		for text, unchanged := range map[string]bool{document: true, edited: false} {
			data, err := yaml.YAMLToJSON([]byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			object, err := apiserver.Admit(karmada.Linked, data, old)
			g.Expect(err).NotTo(HaveOccurred())
			version := object.Metadata().ResourceVersion
			g.Expect(controllers.Unchanged(old, object)).To(Equal(unchanged), text)
			g.Expect(object.Metadata().ResourceVersion).To(Equal(version))
		}
	}
}
