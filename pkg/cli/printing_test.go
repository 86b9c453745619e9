package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/check"
	"github.com/karmada-prism/prism/pkg/cli/diff"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/doctor"
	"github.com/karmada-prism/prism/pkg/cli/drill"
	"github.com/karmada-prism/prism/pkg/cli/explain"
	"github.com/karmada-prism/prism/pkg/cli/history"
	"github.com/karmada-prism/prism/pkg/cli/render"
)

const unruly = "a\x1b[2J\a\r\x7f\u0085\u009b\u202e\u2028\nFORGED `b` <img> @all"

func printed(p display.Printer, write func(*display.Printer)) string {
	var out strings.Builder
	p.Out = &out
	write(&p)
	if p.Err() != nil {
		panic(p.Err())
	}
	return out.String()
}

func manifest(fields map[string]any) *runtime.RawExtension {
	data, err := json.Marshal(fields)
	if err != nil {
		panic(err)
	}
	return &runtime.RawExtension{Raw: data}
}

func TestEveryFieldStaysText(t *testing.T) {
	var (
		binding prism.EffectiveBinding
		match   prism.PolicyMatch
		status  prism.PropagationPreviewStatus
		report  check.Report
		cluster prism.EffectiveCluster
		losses  prism.DrillStatus
		checks  []doctor.Check
		changes = make([]prism.PropagationChange, 1)
	)
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2).Funcs(
		func(s *string, _ randfill.Continue) { *s = unruly },
		func(err *error, _ randfill.Continue) { *err = errors.New(unruly) },
		func(r *runtime.RawExtension, c randfill.Continue) {
			*r = *manifest(map[string]any{unruly: unruly, "n": c.Int()})
		},
	)
	for _, value := range []any{&binding.Spec, &binding.Status, &match.Spec, &match.Status, &status, &report,
		&cluster.Status, &losses, &checks, &changes[0].Status} {
		filler.Fill(value)
	}
	status.Summary.Affected, status.Summary.FindingsFixed, status.Summary.FindingsIntroduced = 1, 1, 1
	for name, write := range map[string]func(*display.Printer){
		"binding":  func(p *display.Printer) { explain.Print(p, &binding) },
		"match":    func(p *display.Printer) { explain.Print(p, &match) },
		"preview":  func(p *display.Printer) { diff.Print(p, &status, true) },
		"markdown": func(p *display.Printer) { diff.PrintMarkdown(p, &status, true) },
		"report":   func(p *display.Printer) { check.Print(p, &report) },
		"sarif":    func(p *display.Printer) { check.PrintSARIF(p, &report, "v1") },
		"junit":    func(p *display.Printer) { check.PrintJUnit(p, &report, 0, true) },
		"github":   func(p *display.Printer) { check.PrintGitHub(p, &report) },
		"cluster":  func(p *display.Printer) { explain.Print(p, &cluster) },
		"drill":    func(p *display.Printer) { drill.Print(p, &losses, true) },
		"doctor":   func(p *display.Printer) { doctor.Print(p, checks) },
		"history":  func(p *display.Printer) { history.Print(p, changes) },
		"json":     func(p *display.Printer) { p.JSON(&report) },
		"yaml":     func(p *display.Printer) { p.Document(unruly, &report) },
		"comment":  func(p *display.Printer) { p.CommentedDocument("x", &report) },
		"blame": func(p *display.Printer) {
			rules := []prism.RuleBlame{{Written: []string{"/a"}, Removed: []string{unruly}}}
			source := func(prism.RuleBlame) string { return unruly }
			p.YAML(render.Blamed{Manifest: map[string]string{"a": unruly}, Rules: rules, Source: source})
		},
		"errors": func(p *display.Printer) { p.Warn(unruly); p.Fail(errors.New(unruly)) },
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			text := printed(display.Printer{}, write)
			g.Expect(text).To(ContainSubstring("FORGED"))
			g.Expect(text).NotTo(MatchRegexp(`(?m)^FORGED`))
			g.Expect(strings.IndexFunc(text, func(r rune) bool {
				return r != '\n' && unicode.IsControl(r) || r == '\u202e' || r == '\u2028'
			})).To(Equal(-1))
		})
	}
}

