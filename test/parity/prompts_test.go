package parity_test

import (
	"reflect"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/stock"
)

// prompts make Karmada do what Prism does unasked, so that the two can then be compared in full.
// Each reports whether it applies to a template.
var prompts = []struct {
	gap    gap
	prompt func(*comparison, subject) bool
}{
	{staleClaim, (*comparison).releaseClaim},
	{noLongerLazy, (*comparison).detect},
	{lazyActivated, (*comparison).editBoth},
	{frozenParent, (*comparison).distribute},
	{leftOverPlacement, (*comparison).inheritSettings},
	{notRescheduled, (*comparison).reschedule},
}

// closeGaps prompts Karmada's controllers wherever they have left something undone.
func (c *comparison) closeGaps() {
	server := c.prompted.server
	for _, p := range prompts {
		for _, s := range subjectsIn(server) {
			before := server.Version()
			if s = subjectIn(server, s.key); p.prompt(c, s) {
				c.settlePrompted(p.gap, before)
			}
		}
	}
	before := server.Version()
	for _, s := range subjectsIn(server) {
		if s.binding != nil && !s.frozen() {
			c.controllers.Render(s.bindingKey)
		}
	}
	c.settlePrompted(outdatedWork, before)
}

func (c *comparison) settlePrompted(g gap, version int) {
	if c.prompted.settle(c.controllers.Round); c.prompted.server.Version() != version {
		c.excuse(g)
	}
}

// releaseClaim takes a stale claim off by hand, as Prism's finding advises.
func (c *comparison) releaseClaim(s subject) bool {
	if !s.staleClaim() {
		return false
	}
	absent := map[string]any{}
	for _, key := range claimKeys {
		absent[key] = nil
	}
	release := stock.Encode(map[string]any{"metadata": map[string]any{"labels": absent, "annotations": absent}})
	if s.binding != nil {
		c.prompted.must(s.server.Patch(s.bindingKey, release))
	}
	c.prompted.must(s.server.Patch(s.key, release))
	return true
}

func (c *comparison) detect(s subject) bool {
	if s.overlooked() {
		c.controllers.Detect(s.key)
	}
	return s.overlooked()
}

// editBoth gives Prism the edit that it waits for, where Karmada has applied a Lazy policy without one.
func (c *comparison) editBoth(s subject) bool {
	before, twin := subjectIn(c.before, s.key), subjectIn(c.twin.server, s.key)
	preemptedEdited := before.bindingClaimant != s.claimant && c.edited == model.PolicyKey(before.bindingClaimant)
	if !s.lazy() || !c.retrying[s.key] && !preemptedEdited {
		return false
	}
	prismWaits := reflect.DeepEqual(twin.placement(), before.placement())
	if !prismWaits || difference(s.server.Get(s.bindingKey), twin.server.Get(s.bindingKey)) == "" {
		return false
	}
	edit := []byte(`{"metadata":{"annotations":{"edited":"again"}}}`)
	c.twin.must(twin.server.Patch(s.key, edit))
	c.twin.settle(c.twin.fullRound)
	c.prompted.must(s.server.Patch(s.key, edit))
	return true
}

// distribute lets a frozen parent's dependencies follow its template, once Prism's Works have that template.
func (c *comparison) distribute(s subject) bool {
	if !s.frozen() || s.binding == nil || !s.binding.PropagateDeps || s.key.Namespace == "" {
		return false
	}
	works, fresh := subjectIn(c.twin.server, s.key).works(), stock.Rendered(s.server)
	if len(works) == 0 || slices.ContainsFunc(works, func(work *stock.Stored) bool { return difference(fresh.Get(work.Key), work) != "" }) {
		return false
	}
	return c.controllers.Distribute(s.bindingKey)
}

// inheritSettings gives a dependency the two settings that Karmada passes on to one that never had a policy.
func (c *comparison) inheritSettings(s subject) bool {
	if !s.leftOverPlacement() {
		return false
	}
	spec := map[string]any{"conflictResolution": policyv1alpha1.ConflictAbort}
	for _, parent := range s.parents() {
		if parent.ConflictResolution == policyv1alpha1.ConflictOverwrite {
			spec["conflictResolution"] = parent.ConflictResolution
		}
		if ptr.Deref(parent.PreserveResourcesOnDeletion, false) {
			spec["preserveResourcesOnDeletion"] = true
		}
	}
	c.prompted.must(s.server.Patch(s.bindingKey, stock.Encode(map[string]any{"spec": spec})))
	return true
}

// reschedule asks Karmada's scheduler to look again at a custom object, where Prism has asked its own.
func (c *comparison) reschedule(s subject) bool {
	twin := c.twin.server.Get(s.bindingKey)
	if s.key.Kind != "Widget" || s.binding == nil || twin == nil || stock.BindingSpec(twin.Object).RescheduleTriggeredAt == nil {
		return false
	}
	const mark = prism.RescheduledAnnotation
	c.prompted.must(s.server.Patch(s.bindingKey, stock.Encode(map[string]any{
		"metadata": map[string]any{"annotations": map[string]any{mark: twin.Object.GetAnnotations()[mark]}},
		"spec":     map[string]any{"rescheduleTriggeredAt": stock.BindingSpec(twin.Object).RescheduleTriggeredAt},
	})))
	return true
}
