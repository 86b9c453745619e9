package parity_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/test/parity/stock"
)

// comparison judges one step.
type comparison struct {
	t *rapid.T
	// step describes the step, and edited is its object.
	step   string
	edited state.Key
	// seen counts the states and exceptions that came up.
	seen map[string]int
	// karmada has settled under Karmada's controllers, and twin under Prism.
	karmada, twin *plane
	// before is the state right after the step, and rendered is stock.Render of karmada's.
	before, rendered *stock.Server
	// retrying holds the templates that the detector was still retrying before the step.
	retrying map[state.Key]bool
}

var fail = func(t *rapid.T, fault, detail string) {
	t.Log(detail)
	t.Fatal(fault)
}

func (c *comparison) differ(fault string, key state.Key, detail any) {
	subject := key
	if stored := cmp.Or(c.karmada.server.Get(key), c.twin.server.Get(key)); stored != nil {
		subject, _ = state.SubjectOf(c.karmada.decode(stored))
	}
	shown := "nothing"
	if result := c.karmada.views.Result(subject); result != nil && result.View != nil {
		shown = fmt.Sprint(result.View.Status.State, result.View.Status.Policy)
		for _, f := range result.View.Status.Findings {
			shown += " " + f.Reason
		}
	}
	fail(c.t, fault, fmt.Sprintf("after %s\nPrism shows for %s: %s\n%s: %v", c.step, subject, shown, key, detail))
}

// checkViews holds what Prism shows against the state that Karmada settled in.
func (c *comparison) checkViews() {
	for _, result := range c.karmada.views.Results() {
		if result.View == nil {
			continue
		}
		status := result.View.Status
		c.seen[string(status.State)]++
		if status.State == prism.StateUnknown || status.State == prism.StateOrphaned {
			c.differ("unexpected state", result.Key, status.Findings)
			continue
		}
		s := subjectIn(c.karmada.server, result.Key)
		if why := s.missedEvent(); why != "" {
			c.seen[why]++
			continue
		}
		c.checkHolder(s, result)
		c.checkManifests(result)
		for _, w := range result.Writes {
			if why := c.leftUndone(s, w); why != "" {
				c.seen[why]++
			} else {
				c.differ("Prism plans a write that Karmada does not make: "+w.Type, result.Key, c.show(w))
			}
		}
	}
}

func (c *comparison) show(w plan.Write) string {
	if w.Old == nil || w.New == nil {
		return w.Message
	}
	return w.Message + "\n" + diffJSON(c.karmada.encode(w.Old), c.karmada.encode(w.New))
}

func (c *comparison) checkHolder(s subject, result *engine.Result) {
	var shown prism.PolicyReference
	status := result.View.Status
	if h := status.Policy; h != nil {
		shown = prism.PolicyReference{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name}
	}
	claimed := s.claimant
	// Karmada claims nothing for a winner that waits for its overrides.
	if shown != claimed && (claimed.Name != "" || status.State != prism.StateBlocked) && !s.claimedByAnother() {
		c.differ("the holder differs", result.Key, fmt.Sprintf("Karmada has %s, Prism shows %s", claimed, shown))
	}
}

func (c *comparison) checkManifests(result *engine.Result) {
	shown := map[string]prism.WorkState{}
	for _, cluster := range result.View.Status.Clusters {
		shown[cluster.Name] = cluster.Work
	}
	for _, stored := range c.rendered.List(karmada.KindWork) {
		work := c.karmada.decode(stored).(*state.Work)
		if work.Identity != result.Key {
			continue
		}
		workState, listed := shown[work.Cluster]
		delete(shown, work.Cluster)
		switch {
		case !listed:
			c.differ("a cluster is not shown", result.Key, work.Cluster)
		case workState == prism.WorkEvicting, workState == prism.WorkRenderFailed:
			if c.outdated(work.Key) {
				c.differ("Karmada renders what Prism does not", result.Key, work.Cluster)
			}
		case c.karmada.server.Get(work.Key) == nil:
		default:
			c.seen["manifests"]++
			if diff := diffJSON(work.Manifest.JSON(), result.Manifest(work.Cluster)); diff != "" {
				c.differ("a manifest differs", result.Key, "-Karmada +Prism\n"+diff)
			} else if !c.outdated(work.Key) && workState != prism.WorkRendered && workState != prism.WorkSuspended {
				c.differ("a Work that is up to date is not shown so", result.Key, workState)
			}
		}
	}
	for cluster, workState := range shown {
		if workState != prism.WorkRenderFailed {
			c.differ("Prism shows a cluster that Karmada does not render", result.Key, fmt.Sprint(cluster, " ", workState, result.View.Status.Findings))
		}
	}
}

