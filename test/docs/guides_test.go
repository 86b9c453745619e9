//go:build guides

package docs_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// example is a command of a console block, and the lines that the page shows of its output.
type example struct {
	command string
	shown   []string
}

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

func examplesIn(page string) (examples []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			switch last := len(examples) - 1; {
			case strings.HasPrefix(line, "$ "):
				examples = append(examples, example{command: line[2:]})
			case strings.HasPrefix(line, "> "):
				examples[last].command += line[2:]
			default:
				examples[last].shown = append(examples[last].shown, line)
			}
		}
	}
	return examples
}

// pattern matches output that has the shown lines in order. An ellipsis stands for any text, and spaces for any number.
func (e example) pattern() string {
	var lines []string
	for _, line := range e.shown {
		lines = append(lines, strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*"))
	}
	return "(?s)" + strings.ReplaceAll(strings.Join(lines, ".*"), " ", `\s+`)
}

// startDemo returns the line that sets a shell up for it.
func startDemo(t *testing.T) (export string) {
	g, out := NewWithT(t), gbytes.NewBuffer()
	demo := exec.Command(filepath.Join(root, "bin", "demo"))
	demo.Stdout, demo.Stderr = out, out
	g.Expect(demo.Start()).To(Succeed())
	t.Cleanup(func() { g.Expect(errors.Join(demo.Process.Signal(os.Interrupt), demo.Wait())).To(Succeed()) })
	g.Eventually(out, 5*time.Minute).Should(gbytes.Say("Ctrl-C stops|demo:"))
	export = regexp.MustCompile(`export KUBECONFIG=.*`).FindString(string(out.Contents()))
	g.Expect(export).NotTo(BeEmpty(), "%s", out.Contents())
	return export
}

func TestTheCommandsThatThePagesShow(t *testing.T) {
	export, folder := startDemo(t), t.TempDir()
	examples := filepath.Join("artifacts", "examples")
	NewWithT(t).Expect(os.CopyFS(filepath.Join(folder, examples), os.DirFS(filepath.Join(root, examples)))).To(Succeed())
	guides, _ := fs.Glob(os.DirFS(root), "docs/guides/*.md")
	// One guide moves the demo's workloads, so it goes last.
	const last = "docs/guides/drill.md"
	guides = slices.DeleteFunc(guides, func(page string) bool { return page == last })
	for _, page := range slices.Concat([]string{"README.md"}, guides, []string{last}) {
		t.Run(page, func(t *testing.T) {
			g, examples := NewWithT(t), examplesIn(read(t, page))
			g.Expect(examples).NotTo(BeEmpty())
			for _, e := range examples {
				g.Eventually(func(g Gomega) {
					shell := exec.CommandContext(t.Context(), "bash", "-c", export+"\n"+e.command)
					shell.Dir = folder
					out, err := shell.CombinedOutput()
					// A command that shows its output may exit 1, for what it has found.
					if len(e.shown) == 0 || shell.ProcessState.ExitCode() != 1 {
						g.Expect(err).NotTo(HaveOccurred(), "%s", out)
					}
					g.Expect(string(out)).To(MatchRegexp(e.pattern()))
				}, time.Minute, time.Second).Should(Succeed(), e.command)
			}
		})
	}
}
