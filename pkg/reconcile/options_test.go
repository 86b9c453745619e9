package reconcile

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

func TestBadFlagsAreNamed(t *testing.T) {
	g := NewWithT(t)
	for want, flags := range map[string][]string{
		`--reconcile: "on"`:             {"--reconcile=on"},
		`--reconcile-jobs: "tidy"`:      {"--reconcile-jobs=works,tidy"},
		`--events: "all"`:               {"--events=all"},
		`--reconcile-namespaces: "a-*"`: {"--reconcile-namespaces=a-*"},
		"--cleanup-grace-period":        {"--cleanup-grace-period=-1s"},
		"--reconcile-workers":           {"--reconcile-workers=0"},
		"--reconcile-qps":               {"--reconcile-qps=NaN"},
		"needs orphans":                 {"--delete-orphan-works", "--reconcile-jobs=works"},
		"limit assist only":             {"--reconcile=full", "--reconcile-jobs=works"},
	} {
		g.Expect(parse(flags...)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestAllows(t *testing.T) {
	g := NewWithT(t)
	writes := map[string]plan.Write{
		"held": {By: plan.Nobody}, "stock": {By: plan.Karmada},
		"works":   {By: plan.Assist, Job: prism.JobWorks},
		"claims":  {By: plan.KarmadaOrAssist, Job: prism.JobClaims},
		"orphans": {By: plan.Assist, Job: prism.JobOrphans},
	}
	for _, test := range []struct{ flags, want []string }{
		{flags: []string{"--delete-orphan-works"}},
		{[]string{"--reconcile=assist"}, []string{"works", "claims"}},
		{[]string{"--reconcile=assist", "--reconcile-jobs=claims", "--reconcile-namespaces=ns"}, []string{"claims"}},
		{flags: []string{"--reconcile=assist", "--reconcile-jobs="}},
		{flags: []string{"--reconcile=assist", "--reconcile-namespaces=other"}},
		{[]string{"--reconcile=full"}, []string{"stock", "works", "claims"}},
		{[]string{"--reconcile=full", "--delete-orphan-works"}, []string{"stock", "works", "claims", "orphans"}},
	} {
		options, err := parse(test.flags...)
		g.Expect(err).NotTo(HaveOccurred())
		var allowed []string
		for name, w := range writes {
			if options.Mode.Allows(&w, model.Key{Namespace: "ns"}) {
				allowed = append(allowed, name)
			}
		}
		g.Expect(allowed).To(ConsistOf(test.want), "%v", test.flags)
	}
}
