package display

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/cli/waiting"
	"github.com/karmada-prism/prism/pkg/model"
)

func waitReport() waiting.Report {
	return waiting.Report{Items: []waiting.Item{
		{
			Key: model.Key{Kind: "Job", Name: "a"}, Standing: waiting.Reached,
			Summary: "applied", Unchecked: true,
		},
		{
			Key: model.Key{Kind: "Pod", Name: "b"}, Summary: "Unhealthy",
			Lacks: []waiting.Lack{{Cluster: "paris", Summary: "0/2\x1b[2J ready", Cause: "It crashes."}},
		},
		{Key: model.Key{Kind: "Pod", Name: "c"}, Standing: waiting.Reached, Summary: "healthy"},
	}}
}

func TestProgressInALogTellsEachChangeOnce(t *testing.T) {
	var out strings.Builder
	progress, report := NewProgress(&Printer{Out: &out}, waiting.Healthy), waitReport()
	progress.Update(report, 0)
	progress.Update(report, time.Second)
	report.Items[1] = waiting.Item{Key: report.Items[1].Key, Standing: waiting.Reached, Summary: "healthy"}
	progress.Update(report, 2*time.Second)
	progress.Finish(report, 3*time.Second, false)
	NewWithT(t).Expect(out.String()).To(Equal(`   0s  Job a  applied
   0s  Pod b  Unhealthy; paris: 0/2\x1b[2J ready
   0s  Pod c  healthy
   2s  Pod b  healthy

~ Job a  applied
✓ Pod b  healthy
✓ Pod c  healthy
Done after 3s: 2 of 3 objects healthy, and 1 applied but Unchecked.
`))
}

func TestProgressOnATerminalFitsAndIsErased(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(&Printer{Out: &out}, waiting.Healthy)
	progress.size = func() (int, int) { return 20, 4 }
	progress.Update(waitReport(), 0)
	progress.Finish(waitReport(), time.Minute, true)
	const drawn, erased = "Waiting for 0s: 1 …\n… Pod b  Unhealthy…\nand 2 more\n", "\x1b[3A\x1b[J"
	NewWithT(t).Expect(out.String()).To(Equal(drawn + erased + `✗ Pod b  Unhealthy
└─ paris  0/2\x1b[2J ready
     It crashes.
Timed out after 1m0s: 1 of 3 objects healthy, and 1 applied but Unchecked.
`))
}
