package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

func today(g Gomega) Checkout {
	root, err := filepath.Abs("../..")
	g.Expect(err).NotTo(HaveOccurred())
	return Checkout(root)
}

// eachFixture runs a subtest on the content of each matching file, of every release.
func eachFixture(t *testing.T, pattern string, test func(t *testing.T, releaseDir string, content []byte)) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*", pattern))
	NewWithT(t).Expect(paths, err).NotTo(BeEmpty())
	for _, path := range paths {
		name := strings.TrimPrefix(filepath.ToSlash(path), "testdata/")
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(path)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			release, _, _ := strings.Cut(name, "/")
			test(t, filepath.Join("testdata", release), content)
		})
	}
}

func expectStillOffered(t *testing.T, lists Lists, names ...string) {
	for _, name := range names {
		eachFixture(t, "lists/"+name+".txt", func(t *testing.T, _ string, content []byte) {
			for line := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n") {
				if !slices.Contains(lists[name], line) {
					t.Errorf("no longer offered: %s", line)
				}
			}
		})
	}
}

func TestFlagsManifestsAndGoPackagesAreStillOffered(t *testing.T) {
	g := NewWithT(t)
	lists, err := today(g).Lists(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	expectStillOffered(t, lists, "flags", "manifests", "go")
}

func TestFieldsRoutesAndMetricsAreStillServed(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a control plane")
	}
	g := NewWithT(t)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Members: 1, NoFsync: true})
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { plane.Stop(t.Failed()) }()
	server := &Server{Plane: plane}
	g.Expect(server.Start(t.Context())).To(Succeed())
	lists, err := server.Lists(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	expectStillOffered(t, lists, "fields", "routes", "metrics")
}

// Most of these commands read the release's snapshot, and with it the labels and annotations on its bindings.
func TestCommandsStillGiveTheirOutputAndExitCode(t *testing.T) {
	eachFixture(t, "commands/*.json", func(t *testing.T, dir string, content []byte) {
		g := NewWithT(t)
		var recorded Outcome
		g.Expect(json.Unmarshal(content, &recorded)).To(Succeed())
		now, err := today(g).Run(t.Context(), dir, recorded.Command)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(now.ExitCode).To(Equal(recorded.ExitCode), "%s\n%s", now.Command, now.Stderr)
		if recorded.Output != nil {
			g.Expect(lost("", withoutRetired(recorded.Output), now.Output)).To(BeEmpty(), now.Command)
		}
	})
}

// withoutRetired takes out of a check's output the finding that is no longer given: NamespaceSynced was said of every
// Namespace that no policy selects, and now only of one that a policy nearly selects.
func withoutRetired(output any) any {
	report, _ := output.(map[string]any)
	if findings, isCheck := report["findings"].([]any); isCheck {
		report["findings"] = slices.DeleteFunc(findings, func(f any) bool {
			return f.(map[string]any)["reason"] == "NamespaceSynced"
		})
	}
	return output
}
