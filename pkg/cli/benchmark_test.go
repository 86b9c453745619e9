package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/karmada-prism/prism/pkg/cli"
)

// BenchmarkCheckRepo checks 5,000 files in 20 environments: ten overlays, five charts and five plain folders. A fifth of
// the files are policies, and the others Deployments.
func BenchmarkCheckRepo(b *testing.B) {
	g, root := NewWithT(b), b.TempDir()
	write := func(path, text string) {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(root, path), []byte(text), 0o600)).To(Succeed())
	}
	write("clusters.yaml", osloAndRome)
	for e := range 20 {
		top := fmt.Sprintf("env%d/", e)
		folder := top + []string{"base/", "base/", "templates/", ""}[e%4]
		var names []string
		for i := range 250 {
			team := fmt.Sprint("team", i/5)
			text := strings.Replace(named(fmt.Sprint("app", i), shopApp), "metadata: {name", "metadata: {labels: {team: "+team+"}, name", 1)
			if i%5 == 0 {
				text = policy(team, "{resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {team: "+team+"}}}], placement: {}}")
			}
			names = append(names, fmt.Sprint(i, ".yaml"))
			write(folder+names[i], text)
		}
		if e%4 < 2 {
			write(folder+"kustomization.yaml", "resources: ["+strings.Join(names, ", ")+"]")
			write(top+"overlay/kustomization.yaml", "resources: [../base]\nimages: [{name: app1, newTag: '2'}]")
		} else if e%4 == 2 {
			write(top+"Chart.yaml", chartFile)
		}
	}
	for b.Loop() {
		var out strings.Builder
		g.Expect(cli.Run(b.Context(), []string{"check", "--repo", root}, genericiooptions.IOStreams{Out: &out, ErrOut: io.Discard})).To(BeZero())
		g.Expect(out.String()).To(ContainSubstring("in 4000 objects and 1000 policies"))
	}
}
