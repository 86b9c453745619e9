package preview_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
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
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// world is a converged control plane with the clusters m1 and m2.
type world struct {
	*WithT
	t       testing.TB
	views   *memo.Views
	options preview.Options
}

func newWorld(t testing.TB, mode prism.Mode, documents ...string) *world {
	w := &world{WithT: NewWithT(t), t: t}
	s := store.New()
	for _, kind := range []schema.GroupKind{{Group: "apps", Kind: "Deployment"}, {Kind: "ConfigMap"}, {Kind: "Secret"}} {
		s.SetKind(model.Kind{GroupKind: kind, Version: "v1", Namespaced: true, Synced: true})
	}
	for _, kind := range []schema.GroupKind{{Kind: "Namespace"}, {Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}} {
		s.SetKind(model.Kind{GroupKind: kind, Version: "v1", Synced: true})
	}
	for _, raw := range w.change(append([]string{cluster("m1", "", ""), cluster("m2", "", "")}, documents...)...).Apply {
		object, err := apiserver.Admit(karmada.Linked, raw.Raw, nil)
		w.Expect(err).NotTo(HaveOccurred())
		controllers.Put(s, object)
	}
	settings, err := karmada.DefaultFlags().Settings()
	w.Expect(err).NotTo(HaveOccurred())
	e := &engine.Engine{Settings: settings, Mode: plan.Mode{Name: mode}, Interpreter: interpreter.Offline(nil)}
	w.views = memo.New(e, s)
	w.Expect(controllers.Converge(t.Context(), w.views)).To(BeEmpty())
	return w
}

// change applies YAML documents, and deletes those that come from gone.
func (w *world) change(documents ...string) (spec prism.PropagationPreviewSpec) {
	for _, document := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		w.Expect(err).NotTo(HaveOccurred())
		if strings.HasPrefix(document, "# gone") {
			object, err := model.Decode(data)
			w.Expect(err).NotTo(HaveOccurred())
			spec.Delete = append(spec.Delete, object.Metadata().Reference())
		} else {
			spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: data})
		}
	}
	return spec
}

func (w *world) try(documents ...string) (prism.PropagationPreviewStatus, error) {
	return preview.Run(w.t.Context(), w.views, w.change(documents...), w.options)
}

func (w *world) preview(documents ...string) prism.PropagationPreviewStatus {
	w.t.Helper()
	status, err := w.try(documents...)
	w.Expect(err).NotTo(HaveOccurred())
	return status
}

// outline gives one line per object: its name, state, holder, clusters and risks.
func outline(status prism.PropagationPreviewStatus) []string {
	lines := []string{}
	for _, o := range status.Objects {
		words := []string{o.Resource.Name}
		if o.After != nil {
			words = append(words, string(o.After.State))
			if o.After.Policy != nil {
				words = append(words, "by:"+o.After.Policy.Name)
			}
			for _, c := range o.After.Clusters {
				words = append(words, c.Name)
			}
		}
		for _, r := range o.Risks {
			words = append(words, strings.TrimSuffix(string(r.Type)+"@"+r.Cluster, "@"))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func gone(document string) string { return "# gone\n" + document }

func cluster(name, labels, taints string) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s, labels: {%s}}, spec: {taints: [%s]}, status: {apiEnablements: [
  {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]},
  {groupVersion: example.com/v1, resources: [{name: widgets, kind: Widget}]},
  {groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}, {name: secrets, kind: Secret}]}]}}`, name, labels, taints)
}

// deployment mounts the ConfigMap "settings".
func deployment(name, labels string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: %s, labels: {%s}}, spec: {replicas: %d,
  template: {spec: {containers: [{name: c, image: "nginx:1"}], volumes: [{name: v, configMap: {name: settings}}]}}}}`, name, labels, replicas)
}

const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: settings}, data: {a: b}}`

// policy selects Deployments by label. more holds further fields of its spec.
func policy(name, labels, clusters, more string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: %s}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {%s}}}], placement: {clusterAffinity: {clusterNames: [%s]}}, %s}}`, name, labels, clusters, more)
}

func override(kind, name, target, path, value string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {namespace: ns, name: %s}, spec: {overrideRules: [
  {targetCluster: {%s}, overriders: {plaintext: [{operator: add, path: %s, value: %s}]}}]}}`, kind, name, target, path, value)
}
