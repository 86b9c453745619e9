package finding

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Object is anything that a finding can name.
type Object interface{ Reference() prism.ObjectReference }

// Facts are a finding that has no message yet.
type Facts struct {
	reason  Reason
	details prism.FindingDetails
}

// On starts a finding about the object at fault.
func (r Reason) On(object Object) Facts {
	return Facts{reason: r, details: prism.FindingDetails{Object: object.Reference()}}
}

// With adds another object that is concerned.
func (f Facts) With(other Object) Facts {
	f.details.Related = append(slices.Clip(f.details.Related), other.Reference())
	return f
}

// In adds clusters that are concerned.
func (f Facts) In(clusters ...string) Facts {
	f.details.Clusters = slices.Concat(f.details.Clusters, clusters)
	slices.Sort(f.details.Clusters)
	return f
}

// At names the field at fault, as a path such as spec.resourceSelectors[0].
func (f Facts) At(format string, args ...any) Facts {
	f.details.Field = fmt.Sprintf(format, args...)
	return f
}

// Says finishes the finding. Besides fmt's verbs, format may have {object},
// {field}, {clusters}, and {related} and {related2} for the other objects.
func (f Facts) Says(format string, args ...any) prism.Finding {
	d := f.details
	values := []string{
		"{object}", name(d.Object), "{field}", strings.TrimPrefix(d.Field, "spec."), "{clusters}", words.Some(d.Clusters),
	}
	for i, placeholder := range []string{"{related}", "{related2}"}[:min(2, len(d.Related))] {
		values = append(values, placeholder, name(d.Related[i]))
	}
	for i := range values {
		values[i] = strings.ReplaceAll(values[i], "%", "%%")
	}
	message := fmt.Sprintf(strings.NewReplacer(values...).Replace(format), args...)
	return prism.Finding{Reason: f.reason.Code, Severity: f.reason.Severity, Message: message, Details: &d}
}

func name(object prism.ObjectReference) string { return model.KeyFor(object).String() }

// ID is equal for two findings that report the same fault, even if its wording
// or the clusters that it reaches have changed.
func ID(f prism.Finding) string {
	if f.Details == nil {
		return f.Reason
	}
	parts := []string{f.Reason, name(f.Details.Object), f.Details.Field}
	for _, other := range f.Details.Related {
		parts = append(parts, name(other))
	}
	return strings.Join(parts, "|")
}

// ReasonOf returns the reason of the findings that have an ID.
func ReasonOf(id string) string {
	reason, _, _ := strings.Cut(id, "|")
	return reason
}

// List collects findings.
type List []prism.Finding

// Sorted returns the findings worst first, and otherwise in their order. Of
// several that say the same, one is left.
func (l List) Sorted() []prism.Finding {
	var sorted []prism.Finding
	for _, f := range l {
		same := func(other prism.Finding) bool { return other.Reason == f.Reason && other.Message == f.Message }
		if !slices.ContainsFunc(sorted, same) {
			sorted = append(sorted, f)
		}
	}
	slices.SortStableFunc(sorted, func(a, b prism.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return sorted
}

// ByCluster makes one finding of those that differ only in their cluster.
type ByCluster struct{ groups []group }

type group struct {
	key string
	statement
	clusters []string
}

type statement struct {
	facts  Facts
	format string
	args   []any
}

// Add notes a finding in one cluster. The arguments are those of Facts.Says.
func (b *ByCluster) Add(cluster string, facts Facts, format string, args ...any) {
	// Most clusters say the same, and wording it is the costly part.
	said, i := statement{facts, format, args}, len(b.groups)-1
	if i < 0 || !reflect.DeepEqual(&b.groups[i].statement, &said) {
		anywhere := facts.Says(format, args...)
		key := ID(anywhere) + anywhere.Message
		if i = slices.IndexFunc(b.groups, func(g group) bool { return g.key == key }); i < 0 {
			i, b.groups = len(b.groups), append(b.groups, group{key: key, statement: said})
		}
	}
	b.groups[i].clusters = append(b.groups[i].clusters, cluster)
}

// List returns the findings in the order in which they were first added.
func (b *ByCluster) List() List {
	var list List
	for _, g := range b.groups {
		list = append(list, g.facts.In(g.clusters...).Says(g.format, g.args...))
	}
	return list
}
