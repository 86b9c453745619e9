// Package offline answers Prism's API inside the client, from files.
package offline

import (
	"context"
	"errors"
	"slices"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Input is what Load works from.
type Input struct {
	// Base holds the control plane's objects, and Change those that will be previewed later. Load adds its own
	// errors to theirs, so that one run shows all.
	Base, Change files.Reading
	// ForCheck leaves out the objects that have errors, which the caller must then show, and answers for the others.
	// To save memory, documents then keep only their positions, and views lack their candidates.
	ForCheck bool
	// Namespace is for objects that name none.
	Namespace string
	Flags     *connect.Flags
	// OnlySelectable makes notes of the errors in objects that no policy can select.
	OnlySelectable bool
	// Notes gets each assumption, and Warn is told of what may be a fault.
	Notes *words.Notes
	Warn  func(message string)
}

// Load works out what Karmada would make of the documents if all were applied
// at once. A snapshot has already been through that, and is taken as it is. The client works until ctx ends.
func Load(ctx context.Context, in Input) (*connect.Client, *Files, error) {
	unread := files.Join(slices.Concat(in.Change.Errs, in.Base.Errs))
	marker, documents, err := separate(in.Base.Documents)
	if err != nil {
		return nil, nil, files.Join([]error{unread, err})
	}
	l := &loader{Input: in, catalog: kinds.Builtin(), fromSnapshot: marker != nil, errs: []error{unread}}
	var recorded map[string]string
	if marker != nil {
		l.catalog, recorded = marker.catalog(), marker.flags()
	}
	found, err := in.Flags.ForFiles(recorded)
	if err != nil {
		return nil, nil, err
	}
	l.karmada = found.Settings
	for _, doubt := range in.Flags.Doubts() {
		l.Warn(doubt)
	}
	all := slices.Concat(documents, in.Change.Documents)
	l.errs = append(l.errs, l.catalog.LearnCRDs(all))
	l.catalog.Guess(all, l.Notes)
	base := l.admit(l.place(documents), nil)
	inBase := len(l.omissions)
	change := l.admit(l.place(in.Change.Documents), base)
	interpreter := l.interpreter(base, change)
	if in.OnlySelectable {
		l.excuseUnselectable(slices.Concat(base, change))
	}
	failure := files.Join(l.errs)
	if failure != nil && (!in.ForCheck || slices.ContainsFunc(files.Errors(failure), spoilsAWholeInput)) {
		return nil, nil, failure
	}
	e := &engine.Engine{Settings: found.Settings, Mode: found.Mode, Interpreter: interpreter, Validate: apiserver.Stored}
	read := &Files{
		Documents: map[model.Key]*files.Document{}, Err: failure, FromSnapshot: l.fromSnapshot,
		Interpreter:   interpret.OnVersion(interpreter, found.Settings.Version),
		Omitted:       slices.Concat(in.Base.Omitted, l.omissions[:inBase]),
		ChangeOmitted: slices.Concat(in.Change.Omitted, l.omissions[inBase:]),
	}
	for _, e := range base {
		read.Documents[e.key()] = e.document
	}
	for _, e := range change {
		read.Change = append(read.Change, e.document)
	}
	b, err := l.converge(ctx, e, base, change, read.Omitted)
	if err != nil {
		return nil, nil, files.Join([]error{failure, err})
	}
	read.views, b.refused, b.settings = b.views, refusedIn(failure), found.Published
	hasView := func(result *engine.Result) bool { return result.View != nil }
	read.Empty = !slices.ContainsFunc(b.views.Results(), hasView) && len(b.views.Matches()) == 0
	client, err := b.serve(ctx, l.catalog)
	read.API = b.config
	return client, read, err
}

// converge stores the objects of base, and simulates the control plane on them.
func (l *loader) converge(
	ctx context.Context, e *engine.Engine, base, change []entry, omitted []files.Omission,
) (_ *backend, err error) {
	all := slices.Concat(base, change)
	assumesClusters := !l.fromSnapshot && !slices.ContainsFunc(all, entry.isCluster)
	var assumed []model.Object
	if assumesClusters {
		assumed = namedClusters(all)
	}
	loaded := l.newStore(base, change, assumed)
	if assumesClusters {
		loaded.AssumeClusters()
	}
	noteUnread(loaded, omitted, all)
	loaded.AddUnread(uncalledHooks(base)...)
	b := &backend{views: memo.New(e, loaded), omitted: omitted, guessed: l.catalog.Guessed, forCheck: l.ForCheck}
	if l.ForCheck {
		for _, e := range base {
			e.document.Unstructured = nil
		}
	}
	if slices.ContainsFunc(base, func(e entry) bool { return !e.stored }) {
		if b.unsettled, err = controllers.Converge(ctx, b.views); err != nil {
			return nil, err
		}
	}
	b.undecided = controllers.UndecidedIn(b.views)
	if assumesClusters {
		l.noteAssumedClusters(b.views, all, assumed)
	}
	return b, nil
}

// spoilsAWholeInput is true of a path that is missing, empty or too large.
func spoilsAWholeInput(err error) bool {
	var located *files.Error
	return !errors.As(err, &located) || located.Line == 0
}

// loader holds what the steps of one Load share.
type loader struct {
	Input
	karmada      karmada.Settings
	catalog      *kinds.Catalog
	fromSnapshot bool
	errs         []error
	omissions    []files.Omission
}

// entry is a document that the control plane would take, and what it would store.
type entry struct {
	document *files.Document
	object   model.Object
	// stored is true for a snapshot's object, which a server has already taken.
	stored bool
}

func (e entry) key() model.Key { return kinds.KeyOf(e.document) }

// newStore holds the objects of base, and the assumed Clusters.
func (l *loader) newStore(base, change []entry, assumed []model.Object) *store.Store {
	loaded := store.New()
	for _, kind := range l.catalog.All() {
		loaded.SetKind(model.Kind{
			GroupKind: kind.GroupKind(), Version: kind.Versions[0], Resource: kind.Resource,
			Namespaced: kind.Namespaced, Synced: true,
		})
	}
	loaded.SetUndiscovered(l.catalog.Undiscovered)
	created := slices.Clone(assumed)
	var all []model.Object
	for _, e := range base {
		if e.stored {
			loaded.Put(e.object)
		} else {
			created = append(created, e.object)
		}
	}
	for _, e := range slices.Concat(base, change) {
		all = append(all, e.object)
	}
	status := controllers.AssumedStatus(loaded.Kinds(), slices.Values(all))
	for _, object := range created {
		if controllers.HasNoStatus(object) {
			controllers.Assume(object.(*model.Cluster), status)
		}
	}
	controllers.PutAtOnce(loaded, created)
	return loaded
}
