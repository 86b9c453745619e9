package repo

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// dataOf returns the entries of a ConfigMap or a Secret, and whether they are known.
func (c *chain) dataOf(ref fluxReference) (data map[string]string, known bool) {
	d := c.lookUp(ref.Kind, ref.Name)
	if d == nil {
		return nil, ref.Optional
	}
	var fields struct{ Data, StringData map[string]string }
	if d.Object["sops"] != nil || decode(d.Object, &fields) != nil {
		return nil, false
	}
	for key, value := range fields.Data {
		if decoded, _ := base64.StdEncoding.DecodeString(value); ref.Kind == "Secret" {
			fields.Data[key] = string(decoded)
		}
	}
	return labels.Merge(fields.Data, fields.StringData), true
}

// substitution returns what Flux does to the text of each object, which is nil if it does nothing. A variable that
// may be in a ConfigMap or Secret that the repository lacks stays as it is written, like any other placeholder.
func (c *chain) substitution(post *postBuild) (_ func([]byte) ([]byte, error), complete bool) {
	if post == nil {
		return nil, true
	}
	variables, complete := labels.Set{}, true
	for _, ref := range post.SubstituteFrom {
		data, known := c.dataOf(ref)
		variables, complete = labels.Merge(variables, data), complete && known
		for name := range data {
			if ref.Kind == "Secret" {
				// In any other object, nothing would keep the value from being shown.
				delete(variables, name)
				complete = false
			}
		}
	}
	if variables = labels.Merge(variables, post.Substitute); len(variables) == 0 && complete {
		return nil, true
	}
	return func(text []byte) ([]byte, error) {
		if strings.Contains(string(text), "kustomize.toolkit.fluxcd.io/substitute: disabled") {
			return text, nil
		}
		filled, err := envsubst.Eval(string(text), func(name string) (string, bool) {
			if value, known := variables[name]; known || complete {
				return strings.ReplaceAll(value, "\n", ""), true
			}
			return "${" + name + "}", true
		})
		return []byte(filled), err
	}, complete
}

// omitUnfilledPolicies leaves out Karmada's objects that a variable of unknown value decides anything in.
func omitUnfilledPolicies(s *source) {
	s.Documents = slices.DeleteFunc(s.Documents, func(d *files.Document) bool {
		for _, p := range d.Placeholders() {
			if d.Subject().Steers && strings.HasPrefix(p.Text, "${") && !strings.Contains(p.Field, ".overriders.") {
				o := d.Omission(p.Field)
				o.Message = fmt.Sprintf("%s needs %s, which Flux may take from a Secret, or from a ConfigMap that the repository lacks.", o.At.File, p.Text)
				o.Remedy = "Set the variable under postBuild.substitute, or in a ConfigMap in the repository."
				s.Omitted = append(s.Omitted, o)
				return true
			}
		}
		return false
	})
}
