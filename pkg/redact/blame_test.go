package redact_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/redact"
)

func TestBlameTellsOnlyOfOverridesThatTheCallerMayGet(t *testing.T) {
	g := NewWithT(t)
	own := prism.PolicyReference{Kind: "OverridePolicy", Namespace: "home", Name: "own"}
	hidden := prism.PolicyReference{Kind: "ClusterOverridePolicy", Name: "hidden"}
	rules := []prism.RuleBlame{
		{Policy: own, Written: []string{"/data/a"}, Removed: []string{"/data/b"}},
		{Policy: hidden, Written: []string{"/data/c"}, Removed: []string{"/data/d"}},
		{Policy: own, Rule: 1, Written: []string{"/data/e"}, Removed: []string{"/data/added-by-hidden"}},
	}
	g.Expect(redact.Viewer{May: tenant}.Blame(rules)).To(Equal([]prism.RuleBlame{
		{Policy: own, Written: []string{"/data/a"}, Removed: []string{"/data/b"}},
		{Policy: hidden, Withheld: true},
		{Policy: own, Rule: 1, Written: []string{"/data/e"}},
	}))
	g.Expect(redact.Viewer{}.Blame(rules)).To(Equal(rules))
}
