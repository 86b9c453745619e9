package advice

import (
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/store"
)

// onKinds returns the advice that only some kinds get, by what Karmada does with them.
func onKinds(r *store.Reader, in Input) finding.List {
	return autoscalers(r, in)
}
