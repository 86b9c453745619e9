package preview

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// footing is where an object stands as far as its binding says, which takes no rendering to know.
type footing struct {
	holder   model.Key
	clusters sets.Set[string]
}

// footingOf takes a result that may be nil.
func footingOf(result *engine.Result) (f footing) {
	if result == nil {
		return f
	}
	if result.Policy != nil {
		f.holder = result.Policy.Key
	}
	if b := result.Binding; b != nil && !b.Terminating {
		f.clusters = karmada.KeptClusters(b.Spec)
	}
	return f
}

func (f footing) equal(other footing) bool {
	return f.holder == other.holder && f.clusters.Equal(other.clusters)
}
