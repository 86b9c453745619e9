package connect

import (
	"context"
	"slices"
	"sync"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

type collectorKey struct{}

type collector struct {
	mu   sync.Mutex
	gaps []prism.Gap
}

// CollectGaps returns a context for questions, and a function that gives the gaps which bear on the whole of any
// answer so far: that a list may lack items, or that the server is cut off. A view has its own in its status.
func CollectGaps(ctx context.Context) (context.Context, func() []prism.Gap) {
	c := &collector{}
	return context.WithValue(ctx, collectorKey{}, c), func() []prism.Gap {
		c.mu.Lock()
		defer c.mu.Unlock()
		return verdict.Merge(c.gaps)
	}
}

func collect(ctx context.Context, gaps []prism.Gap) {
	if c, asked := ctx.Value(collectorKey{}).(*collector); asked {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.gaps = append(c.gaps, gaps...)
	}
}

// collectOfView is collect for a single view, whose own gaps name its object.
func collectOfView(ctx context.Context, gaps []prism.Gap) {
	collect(ctx, slices.DeleteFunc(slices.Clone(gaps), func(gap prism.Gap) bool { return len(gap.Objects) > 0 }))
}

// CutOff reports whether one of the gaps is that the server's answers may be old.
func CutOff(gaps []prism.Gap) bool {
	return slices.ContainsFunc(gaps, func(gap prism.Gap) bool { return gap.Reason == prism.GapCutOff })
}
