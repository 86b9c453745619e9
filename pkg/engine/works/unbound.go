package works

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Synced reports whether Karmada's namespace controller creates a template in every member.
func Synced(settings karmada.Settings, t *model.Template) bool {
	return t != nil && t.IsNamespace() && !t.Terminating && settings.SyncsNamespace(t.Name) &&
		!strings.EqualFold(t.Labels.Get(policyv1alpha1.NamespaceSkipAutoPropagationLabel), "true")
}

// withUnbound adds the copies whose Works have no binding. Those of a Namespace stay even once it opts out.
func withUnbound(subject store.Subject, copies []Copy) []Copy {
	for _, work := range subject.Works {
		shown := func(c Copy) bool { return c.Cluster == work.Cluster }
		if work.Standalone() && !slices.ContainsFunc(copies, shown) {
			copies = append(copies, bare(work, prism.WorkRendered))
		}
	}
	return copies
}

// Unbound reports whether the copy is one that no binding accounts for.
func (c Copy) Unbound() bool { return c.Variant == nil && c.Work.BindingID() == "" }
