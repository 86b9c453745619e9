package history

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// plane has a simulated Karmada act on each change, and shows replicas the objects that changed in a seeded order.
type plane struct {
	*WithT
	t          *testing.T
	random     *rand.Rand
	karmada    *memo.Views
	simulation *controllers.Simulation
	shown      map[model.Key]model.Object
	replicas   []*replica
	leader     *replica

	mu sync.Mutex
	// batches are all that is stored, of which news has returned so many. refusal fails each write.
	batches   []archive.Batch
	read      int
	lastWrite time.Time
	refusal   error
}

type replica struct {
	*Recorder
	plane *plane
	views *memo.Views
	ctx   context.Context
	stop  context.CancelFunc
	// killed replicas store nothing more, and cut-off ones are not fresh. Both are under the plane's lock.
	killed, cutOff bool
}

// scenario runs a test under several orders of events, on a clock that only time.Sleep moves.
func scenario(t *testing.T, documents []string, test func(*plane)) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &plane{WithT: NewWithT(t), t: t, random: rand.New(rand.NewPCG(seed, 0))}
				gates, err := karmada.DefaultFlags().Settings()
				p.Expect(err).NotTo(HaveOccurred())
				p.karmada = memo.New(&engine.Engine{Settings: gates, Interpreter: interpreter.Offline(nil)}, newStore())
				p.simulation = controllers.New(p.karmada)
				p.apply(append([]string{cluster("m1", "", ""), cluster("m2", "", ""), cluster("m3", "", "")}, documents...)...)
				p.lead(p.start())
				p.Expect(p.news()).To(BeEmpty(), "the first start is no change")
				test(p)
			})
		})
	}
}

func newStore() *store.Store {
	s := store.New()
	for _, kind := range []schema.GroupKind{{Group: "apps", Kind: "Deployment"}, {Kind: "ConfigMap"}, {Kind: "Secret"}} {
		s.SetKind(model.Kind{GroupKind: kind, Version: "v1", Namespaced: true, Synced: true})
	}
	s.SetKind(model.Kind{GroupKind: karmada.RebalancerKind, Version: "v1alpha1", Synced: true})
	return s
}

// start runs a replica that stands by.
func (p *plane) start(adjust ...func(*store.Store)) *replica {
	s := newStore()
	for _, object := range p.shown {
		s.Put(p.watched(object))
	}
	for _, change := range adjust {
		change(s)
	}
	r := &replica{Recorder: NewRecorder(), plane: p, views: memo.New(p.karmada.Engine(), s)}
	r.ctx, r.stop = context.WithCancel(p.t.Context())
	r.Archive, r.Fresh = r, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return !r.cutOff
	}
	p.mu.Lock()
	for _, batch := range p.batches {
		r.receive(batch)
	}
	p.replicas = append(p.replicas, r)
	p.mu.Unlock()
	r.views.Subscribe(r.Observe)
	r.Start(r.views)
	go r.Run(r.ctx)
	return r
}

func (p *plane) lead(r *replica) {
	p.leader = r
	go r.Lead(r.ctx, func() (time.Time, error) { return time.Time{}, nil })
}

func (p *plane) kill(r *replica) {
	p.change(func() {
		r.killed, p.replicas = true, slices.DeleteFunc(p.replicas, func(other *replica) bool { return other == r })
	})
	r.stop()
}

func (p *plane) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
}

func (r *replica) receive(batch archive.Batch) {
	for _, b := range batch.Baselines {
		r.Stored(b)
	}
}

var segmentKey = model.KeyOf("v1", "ConfigMap", "ns", archive.ConfigMapNames()[0])

func (*replica) Uses(key model.Key) bool { return key == segmentKey }

func (*replica) Load(context.Context) error { return nil }

func (r *replica) Append(_ context.Context, batch archive.Batch) error {
	p := r.plane
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.killed || p.refusal != nil || !p.lastWrite.IsZero() && len(batch.Baselines)+len(batch.Authors) == 0 {
		return p.refusal
	}
	p.batches, p.lastWrite = append(p.batches, batch), time.Now()
	for _, other := range p.replicas {
		other.receive(batch)
	}
	return nil
}

func (r *replica) Author(edit string) (user string) {
	r.plane.change(func() {
		for _, batch := range r.plane.batches {
			if i := slices.IndexFunc(batch.Authors, func(a archive.Author) bool { return a.Edit == edit }); i >= 0 {
				user = batch.Authors[i].User
			}
		}
	})
	return user
}

func (r *replica) LastWrite() (at time.Time) {
	r.plane.change(func() { at = r.plane.lastWrite })
	return at
}

