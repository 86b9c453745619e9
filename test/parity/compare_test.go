package parity_test

import (
	"cmp"
	"fmt"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/stock"
)

// comparison judges one step.
type comparison struct {
	t *rapid.T
	// step describes the step, and edited is its object.
	step   string
	edited model.Key
	// seen holds the states and gaps that came up in this world.
	seen map[string]bool
	// karmada has settled under Karmada's controllers, and twin under Prism.
	karmada, twin *plane
	// before is the state right after the step, and rendered is stock.Rendered of karmada's.
	before, rendered *stock.Server
	// retrying holds the templates that the detector was still retrying before the step.
	retrying map[model.Key]bool
	// prompted is a copy of karmada on which the gaps are closed, and controllers are Karmada's on it.
	prompted    *plane
	controllers *stock.Controllers
}

var fail = func(t *rapid.T, fault, detail string) {
	t.Log(detail)
	t.Fatal(fault)
}

func (c *comparison) differ(fault string, key model.Key, detail any) {
	subject := key
	if stored := cmp.Or(c.karmada.server.Get(key), c.twin.server.Get(key)); stored != nil {
		subject, _ = model.SubjectOf(c.karmada.decode(stored))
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
		status, s := result.View.Status, subjectIn(c.karmada.server, result.Key)
		c.seen[string(status.State)] = true
		if status.State == prism.StateUnknown || (status.State == prism.StateOrphaned) != (s.template == nil) {
			c.differ("unexpected state", result.Key, status.Findings)
		}
		if s.template != nil {
			c.checkHolder(s, result)
			c.checkManifests(s, result)
		}
		for _, w := range result.Writes {
			if !c.excuse(c.leftUndone(s, w)) {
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

func (c *comparison) checkManifests(s subject, result *engine.Result) {
	// The view shows what the binding is about to become, and checkWrites holds that against Karmada.
	if s.overlooked() {
		return
	}
	// Karmada leaves the Work of a manifest's former name behind, so a cluster can have several.
	works := map[string][]*stock.Stored{}
	for _, work := range subjectIn(c.rendered, s.key).works() {
		works[clusterOf(work.Key)] = append(works[clusterOf(work.Key)], work)
	}
	for _, cluster := range result.View.Status.Clusters {
		c.checkCopy(result, cluster.Name, cluster.Work, works[cluster.Name])
		delete(works, cluster.Name)
	}
	for cluster := range works {
		c.differ("a cluster is not shown", result.Key, cluster)
	}
}

// checkCopy holds what Prism shows for a cluster against the Works that Karmada would render for it.
func (c *comparison) checkCopy(result *engine.Result, cluster string, shown prism.WorkState, works []*stock.Stored) {
	if shown == prism.WorkEvicting || shown == prism.WorkRenderFailed {
		if slices.ContainsFunc(works, func(work *stock.Stored) bool { return c.outdated(work.Key) }) {
			c.differ("Karmada renders what Prism does not", result.Key, cluster)
		}
		return
	}
	manifest := result.Manifest(cluster)
	name := gjson.GetBytes(manifest, "metadata.annotations."+gjson.Escape(workv1alpha2.WorkNameAnnotation)).String()
	i := slices.IndexFunc(works, func(work *stock.Stored) bool { return work.Key.Name == name })
	if i < 0 {
		c.differ("Prism shows a Work that Karmada does not render", result.Key, fmt.Sprint(cluster, " ", name, " ", shown))
		return
	}
	work := works[i]
	// A Work that is yet to be made has no ID to compare.
	if c.karmada.server.Get(work.Key) == nil {
		return
	}
	c.seen["manifests"] = true
	// What a cluster that is down has made of its Work is not known.
	expected := []prism.WorkState{prism.WorkRendered, prism.WorkSuspended}
	if gjson.GetBytes(c.karmada.server.Get(model.ClusterKey(cluster)).JSON, `status.conditions.#(type=="Ready").status`).Str != "True" {
		expected = append(expected, prism.WorkUnknown)
	}
	if diff := diffJSON([]byte(gjson.GetBytes(work.JSON, "spec.workload.manifests.0").Raw), manifest); diff != "" {
		c.differ("a manifest differs", result.Key, "-Karmada +Prism\n"+diff)
	} else if !c.outdated(work.Key) && !slices.Contains(expected, shown) {
		c.differ("a Work that is up to date is not shown so", result.Key, shown)
	}
}

// outdated reports whether Karmada would rewrite a Work if something prompted it.
func (c *comparison) outdated(work model.Key) bool {
	return c.karmada.server.Get(work) != c.rendered.Get(work)
}

// checkWrites holds every object that Prism's full mode left against Karmada's.
func (c *comparison) checkWrites() {
	checked := map[model.Key]bool{}
	for _, stored := range append(c.prompted.server.List(), c.twin.server.List()...) {
		key := stored.Key
		if checked[key] {
			continue
		}
		checked[key] = true
		diff := difference(c.prompted.server.Get(key), c.twin.server.Get(key))
		if diff != "" && !c.excuse(c.otherwiseWritten(stored)) {
			c.differ("Prism writes another "+key.Kind, key, "-Karmada +Prism\n"+diff)
		}
	}
}
