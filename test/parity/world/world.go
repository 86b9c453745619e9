// Package world draws random Karmada set-ups and the edits that users then make.
// Names and labels come from small pools, so that policies overlap.
package world

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/karmada-prism/prism/pkg/model"
)

// Options say where a world is to be played.
type Options struct {
	// Namespaces are drawn from evenly; repeat one to favour it.
	Namespaces []string
	Clusters   []string
	// Shared confines the world to what a real control plane accepts, and to
	// objects in Namespaces, so that other tests can run beside it.
	Shared bool
	// Extensions adds wildcard selectors and on-unmatch annotations.
	Extensions bool
	// MinEdits and MaxEdits bound the steps of a history.
	MinEdits, MaxEdits int
}

// World is a set of objects and what happens to them afterwards.
type World struct {
	Gates   map[string]bool
	Initial []Step
	History []Step
}

// Verb is what a Step does.
type Verb string

// Verbs of a Step. Cascade deletes under a finalizer of the garbage collector's.
// Evict and Annotate act on the binding of the step's object.
const (
	Create   Verb = "create"
	Patch    Verb = "patch"
	Delete   Verb = "delete"
	Cascade  Verb = "cascade"
	Evict    Verb = "evict"
	Annotate Verb = "annotate"
)

// Step is one request of a user, or of a controller other than those under test.
type Step struct {
	Verb                              Verb
	APIVersion, Kind, Namespace, Name string
	// Body is the object to create, a JSON merge patch, a cascade's finalizer, or an eviction's purge mode.
	Body string
}

// Key identifies the step's object.
func (s Step) Key() model.Key { return model.KeyOf(s.APIVersion, s.Kind, s.Namespace, s.Name) }

func (s Step) String() string {
	return fmt.Sprintf("%s %s %s/%s %s", s.Verb, s.Kind, s.Namespace, s.Name, s.Body)
}

// GoString keeps rapid's report of a failing world readable.
func (w World) GoString() string {
	text := fmt.Sprint("gates ", w.Gates)
	for _, step := range w.Initial {
		text += "\n  " + step.String()
	}
	for i, step := range w.History {
		text += fmt.Sprintf("\n%d %s", i+1, step)
	}
	return text
}

// Gates are the feature gates that change what the controllers under test do.
var Gates = []string{
	"PropagationPolicyPreemption", "MultiplePodTemplatesScheduling", "PriorityBasedScheduling",
	"WorkloadAffinity", "StatefulFailoverInjection", "ResourceQuotaEstimate", propagateDeps,
}

const propagateDeps = "PropagateDeps"

type (
	object = map[string]any
	list   = []any
)

// drawer remembers what exists, so that selectors and edits mostly hit.
type drawer struct {
	Options
	t       *rapid.T
	present []*unstructured.Unstructured
	// cascaded is the template of the last Cascade, until it is made again.
	cascaded *unstructured.Unstructured
}

// Generator draws worlds.
func Generator(options Options) *rapid.Generator[World] {
	return rapid.Custom(func(t *rapid.T) World {
		d := &drawer{Options: options, t: t}
		w := World{Gates: map[string]bool{}}
		if !d.Shared {
			for _, gate := range Gates {
				if d.oneIn(2) {
					w.Gates[gate] = true
				}
			}
			w.Gates[propagateDeps] = !d.oneIn(8)
			for i, name := range d.Clusters {
				if i == 0 || !d.oneIn(8) {
					w.Initial = append(w.Initial, d.put(d.cluster(name)))
				}
			}
			w.Initial = append(w.Initial, stepOn(Create, priorityClass, encode(priorityClass)))
		}
		some := func(most int, draw func() *unstructured.Unstructured) (steps []Step) {
			for range 1 + d.below(most) {
				if o := draw(); d.find(o) < 0 {
					steps = append(steps, d.put(o))
				}
			}
			return steps
		}
		// Policies are drawn to fit the templates, but created first, so that all compete.
		templates := append(some(2, d.workload), some(4, d.template)...)
		w.Initial = slices.Concat(w.Initial, some(4, d.propagationPolicy), some(3, d.overridePolicy), templates)
		for range d.MinEdits + d.below(d.MaxEdits-d.MinEdits+1) {
			w.History = append(w.History, d.edit())
		}
		return w
	})
}

