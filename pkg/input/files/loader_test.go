package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/input/files"
)

func inFolder(t *testing.T, contents map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	g := NewWithT(t)
	for path, text := range contents {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
}

func TestFolderSkipsWhatIsNotAnObject(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{
		"app/a.YML": first, "app/sub/b.json": secondJSON, "app/README.md": "# Hello", "app/.github/ci.yaml": "\t:",
		"app/kustomization.yaml": "resources: [a.YML]", "app/values.yaml": "replicas: 2", "app/patch.yaml": "- {op: remove, path: /a}",
	})
	g.Expect(os.Symlink("..", "app/sub/loop")).To(Succeed())
	read := files.Loader{}.Load([]string{"app", "app/a.YML"}, nil)
	g.Expect(read.Errs).To(BeEmpty())
	g.Expect(read.Documents).To(HaveExactElements(HaveField("Position()", "app/a.YML:1"), HaveField("Position()", "app/sub/b.json:1")))
	g.Expect(read.Notes.Lines()).To(ConsistOf(HaveSuffix("use --repo or -k: app"), HaveSuffix("not a manifest: app/patch.yaml, app/values.yaml")))
}

func TestKustomizeAndStandardInput(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{"app/a.yaml": first, "app/kustomization.yaml": "namespace: shop\nresources: [a.yaml]"})
	read := files.Loader{Stdin: strings.NewReader(second)}.Load([]string{"-"}, []string{"app"})
	g.Expect(read.Errs).To(BeEmpty())
	g.Expect(read.Documents).To(HaveExactElements(HaveField("Position()", "<stdin>:1"), HaveField("GetNamespace()", "shop")))
}

func TestErrorsOfAllPathsAreReportedTogether(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{"values.yaml": "replicas: 2", "huge.yaml": ""})
	g.Expect(os.Truncate("huge.yaml", files.MaxBytes+1)).To(Succeed())
	read := files.Loader{}.Load([]string{"absent.yaml", "huge.yaml", "values.yaml"}, []string{"nowhere"})
	g.Expect(read.Err()).To(MatchError(`absent.yaml: no such file or directory
huge.yaml: larger than the limit of 64 MiB for one file
nowhere: no such file or directory
values.yaml:1: not a Kubernetes object: it has no kind`))
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	read := files.Loader{Stdin: endless{}}.Load([]string{"-"}, nil)
	NewWithT(t).Expect(read.Err()).To(MatchError("<stdin>: larger than the limit of 64 MiB for one file"))
}

func TestShallowSaysWhatItLeavesOut(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{"app/a.yaml": first, "app/sub/b.yaml": second})
	read := files.Loader{Shallow: true}.Load([]string{"app"}, nil)
	g.Expect(read.Documents).To(HaveLen(1))
	g.Expect(read.Warnings()).To(ConsistOf("skipped subfolders; to read them, pass -R: app/sub"))
}
