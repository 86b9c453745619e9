// Package storetest builds objects and stores for unit tests, from YAML.
package storetest

import (
	"fmt"
	"testing"

	"github.com/karmada-io/karmada/pkg/util/names"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Object decodes one object, which must be of type T.
func Object[T model.Object](t testing.TB, format string, args ...any) T {
	t.Helper()
	raw, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	object, err := model.Decode(raw)
	if err != nil {
		t.Fatal(err)
	}
	return object.(T)
}

// Reader reads a store that has the objects, and the clusters m1 and m2. Both serve Deployments.
func Reader(t testing.TB, objects ...model.Object) *store.Reader {
	s := store.New()
	for _, name := range []string{"m1", "m2"} {
		s.Put(Object[*model.Cluster](t, `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s},
  status: {apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]}}`, name))
	}
	for _, object := range objects {
		s.Put(object)
	}
	return s.Reader()
}

// Subject returns what a reader has about the template that Web returns.
func Subject(t testing.TB, r *store.Reader) store.Subject {
	t.Helper()
	subject, found := r.Subject(model.KeyOf("apps/v1", "Deployment", "ns", "web"))
	if !found {
		t.Fatal("nothing is about Deployment ns/web")
	}
	return subject
}

// Web returns the Deployment ns/web. metadata holds further fields of that.
func Web(t testing.TB, metadata string) *model.Template {
	return Object[*model.Template](t, `{apiVersion: apps/v1, kind: Deployment,
  metadata: {namespace: ns, name: web, uid: web, %s}, spec: {replicas: 2}}`, metadata)
}

// Policy returns a PropagationPolicy in ns that selects Deployments by label, and whose ID is its name.
func Policy(t testing.TB, name, labelSelector, spec string) *model.Policy {
	return Object[*model.Policy](t, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {namespace: ns, name: %s, labels: {propagationpolicy.karmada.io/permanent-id: %[1]s}},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {%s}}], %s}}`, name, labelSelector, spec)
}

// ClaimOf returns the metadata of an object that such a policy has claimed.
func ClaimOf(policy string) string {
	return fmt.Sprintf(`labels: {propagationpolicy.karmada.io/permanent-id: %s},
  annotations: {propagationpolicy.karmada.io/namespace: ns, propagationpolicy.karmada.io/name: %[1]s}`, policy)
}

// Binding returns the binding of Web, with further fields of its metadata and spec.
func Binding(t testing.TB, metadata, spec string) *model.Binding {
	if metadata != "" {
		metadata = ", " + metadata
	}
	b := Object[*model.Binding](t, `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
  metadata: {namespace: ns, name: web-deployment %s},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: ns, name: web, uid: web}, %s}}`, metadata, spec)
	b.Labels = b.Labels.With(karmada.BindingIDLabel("ns"), "binding")
	return b
}

// Work returns a Work of that binding, whose manifest has the given kind and metadata.
func Work(t testing.TB, cluster, kind, metadata string) *model.Work {
	return Object[*model.Work](t, `{apiVersion: work.karmada.io/v1alpha1, kind: Work,
  metadata: {namespace: karmada-es-%s, name: %s, labels: {resourcebinding.karmada.io/permanent-id: binding},
    annotations: {resourcebinding.karmada.io/namespace: ns, resourcebinding.karmada.io/name: web-deployment}},
  spec: {workload: {manifests: [{apiVersion: apps/v1, kind: %s, metadata: {namespace: ns, name: web, %s}}]}}}`,
		cluster, names.GenerateWorkName(kind, "web", "ns"), kind, metadata)
}
