package parity_test

import (
	"fmt"
	"slices"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util/names"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

const mostRounds = 40

var observer = sync.OnceValue(func() *engine.Engine {
	settings, err := karmada.DefaultFlags().Settings()
	if err != nil {
		panic(err)
	}
	rules := []*configv1alpha1.ResourceInterpreterCustomization{world.WidgetRules}
	return &engine.Engine{Settings: settings, Interpreter: interpreter.Offline(rules)}
})

// plane is an API server, Prism's views of it, and the controllers that both
// sides share: scheduler, garbage collector and execution controller.
type plane struct {
	t         *rapid.T
	server    *stock.Server
	scheduler *stock.Scheduler
	// views is nil on a plane that only Karmada runs on.
	views *memo.Views
}

func engineIn(mode prism.Mode) *engine.Engine {
	e := *observer()
	e.Mode.Name = mode
	// Karmada's controllers read the process-wide gates, which newPlane sets.
	e.Settings.Gates = karmada.Gates{}
	for _, gate := range world.Gates {
		e.Settings.Gates[karmada.Gate(gate)] = features.FeatureGate.Enabled(karmada.Gate(gate))
	}
	return &e
}

func newStore() *store.Store {
	s := store.New()
	for _, kind := range world.Kinds {
		s.SetKind(kind)
	}
	return s
}

// newPlane sets the world's gates and creates its initial objects.
func newPlane(t *rapid.T, w world.World, mode prism.Mode) *plane {
	gates := map[string]bool{}
	for _, gate := range world.Gates {
		gates[gate] = w.Gates[gate]
	}
	if err := features.FeatureGate.SetFromMap(gates); err != nil {
		t.Fatal(err)
	}
	server := stock.NewServer()
	p := &plane{t: t, server: server, scheduler: stock.NewScheduler(server)}
	p.watch(memo.New(engineIn(mode), newStore()))
	for _, step := range w.Initial {
		p.play(step)
	}
	return p
}

func (p *plane) watch(v *memo.Views) {
	p.views = v
	p.server.Watch(func(old, current *stock.Stored) {
		if current != nil {
			o := p.decode(current)
			v.Update(func(s *store.Store) { s.Put(o) })
		} else if policy, ok := p.decode(old).(*model.Policy); ok {
			v.Update(func(s *store.Store) { s.Retire(policy) })
		} else {
			v.Update(func(s *store.Store) { s.Delete(old.Key) })
		}
	})
}

// fork returns a copy of the plane without Prism.
func (p *plane) fork() *plane {
	server := p.server.Fork()
	return &plane{t: p.t, server: server, scheduler: p.scheduler.Fork(server)}
}

// inFullMode returns a copy of the plane for Prism to run.
func (p *plane) inFullMode() *plane {
	twin := p.fork()
	twin.watch(p.views.Fork(engineIn(prism.ModeFull)))
	return twin
}

func (p *plane) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *plane) decode(stored *stock.Stored) model.Object {
	o, err := model.Decode(stored.JSON)
	p.must(err)
	return o
}

func (p *plane) put(data []byte) {
	_, err := p.server.Put(data)
	p.must(err)
}

func (p *plane) play(step world.Step) {
	key := step.Key()
	binding := p.server.Get(model.BindingKey(key.Namespace, names.GenerateBindingName(key.Kind, key.Name)))
	switch {
	case step.Verb == world.Create:
		p.put([]byte(step.Body))
	case step.Verb == world.Patch:
		p.must(p.server.Patch(key, []byte(step.Body)))
	case step.Verb == world.Delete:
		p.must(p.server.Delete(key))
	case step.Verb == world.Cascade:
		p.must(p.server.Patch(key, []byte(`{"metadata":{"finalizers":["`+step.Body+`"]}}`)))
		p.must(p.server.Delete(key))
	case binding == nil:
	case step.Verb == world.Annotate:
		p.must(p.server.Patch(binding.Key, []byte(`{"metadata":{"labels":{"tool":"other"},"annotations":{"note":"kept"}}}`)))
	case len(stock.BindingSpec(binding.Object).Clusters) > 0:
		evicted := binding.Object.DeepCopyObject().(client.Object)
		spec := stock.BindingSpec(evicted)
		var preserved map[string]string
		if features.FeatureGate.Enabled(features.StatefulFailoverInjection) {
			preserved = map[string]string{"checkpoint": "42"}
		}
		spec.GracefulEvictCluster(spec.Clusters[0].Name, workv1alpha2.NewTaskOptions(
			workv1alpha2.WithPurgeMode(policyv1alpha1.PurgeMode(step.Body)),
			workv1alpha2.WithPreservedLabelState(preserved),
			workv1alpha2.WithClustersBeforeFailover([]string{spec.Clusters[0].Name})))
		p.put(stock.Encode(evicted))
	}
}

// settle runs a side's controllers and the shared ones until nothing changes.
func (p *plane) settle(round func()) {
	for quiet, rounds := 0, 0; quiet < 2; rounds++ {
		if rounds == mostRounds {
			fail(p.t, "the control plane does not settle", fmt.Sprint("after ", rounds, " rounds"))
		}
		before := p.server.Version()
		round()
		p.runShared()
		if quiet++; p.server.Version() != before {
			quiet = 0
		}
	}
}

func (p *plane) encode(o model.Object) []byte {
	if t, ok := o.(*model.Template); ok {
		return stock.Encode(map[string]any{"metadata": map[string]any{"labels": t.Labels, "annotations": t.Annotations}})
	}
	data, err := model.Encode(o)
	p.must(err)
	return data
}

func (p *plane) update(old, current model.Object) {
	patch, err := jsonpatch.CreateMergePatch(p.encode(old), p.encode(current))
	p.must(err)
	p.must(p.server.Patch(old.Metadata().Key, patch))
}

// allowed returns the writes that Prism's mode makes. No time passes here, so none has to wait.
func (p *plane) allowed(result *engine.Result) []plan.Write {
	return slices.DeleteFunc(slices.Clone(result.Writes), func(w plan.Write) bool {
		return !p.views.Engine().Mode.Allows(&w, result.Key)
	})
}

func (p *plane) prismRound() {
	for _, result := range p.views.Results() {
		if len(p.allowed(result)) == 0 {
			continue
		}
		if result = p.views.Plan(result.Key); result == nil {
			continue
		}
		for _, w := range p.allowed(result) {
			switch {
			case w.New == nil:
				p.must(p.server.Delete(w.Target().Key))
			case w.Old == nil:
				p.put(p.encode(w.New))
			default:
				p.update(w.Old, w.New)
			}
		}
	}
}

// fullRound is prismRound with no detector, so it also lets deleted policies go.
func (p *plane) fullRound() {
	before := p.server.Version()
	if p.prismRound(); p.server.Version() == before {
		p.finalize(karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy)
	}
}

// assisted starts Karmada's controllers, and returns a round of theirs and of assist mode.
func (p *plane) assisted() func() {
	controllers := stock.Start(p.server)
	return func() {
		controllers.Round()
		p.prismRound()
	}
}

func describe(key model.Key, format string, args ...any) string {
	return key.String() + ": " + fmt.Sprintf(format, args...)
}
