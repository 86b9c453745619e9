// Package engine_test measures the engine and the views, with no server.
package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// load is a number of Deployments, each with its own policy and, unless the
// load has overrides, its own ConfigMap. All go to every cluster.
type load struct {
	name                           string
	workloads, clusters, overrides int
}

const workloadsPerNamespace = 100

// Karmada's v1.17 load and a wide one, each also at a tenth of its size.
var loads = []load{
	{"v1.17", 3_000, 2, 0}, {"v1.17", 30_000, 2, 0},
	{"wide", 200, 100, 20}, {"wide", 2_000, 100, 200},
}

func (l load) String() string { return fmt.Sprintf("load=%s/workloads=%d", l.name, l.workloads) }

const (
	clusterJSON = `{"apiVersion":"cluster.karmada.io/v1alpha1","kind":"Cluster","metadata":{"name":"member%d","labels":{"region":"r%d"}},
		"status":{"conditions":[{"type":"Ready","status":"True"}],"apiEnablements":[
		{"groupVersion":"apps/v1","resources":[{"kind":"Deployment","name":"deployments"}]},
		{"groupVersion":"v1","resources":[{"kind":"ConfigMap","name":"configmaps"}]}]}}`
	deploymentJSON = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":%[1]q,"name":%[2]q,"uid":"d-%[2]s",
		"resourceVersion":"1","generation":1,"labels":{"app":%[2]q}},"spec":{"replicas":2,"selector":{"matchLabels":{"app":%[2]q}},
		"template":{"metadata":{"labels":{"app":%[2]q}},"spec":{"volumes":[{"name":"settings","configMap":{"name":%[2]q}}],
		"containers":[{"name":"main","image":"example.com/web:1","resources":{"requests":{"cpu":"10m"}}}]}}},"status":{"readyReplicas":0}}`
	configMapJSON = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":%[1]q,"name":%[2]q,"uid":"c-%[2]s","resourceVersion":"1"},
		"data":{"level":"info"}}`
	policyJSON = `{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"namespace":%[1]q,"name":%[2]q,
		"resourceVersion":"1","generation":1,"labels":{"propagationpolicy.karmada.io/permanent-id":"p-%[2]s"}},
		"spec":{"resourceSelectors":[{"apiVersion":"apps/v1","kind":"Deployment","namespace":%[1]q,"name":%[2]q}],
		"propagateDeps":%[3]t,"conflictResolution":"Abort","schedulerName":"default-scheduler","placement":{}}}`
	overrideJSON = `{"apiVersion":"policy.karmada.io/v1alpha1","kind":"OverridePolicy","metadata":{"namespace":%[1]q,"name":"registry-%[2]d"},
		"spec":{"resourceSelectors":[{"apiVersion":"apps/v1","kind":"Deployment","namespace":%[1]q}],"overrideRules":[{
		"targetCluster":{"labelSelector":{"matchLabels":{"region":"r%[2]d"}}},
		"overriders":{"imageOverrider":[{"component":"Registry","operator":"replace","value":"r%[2]d.example.com"}]}}]}}`
)

func decode(tb testing.TB, data []byte) model.Object {
	object, err := model.Decode(data)
	if err != nil {
		tb.Fatal(err)
	}
	return object
}

func namespaceName(n int) string { return fmt.Sprint("team-", n) }

func workloadKey(i int) model.Key {
	return model.KeyOf("apps/v1", "Deployment", namespaceName(i/workloadsPerNamespace), fmt.Sprint("app-", i))
}

func newStore() *store.Store {
	s := store.New()
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Version: "v1", Resource: "deployments", Namespaced: true, Synced: true})
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps", Namespaced: true, Synced: true})
	return s
}

func newViews(s *store.Store) *memo.Views {
	return memo.New(&engine.Engine{Mode: plan.Mode{Name: prism.ModeFull}, Interpreter: interpreter.Offline(nil)}, s)
}

// converged returns the load's objects once every binding and Work exists.
func (l load) converged(tb testing.TB) []model.Object {
	const regions = 10
	s := newStore()
	put := func(format string, args ...any) { s.Put(decode(tb, fmt.Appendf(nil, format, args...))) }
	for i := range l.clusters {
		put(clusterJSON, i, i%regions)
	}
	for i := range l.overrides {
		put(overrideJSON, namespaceName(i/regions), i%regions)
	}
	works := 0
	for i := range l.workloads {
		key := workloadKey(i)
		put(deploymentJSON, key.Namespace, key.Name)
		put(policyJSON, key.Namespace, key.Name, l.overrides == 0)
		if works += l.clusters; l.overrides == 0 {
			put(configMapJSON, key.Namespace, key.Name)
			works += l.clusters
		}
	}
	if _, err := controllers.Converge(tb.Context(), newViews(s)); err != nil {
		tb.Fatal(err)
	}
	objects := slices.Collect(s.All())
	for _, object := range objects {
		if _, ok := object.(*model.Work); ok {
			works--
		}
	}
	if works != 0 {
		tb.Fatalf("%d Works are missing", works)
	}
	return objects
}
