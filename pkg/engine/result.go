package engine

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/state"
)

// Result is all that the engine knows about one object. It is immutable.
type Result struct {
	Key state.Key
	// View is nil for an object that is not shown. Of a cluster-scoped object,
	// it converts to a ClusterEffectiveBinding.
	View *prism.EffectiveBinding
	// Template and Binding are the real ones, and Desired is the binding once the
	// due writes are made. Each may be nil.
	Template         *state.Template
	Binding, Desired *state.Binding
	Writes           []Write
	// Notices are Karmada's Events about a standing condition, which may arise
	// without a write.
	Notices []Event
	// Copies are sorted by cluster.
	Copies []Copy
	// Matched are the policies of all kinds that select the object.
	Matched []state.Key
	// Relations are what the object contributes to PolicyMatches.
	Relations []Relation

	memo    memo
	claim   *state.Policy
	targets []workv1alpha2.TargetCluster
}

// Relation is how an object bears on one policy's PolicyMatch.
type Relation struct {
	Policy state.Key
	// Selected is set if the policy selects the object, by Selectors.
	Selected  bool
	Selectors []int
	// Held is set if the policy holds or changes it.
	Held bool
	// Lingers is set if a claim or a Work still shows the policy's hand.
	Lingers bool
	// NearMiss, if not empty, says how Selectors just fail to select it.
	NearMiss string
}

// Copy is an object's presence in one cluster.
type Copy struct {
	Cluster   string
	State     prism.WorkState
	Err       string
	Overrides []prism.AppliedOverride
	// Work is the real one, or nil.
	Work *state.Work

	target  workv1alpha2.TargetCluster
	variant *render.Variant
	// paths are those at which the Work differs from the variant.
	paths []string
}

// unassigned stands for the ID of a binding that does not exist yet.
const unassigned = "unassigned"

// identity gives a new Work its permanent ID. Karmada's webhook keeps one that a
// Work brings along, so the manifest is known before the Work exists.
func (c *Copy) identity(binding *state.Binding) render.Identity {
	id := render.Identity{Cluster: c.Cluster, BindingID: cmp.Or(binding.ID(), unassigned)}
	if c.Work != nil {
		id.WorkID = c.Work.Labels[workv1alpha2.WorkPermanentIDLabel]
	}
	if id.WorkID == "" {
		id.WorkID = derivedID(id.BindingID, c.Cluster)
	}
	return id
}

func derivedID(a, b string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(prism.GroupName+"/"+a+"/"+b)).String()
}

func (r *Result) rendered(cluster string) *Copy {
	if i := slices.IndexFunc(r.Copies, func(c Copy) bool { return c.Cluster == cluster && c.variant != nil }); i >= 0 {
		return &r.Copies[i]
	}
	return nil
}

// Manifest returns a cluster's final manifest, unmasked, or nil if it has none.
func (r *Result) Manifest(cluster string) []byte {
	if c := r.rendered(cluster); c != nil {
		return c.variant.Manifest(c.identity(r.Desired)).JSON()
	}
	return nil
}

// ManifestWith renders a cluster's manifest with only the included overrides.
// It returns nil if that fails.
func (e *Engine) ManifestWith(r *state.Reader, result *Result, cluster string, include func(*state.Policy) bool) []byte {
	c := result.rendered(cluster)
	if c == nil {
		return nil
	}
	renderer := e.renderer(r, result)
	renderer.Include, renderer.Previous = include, result.memo.variants
	return renderer.For(c.target).Manifest(c.identity(result.Desired)).JSON()
}

// Current reports whether the result was computed from the very versions of its
// template, binding and Works that the store now has.
func (r *Result) Current(reader *state.Reader) bool {
	if reader.Template(r.Key) != r.Template {
		return false
	}
	for i := range r.Writes {
		if old := r.Writes[i].Old; old != nil {
			if now := reader.Get(old.Metadata().Key); now == nil || now.Metadata().ResourceVersion != old.Metadata().ResourceVersion {
				return false
			}
		}
	}
	return true
}
