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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/interpret"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

const mostRounds = 40

var (
	bindingKinds = []string{karmada.KindResourceBinding, karmada.KindClusterResourceBinding}
	observer     = sync.OnceValue(func() *engine.Engine {
		settings, err := karmada.DefaultFlags().Settings()
		if err != nil {
			panic(err)
		}
		rules := []*configv1alpha1.ResourceInterpreterCustomization{world.WidgetRules}
		return &engine.Engine{Settings: settings, Interpreter: interpret.Offline(rules)}
	})
)

// plane is an API server, Prism's views of it, and the controllers that both
// sides share: scheduler, garbage collector and execution controller.
type plane struct {
	t      *rapid.T
	server *stock.Server
	views  *views.Views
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

func newStore() *state.Store {
	store := state.NewStore()
	for _, kind := range world.Kinds {
		store.SetKind(kind)
	}
	return store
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
	p := watch(t, stock.NewServer(), views.New(engineIn(mode), newStore()))
	for _, step := range w.Initial {
		p.play(step)
	}
	return p
}

func watch(t *rapid.T, server *stock.Server, v *views.Views) *plane {
	p := &plane{t, server, v}
	server.Watch(func(old, current *stock.Stored) {
		if current != nil {
			o := p.decode(current)
			v.Update(func(s *state.Store) { s.Put(o) })
		} else if policy, ok := p.decode(old).(*state.Policy); ok {
			v.Update(func(s *state.Store) { s.Retire(policy) })
		} else {
			v.Update(func(s *state.Store) { s.Delete(old.Key) })
		}
	})
	return p
}

// inFullMode returns a copy of the plane for Prism to run.
func (p *plane) inFullMode() *plane {
	return watch(p.t, p.server.Fork(), p.views.Fork(engineIn(prism.ModeFull)))
}

func (p *plane) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *plane) decode(stored *stock.Stored) state.Object {
	o, err := state.Decode(stored.JSON)
	p.must(err)
	return o
}

func (p *plane) put(data []byte) {
	_, err := p.server.Put(data)
	p.must(err)
}

func (p *plane) play(step world.Step) {
	key := step.Key()
	binding := p.server.Get(state.BindingKey(key.Namespace, names.GenerateBindingName(key.Kind, key.Name)))
	switch {
	case step.Verb == world.Create:
		p.put([]byte(step.Body))
	case step.Verb == world.Patch:
		p.must(p.server.Patch(key, []byte(step.Body)))
	case step.Verb == world.Delete:
		p.must(p.server.Delete(key))
	case binding == nil:
	case step.Verb == world.Annotate:
		p.must(p.server.Patch(binding.Key, []byte(`{"metadata":{"labels":{"tool":"other"},"annotations":{"note":"kept"}}}`)))
	case len(stock.BindingSpec(binding.Object).Clusters) > 0:
		evicted := binding.Object.DeepCopyObject().(client.Object)
		spec := stock.BindingSpec(evicted)
		spec.GracefulEvictCluster(spec.Clusters[0].Name, workv1alpha2.NewTaskOptions(
			workv1alpha2.WithPurgeMode(policyv1alpha1.PurgeMode(step.Body)),
			workv1alpha2.WithPreservedLabelState(map[string]string{"checkpoint": "42"}),
			workv1alpha2.WithClustersBeforeFailover([]string{spec.Clusters[0].Name})))
		p.put(stock.Encode(evicted))
	}
}

// settle runs a side's controllers and the shared ones until nothing changes.
func (p *plane) settle(round func()) {
	for quiet, rounds := 0, 0; quiet < 2; rounds++ {
		if rounds == mostRounds {
			p.t.Fatal("the control plane does not settle")
		}
		before := p.server.Version()
		round()
		p.runShared()
		if quiet++; p.server.Version() != before {
			quiet = 0
		}
	}
}

func (p *plane) runShared() {
	for _, stored := range p.server.List(bindingKinds...) {
		template := p.server.Get(stock.Subject(stored.Object))
		if template == nil || template.Object.GetUID() != metav1.GetControllerOf(stored.Object).UID {
			p.must(p.server.Delete(stored.Key))
			continue
		}
		var binding, scheduled *state.Binding
		p.views.Read(func(r *state.Reader) {
			binding = r.Binding(stored.Key)
			scheduled = place.Reschedule(r, p.views.Engine().Settings.Gates, binding)
		})
		if scheduled != binding {
			p.update(binding, scheduled)
		}
	}
	p.finalize(karmada.KindWork)
}

func (p *plane) finalize(kinds ...string) {
	for _, stored := range p.server.List(kinds...) {
		if stored.Object.GetDeletionTimestamp() != nil {
			p.must(p.server.Patch(stored.Key, []byte(`{"metadata":{"finalizers":null}}`)))
		}
	}
}

func (p *plane) encode(o state.Object) []byte {
	if t, ok := o.(*state.Template); ok {
		return stock.Encode(map[string]any{"metadata": map[string]any{"labels": t.Labels, "annotations": t.Annotations}})
	}
	data, err := state.Encode(o)
	p.must(err)
	return data
}

func (p *plane) update(old, current state.Object) {
	patch, err := jsonpatch.CreateMergePatch(p.encode(old), p.encode(current))
	p.must(err)
	p.must(p.server.Patch(old.Metadata().Key, patch))
}

// prismRound makes the wanted writes among those that Prism plans.
func (p *plane) prismRound(wanted func(state.Key, plan.Write) bool) {
	for _, result := range p.views.Results() {
		if !slices.ContainsFunc(result.Writes, func(w plan.Write) bool { return wanted(result.Key, w) }) {
			continue
		}
		if result = p.views.Plan(result.Key); result == nil {
			continue
		}
		for _, w := range result.Writes {
			switch {
			case !wanted(result.Key, w):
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
func (p *plane) fullRound(wanted func(state.Key, plan.Write) bool) {
	before := p.server.Version()
	if p.prismRound(wanted); p.server.Version() == before {
		p.finalize(karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy)
	}
}

// assisted starts Karmada's controllers, and returns a round of theirs and of assist mode.
func (p *plane) assisted() func() {
	controllers := stock.Start(p.server)
	return func() {
		controllers.Round()
		p.prismRound(func(_ state.Key, w plan.Write) bool { return w.Action().Mode == prism.ModeAssist })
	}
}

func describe(key state.Key, format string, args ...any) string {
	return key.String() + ": " + fmt.Sprintf(format, args...)
}
