package connect

import (
	"context"
	"errors"
	"slices"

	"github.com/karmada-prism/prism/pkg/cli/snapshot"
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

// Input is what an offline backend is made from.
type Input struct {
	// Documents are the control plane's objects.
	Documents []*files.Document
	// Change holds objects that will be previewed later. Load learns their kinds
	// and checks them, and Files.Change has them completed.
	Change []*files.Document
	// Omitted and ChangeOmitted are what was passed over in reading each of those.
	Omitted, ChangeOmitted []files.Omission
	// Mistakes are those found in reading the files. Load adds its own and fails,
	// so that one run reports all.
	Mistakes error
	// KeepGoing makes Load leave out the objects that have mistakes, and answer for
	// the others. The caller must then report Files.Mistakes.
	KeepGoing bool
	// FindingsOnly saves memory for a check. Documents then keep only their positions, and views lack their candidates.
	FindingsOnly bool
	// Namespace is for objects that name none.
	Namespace string
	Settings  *Settings
	// Note, if set, is told once of each assumption. Warn is told of what may be a fault.
	Note, Warn func(message string)
}

// Load works out what Karmada would make of the documents if all were applied
// at once. A snapshot has already been through that, and is taken as it is. The client works until ctx ends.
func Load(ctx context.Context, in Input) (*Client, *Files, error) {
	marker, documents, err := snapshot.Separate(in.Documents)
	if err != nil {
		return nil, nil, files.Join([]error{in.Mistakes, err})
	}
	l := &loader{Input: in, catalog: kinds.Builtin(), fromSnapshot: marker != nil, mistakes: []error{in.Mistakes}}
	defer l.tellNotes()
	var recorded map[string]string
	if marker != nil {
		l.catalog, recorded = marker.Catalog(), marker.Flags()
	}
	found, err := in.Settings.forFiles(recorded)
	if err != nil {
		return nil, nil, err
	}
	l.karmada = found.Settings
	for _, doubt := range in.Settings.Doubts() {
		l.Warn(doubt)
	}
	all := slices.Concat(documents, in.Change)
	l.mistakes = append(l.mistakes, l.catalog.LearnCRDs(all))
	l.catalog.Guess(all, &l.notes)
	base := l.admit(l.place(documents), nil)
	inBase := len(l.omissions)
	change := l.admit(l.place(in.Change), base)
	interpreter := l.interpreter(base, change)
	mistakes := files.Join(l.mistakes)
	if mistakes != nil && (!in.KeepGoing || slices.ContainsFunc(files.Mistakes(mistakes), spoilsAWholeInput)) {
		return nil, nil, mistakes
	}
	e := &engine.Engine{Settings: found.Settings, Mode: found.Mode, Interpreter: interpreter, Validate: apiserver.Stored}
	read := &Files{
		Documents: map[model.Key]*files.Document{}, Mistakes: mistakes, FromSnapshot: l.fromSnapshot,
		Interpreter: interpret.OnVersion(interpreter, found.Settings.Version),
		Omitted:     slices.Concat(in.Omitted, l.omissions[:inBase]), ChangeOmitted: slices.Concat(in.ChangeOmitted, l.omissions[inBase:]),
	}
	for _, e := range base {
		read.Documents[e.key()] = e.document
	}
	for _, e := range change {
		read.Change = append(read.Change, e.document)
	}
	o, err := l.converge(ctx, e, base, change, read.Omitted)
	if err != nil {
		return nil, nil, files.Join([]error{mistakes, err})
	}
	hasView := func(result *engine.Result) bool { return result.View != nil }
	read.Empty = !slices.ContainsFunc(o.views.Results(), hasView) && len(o.views.Matches()) == 0
	client, err := o.serve(ctx, l.catalog)
	return client, read, err
}

// converge stores the objects of base, and simulates the control plane on them.
func (l *loader) converge(ctx context.Context, e *engine.Engine, base, change []entry, omitted []files.Omission) (_ *offline, err error) {
	all := slices.Concat(base, change)
	assumesClusters := !l.fromSnapshot && !slices.ContainsFunc(all, entry.isCluster)
	var assumed []model.Object
	if assumesClusters {
		assumed = namedClusters(all)
	}
	store := l.newStore(base, change, assumed)
	if assumesClusters {
		store.AssumeClusters()
	}
	noteUnread(store, omitted)
	store.AddUnread(uncalledHooks(base)...)
	o := &offline{views: memo.New(e, store), omitted: omitted, findingsOnly: l.FindingsOnly}
	if l.FindingsOnly {
		for _, e := range base {
			e.document.Unstructured = nil
		}
	}
	if slices.ContainsFunc(base, func(e entry) bool { return !e.stored }) {
		if o.unsettled, err = controllers.Converge(ctx, o.views); err != nil {
			return nil, err
		}
	}
	o.undecided = controllers.UndecidedIn(o.views)
	if assumesClusters {
		l.noteAssumedClusters(o.views, all, assumed)
	}
	return o, nil
}

// spoilsAWholeInput is true of a path that is missing, empty or too large.
func spoilsAWholeInput(mistake error) bool {
	var located *files.Error
	return !errors.As(mistake, &located) || located.Line == 0
}

// loader holds what the steps of one Load share.
type loader struct {
	Input
	karmada      karmada.Settings
	catalog      *kinds.Catalog
	fromSnapshot bool
	mistakes     []error
	notes        words.Notes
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

func (l *loader) tellNotes() {
	for _, line := range l.notes.Lines() {
		if l.Note != nil {
			l.Note(line)
		}
	}
}

// newStore holds the objects of base, and the assumed Clusters.
func (l *loader) newStore(base, change []entry, assumed []model.Object) *store.Store {
	store := store.New()
	for _, kind := range l.catalog.All() {
		store.SetKind(model.Kind{
			GroupKind: kind.GroupKind(), Version: kind.Versions[0], Resource: kind.Resource,
			Namespaced: kind.Namespaced, Synced: true,
		})
	}
	store.SetUndiscovered(l.catalog.Undiscovered)
	created := slices.Clone(assumed)
	var all []model.Object
	for _, e := range base {
		if e.stored {
			store.Put(e.object)
		} else {
			created = append(created, e.object)
		}
	}
	for _, e := range slices.Concat(base, change) {
		all = append(all, e.object)
	}
	status := controllers.AssumedStatus(store.Kinds(), slices.Values(all))
	for _, object := range created {
		if controllers.HasNoStatus(object) {
			controllers.Assume(object.(*model.Cluster), status)
		}
	}
	controllers.PutAtOnce(store, created)
	return store
}
