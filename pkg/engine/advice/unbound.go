package advice

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/store"
)

// syncedNamespace tells what Karmada's namespace controller does beside the policies.
func syncedNamespace(r *store.Reader, in Input) finding.List {
	t, holder := in.Subject.Template, in.Choice.Holder()
	if t == nil || !t.IsNamespace() {
		return nil
	}
	synced := works.Synced(in.Settings, t)
	if holder == nil {
		// That is how every Namespace gets there, and worth saying only if a policy seems to have a hand in it.
		if !synced || in.Decision.Outcome != bind.Unmatched || len(nearMiss(in)) == 0 {
			return nil
		}
		return finding.List{finding.NamespaceSynced.On(t).Says(
			"No policy selects {object}. Karmada's namespace controller creates it in every member by itself.")}
	}
	var beyond []string
	for _, cluster := range r.Clusters() {
		i := slices.IndexFunc(in.Copies, func(c works.Copy) bool { return c.Cluster == cluster.Name })
		if i < 0 && synced || i >= 0 && in.Copies[i].Unbound() {
			beyond = append(beyond, cluster.Name)
		}
	}
	if len(beyond) == 0 || in.Decision.ToRender() == nil {
		return nil
	}
	const leftOver = "Deleting its Works for those clusters then deletes it there, with all that it holds."
	facts := finding.NamespaceEverywhere.On(t).With(holder).In(beyond...)
	if !synced {
		return finding.List{facts.Says("{related} leaves out {clusters}, but Karmada's namespace controller created {object} there " +
			"before it opted out. " + leftOver)}
	}
	return finding.List{facts.Says("{related} leaves out {clusters}, but Karmada's namespace controller creates {object} in every member. "+
		"To stop that, label it %s=true. "+leftOver, policyv1alpha1.NamespaceSkipAutoPropagationLabel)}
}

// standaloneWorks explains an object that has Works, and neither a template nor a binding.
func standaloneWorks(in Input) finding.List {
	if in.Subject.Template != nil || len(in.Subject.Bindings) > 0 || in.Subject.Key.IsNamespace() {
		return nil
	}
	i := slices.IndexFunc(in.Copies, works.Copy.Unbound)
	if i < 0 {
		return nil
	}
	return finding.List{finding.ManagedElsewhere.On(in.Subject.Meta()).With(in.Copies[i].Work).Says(
		"{object} is not on the control plane. It reaches members through Works without a binding, such as {related}, " +
			"which come from a FederatedResourceQuota, another controller or a user.")}
}
