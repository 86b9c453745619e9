package finding_test

import (
	"bytes"
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/report"
)

func TestTheManualListsEveryStateAndFinding(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../../docs/findings.md")
	g.Expect(err).NotTo(HaveOccurred())
	advice, err := os.ReadFile("../../../docs/advice.md")
	g.Expect(err).NotTo(HaveOccurred())
	health, err := os.ReadFile("../../../docs/health.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, healthFindings, _ := bytes.Cut(health, []byte("## Findings"))
	page = append(append(page, advice...), healthFindings...)

	var documented, defined []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|( (?:Error|Warning|Info))?").FindAllSubmatch(page, -1) {
		documented = append(documented, string(row[1])+string(row[2]))
	}
	for _, state := range report.States {
		defined = append(defined, string(state))
	}
	for _, reason := range finding.All {
		defined = append(defined, reason.Code+" "+string(reason.Severity))
	}
	g.Expect(documented).To(ConsistOf(defined))
}
