package cli_test

import (
	"encoding/xml"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// inFaultyRepository has a warning at line 10 of "a b,c.yaml", whose message quotes text that means something to CI.
func inFaultyRepository(t *testing.T) {
	t.Chdir(t.TempDir())
	text := cluster + policy("p", `placement: {clusterAffinity: {clusterNames: [paris, "]]>::error %0A[a](b)&"]}}
  `+selecting("v1", "Secret")) + secret
	NewWithT(t).Expect(os.WriteFile("a b,c.yaml", []byte(text), 0o600)).To(Succeed())
}

func TestSARIFFitsItsSchema(t *testing.T) {
	g := NewWithT(t)
	inFaultyRepository(t)
	report, err := sarif.FromString(run(t, "", "check --offline -f . -o sarif").Out)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report.Validate()).To(Succeed())
	g.Expect(report.Runs[0].Results).To(ConsistOf(And(
		HaveField("RuleID", HaveValue(Equal("ClusterUnknown"))), HaveField("Message.Text", HaveValue(ContainSubstring(`\[a\](b)`))),
		HaveField("Locations", ConsistOf(And(
			HaveField("PhysicalLocation.ArtifactLocation.URI", HaveValue(Equal("a%20b,c.yaml"))),
			HaveField("PhysicalLocation.Region.StartLine", HaveValue(Equal(10)))))))))
}

func TestJUnitFailsWhatTheCheckFails(t *testing.T) {
	g := NewWithT(t)
	inFaultyRepository(t)
	for failOn, failures := range map[string]int{"error": 0, "warning": 1} {
		var report struct {
			Suite struct {
				Failures int `xml:"failures,attr"`
				Failed   []struct {
					Message string `xml:"message,attr"`
				} `xml:"testcase>failure"`
			} `xml:"testsuite"`
		}
		result := run(t, "", "check --offline -f . -o junit --fail-on "+failOn)
		g.Expect(xml.Unmarshal([]byte(result.Out), &report)).To(Succeed())
		g.Expect([]int{result.Code, report.Suite.Failures, len(report.Suite.Failed)}).To(HaveEach(failures))
		for _, failure := range report.Suite.Failed {
			g.Expect(failure.Message).To(ContainSubstring("]]>::error %0A[a](b)&"))
		}
	}
}

func TestReportsOnPipedInputHaveFilesAndDistinctCases(t *testing.T) {
	g := NewWithT(t)
	input := cluster + secret + policy("p", "placement: {clusterAffinity: {clusterNames: [paris, nowhere], exclude: [neither]}}\n  "+selecting("v1", "Secret"))
	report, err := sarif.FromString(run(t, input, "check --offline -f - -o sarif").Out)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report.Validate()).To(Succeed())
	g.Expect(report.Runs[0].Results).To(HaveEach(HaveField("Locations", ConsistOf(
		HaveField("PhysicalLocation.ArtifactLocation.URI", HaveValue(Equal("PropagationPolicy/default/p")))))))
	g.Expect(run(t, input, "check --offline -f - -o junit")).To(exits(0, `name="ClusterUnknown"`, `name="ClusterUnknown (2)"`))
}

func TestGitHubAnnotationsCarryNoCommandOfTheUsers(t *testing.T) {
	g := NewWithT(t)
	inFaultyRepository(t)
	g.Expect(run(t, "", "check --offline -f . -o github")).To(exits(0, "::warning title=", ",file=a b%2Cc.yaml,line=10::", "%250A"))
	g.Expect(os.WriteFile("broken.yaml", []byte(policy("q", "placment: {}")), 0o600)).To(Succeed())
	g.Expect(run(t, "", "check --offline -f . -o github")).To(exits(2, "::error title=InvalidInput", "file=broken.yaml"))
}
