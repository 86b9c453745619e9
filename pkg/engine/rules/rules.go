// Package rules judges an object by the PlacementRules that select it: by where it goes, and by where Karmada
// could send it with no further edit. It never changes a write, and reads no capacity.
package rules

import (
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const onlyInField = "spec.onlyIn"

// Input is what the stages made of one object.
type Input struct {
	Settings karmada.Settings
	Subject  store.Subject
	Choice   *match.Choice
	Decision *bind.Decision
	Schedule place.Schedule
	Copies   []works.Copy
	// Dependencies are those that the object takes along.
	Dependencies []prism.Dependency
	// Unrendered is set if no Work is written for the object, so that those of its binding say nothing.
	Unrendered bool
}

// Selecting returns the rules that judge a subject. Without a template, its Works say what labels it has.
func Selecting(rules []*model.Template, subject store.Subject) (selecting []*model.Template) {
	if len(rules) == 0 {
		return nil
	}
	forms := []*model.Meta{subject.Meta()}
	if subject.Template == nil && len(subject.Works) > 0 {
		forms = forms[:0]
		for _, work := range subject.Works {
			form := *subject.Meta()
			form.Labels = work.ManifestMeta().Labels
			forms = append(forms, &form)
		}
	}
	for _, rule := range rules {
		if slices.ContainsFunc(forms, rule.Rule.Selects) {
			selecting = append(selecting, rule)
		}
	}
	return selecting
}

// Judge returns the findings of the rules that select an object. Each names the rule as its object, so
// that only the rule's own annotation can silence it.
func Judge(r *store.Reader, in Input) (findings finding.List) {
	if len(r.Rules()) == 0 {
		return nil
	}
	j := &judge{Input: in, reader: r}
	findings = j.unlistedDependencies()
	selecting := Selecting(r.Rules(), in.Subject)
	if len(selecting) == 0 {
		return findings
	}
	j.routes, j.shared = j.findRoutes(), j.findSharing()
	for _, rule := range selecting {
		findings = slices.Concat(findings, j.onlyIn(rule),
			j.minimum(rule, "spec.minClusters", place.Clusters, rule.Rule.MinClusters),
			j.minimum(rule, "spec.minRegions", place.Regions, rule.Rule.MinRegions))
	}
	return findings
}

type judge struct {
	Input
	reader *store.Reader
	routes []*route
	shared *sharing
}

// unlistedDependencies judges those of a parent that has never been scheduled. Karmada lists them on its binding
// only after that, so they cannot see this route themselves.
func (j *judge) unlistedDependencies() (findings finding.List) {
	b := j.Decision.ToRender()
	if len(j.Schedule.Clusters) > 0 || b == nil {
		return nil
	}
	for _, dependency := range j.Dependencies {
		key := model.KeyFor(dependency.Resource)
		if key.Namespace != b.Namespace || key.Name == "" {
			continue
		}
		t := j.reader.Template(key)
		lists := func(d configv1alpha1.DependentObjectReference) bool { return model.Names(d, &t.Meta) }
		if t == nil || slices.ContainsFunc(b.Dependencies, lists) {
			continue
		}
		subject := store.Subject{Key: key, Template: t}
		for _, rule := range Selecting(j.reader.Rules(), subject) {
			rt := &route{binding: b, parent: j.Subject.Meta(), policy: j.Choice.Next()}
			j.addReach(rt)
			follower := &judge{Input: Input{Settings: j.Settings, Subject: subject}, reader: j.reader, routes: []*route{rt}}
			findings = append(findings, follower.onlyIn(rule)...)
		}
	}
	return findings
}

// IsViolation reports whether a finding is one of a rule that is in force.
func IsViolation(f prism.Finding) bool { return f.Reason == finding.RuleViolated.Code && !f.Ignored }

// NewViolations returns those that an object has after a change, and had not before. Going to a further
// forbidden cluster is one. Going to the same by another route is none.
func NewViolations(before, after []prism.Finding) (fresh []prism.Finding) {
	for _, f := range after {
		if !IsViolation(f) {
			continue
		}
		known, clusters := false, slices.Clone(f.Details.Clusters)
		for _, old := range before {
			if IsViolation(old) && old.Details.Object == f.Details.Object && old.Details.Field == f.Details.Field {
				known = true
				clusters = slices.DeleteFunc(clusters, func(c string) bool { return slices.Contains(old.Details.Clusters, c) })
			}
		}
		if !known || f.Details.Field == onlyInField && len(clusters) > 0 {
			fresh = append(fresh, f)
		}
	}
	return fresh
}
