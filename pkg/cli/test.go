package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/suite"
	"github.com/karmada-prism/prism/pkg/redact"
)

func newTest(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Check that files still do what prism-test.yaml expects",
		Long: `Run every prism-test.yaml in the given folders, by default the current one.
It needs no server.
Exits 1 if an expectation is not met or Prism could not tell, and 2 if a test cannot be run.`,
		Example: `  kubectl prism test
  kubectl prism test overlays/prod --update`,
	}
	gate := addGate(command)
	update := command.Flags().Bool("update", false, "Write the golden files, and do not compare them.")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		return s.runSuites(command.Context(), args, *update, gate)
	}
	return command
}

func (s *session) runSuites(ctx context.Context, paths []string, update bool, gate *gate) error {
	suites, err := suite.Find(paths)
	if err != nil {
		return err
	}
	var broken []error
	counts := map[prism.Verdict]int{}
	var gaps []prism.Gap
	for _, path := range suites {
		tests, err := suite.Read(path)
		if err != nil {
			broken = append(broken, err)
			continue
		}
		for i := range tests {
			run := &testRun{source: &source{session: s}, test: &tests[i], folder: filepath.Dir(path), update: update}
			if err := run.run(ctx); err != nil {
				broken = append(broken, fmt.Errorf("%s: %s: %w", path, run.test.Name, err))
				continue
			}
			s.out.TestResult(path+": "+run.test.Name, run.failures, verdict.Merge(run.gaps))
			counts[verdict.Of(len(run.failures) > 0, run.gaps)]++
			gaps = append(gaps, run.gaps...)
		}
	}
	if len(broken) > 0 {
		return errors.Join(broken...)
	}
	totals := fmt.Sprintf("%d passed, %d failed", counts[prism.VerdictPass], counts[prism.VerdictFail])
	if unknown := counts[prism.VerdictUnknown]; unknown > 0 {
		totals += fmt.Sprintf(", %d could not be told", unknown)
	}
	s.out.Say(totals + ".")
	return gate.exit(verdict.Of(counts[prism.VerdictFail] > 0, gaps))
}

// testRun is one test as it runs.
type testRun struct {
	*source
	test   *suite.Test
	folder string
	update bool

	answers  connect.Backend
	failures []string
	gaps     []prism.Gap
}

func (r *testRun) failf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *testRun) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := r.readInput(ctx); err != nil {
		return err
	}
	for _, expectation := range r.test.Expect {
		if err := r.expect(ctx, expectation); err != nil {
			r.failf("%s: %v", expectation.Object, err)
		}
	}
	for _, loss := range r.test.Survives {
		if err := r.survive(ctx, loss); err != nil {
			r.failf("survives: %v", err)
		}
	}
	return errors.Join(r.checkFindings(ctx), r.compareGolden(ctx))
}

func (r *testRun) readInput(ctx context.Context) error {
	r.offline, r.exclude, r.settings = true, r.test.Exclude, connect.NewSettings()
	for name, value := range r.test.Settings {
		if err := r.settings.Flags.Set(name, value); err != nil {
			return fmt.Errorf("settings: %w", err)
		}
	}
	within := func(paths []string) (joined []string) {
		for _, path := range paths {
			joined = append(joined, filepath.Join(r.folder, path))
		}
		return joined
	}
	read := r.read(within(r.test.Files), within(r.test.Kustomize))
	var err error
	r.answers, err = r.load(ctx, read, reading{}, cmp.Or(r.test.Namespace, metav1.NamespaceDefault))
	if err != nil {
		return err
	}
	return r.files.Uncheckable()
}

func (r *testRun) checkFindings(ctx context.Context) error {
	if r.test.FailOn == "" {
		return nil
	}
	failOn := failOnRanks[r.test.FailOn]
	report, err := r.check(ctx, r.answers, connect.Filter{}, failOn)
	if err != nil {
		return err
	}
	r.gaps = append(r.gaps, report.Gaps...)
	for _, f := range report.Findings {
		if f.Severity.Rank() >= failOn {
			r.failf("%s %s at %s: %s", f.Severity, f.Reason, f.Position, f.Message)
		}
	}
	return nil
}

func (r *testRun) compareGolden(ctx context.Context) error {
	if r.test.Golden == "" {
		return nil
	}
	asking, ofLists := connect.CollectGaps(ctx)
	all, err := r.answers.Bindings(asking, connect.Filter{})
	if err != nil {
		return err
	}
	r.gaps = append(r.gaps, verdict.OnOutcomes(ofLists(), all)...)
	var rendered strings.Builder
	capture := *r.session
	capture.out = &display.Printer{Out: &rendered}
	renderer := &render{source: &source{session: &capture, offline: true}, output: &format{}, labels: new(string)}
	views, err := renderer.views(ctx, r.answers, "", nil)
	if err != nil {
		return err
	}
	renderings, err := renderer.fetch(ctx, r.answers, views)
	if err != nil {
		return err
	}
	if len(renderings) == 0 {
		return errors.New("nothing goes to any cluster, so a golden file would hold nothing")
	}
	for i := range renderings {
		renderings[i].Manifest = &runtime.RawExtension{Raw: redact.WithoutMaskedLabel(renderings[i].Manifest.Raw)}
	}
	renderer.print(renderings)

	// The root keeps a link in a pull request from sending the write elsewhere.
	root, err := os.OpenRoot(r.folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if r.update {
		if err := root.MkdirAll(filepath.Dir(r.test.Golden), 0o750); err != nil {
			return err
		}
		return root.WriteFile(r.test.Golden, []byte(rendered.String()), 0o600)
	}
	golden, err := root.ReadFile(r.test.Golden)
	if errors.Is(err, fs.ErrNotExist) {
		r.failf("%s does not exist; write it with --update", r.test.Golden)
		return nil
	}
	if err != nil {
		return err
	}
	// Git may have checked it out with Windows line ends.
	difference, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
		A: difflib.SplitLines(strings.ReplaceAll(string(golden), "\r\n", "\n")), B: difflib.SplitLines(rendered.String()), Context: 3,
	})
	if difference != "" {
		r.failf("the manifests differ from %s; if that is meant, run with --update\n%s", r.test.Golden, difference)
	}
	return err
}