// checkWrites holds the objects that Prism wrote against Karmada's.
func (c *comparison) checkWrites() {
	checked := map[state.Key]bool{}
	for _, stored := range append(c.karmada.server.List(), c.twin.server.List()...) {
		key := stored.Key
		want, got := c.karmada.server.Get(key), c.twin.server.Get(key)
		if checked[key] || want == got {
			continue
		}
		checked[key] = true
		c.seen["written objects"]++
		differsFrom := func(other *stock.Stored) string { return diffJSON(essence(other, got), essence(got, got)) }
		diff := differsFrom(want)
		if diff == "" {
			continue
		}
		subjectKey, _ := state.SubjectOf(c.karmada.decode(stored))
		why := c.ownWay(subjectKey)
		if why == "" && key.Kind == karmada.KindWork {
			why = c.ownWork(subjectKey, want != nil && got != nil, differsFrom(c.before.Get(key)) == "", differsFrom(c.rendered.Get(key)) == "")
		}
		if why == "" {
			c.differ("Prism writes another "+key.Kind, key, "-Karmada +Prism\n"+diff)
		}
		c.seen[why]++
	}
}

// essence drops what depends on the number and order of the writes that made an object.
func essence(stored, prisms *stock.Stored) []byte {
	if stored == nil {
		return []byte("null")
	}
	o := stored.Object.DeepCopyObject().(client.Object)
	o.SetResourceVersion("")
	o.SetGeneration(0)
	slices.Sort(o.GetFinalizers())
	var status *workv1alpha2.ResourceBindingStatus
	switch o := o.(type) {
	case *workv1alpha2.ResourceBinding:
		status = &o.Status
	case *workv1alpha2.ClusterResourceBinding:
		status = &o.Status
	case *workv1alpha1.Work:
		// Karmada never removes these annotations when the last override lets go.
		for _, key := range []string{util.AppliedOverrides, util.AppliedClusterOverrides} {
			if prisms != nil && prisms.Object.GetAnnotations()[key] == "" {
				delete(o.Annotations, key)
			}
		}
		o.Spec.Workload.Manifests[0].Raw = stock.Encode(parse(o.Spec.Workload.Manifests[0].Raw))
	}
	if status != nil {
		*status = workv1alpha2.ResourceBindingStatus{}
		spec := stock.BindingSpec(o)
		spec.Resource.ResourceVersion = ""
		if len(spec.Clusters) == 0 {
			// Whether Karmada lists an unscheduled parent's dependencies depends on its past.
			delete(o.GetAnnotations(), util.DependenciesAnnotationKey)
			controllerutil.RemoveFinalizer(o, util.BindingDependenciesDistributorFinalizer)
		}
		if listed := o.GetAnnotations()[util.DependenciesAnnotationKey]; strings.HasPrefix(listed, "[") {
			// Karmada lists them in the order of a Go map.
			dependencies := parse([]byte(listed)).([]any)
			slices.SortFunc(dependencies, func(a, b any) int { return bytes.Compare(stock.Encode(a), stock.Encode(b)) })
			o.GetAnnotations()[util.DependenciesAnnotationKey] = string(stock.Encode(dependencies))
		}
		slices.SortFunc(spec.RequiredBy, func(a, b workv1alpha2.BindingSnapshot) int { return cmp.Compare(a.Name, b.Name) })
	}
	return stock.Encode(o)
}

func parse(data []byte) (value any) {
	if err := json.Unmarshal(data, &value); err != nil {
		return string(data)
	}
	return value
}
