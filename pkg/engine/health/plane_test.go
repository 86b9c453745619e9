package health_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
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
	web      = model.KeyOf("apps/v1", "Deployment", "ns", "web")
	settings = model.KeyOf("v1", "ConfigMap", "ns", "settings")
	job      = model.KeyOf("batch/v1", "Job", "ns", "job")
	widget   = model.KeyOf("example.com/v1", "Widget", "ns", "widget")
)

const (
	everything = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: all},
  spec: {placement: {clusterAffinity: {clusterNames: [m1, m2]}}, resourceSelectors: [{apiVersion: apps/v1, kind: Deployment},
    {apiVersion: v1, kind: ConfigMap}, {apiVersion: batch/v1, kind: Job}, {apiVersion: example.com/v1, kind: Widget}]}}`
	pod = `template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: %q}]}}`
)

func deployment(name, image, labels string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: %s, labels: {%s}},
  spec: {replicas: 3, selector: {matchLabels: {app: web}}, `+pod+`}}`, name, labels, image)
}

func configMap(value string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: settings}, data: {key: ` + value + `}}`
}

func override(path, value string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: o},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{targetCluster: {clusterNames: [m1]},
    overriders: {plaintext: [{path: ` + path + `, operator: replace, value: ` + value + `}]}}]}}`
}

