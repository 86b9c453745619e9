package plan

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/model"
)

// Order joins the stages' writes, in the order given. A stage may plan a write to
// the binding on top of an earlier one. The two stay apart where the mode may allow
// one and not the other, and otherwise become one request.
func Order(mode Mode, stages ...[]Write) []Write {
	var ordered []Write
	// unborn are the versions of a binding that is yet to be created.
	var unborn []model.Object
	for _, writes := range stages {
		for _, w := range writes {
			if mode.Full() && w.Wait == Settle {
				w.Wait = Now
			}
			if w.Type == CreateBinding {
				unborn = append(unborn, w.New)
			}
			earlier := writeBeneath(ordered, w)
			switch {
			case earlier != nil && sameRequest(mode, earlier, &w):
				earlier.absorb(w)
				if earlier.Type == CreateBinding {
					unborn = append(unborn, w.New)
				}
			case slices.Contains(unborn, w.Old):
				// It is planned again once the binding exists.
				unborn = append(unborn, w.New)
			default:
				ordered = append(ordered, w)
			}
		}
	}
	return ordered
}

// writeBeneath returns the write to a binding that w was planned on top of, if any.
func writeBeneath(ordered []Write, w Write) *Write {
	if _, isBinding := w.Old.(*model.Binding); !isBinding {
		return nil
	}
	for i := range ordered {
		if ordered[i].New == w.Old {
			return &ordered[i]
		}
	}
	return nil
}

func sameRequest(mode Mode, a, b *Write) bool {
	return a.Wait == Now && b.Wait == Now && (mode.Full() || a.By == Karmada && b.By == Karmada)
}

func (w *Write) absorb(later Write) {
	w.New = later.New
	w.Events, w.Evidence = slices.Concat(w.Events, later.Events), slices.Concat(w.Evidence, later.Evidence)
	if w.By == Karmada && later.By != Karmada {
		w.By = Full
	}
}
