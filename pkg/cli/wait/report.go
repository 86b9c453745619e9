package wait

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
)

// report is the outcome of a wait, for programs.
type report struct {
	Verdict  prism.Verdict  `json:"verdict"`
	TimedOut bool           `json:"timedOut,omitempty"`
	Obstacle string         `json:"obstacle,omitempty"`
	Objects  []objectReport `json:"objects"`
	Gaps     []prism.Gap    `json:"gaps,omitempty"`
}

type objectReport struct {
	Resource  prism.ObjectReference `json:"resource"`
	Standing  string                `json:"standing"`
	Summary   string                `json:"summary"`
	Lacks     []Lack                `json:"lacks,omitempty"`
	Findings  []prism.Finding       `json:"findings,omitempty"`
	InMembers *inquiry.Answer       `json:"inMembers,omitempty"`
}

var standings = map[Standing]string{
	Failed: "Failed", Behind: "Behind", Unknown: "Unknown", Reached: "Reached", Exempt: "Exempt",
}

func (w *Waiter) report(status Status, timedOut bool) report {
	r := report{
		Verdict: status.Verdict(), TimedOut: timedOut, Obstacle: status.Obstacle, Objects: []objectReport{},
		Gaps: status.Gaps(),
	}
	for _, item := range status.Items {
		resource := item.Key.Reference()
		if served, err := w.objects.Resource(item.Key.GroupKind()); err == nil {
			resource.APIVersion = served.GroupVersion().String()
		}
		r.Objects = append(r.Objects, objectReport{
			resource, standings[item.Standing], item.Summary, item.Lacks, item.Findings, item.InMembers,
		})
	}
	return r
}
