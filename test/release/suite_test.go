package release

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAStoredSuiteStillPassesAndComparesItsGoldenFiles(t *testing.T) {
	eachFixture(t, "suite/prism-test.yaml", func(t *testing.T, releaseDir string, _ []byte) {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(os.CopyFS(dir, os.DirFS(releaseDir))).To(Succeed())
		expectExit := func(code int) {
			t.Helper()
			outcome, err := today(g).Run(t.Context(), dir, "kubectl-prism test suite")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(outcome.ExitCode).To(Equal(code), "%s%s", outcome.Stdout, outcome.Stderr)
		}
		expectExit(0)

		goldens, err := filepath.Glob(filepath.Join(dir, "suite", "*.golden"))
		g.Expect(goldens, err).NotTo(BeEmpty())
		g.Expect(os.WriteFile(goldens[0], []byte("other\n"), 0o600)).To(Succeed())
		expectExit(1)
	})
}
