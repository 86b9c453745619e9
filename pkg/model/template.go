package model

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func decodeTemplate(m Meta, doc document, managedFields string) (*Template, error) {
	metadata := field{"metadata", string(split(doc.get("metadata")).without("managedFields").JSON())}
	// One spelling makes the digests independent of the source's.
	text, err := sorted(append(doc.without("metadata"), metadata).JSON())
	if err != nil {
		return nil, err
	}
	t := newTemplate(m, split(string(text)))
	t.WrittenAt = writtenAt(m, managedFields)
	if m.GroupKind() == RuleKind {
		t.Rule, err = decodeRule(doc)
	}
	return t, err
}

// newTemplate takes fields whose keys are sorted at every depth.
func newTemplate(m Meta, fields document) *Template {
	user := fields.without("status").without("metadata").JSON()
	byKarmada := func(key, _ string) bool { return karmada.OwnsKey(key) }
	for _, users := range []entries.Set{m.Labels.Except(byKarmada), m.Annotations.Except(byKarmada)} {
		for key, value := range users.All() {
			user = fmt.Appendf(user, "%q%q", key, value)
		}
		user = append(user, ';')
	}
	userContent := sha256.Sum256(fmt.Appendf(user, "%q%q%t%d", m.UID, m.Finalizers, m.Terminating, len(m.Owners)))
	content := sha256.Sum256(append(split(fields.get("metadata")).without("resourceVersion").JSON(), userContent[:]...))
	return &Template{Meta: m, JSON: fields.JSON(), Content: [16]byte(content[:]), UserContent: [16]byte(userContent[:])}
}

// Object returns the template as an object that the caller may change.
func (t *Template) Object() *unstructured.Unstructured {
	var fields map[string]any
	if err := kjson.Unmarshal(t.JSON, &fields); err != nil {
		panic(fmt.Sprintf("%s holds malformed JSON: %v", t.Key, err))
	}
	return &unstructured.Unstructured{Object: fields}
}

// WithMetadata returns the template with the labels, annotations and generation of m.
func (t *Template) WithMetadata(m Meta) *Template {
	fields := split(string(t.JSON))
	metadata := split(fields.get("metadata")).without("labels").without("annotations")
	for name, values := range map[string]entries.Set{"labels": m.Labels, "annotations": m.Annotations} {
		if !values.IsZero() {
			text, _ := values.MarshalJSON() // Strings always encode.
			metadata = metadata.with(name, string(text))
		}
	}
	if m.Generation != t.Generation {
		metadata = metadata.with("generation", strconv.FormatInt(m.Generation, 10))
	}
	changed := newTemplate(m, fields.with("metadata", string(metadata.JSON())))
	changed.EditedAt, changed.Edited, changed.ChangedAt, changed.WrittenAt = t.EditedAt, t.Edited, t.ChangedAt, t.WrittenAt
	changed.Rule = t.Rule
	return changed
}
