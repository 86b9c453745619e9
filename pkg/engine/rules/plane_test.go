package rules_test

import (
	"fmt"
	"slices"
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

var (
	web     = model.Key{Group: "apps", Kind: "Deployment", Namespace: "ns", Name: "web"}
	card    = model.Key{Kind: "Secret", Namespace: "ns", Name: "card"}
	ruleKey = model.Key{Group: model.RuleKind.Group, Kind: model.RuleKind.Kind, Name: "pci"}
	scripts = interpreter.Offline(nil)
)

const (
	cardYAML = `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: card, labels: {pci: "true"}}}`
	byLabel  = `resourceSelectors: [{apiVersion: "*", kind: "*", labelSelector: {matchLabels: {pci: "true"}}}], `
	ofWeb    = `resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], `
	inEU     = `onlyIn: {fieldSelector: {matchExpressions: [{key: region, operator: In, values: [eu]}]}}`
	equally  = `replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}`
	packed   = `replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}`
	byRoom   = `replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
  weightPreference: {dynamicWeight: AvailableReplicas}}`
)

func rule(spec string) string {
	return `{apiVersion: rules.karmada-prism.io/v1alpha1, kind: PlacementRule, metadata: {name: pci}, spec: {` +
		spec + `}}`
}

// deployment mounts the Secret card, and asks for a CPU for each replica.
func deployment(name string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: %s},
  spec: {replicas: %d, template: {spec: {
  containers: [{name: c, resources: {requests: {cpu: 1}}}], volumes: [{name: a,
  secret: {secretName: card}}]}}}}`, name, replicas)
}

// policy selects the Deployment of its name.
func policy(name, placement string, more ...string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns,
  name: %s}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: %[1]s}], propagateDeps: true,
  placement: {%s}, %s}}`,
		name, placement, strings.Join(more, ", "))
}

func in(clusters string) string { return "clusterAffinity: {clusterNames: [" + clusters + "]}, " }

// weights takes them as in "eu1=2 us1=1".
func weights(list string) string {
	var entries []string
	for entry := range strings.FieldsSeq(list) {
		name, weight, _ := strings.Cut(entry, "=")
		entries = append(entries, fmt.Sprintf("{targetCluster: {clusterNames: [%s]}, weight: %s}", name, weight))
	}
	return strings.TrimSuffix(equally, "}") + ", weightPreference: {staticWeightList: [" + strings.Join(entries,
		", ") + "]}}"
}

// cluster is in the region that its name starts with, unless spec says otherwise.
func cluster(name string, cpus int, spec string) string {
	if !strings.Contains(spec, "region") {
		spec = "region: " + name[:2] + ", " + spec
	}
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {%s},
  status: {
  conditions: [{type: Ready, status: "True"}], resourceSummary: {allocatable: {cpu: %d, pods: 100}}, apiEnablements: [
  {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}, {groupVersion: v1,
  resources: [{name: secrets, kind: Secret}]}]}}`,
		name, spec, cpus)
}

// plane is a simulated control plane that evicts.
type plane struct {
	*WithT
	t          *testing.T
	views      *memo.Views
	simulation *controllers.Simulation
}

func emptyPlane(t *testing.T) *plane {
	p, s := &plane{WithT: NewWithT(t), t: t}, store.New()
	for _, key := range []model.Key{web, card} {
		s.SetKind(model.Kind{GroupKind: key.GroupKind(), Version: "v1", Namespaced: true, Synced: true})
	}
	s.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "Namespace"}, Version: "v1", Synced: true})
	s.SetKind(model.Kind{GroupKind: model.RuleKind, Version: "v1alpha1", Resource: model.RuleResource, Synced: true})
	settings, err := karmada.DefaultFlags().Settings()
	p.Expect(err).NotTo(HaveOccurred())
	p.views = memo.New(&engine.Engine{Settings: settings.WithEviction(), Interpreter: scripts}, s)
	p.simulation = controllers.New(p.views)
	return p
}

// newPlane has the clusters eu1, eu2 and us1.
func newPlane(t *testing.T, documents ...string) *plane {
	p := emptyPlane(t)
	p.apply(cluster("eu1", 100, ""), cluster("eu2", 100, ""), cluster("us1", 100, ""))
	p.apply(documents...)
	return p
}

func (p *plane) json(document string) []byte {
	data, err := yaml.YAMLToJSON([]byte(document))
	p.Expect(err).NotTo(HaveOccurred(), document)
	return data
}

// write replaces objects, and lets no controller act yet.
func (p *plane) write(documents ...string) {
	var change controllers.Change
	for _, document := range documents {
		object, err := model.Decode(p.json(document))
		p.Expect(err).NotTo(HaveOccurred(), document)
		p.views.Read(func(r *store.Reader) { object = r.Get(object.Metadata().Key) })
		object, err = apiserver.AdmitReplacement(karmada.Linked, p.json(document), object)
		p.Expect(err).NotTo(HaveOccurred(), document)
		change.Apply = append(change.Apply, object)
	}
	p.simulation.Apply(change)
}

func (p *plane) apply(documents ...string) {
	p.write(documents...)
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
}

func (p *plane) delete(keys ...model.Key) {
	p.simulation.Apply(controllers.Change{Delete: keys})
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
}

// put stores an object as it is.
func (p *plane) put(document string) {
	object, err := model.Decode(p.json(document))
	p.Expect(err).NotTo(HaveOccurred())
	p.views.Update(func(s *store.Store) { controllers.Put(s, object) })
}

// findings returns those of rules.
func (p *plane) findings(key model.Key) []prism.Finding {
	return slices.DeleteFunc(slices.Clone(p.views.Result(key).Findings()), func(f prism.Finding) bool {
		return f.Details.Object.Kind != model.RuleKind.Kind
	})
}

func finds(reason string, words ...string) OmegaMatcher {
	matchers := []OmegaMatcher{HaveField("Reason", reason)}
	for _, word := range words {
		matchers = append(matchers, HaveField("Message", ContainSubstring(word)))
	}
	return ConsistOf(And(matchers...))
}
