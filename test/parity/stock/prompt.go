package stock

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util/fedinformer/keys"

	"github.com/karmada-prism/prism/pkg/model"
)

// Resume starts controllers on a server that has settled. They act only on changes and prompts.
func Resume(server *Server) *Controllers {
	c := newControllers(server)
	server.Watch(c.observe)
	return c
}

// Fork resumes the controllers on a copy of their server, with the retries that are pending.
func (c *Controllers) Fork(server *Server) *Controllers {
	fork := Resume(server)
	for i, q := range fork.queues() {
		q.pending = slices.Clone(c.queues()[i].pending)
	}
	return fork
}

// Detect prompts the detector to look at a template, as it does after an event of Karmada's own.
func (c *Controllers) Detect(template model.Key) {
	key, err := keys.ClusterWideKeyFunc(c.server.Get(template).Object)
	if err != nil {
		panic(err)
	}
	c.templates.Add(keys.ClusterWideKeyWithConfig{ClusterWideKey: key, ResourceChangeByKarmada: true})
}

// Distribute prompts the dependencies distributor to look at a parent's binding, and reports whether one runs.
func (c *Controllers) Distribute(binding model.Key) bool {
	runs := features.FeatureGate.Enabled(features.PropagateDeps)
	if runs {
		c.parents.Enqueue(c.server.Get(binding).Object)
	}
	return runs
}

// Render prompts the binding controller to look at a binding.
func (c *Controllers) Render(binding model.Key) {
	if binding.Namespace == "" {
		c.clusterBindings.Enqueue(c.server.Get(binding).Object)
	} else {
		c.bindings.Enqueue(c.server.Get(binding).Object)
	}
}

// Rendered returns a copy of a server on which every binding was reconciled once
// more, and so shows the Works that Karmada would write if something prompted it.
func Rendered(server *Server) *Server {
	c := newControllers(server.Fork())
	c.observeOverride("", nil)
	c.Round()
	return c.server
}
