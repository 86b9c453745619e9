package backend

import (
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/state"
)

// Position implements Backend.
func (o *Offline) Position(key state.Key, field string) (files.Position, bool) {
	if d := o.documents[key]; d != nil {
		return d.PositionOf(field), true
	}
	return files.Position{}, false
}

// Position implements Backend.
func (*Live) Position(state.Key, string) (files.Position, bool) { return files.Position{}, false }
