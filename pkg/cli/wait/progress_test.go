package wait

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/model"
)

func waitStatus() Status {
	return Status{Items: []Item{
		{
			Key: model.Key{Kind: "Job", Name: "a"}, Standing: Reached,
			Summary: "applied", Unchecked: true,
		},
		{
			Key: model.Key{Kind: "Pod", Name: "b"}, Summary: "Unhealthy",
			Lacks: []Lack{{Cluster: "paris", Summary: "0/2\x1b[2J ready", Cause: "It crashes."}},
		},
		{Key: model.Key{Kind: "Pod", Name: "c"}, Standing: Reached, Summary: "healthy"},
	}}
}

func TestProgressInALogTellsEachChangeOnce(t *testing.T) {
	var out strings.Builder
	progress, status := newProgress(&display.Printer{Out: &out}, Healthy), waitStatus()
	progress.Update(status, 0)
	progress.Update(status, time.Second)
	status.Items[1] = Item{Key: status.Items[1].Key, Standing: Reached, Summary: "healthy"}
	progress.Update(status, 2*time.Second)
	progress.Finish(status, 3*time.Second, false)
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
	progress := newProgress(&display.Printer{Out: &out}, Healthy)
	progress.size = func() (int, int) { return 20, 4 }
	progress.Update(waitStatus(), 0)
	progress.Finish(waitStatus(), time.Minute, true)
	const drawn, erased = "Waiting for 0s: 1 …\n… Pod b  Unhealthy…\nand 2 more\n", "\x1b[3A\x1b[J"
	NewWithT(t).Expect(out.String()).To(Equal(drawn + erased + `✗ Pod b  Unhealthy
└─ paris  0/2\x1b[2J ready
     It crashes.
Timed out after 1m0s: 1 of 3 objects healthy, and 1 applied but Unchecked.
`))
}
