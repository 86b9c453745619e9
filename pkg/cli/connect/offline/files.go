package offline

import (
	"errors"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Files is what is known of the files behind some answers. It is empty for those of a control plane.
type Files struct {
	// Documents are the objects as the files gave them. After Input.ForCheck, they have only their positions.
	Documents map[model.Key]*files.Document
	// Change holds the objects of Input.Change, each once and in its namespace.
	Change []*files.Document
	// Omitted and ChangeOmitted are what was skipped in each of those.
	Omitted, ChangeOmitted []files.Omission
	// Err has the errors that Input.ForCheck let pass.
	Err error
	// Empty is set if they hold neither a policy nor an object that Karmada could propagate.
	Empty        bool
	FromSnapshot bool
	// Interpreter has the customizations among Documents.
	Interpreter engine.Interpreter
}

// Position returns that of a field of an object, such as spec.rules[0] or /spec/rules/0, or with none, of the object.
func (f *Files) Position(key model.Key, field string) (at files.Position, inFile bool) {
	if d := f.Documents[key]; d != nil {
		return d.PositionOf(field), true
	}
	return at, false
}

// Uncheckable returns why they cannot pass a check, whatever its findings.
func (f *Files) Uncheckable() error {
	if f.Err == nil && f.Empty {
		return errors.New("there is nothing to check: the files have no policy and no object to propagate")
	}
	return f.Err
}

// UnreadGap returns the gap that something which was skipped leaves.
func UnreadGap(o files.Omission) prism.Gap {
	return prism.Gap{
		Reason: prism.GapFileUnread, Message: o.At.File + " was passed over, as another tool has yet to turn it into objects.",
		Remedy: "Render it and pipe it into -f -, or leave it out with --exclude.",
	}
}

// noteUnread tells a store of the objects that were skipped.
func noteUnread(s *store.Store, omitted []files.Omission) {
	var unread []store.Unread
	for _, o := range omitted {
		steers := o.Warning != "" || slices.ContainsFunc(karmada.InputKinds, func(kind karmada.InputKind) bool { return kind.Kind == o.Kind })
		if o.Kind != "" || steers {
			unread = append(unread, store.Unread{Key: model.Key{Kind: o.Kind, Name: o.Name}, Steers: steers, Gap: UnreadGap(o)})
		}
	}
	s.AddUnread(unread...)
}