func TestEscapedDataReadsBackUnchanged(t *testing.T) {
	g := NewWithT(t)
	value := map[string]string{unruly: unruly, "bidi": "a\u202eb", "lines": "a\n\tb\u2066\n", "word": "on", "number": "010", "odd": "\uFFFF😀"}
	var fromJSON, fromYAML map[string]string
	g.Expect(json.Unmarshal([]byte(printed(display.Printer{}, func(p *display.Printer) { p.JSON(value) })), &fromJSON)).To(Succeed())
	g.Expect(yaml.Unmarshal([]byte(printed(display.Printer{}, func(p *display.Printer) { p.YAML(value) })), &fromYAML)).To(Succeed())
	g.Expect(fromJSON).To(Equal(value))
	g.Expect(fromYAML).To(Equal(value))
}

var web = prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}

func TestTreeWrapsUnderItsBranches(t *testing.T) {
	g := NewWithT(t)
	policy := prism.PolicyReference{Kind: "OverridePolicy", Namespace: "shop", Name: "eu"}
	view := &prism.EffectiveBinding{Spec: prism.EffectiveBindingSpec{Resource: web}, Status: prism.EffectiveBindingStatus{
		State: prism.StateFailed,
		Clusters: []prism.TargetCluster{{
			Name: "paris", Replicas: ptr.To[int32](1), Work: prism.WorkApplyFailed, Overrides: []prism.AppliedOverride{{Policy: policy, Rule: 2}},
			Message: "The member refused the object because its quota is used up.",
		}},
	}}
	write := func(p *display.Printer) { explain.Print(p, view) }
	g.Expect(printed(display.Printer{Width: 50}, write)).To(Equal(`Deployment shop/web  Failed
├─ Policy
│  └─ none
└─ Clusters
   └─ ! paris  ApplyFailed  1 replica
      │ The member refused the object because its
      │ quota is used up.
      └─ 1. OverridePolicy shop/eu  rule 2
`))
	g.Expect(printed(display.Printer{Colour: true}, write)).To(ContainSubstring("\x1b[31mFailed\x1b[0m"))
}

func changeOf(value string, clusters ...string) prism.ObjectChange {
	change := prism.ObjectChange{Resource: web, Before: &prism.Placement{}, After: &prism.Placement{}}
	for _, cluster := range clusters {
		change.Manifests = append(change.Manifests, prism.ManifestChange{Cluster: cluster, Before: manifest(map[string]any{"a": 1}), After: manifest(map[string]any{"a": value})})
	}
	return change
}

func TestClustersThatChangeAlikeShareADiff(t *testing.T) {
	status := &prism.PropagationPreviewStatus{Summary: prism.PreviewSummary{Affected: 3}, Objects: []prism.ObjectChange{changeOf("x", "paris", "rome")}, Truncated: true}
	NewWithT(t).Expect(printed(display.Printer{},
		func(p *display.Printer) { diff.Print(p, status, true) })).To(HaveSuffix(`
--- paris, rome (before)
+++ paris, rome (after)
@@ -1 +1 @@
-a: 1
+a: x

Only the riskiest 1 of 3 objects are shown; the totals are exact.
`))
}

func TestMarkdownKeepsTextInert(t *testing.T) {
	change := changeOf("a\n````\nb", "paris")
	change.Risks = []prism.Risk{{Message: "<b> [a](b) @all"}}
	status := &prism.PropagationPreviewStatus{Summary: prism.PreviewSummary{Affected: 1}, Objects: []prism.ObjectChange{change}}
	NewWithT(t).Expect(printed(display.Printer{},
		func(p *display.Printer) { diff.PrintMarkdown(p, status, true) })).To(And(
		ContainSubstring(`\<b\> \[a\](b) @&#8203;all`), ContainSubstring("\n`````diff\n"), ContainSubstring("\n`````\n")))
}

func TestMarkdownFitsInAComment(t *testing.T) {
	g := NewWithT(t)
	status := &prism.PropagationPreviewStatus{Summary: prism.PreviewSummary{Affected: 2000}}
	for i := range 2000 {
		change := changeOf(strings.Repeat("x", 500), fmt.Sprint("member", i))
		change.Risks = []prism.Risk{{Message: fmt.Sprint("A risk of its own, ", i)}}
		status.Objects = append(status.Objects, change)
	}
	text := printed(display.Printer{}, func(p *display.Printer) { diff.PrintMarkdown(p, status, true) })
	g.Expect(utf8.RuneCountInString(text)).To(BeNumerically("<", 65536))
	g.Expect(text).To(ContainSubstring("Only the riskiest %d of 2000 objects", strings.Count(text, "#### ")))
}
