package engine

import (
	"cmp"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Result is all that the engine knows about one object. It is immutable.
type Result struct {
	Key model.Key
	// View is nil for an object that is not shown. Of a cluster-scoped object,
	// it converts to a ClusterEffectiveBinding.
	View *prism.EffectiveBinding
	// Template and Binding are the real ones, and Desired is the binding once the
	// due writes are made. Each may be nil.
	Template         *model.Template
	Binding, Desired *model.Binding
	// Policy holds the object, or else has a stale claim on it. It may be nil.
	Policy *model.Policy
	Writes []plan.Write
	// Notices are Karmada's Events about a standing condition, which may arise
	// without a write.
	Notices []plan.Event
	// Copies are sorted by cluster, like the view's clusters. Only those say what members made of the Works.
	Copies    []works.Copy
	Relations show.Relations
	// Unlisted is set while the object's kind has not been listed, so that writes may yet be due.
	Unlisted bool
	// AwaitsBody is set if the store must first be given the template's body.
	AwaitsBody bool
	// Unrendered is set if Engine.Renders left the object out. Only its binding then says where it goes.
	Unrendered bool
	// HasHealth is set if the view has health.
	HasHealth bool

	// ObserveOnly is set if the engine's mode makes no write, whatever mode was asked for.
	ObserveOnly bool
	// Gaps are what a partial store lacked for this result.
	Gaps []store.Gap

	// assumed is the result before withGaps, if that took anything back.
	assumed *Result
	basis   show.Basis
	// awaited is the finding for a write that Karmada has yet to make. It is shown only if the wait lasts.
	awaited *prism.Finding
	reuse   reusable
}

// reusable carries the costly parts of a result to the next evaluation, which uses
// them only if their inputs are unchanged.
type reusable struct {
	answers  interpret.Answers
	variants []*render.Variant
	reviews  advice.Reviews
	// claim and clusters are what it takes to render the object again.
	claim    *model.Policy
	clusters model.Shares
}

func resultOf(subject store.Subject, shown show.Shown) *Result {
	return &Result{
		Key: subject.Key, Template: subject.Template, View: shown.View, Relations: shown.Relations, basis: shown.Basis,
	}
}

// decided is resultOf for an object whose binding has been decided.
func decided(s store.Subject, choice *match.Choice, d *bind.Decision, writes []plan.Write, shown show.Shown) *Result {
	r := resultOf(s, shown)
	r.Binding, r.Desired, r.Policy = d.Current, d.Desired, cmp.Or(choice.Holder(), choice.Claimant)
	r.Writes, r.Unlisted = writes, !s.Listed
	return r
}

func (r *Result) rendered(cluster string) *works.Copy {
	for i := range r.Copies {
		if c := &r.Copies[i]; c.Cluster == cluster && c.Variant != nil {
			return c
		}
	}
	return nil
}

// Manifest returns a cluster's final manifest, unmasked, or nil if it has none.
func (r *Result) Manifest(cluster string) []byte {
	if c := r.rendered(cluster); c != nil {
		return c.Variant.Manifest(c.Identity(r.Desired)).JSON()
	}
	return nil
}

// ManifestWith renders a cluster's manifest with substitutes for its overrides.
// It returns nil if that fails.
func (e *Engine) ManifestWith(r *store.Reader, result *Result, cluster string, substitute func(*model.Policy) *model.Policy) []byte {
	c := result.rendered(cluster)
	if c == nil {
		return nil
	}
	in := e.renderInput(result.Template, result.Desired, result.reuse.claim, result.reuse.answers.Revision)
	in.Substitute = substitute
	target := workv1alpha2.TargetCluster{Name: c.Cluster, Replicas: c.Replicas}
	variant := render.One(r, in, result.reuse.clusters, target, result.reuse.variants)
	return variant.Manifest(c.Identity(result.Desired)).JSON()
}

// Current reports whether the result was computed from the very versions of its
// template, binding and Works that the store now has.
func (r *Result) Current(reader *store.Reader) bool {
	if reader.Template(r.Key) != r.Template {
		return false
	}
	for i := range r.Writes {
		old := r.Writes[i].Old
		if old == nil {
			continue
		}
		now := reader.Get(old.Metadata().Key)
		if now == nil || now.Metadata().ResourceVersion != old.Metadata().ResourceVersion {
			return false
		}
	}
	return true
}

// Assumptions returns those of the view. The result may be nil.
func (r *Result) Assumptions() []string {
	if r == nil || r.View == nil {
		return nil
	}
	return r.View.Status.Assumptions
}
