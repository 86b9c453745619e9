package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/show"
)

const findingsPage = "docs/findings.md"

var findingRows = regexp.MustCompile("(?m)(^\\| `\\w+` \\| (Error|Warning|Info) \\|.*\n)+")

func TestTheTablesOfFindingsAreThoseOfTheCode(t *testing.T) {
	g, rows := NewWithT(t), map[finding.Section]string{}
	for _, r := range finding.All {
		rows[r.Section] += fmt.Sprintf("| `%s` | %s | %s | %s |\n", r.Code, r.Severity, r.Cause, r.Fix)
	}
	page := read(t, findingsPage)
	for section, table := range rows {
		_, rest, found := strings.Cut(page, "\n### "+string(section)+"\n")
		at := findingRows.FindStringIndex(rest)
		g.Expect(found && at != nil).To(BeTrue(), "%s has no table under %q", findingsPage, section)
		page = page[:len(page)-len(rest)+at[0]] + table + rest[at[1]:]
	}
	if *update {
		g.Expect(os.WriteFile(filepath.Join(root, findingsPage), []byte(page), 0o600)).To(Succeed())
	}
	g.Expect(read(t, findingsPage)).To(BeComparableTo(page), "run go test ./test/docs -update")
}

func TestTheManualListsEveryStateInItsOrder(t *testing.T) {
	states, _, _ := strings.Cut(read(t, findingsPage), "\n## Health")
	var listed []prism.State
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)`").FindAllStringSubmatch(states, -1) {
		listed = append(listed, prism.State(row[1]))
	}
	NewWithT(t).Expect(listed).To(Equal(show.States))
}
