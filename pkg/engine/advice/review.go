package advice

import (
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Reviews are what advice has read out of an object's manifests. They depend on
// nothing else, so the next evaluation takes over those of the variants that it keeps.
type Reviews []review

type review struct {
	variant *render.Variant
	needs   []need
	notes   []note
	sizing  sizing
}

// note is a finding that has yet to learn its clusters.
type note struct {
	facts  finding.Facts
	format string
	args   []any
}

// Review reads each variant once.
func Review(t *model.Template, variants []*render.Variant, previous Reviews) Reviews {
	var reviews Reviews
	for _, v := range variants {
		if known := previous.of(v); known != nil {
			reviews = append(reviews, *known)
		} else if v.Err == nil {
			reviews = append(reviews, reviews.next(t, v))
		}
	}
	return reviews
}

func (reviews Reviews) of(v *render.Variant) *review {
	if i := slices.IndexFunc(reviews, func(r review) bool { return r.variant == v }); i >= 0 {
		return &reviews[i]
	}
	return nil
}

func (reviews Reviews) next(t *model.Template, v *render.Variant) review {
	next := review{variant: v, sizing: sizingOf(t, v)}
	if len(v.Steps) > 0 {
		x := &inspection{template: t, variant: v, manifest: manifestOf(t, v)}
		x.checkValidity()
		x.checkOverriders()
		x.checkWriters()
		next.notes = x.notes
		if mayChangeNeeds(v) {
			next.needs = needsOf(t.Key, x.manifest)
			return next
		}
	}
	if i := slices.IndexFunc(reviews, func(r review) bool { return !mayChangeNeeds(r.variant) }); i >= 0 {
		next.needs = reviews[i].needs
	} else if !redact.IsSecret(t.Key) && t.Kind != "ConfigMap" {
		next.needs = needsOf(t.Key, gjson.ParseBytes(t.JSON))
	}
	return next
}

func mayChangeNeeds(v *render.Variant) bool {
	return slices.ContainsFunc(v.Edits, func(e render.Edit) bool { return !isImage(e.Path) && !render.Within(e.Path, "/metadata") })
}

func isImage(pointer string) bool { return strings.HasSuffix(pointer, "/image") }

// manifestOf returns what a variant sends to its clusters.
func manifestOf(t *model.Template, v *render.Variant) gjson.Result {
	if len(v.Steps) == 0 {
		return gjson.ParseBytes(t.JSON)
	}
	return gjson.ParseBytes(v.Unstamped().JSON())
}

// inspection judges what overrides did to one variant.
type inspection struct {
	template *model.Template
	variant  *render.Variant
	manifest gjson.Result
	notes    []note
}

// blame starts a finding about a rule. The object is {related}.
func (x *inspection) blame(reason finding.Reason, step render.Step) finding.Facts {
	return reason.On(step.Policy).At("%s", step.Field()).With(x.template)
}

func (x *inspection) say(facts finding.Facts, format string, args ...any) {
	x.notes = append(x.notes, note{facts, format, args})
}

// shown returns a JSON pointer as a view may hold it.
func (x *inspection) shown(pointer string) string {
	if redact.IsSecret(x.variant.Subject) {
		return redact.Path(x.variant.Subject, pointer)
	}
	return redact.Path(x.template.Key, pointer)
}

// editWithin returns the last edit at, in or around a JSON pointer, or nil.
func (x *inspection) editWithin(pointer string) *render.Edit {
	for i, edit := range slices.Backward(x.variant.Edits) {
		if render.Within(edit.Path, pointer) || render.Within(pointer, edit.Path) {
			return &x.variant.Edits[i]
		}
	}
	return nil
}

func segments(pointer string) []string {
	names := strings.Split(pointer, "/")[1:]
	for i := range names {
		names[i] = jsonpointer.Unescape(names[i])
	}
	return names
}

func valueAt(document gjson.Result, pointer string) gjson.Result {
	for _, name := range segments(pointer) {
		document = document.Get(gjson.Escape(name))
	}
	return document
}

// podSpecOf returns the spec of an object's pods and the pointer to it, if it has one.
func podSpecOf(key model.Key, object gjson.Result) (spec gjson.Result, pointer string) {
	switch key.Kind {
	case "Pod":
		pointer = "/spec"
	case "CronJob":
		pointer = "/spec/jobTemplate/spec/template/spec"
	default:
		pointer = "/spec/template/spec"
	}
	return valueAt(object, pointer), pointer
}

// reviewed returns the reviews' notes as findings, each with the clusters that it is true in.
func reviewed(in Input) finding.List {
	var findings finding.ByCluster
	for _, c := range in.rendered {
		for _, n := range in.Reviews.of(c.Variant).notes {
			findings.Add(c.Cluster, n.facts, n.format, n.args...)
		}
	}
	return findings.List()
}
