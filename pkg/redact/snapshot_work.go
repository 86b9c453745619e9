package redact

import (
	"encoding/json"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// storedWork is a Work in a snapshot.
type storedWork struct {
	*model.Work
	object map[string]any
	// template is the one that it was made from, or anySecret if that is not certain.
	template model.Key
	// secret is set if it holds a Secret, or may have been made from one.
	secret bool
	// records are its parsed record annotations. One that is malformed is left out.
	records map[string]any
}

// trace finds where the Work came from. binding is the one with its ID, or nil.
func (w *storedWork) trace(binding *model.Binding) {
	w.template = w.Identity
	if binding != nil {
		w.template = binding.Subject()
	}
	if !madeFrom(w.template, binding, w.Work) {
		w.template = anySecret
	}
	w.secret = IsSecret(w.template) || slices.ContainsFunc(w.manifests(), func(manifest map[string]any) bool {
		return IsSecret(model.KeyOf(textAt(manifest, "apiVersion"), textAt(manifest, "kind"), "", ""))
	})
	w.records = map[string]any{}
	for _, annotation := range karmada.OverrideAnnotations {
		var record []any
		if utiljson.Unmarshal([]byte(w.Annotations.Get(annotation)), &record) == nil {
			w.records[annotation] = record
		}
	}
}

func (w *storedWork) manifests() []map[string]any {
	return mapsAt(w.object, "spec", "workload", "manifests")
}

// recordedRule is a rule of an override, as a Work's annotation repeats it.
type recordedRule struct {
	policy     model.Key
	overriders map[string]any
}

func (w *storedWork) rules() []recordedRule {
	namespace := w.BindingKey().Namespace
	if renamedBy(w.Work, util.AppliedClusterOverrides) {
		namespace = w.Identity.Namespace
	}
	var rules []recordedRule
	for _, annotation := range karmada.OverrideAnnotations {
		for _, entry := range mapsAt(w.records, annotation) {
			policy := karmada.RecordedOverride(annotation, namespace, textAt(entry, "policyName"))
			rules = append(rules, recordedRule{model.PolicyKey(policy), mapAt(entry, "overriders")})
		}
	}
	return rules
}

// maskWork masks a Secret's Work, and in any other Work what a masked override wrote.
func (s *snapshot) maskWork(work *storedWork) {
	written := sets.New[write]()
	for _, rule := range work.rules() {
		s.maskOverriders(rule.overriders, s.reach[rule.policy], written)
	}
	if !work.secret && len(written) == 0 {
		return
	}
	for _, manifest := range work.manifests() {
		replaceLeaves(manifest, nil, func(path []string, leaf any) any { return s.maskLeaf(work, written, path, leaf) })
	}
	annotations := mapAt(work.object, "metadata", "annotations")
	maskAnnotations(annotations)
	for key, record := range work.records {
		annotations[key] = encodeRecord(record)
	}
	about := work.template
	if work.secret {
		about = anySecret
		for _, status := range mapsAt(work.object, "status", "manifestStatuses") {
			delete(status, "status")
		}
	}
	for _, condition := range mapsAt(work.object, "status", "conditions") {
		if condition["status"] != "True" {
			condition["message"] = Error(about, textAt(condition, "message"))
		}
	}
}

// maskLeaf gives a value in a Work's manifest the mask that it has where it came from.
func (s *snapshot) maskLeaf(work *storedWork, written sets.Set[write], path []string, leaf any) any {
	w := newWrite(path, leaf)
	inTemplate := valueAt(s.templates[work.template], path...) == leaf
	switch {
	// Karmada leaves the record of a deleted override behind, and the template may have its value by now.
	case written.Has(w) && (s.current.Has(w) || !inTemplate):
		return s.masks[w]
	case !work.secret, isSafe(path):
		return leaf
	case !inTemplate:
		return maskedInWork
	case IsSecret(work.template):
		return Masked
	}
	// An override made a Secret of a template that the snapshot holds in clear.
	return leaf
}

// encodeRecord goes through Karmada's own type, which restores its order of fields.
func encodeRecord(record any) string {
	var rules []overridemanager.OverridePolicyShadow
	data, err := json.Marshal(record)
	if err != nil || json.Unmarshal(data, &rules) != nil {
		return Masked
	}
	if data, err = json.Marshal(rules); err != nil {
		return Masked
	}
	return string(data)
}