func (p *plane) admit(document string) model.Object {
	raw, err := yaml.YAMLToJSON([]byte(document))
	p.Expect(err).NotTo(HaveOccurred())
	object, err := model.Decode(raw)
	p.Expect(err).NotTo(HaveOccurred())
	// The API server would not take a Cluster's status this way.
	if _, isCluster := object.(*model.Cluster); !isCluster {
		p.karmada.Read(func(r *store.Reader) {
			object, err = apiserver.Admit(karmada.Linked, raw, r.Get(object.Metadata().Key))
		})
		p.Expect(err).NotTo(HaveOccurred())
	}
	return object
}

func (p *plane) apply(documents ...string) {
	var change controllers.Change
	for _, document := range documents {
		change.Apply = append(change.Apply, p.admit(document))
	}
	p.make(change)
}

func (p *plane) delete(keys ...model.Key) { p.make(controllers.Change{Delete: keys}) }

func (p *plane) make(change controllers.Change) {
	p.simulation.Apply(change)
	p.Expect(p.simulation.Converge(p.t.Context())).To(BeEmpty())
	p.show()
}

// show delivers what has changed. A replica may or may not evaluate between two events.
func (p *plane) show() {
	before := p.shown
	p.shown = map[model.Key]model.Object{}
	p.karmada.Read(func(r *store.Reader) {
		for object := range r.All() {
			p.shown[object.Metadata().Key] = object
		}
	})
	all := maps.Clone(p.shown)
	maps.Copy(all, before)
	keys := slices.SortedFunc(maps.Keys(all), model.Key.Compare)
	p.random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for _, r := range p.replicas {
		for _, key := range keys {
			if object := p.shown[key]; object == nil {
				r.views.Update(func(s *store.Store) { s.Delete(key) })
			} else if object != before[key] {
				r.views.Update(func(s *store.Store) { s.Put(p.watched(object)) })
			}
			if p.random.IntN(2) == 0 {
				r.views.Evaluate()
			}
		}
		r.views.Evaluate()
	}
}

// watched returns an object as a watch would deliver it. A simulated Work lacks what decoding derives.
func (p *plane) watched(object model.Object) model.Object {
	if work, ok := object.(*model.Work); ok {
		raw, err := model.Encode(work)
		p.Expect(err).NotTo(HaveOccurred())
		object, err = model.Decode(raw)
		p.Expect(err).NotTo(HaveOccurred())
	}
	return object
}

// newParts lets all episodes end, and returns the parts that were stored since the last call.
func (p *plane) newParts() (parts []archive.Part) {
	time.Sleep(30 * time.Second)
	p.change(func() {
		for _, batch := range p.batches[p.read:] {
			parts = append(parts, batch.Parts...)
		}
		p.read = len(p.batches)
	})
	return parts
}

// news is newParts with a line for each effect, such as "Updated web /spec/replicas => web: m1=1 > m1=2 m2=1+tag".
func (p *plane) news() (lines []string) {
	for _, part := range p.newParts() {
		var causes []string
		if part.Unwatched != nil {
			causes = append(causes, "unwatched")
		}
		for _, c := range part.Causes {
			causes = append(causes, strings.Join(slices.Concat([]string{string(c.Operation), c.Object.Name}, c.Paths, strings.Fields(c.User)), " "))
		}
		for _, e := range part.Effects {
			line := fmt.Sprintf("%s => %s: %s > %s", strings.Join(causes, ", "), e.Object.Name, brief(e.Before), brief(e.After))
			if e.Count > 0 {
				line += fmt.Sprint(" x", e.Count)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func brief(s *prism.Standing) string {
	if s == nil {
		return "none"
	}
	var words []string
	if s.State != prism.StatePropagated {
		words = append(words, string(s.State))
	}
	for _, c := range s.Clusters {
		word := c.Name
		if c.Replicas != nil {
			word += fmt.Sprint("=", *c.Replicas)
		}
		for _, override := range c.Overrides {
			word += "+" + override.Name
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func cluster(name, labels, spec string) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s, labels: {%s}}, spec: {%s},
  status: {conditions: [{type: Ready, status: "True"}], apiEnablements: [
    {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]},
    {groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}, {name: secrets, kind: Secret}]}]}}`, name, labels, spec)
}

func deployment(name string, replicas int, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: %s}, spec: {replicas: %d,
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: nginx}], %s}}}}`,
		name, replicas, pod)
}

func policy(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: %s},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], %s}}`, name, spec)
}

func on(clusters string) string {
	return `placement: {clusterAffinity: {clusterNames: [` + clusters + `]}}`
}

func override(target, value string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: tag},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{targetCluster: {` + target + `},
    overriders: {plaintext: [{path: /spec/template/spec/nodeSelector, operator: add, value: ` + value + `}]}}]}}`
}

var (
	webKey = model.KeyOf("apps/v1", "Deployment", "ns", "web")
	tagKey = model.PolicyKey(prism.PolicyReference{Kind: karmada.KindOverridePolicy, Namespace: "ns", Name: "tag"})
	web    = deployment("web", 4, "")
	tag    = override("clusterNames: [m1]", "{a: b}")
)
