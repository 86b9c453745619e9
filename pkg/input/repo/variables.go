package repo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// dataOf returns the entries of a ConfigMap or a Secret. Those of a Secret are hidden, as in any other object nothing
// would keep their values from being shown, and so are encrypted ones.
func (c *chain) dataOf(ref fluxReference, namespace string) (data map[string]string, found, hidden bool) {
	var fields struct{ Data, StringData map[string]string }
	d := c.lookUp(ref.Kind, namespace, ref.Name)
	if d == nil || decode(d.Object, &fields) != nil {
		return nil, false, false
	}
	return labels.Merge(fields.Data, fields.StringData), true, ref.Kind == "Secret" || d.Object["sops"] != nil
}

// variables are those that Flux substitutes in the objects of one Kustomization.
type variables struct {
	values labels.Set
	// hidden names those whose values are not known. With mayHaveMore, any other may be set too.
	hidden      sets.Set[string]
	mayHaveMore bool
	// unknownFrom stands for what sets those, and lacked is set once one of them has been asked for.
	unknownFrom sets.Set[string]
	lacked      bool
}

func (c *chain) variablesOf(f *fluxObject) *variables {
	v := &variables{values: labels.Set{}, hidden: sets.New[string](), unknownFrom: sets.New[string]()}
	for _, ref := range f.PostBuild.SubstituteFrom {
		data, found, hidden := c.dataOf(ref, f.namespace)
		if v.mayHaveMore = v.mayHaveMore || !found && !ref.Optional; hidden || !found {
			v.unknownFrom.Insert(fmt.Sprint(ref, data))
		}
		for name, value := range data {
			if v.values[name] = value; hidden {
				v.hidden.Insert(name)
			} else {
				v.hidden.Delete(name)
			}
		}
	}
	for name, value := range f.PostBuild.Substitute {
		v.values[name] = value
		v.hidden.Delete(name)
	}
	return v
}

var withDefault = regexp.MustCompile(`\$\{\w+[^\w}][^}]*\}`)

// substitute does to the text of an object what Flux does. A variable of unknown value stays as a placeholder.
func (v *variables) substitute(text []byte) ([]byte, error) {
	if len(v.values) == 0 && !v.mayHaveMore || strings.Contains(string(text), "kustomize.toolkit.fluxcd.io/substitute: disabled") {
		return text, nil
	}
	filled, err := envsubst.Eval(string(text), func(name string) (string, bool) {
		if v.hidden.Has(name) || v.mayHaveMore && !v.values.Has(name) {
			// Its default may be what counts.
			v.lacked = true
			v.unknownFrom.Insert(withDefault.FindAllString(string(text), -1)...)
			return "${" + name + "}", true
		}
		return strings.ReplaceAll(v.values[name], "\n", ""), true
	})
	return []byte(filled), err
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
