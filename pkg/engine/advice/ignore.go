package advice

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Silence marks, in place, the findings whose reason the object at fault asks to
// ignore. owner is the object or policy whose view has them.
func Silence(r *store.Reader, owner *model.Meta, findings finding.List) finding.List {
	for i := range findings {
		f := &findings[i]
		f.Ignored = slices.Contains(ignoredBy(atFault(r, owner, f)), f.Reason)
	}
	return findings
}

// atFault returns the object on which a user can silence a finding. Karmada
// writes bindings and Works, so their template answers for them.
func atFault(r *store.Reader, owner *model.Meta, f *prism.Finding) *model.Meta {
	key := model.KeyFor(f.Details.Object)
	if key == owner.Key {
		return owner
	}
	switch found := r.Get(key).(type) {
	case *model.Policy, *model.Template, *model.Cluster:
		return found.Metadata()
	}
	return owner
}

// Ignores reports whether an object silences the findings about it that have a reason.
func Ignores(object *model.Meta, reason finding.Reason) bool {
	return slices.Contains(ignoredBy(object), reason.Code)
}

func ignoredBy(object *model.Meta) []string {
	return strings.FieldsFunc(object.Annotations.Get(prism.IgnoreAnnotation), func(r rune) bool {
		return strings.ContainsRune(", \t\n", r)
	})
}

var reasonShape = regexp.MustCompile(`^[A-Za-z]{1,40}$`)

// unknownIgnores reports the first entry of the annotation that is no reason.
func unknownIgnores(object *model.Meta) finding.List {
	for i, entry := range ignoredBy(object) {
		if slices.ContainsFunc(finding.All, func(reason finding.Reason) bool { return reason.Code == entry }) {
			continue
		}
		what, fix := fmt.Sprintf("Entry %d", i+1), "Write the reason as `kubectl prism check` prints it."
		if reasonShape.MatchString(entry) && !redact.IsSecret(object.Key) {
			what = entry
		}
		if nearest := words.Nearest(entry, finding.Codes(), len(entry)/3); nearest != "" {
			fix = "Did you mean " + nearest + "?"
		}
		return finding.List{finding.IgnoreInvalid.On(object).At("metadata.annotations").Says(
			"%s in the annotation %s of {object} is not a reason, so it silences nothing. %s",
			what, prism.IgnoreAnnotation, fix)}
	}
	return nil
}
