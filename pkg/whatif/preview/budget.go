package preview

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/memo"
)

// budget ends a preview that has taken in too much content, so that no request can fill the server's memory.
type budget struct {
	limit, spent int
	stop         context.CancelCauseFunc
}

func (b *budget) spend(bytes int) {
	if b.spent += bytes; b.spent > b.limit {
		b.stop(apierrors.NewRequestEntityTooLargeError(fmt.Sprintf(
			"the change reaches more than %d MiB of manifests, which is the most that a preview renders: try a smaller change", b.limit>>20)))
	}
}

// watch charges for each manifest that a copy of the control plane renders anew.
func (b *budget) watch(fork *memo.Views) {
	fork.Subscribe(func(c memo.Change) {
		if c.New == nil || len(c.New.Copies) == 0 {
			return
		}
		paid := map[*render.Variant]bool{nil: true}
		if c.Old != nil {
			for _, old := range c.Old.Copies {
				paid[old.Variant] = true
			}
		}
		for _, next := range c.New.Copies {
			if !paid[next.Variant] {
				paid[next.Variant] = true
				b.spend(next.Variant.Size())
			}
		}
	})
}