func (d *drawer) edit() Step {
	if o := d.cascaded; o != nil && !d.oneIn(3) {
		d.cascaded = nil
		return d.put(d.templateOf(o.GetKind(), o.GetNamespace(), o.GetName()))
	}
	if !d.Shared && d.oneIn(7) {
		return d.clusterEdit()
	}
	switch d.below(12) {
	case 0:
		return d.put(d.template())
	case 1, 2:
		return d.put(d.propagationPolicy())
	case 3:
		return d.put(d.overridePolicy())
	}
	targets := slices.DeleteFunc(slices.Clone(d.present), func(o *unstructured.Unstructured) bool {
		// Workloads and propagation policies have the most to get wrong.
		return o.GetKind() == "Cluster" || o.GetAPIVersion() != "apps/v1" && !isPropagation(o.GetKind()) && !d.oneIn(2)
	})
	if len(targets) == 0 {
		return d.put(d.workload())
	}
	target := pick(d, targets...)
	kind, namespace, name := target.GetKind(), target.GetNamespace(), target.GetName()
	switch {
	case d.oneIn(4):
		return d.remove(target)
	case target.GetAPIVersion() == policyVersion:
		return d.put(d.editedPolicy(target))
	case !d.Shared && d.oneIn(5):
		d.cascaded = target
		d.remove(target)
		return stepOn(Cascade, target, pick(d, "orphan", "orphan", "orphan", "foregroundDeletion"))
	case !d.Shared && d.oneIn(3):
		return pick(d, stepOn(Evict, target, "Gracefully"), stepOn(Evict, target, "Directly"), stepOn(Annotate, target, ""),
			stepOn(Patch, target, `{"status":{"observedGeneration":7}}`))
	case d.oneIn(2):
		relabelled, labels := target.DeepCopy(), d.labels()
		labels["app"] = map[string]string{"x": "y", "y": "x", "": "x"}[target.GetLabels()["app"]]
		relabelled.SetLabels(labels)
		return d.put(relabelled)
	}
	return d.put(d.templateOf(kind, namespace, name))
}

// editedPolicy changes one field of a policy's spec, or all of them.
func (d *drawer) editedPolicy(policy *unstructured.Unstructured) *unstructured.Unstructured {
	draw := d.overrideSpec
	if isPropagation(policy.GetKind()) {
		draw = d.propagationSpec
	}
	edited, fresh := policy.DeepCopy(), draw(policy.GetNamespace())
	if spec, _ := edited.Object["spec"].(object); isPropagation(policy.GetKind()) && !d.oneIn(3) {
		field := pick(d, "placement", "placement", "placement", "priority", "propagateDeps", "conflictResolution", "preserveResourcesOnDeletion", "activationPreference", "suspension")
		value := fresh[field]
		fresh = maps.Clone(spec)
		if fresh[field] = value; value == nil {
			delete(fresh, field)
		}
	}
	return d.withCleanup(newObject(policyVersion, policy.GetKind(), policy.GetNamespace(), policy.GetName(), object{"spec": fresh}))
}

// put creates the object, or patches it as kubectl apply would.
func (d *drawer) put(o *unstructured.Unstructured) Step {
	i := d.find(o)
	if i < 0 {
		d.present = append(d.present, o)
		return stepOn(Create, o, encode(o))
	}
	patch, err := jsonpatch.CreateMergePatch([]byte(encode(d.present[i])), []byte(encode(o)))
	if err != nil {
		d.t.Fatal(err)
	}
	d.present[i] = o
	return stepOn(Patch, o, string(patch))
}

func (d *drawer) remove(o *unstructured.Unstructured) Step {
	i := d.find(o)
	d.present = slices.Delete(d.present, i, i+1)
	return stepOn(Delete, o, "")
}

func (d *drawer) find(o *unstructured.Unstructured) int {
	return slices.IndexFunc(d.present, func(p *unstructured.Unstructured) bool {
		return p.GetKind() == o.GetKind() && p.GetNamespace() == o.GetNamespace() && p.GetName() == o.GetName()
	})
}

// below is nearly uniform, where rapid's integers favour small values.
func (d *drawer) below(n int) int {
	value := 0
	for range 6 {
		if value *= 2; rapid.Bool().Draw(d.t, "bit") {
			value++
		}
	}
	return value * n / 64
}

// oneIn shrinks towards false.
func (d *drawer) oneIn(n int) bool { return d.below(n) == n-1 }

func pick[T any](d *drawer, values ...T) T { return values[d.below(len(values))] }

func stepOn(verb Verb, o *unstructured.Unstructured, body string) Step {
	return Step{verb, o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName(), body}
}

func newObject(apiVersion, kind, namespace, name string, fields object) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	fields["apiVersion"], fields["kind"] = apiVersion, kind
	if err := o.UnmarshalJSON([]byte(encode(fields))); err != nil {
		panic(err)
	}
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
