// Package docs_test keeps the manual true.
package docs_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var update = flag.Bool("update", false, "write the flags and the tables of findings from the code")

const root = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func help(t *testing.T, program string, args ...string) string {
	t.Helper()
	path := filepath.Join(root, "bin", program)
	// Looking at the file also tells Go's test cache that the result depends on it.
	NewWithT(t).Expect(path).To(BeARegularFile(), "run make build first")
	out, err := exec.CommandContext(t.Context(), path, append(args, "--help")...).Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(out)
}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	commandList = regexp.MustCompile(`(?s)\nUsage:\n.*?\n\n(.*?)\nFlags:\n`)
	ownFlags    = regexp.MustCompile(`(?s)\nFlags:\n(.*?)(\n\n|\n$)`)
)

func TestTheFlagsPageIsTheProgramsHelp(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Flags\n\nThis page is the programs' own help. `go test ./test/docs -update` writes it.\n")
	section := func(title, text string) {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n```\n", title, strings.Trim(text, "\n"))
	}
	var describe func(path ...string)
	describe = func(path ...string) {
		text := help(t, "kubectl-prism", path...)
		section(strings.Join(append([]string{"kubectl prism"}, path...), " "), ownFlags.FindStringSubmatch(text)[1])
		for _, command := range commandLine.FindAllStringSubmatch(commandList.FindString(text), -1) {
			if name := command[1]; name != "help" && name != "completion" {
				describe(append(slices.Clip(path), name)...)
			}
		}
	}
	describe()
	section("karmada-prism", help(t, "karmada-prism"))
	g := NewWithT(t)
	if *update {
		g.Expect(os.WriteFile(filepath.Join(root, "docs", "flags.md"), []byte(page.String()), 0o600)).To(Succeed())
	}
	g.Expect(read(t, "docs/flags.md")).To(BeComparableTo(page.String()), "run go test ./test/docs -update")
}
