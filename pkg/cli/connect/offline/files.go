package offline

import (
	"errors"

	clientrest "k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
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
	// API leads to the answers, within this process.
	API *clientrest.Config

	views *memo.Views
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