func cluster(name, ready, spec string) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {%s},
  status: {conditions: [{type: Ready, status: %q, reason: Probed, lastTransitionTime: %q}], apiEnablements: [
    {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]},
    {groupVersion: batch/v1, resources: [{name: jobs, kind: Job}]},
    {groupVersion: example.com/v1, resources: [{name: widgets, kind: Widget}]},
    {groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}]}]}}`, name, spec, ready, time.Now().Format(time.RFC3339))
}

// plane has a simulated Karmada write the Works, and shows them to live views with the status that a test gives them.
type plane struct {
	*WithT
	t             testing.TB
	karmada, live *memo.Views
	simulation    *controllers.Simulation
	works         map[model.Key]*served
	evaluations   int
	// version is the last resource version of a Work or an Event.
	version int
}

// served is what the API server adds to a Work's spec.
type served struct {
	work           *model.Work
	status         any
	sent, reported time.Time
	version        int
	// event is the Work's SyncSucceed, nil once it has expired. It is of so many syncs, and names the Work at the first.
	event        *model.SyncEvent
	syncs, named int
}

// scenario runs a test on a clock that only time.Sleep moves.
func scenario(t *testing.T, documents []string, test func(*plane)) {
	synctest.Test(t, func(t *testing.T) { test(newPlane(t, documents...)) })
}

func newStore() *store.Store {
	s := store.New()
	for _, kind := range []schema.GroupKind{
		web.GroupKind(), settings.GroupKind(), job.GroupKind(), widget.GroupKind(),
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"},
	} {
		resource := map[string]string{"Widget": "widgets"}[kind.Kind]
		s.SetKind(model.Kind{GroupKind: kind, Version: "v1", Resource: resource, Namespaced: true, Synced: true})
	}
	return s
}

func newPlane(t testing.TB, documents ...string) *plane {
	p := &plane{WithT: NewWithT(t), t: t, works: map[model.Key]*served{}}
	defaults, err := karmada.DefaultFlags().Settings()
	p.Expect(err).NotTo(HaveOccurred())
	p.karmada = memo.New(&engine.Engine{Settings: defaults, Interpreter: interpreter.Offline(nil)}, newStore())
	p.simulation = controllers.New(p.karmada)
	p.restart()
	p.apply(append([]string{cluster("m1", "True", ""), cluster("m2", "True", ""), everything}, documents...)...)
	return p
}

// restart replaces the live views with ones that have seen no change.
func (p *plane) restart() {
	p.live = memo.NewWithHealth(p.karmada.Engine(), newStore())
	p.live.OnEvaluate = func(time.Duration) { p.evaluations++ }
	p.mirror()
}

func (p *plane) decode(document string) ([]byte, model.Object) {
	raw, err := yaml.YAMLToJSON([]byte(document))
	p.Expect(err).NotTo(HaveOccurred())
	object, err := model.Decode(raw)
	p.Expect(err).NotTo(HaveOccurred())
	return raw, object
}

func (p *plane) apply(documents ...string) {
	var change controllers.Change
	for _, document := range documents {
		raw, object := p.decode(document)
		// The API server would not take a Cluster's status this way.
		if _, isCluster := object.(*model.Cluster); !isCluster {
			var err error
			p.karmada.Read(func(r *store.Reader) {
				object, err = apiserver.Admit(karmada.Linked, raw, r.Get(object.Metadata().Key))
			})
			p.Expect(err).NotTo(HaveOccurred())
		}
		change.Apply = append(change.Apply, object)
	}
	p.simulation.Apply(change)
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
	p.mirror()
}

func (p *plane) mirror() {
	var objects []model.Object
	p.karmada.Update(func(state *store.Store) {
		for object := range state.All() {
			objects = append(objects, object)
		}
	})
	p.karmada.Flush()
	for _, object := range objects {
		if work, ok := object.(*model.Work); ok {
			s := p.works[work.Key]
			if s == nil {
				s = &served{}
				p.works[work.Key] = s
			}
			if s.work == nil || s.work.Manifest != work.Manifest {
				s.sent, s.version = time.Now(), p.nextVersion()
			}
			if s.work = work; s.event != nil {
				p.live.Update(func(state *store.Store) { state.NoteSync(s.event) })
			}
			_, object = p.decode(string(p.encode(s)))
		}
		p.put(object)
	}
	p.live.Flush()
}

func (p *plane) patched(raw []byte, patch string) model.Object {
	raw, err := jsonpatch.MergePatch(raw, []byte(patch))
	p.Expect(err).NotTo(HaveOccurred())
	_, object := p.decode(string(raw))
	return object
}

func (p *plane) put(object model.Object) { p.live.Update(func(s *store.Store) { s.Put(object) }) }

func (p *plane) encode(s *served) []byte {
	raw, err := model.Encode(s.work)
	p.Expect(err).NotTo(HaveOccurred())
	var object map[string]any
	p.Expect(json.Unmarshal(raw, &object)).To(Succeed())
	written := []any{map[string]any{"time": s.sent.Format(time.RFC3339), "fieldsV1": map[string]any{"f:spec": map[string]any{}}}}
	if s.status != nil {
		written = append(written, map[string]any{"time": s.reported.Format(time.RFC3339), "subresource": "status"})
	}
	object["status"], object["metadata"].(map[string]any)["managedFields"] = s.status, written
	object["metadata"].(map[string]any)["resourceVersion"] = fmt.Sprint(s.version)
	raw, err = json.Marshal(object)
	p.Expect(err).NotTo(HaveOccurred())
	return raw
}

func (p *plane) nextVersion() int {
	p.version++
	return p.version
}

func (p *plane) work(key model.Key, cluster string) *served {
	for _, s := range p.works {
		if s.work.Identity == key && s.work.Cluster == cluster {
			return s
		}
	}
	p.t.Fatalf("%s has no Work in %s", key, cluster)
	return nil
}

// withStatus returns a Work with a status, given as YAML. CURRENT in it stands for the template's generation.
func (p *plane) withStatus(key model.Key, cluster, status string) []byte {
	s := p.work(key, cluster)
	s.status, s.reported, s.version = nil, time.Now(), p.nextVersion()
	generation := s.work.ManifestMeta().Annotations.Get("resourcetemplate.karmada.io/generation")
	p.Expect(yaml.Unmarshal([]byte(strings.ReplaceAll(status, "CURRENT", generation)), &s.status)).To(Succeed())
	return p.encode(s)
}

// sync records that members took their Works just now.
func (p *plane) sync(key model.Key, clusters ...string) {
	for _, name := range clusters {
		p.record(p.work(key, name), time.Now())
	}
}

// record writes the Event of a sync as client-go's recorder does: a repeat changes only its count and time.
func (p *plane) record(s *served, ended time.Time) {
	if s.syncs++; s.syncs == 1 {
		s.named = s.version
	}
	event, err := model.DecodeSync(fmt.Sprintf(`{"metadata":{"namespace":%q,"name":"e","resourceVersion":"%d","managedFields":[{"time":%q}]},
  "involvedObject":{"name":%q,"resourceVersion":"%d"},"count":%d,"lastTimestamp":%q}`,
		s.work.Namespace, p.nextVersion(), time.Now().Format(time.RFC3339), s.work.Name, s.named, s.syncs, ended.Format(time.RFC3339)))
	p.Expect(err).NotTo(HaveOccurred())
	s.event = event.(*model.SyncEvent)
	p.live.Update(func(state *store.Store) { state.NoteSync(s.event) })
}

// expire lets an hour go by, and the Events with it.
func (p *plane) expire() {
	p.pass(time.Hour)
	for _, s := range p.works {
		if event := s.event; event != nil {
			s.event = nil
			p.live.Update(func(state *store.Store) { state.ExpireSync(event) })
		}
	}
}

func (p *plane) setStatus(key model.Key, status string, clusters ...string) {
	for _, name := range clusters {
		_, work := p.decode(string(p.withStatus(key, name, status)))
		p.put(work)
	}
	p.live.Flush()
}

// applied is the status of a Work that its member has taken, with Karmada's verdict and further fields.
func applied(verdict, more string) string {
	return `{conditions: [{type: Applied, status: "True"}], manifestStatuses: [{health: ` + verdict + `, ` + more + `}]}`
}

// pods is the status of a Deployment's Work as Karmada writes it, for three wanted replicas.
func pods(generation, replicas, updated, ready int) string {
	verdict := "Unhealthy"
	if updated >= 3 && ready >= updated {
		verdict = "Healthy"
	}
	return applied(verdict, fmt.Sprintf(`status: {resourceTemplateGeneration: CURRENT, generation: %d, observedGeneration: %[1]d,
  replicas: %d, updatedReplicas: %d, readyReplicas: %d}`, generation, replicas, updated, ready))
}

// pass lets time go by.
func (p *plane) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (p *plane) status(key model.Key) prism.EffectiveBindingStatus {
	return p.live.Result(key).View.Status
}

func (p *plane) match(name string) prism.PolicyMatchStatus {
	for _, m := range p.live.Matches() {
		if m.Spec.Policy.Name == name {
			return m.Status
		}
	}
	p.t.Fatalf("no PolicyMatch for %s", name)
	return prism.PolicyMatchStatus{}
}

func be(health prism.Health) OmegaMatcher { return HaveField("Health", health) }

func beQuiet() OmegaMatcher { return HaveField("Findings", BeEmpty()) }

func haveCondition(name, status string) OmegaMatcher {
	return HaveField("Conditions", ContainElement(And(HaveField("Type", name), HaveField("Status", BeEquivalentTo(status)))))
}

func haveOnly(reason string, words ...string) OmegaMatcher {
	matchers := []OmegaMatcher{HaveField("Reason", reason)}
	for _, word := range words {
		matchers = append(matchers, HaveField("Message", ContainSubstring(word)))
	}
	return HaveField("Findings", ConsistOf(And(matchers...)))
}

func in(cluster string, matchers ...OmegaMatcher) OmegaMatcher {
	return HaveField("Clusters", ContainElement(And(append(matchers, HaveField("Name", cluster))...)))
}

func count(field string, n int) OmegaMatcher { return HaveField(field, HaveValue(BeEquivalentTo(n))) }
