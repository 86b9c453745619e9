package redact

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

// Series is a choice of values that stand in for withheld ones. The two differ in every place.
type Series uint64

// Values of Series.
const (
	FirstSeries Series = iota
	SecondSeries
)

// Stand-ins are digits, which pass for a name, a label, a quantity, a tag, a port and base64.
var standInShape = regexp.MustCompile(`\b(7[01]\d{10}|4[12]\d{3})\b`)

// MayHoldStandIn reports whether a text has the shape of one in it.
func MayHoldStandIn(text string) bool { return standInShape.MatchString(text) }

// StandIn returns an override that writes to the same places as p, and has none of its values. Whatever
// is computed with it can be shown to a caller who may not get p: it confirms no guess.
func StandIn(p *model.Policy, series Series) *model.Policy {
	name := fnv.New32a()
	name.Write([]byte(p.String()))
	s := standIns{series: series, last: uint64(name.Sum32())}
	copied := *p
	copied.Override = p.Override.DeepCopy()
	s.replace(&copied.Override.Overriders) //nolint:staticcheck // Karmada still honours the deprecated single rule.
	for i := range copied.Override.OverrideRules {
		s.replace(&copied.Override.OverrideRules[i].Overriders)
	}
	return &copied
}

// standIns gives each value another, so that a change from one rule to the next still shows.
type standIns struct {
	series Series
	last   uint64
}

func (s *standIns) text() string {
	s.last++
	return fmt.Sprintf("7%d%010d", s.series, s.last)
}

func (s *standIns) replace(o *policyv1alpha1.Overriders) {
	for i := range o.Plaintext {
		s.replaceJSON(&o.Plaintext[i].Value, splitPointer(o.Plaintext[i].Path))
	}
	for i := range o.ImageOverrider {
		image := &o.ImageOverrider[i]
		if image.Value = s.text(); image.Component == policyv1alpha1.Registry {
			image.Value += ".invalid"
		}
	}
	for _, all := range [][]policyv1alpha1.CommandArgsOverrider{o.CommandOverrider, o.ArgsOverrider} {
		for i := range all {
			// Whether a removal hits anything would tell what it names.
			all[i].Operator = policyv1alpha1.OverriderOpAdd
			for j := range all[i].Value {
				all[i].Value[j] = s.text()
			}
		}
	}
	for _, entries := range slices.Concat(o.LabelsOverrider, o.AnnotationsOverrider) {
		for _, key := range slices.Sorted(maps.Keys(entries.Value)) {
			entries.Value[key] = s.text()
		}
	}
	for _, field := range o.FieldOverrider {
		for i := range field.JSON {
			s.replaceJSON(&field.JSON[i].Value, []string{field.FieldPath})
		}
		for i := range field.YAML {
			s.replaceJSON(&field.YAML[i].Value, []string{field.FieldPath})
		}
	}
}

// replaceJSON keeps the shape of a value that lands at a path. It keeps a name too, as a Work is named after it.
func (s *standIns) replaceJSON(value *apiextensionsv1.JSON, at []string) {
	var decoded any
	if json.Unmarshal(value.Raw, &decoded) != nil {
		value.Raw = nil
		return
	}
	value.Raw, _ = json.Marshal(replaceLeaves(decoded, at, func(path []string, leaf any) any { // It is decoded JSON.
		if slices.ContainsFunc(identityPaths, func(identity []string) bool { return slices.Equal(identity, path) }) {
			return leaf
		}
		switch leaf.(type) {
		case bool:
			return s.series == SecondSeries
		case float64:
			s.last++
			return 41000 + 1000*uint64(s.series) + s.last%1000
		}
		return s.text()
	}))
}
