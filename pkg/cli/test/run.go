package test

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/check"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/render"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
)

// testRun is one test as it runs.
type testRun struct {
	*session.Source
	test   *Test
	folder string
	update bool

	answers  *connect.Client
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
	r.Offline, r.Flags = true, connect.NewFlags()
	for name, value := range r.test.Settings {
		if err := r.Flags.Set(name, value); err != nil {
			return fmt.Errorf("settings: %w", err)
		}
	}
	read := r.test.Read(ctx, r.folder)
	r.Tell(read)
	var err error
	r.answers, err = r.Load(ctx, read, files.Reading{}, cmp.Or(r.test.Namespace, metav1.NamespaceDefault))
	if err != nil {
		return err
	}
	return r.Files.Uncheckable()
}

func (r *testRun) checkFindings(ctx context.Context) error {
	if r.test.FailOn == "" {
		return nil
	}
	failOn := check.FailOnRanks[r.test.FailOn]
	report, err := check.Check(ctx, r.answers, &r.Files, connect.Filter{}, failOn)
	if err != nil {
		return err
	}
	r.gaps = append(r.gaps, report.Gaps...)
	for _, f := range report.Findings {
		if f.Severity.Rank() >= failOn {
			r.failf("%s %s at %s: %s", f.Severity, f.Reason, f.Source, f.Message)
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
	rendered, err := render.All(ctx, r.Source, r.answers)
	if err != nil {
		return err
	}
	if rendered == "" {
		return errors.New("nothing goes to any cluster, so a golden file would hold nothing")
	}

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
		return root.WriteFile(r.test.Golden, []byte(rendered), 0o600)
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
		A: difflib.SplitLines(strings.ReplaceAll(string(golden), "\r\n", "\n")), B: difflib.SplitLines(rendered), Context: 3,
	})
	if difference != "" {
		r.failf("the manifests differ from %s; if that is meant, run with --update\n%s", r.test.Golden, difference)
	}
	return err
}

// survive notes each scenario of a drill that does not pass.
func (r *testRun) survive(ctx context.Context, loss Loss) error {
	status, err := r.answers.Drill(ctx, prism.DrillSpec{Clusters: loss.Clusters, Selector: loss.Selector, Each: loss.Each})
	if err != nil {
		return err
	}
	r.gaps = append(r.gaps, status.Gaps...)
	for _, scenario := range status.Scenarios {
		if outcome := scenario.Outcome(loss.WithEviction); !outcome.Survives {
			r.failf("it does not survive the loss of %s: %s", strings.Join(scenario.Lost, ", "), outcome.Summary)
		}
	}
	return nil
}
