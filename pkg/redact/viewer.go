package redact

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Access reports whether the caller may get an object. Nil allows everything.
type Access func(key model.Key) bool

// Allows is a(key), or true if a is nil.
func (a Access) Allows(key model.Key) bool { return a == nil || a(key) }

// Template is what the rules need to know of the object that content came from.
type Template struct {
	Key        model.Key
	APIVersion string
	// Binding is the real one, or nil.
	Binding *model.Binding
	// Overrides are the policies that select the object or apply to it.
	Overrides []model.Key
	// Render returns a cluster's manifest with substitutes for its overrides, or nil.
	Render func(cluster string, substitute func(*model.Policy) *model.Policy) []byte
}

// Viewer is one caller, who must already be allowed to get the templates shown.
type Viewer struct {
	May Access
	// Supplied are objects that the caller wrote, and so knows. That lets the
	// caller see what they render to, and nothing that a namesake left in a Work.
	Supplied map[model.Key]bool
}

// Manifest returns what a template renders to for a cluster, with the overrides
// applied. It returns nil if manifest is nil.
func (v Viewer) Manifest(t Template, cluster string, manifest []byte, applied []prism.AppliedOverride) *Document {
	keys := make([]model.Key, len(applied))
	for i, override := range applied {
		keys[i] = model.PolicyKey(override.Policy)
	}
	return v.show(t, cluster, manifest, keys)
}

// Work returns the manifest in a template's Work, nil if work is nil. If it may
// have come from another template, all of it is withheld.
func (v Viewer) Work(t Template, work *model.Work) *Document {
	if work == nil {
		return nil
	}
	if !madeFrom(t.Key, t.Binding, work) {
		return t.Withheld()
	}
	return v.show(t, work.Cluster, work.Manifest.JSON(), overridesOn(t.Key, work))
}

// Withholds reports whether a template's Work may hold what an override wrote that the caller may not get.
func (v Viewer) Withholds(template model.Key, work *model.Work) bool {
	return v.May != nil && v.withholdsAny(overridesOn(template, work))
}

func (v Viewer) withholdsAny(overrides []model.Key) bool {
	return slices.ContainsFunc(overrides, func(key model.Key) bool { return !v.May.Allows(key) })
}

// Withheld returns the document that stands in for a manifest of which nothing is shown.
func (t Template) Withheld() *Document { return &Document{root: t.identity(), withheld: true} }

func (v Viewer) show(t Template, cluster string, manifest []byte, applied []model.Key) *Document {
	d := parse(manifest)
	if d == nil {
		return nil
	}
	if v.withholdsAny(applied) {
		d.maskUnlike(v.known(t, cluster))
	}
	if HoldsSecret(t.Key, manifest) {
		d.maskSecret()
	}
	return d
}

// known returns the manifest that the caller could work out alone. If there is
// none, all that the caller knows is the object's name.
func (v Viewer) known(t Template, cluster string) map[string]any {
	// Access may ask the API server, so it is not called while rendering, which holds a lock.
	readable := map[model.Key]bool{}
	for _, key := range t.Overrides {
		readable[key] = v.Supplied[key] || v.May.Allows(key)
	}
	render := func(series Series) *Document {
		return parse(t.Render(cluster, func(p *model.Policy) *model.Policy {
			if readable[p.Key] {
				return p
			}
			return StandIn(p, series)
		}))
	}
	// What both series agree on does not come from a withheld value, whatever that value is.
	first, second := render(FirstSeries), render(SecondSeries)
	if first == nil || second == nil {
		return t.identity()
	}
	first.maskUnlike(second.root)
	return first.root
}

func (t Template) identity() map[string]any {
	metadata := map[string]any{"name": t.Key.Name}
	if t.Key.Namespace != "" {
		metadata["namespace"] = t.Key.Namespace
	}
	return map[string]any{"apiVersion": t.APIVersion, "kind": t.Key.Kind, "metadata": metadata}
}
