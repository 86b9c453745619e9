package backend

import (
	"context"
	"errors"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/interpret"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/notes"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/plugin/snapshot"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Input is what an offline backend is made from.
type Input struct {
	// Documents are the control plane's objects.
	Documents []*files.Document
	// Change holds objects that will be previewed later. Load learns their kinds
	// and checks them, and Offline.Change returns them completed.
	Change []*files.Document
	// Omitted and ChangeOmitted are what was passed over in reading each of those.
	Omitted, ChangeOmitted []files.Omission
	// Mistakes are those found in reading the files. Load adds its own and fails,
	// so that one run reports all.
	Mistakes error
	// KeepGoing makes Load leave out the objects that have mistakes, and answer for
	// the others. The caller must then report Offline.Mistakes.
	KeepGoing bool
	// DropContent makes Load empty the Documents once it has stored them, so that they tell only their positions.
	DropContent bool
	// Namespace is for objects that name none.
	Namespace string
	Settings  *Settings
	// Note, if set, is told once of each assumption. Warn is told of what may be a fault.
	Note, Warn func(message string)
}

// Load works out what Karmada would make of the documents if all were applied
// at once. A snapshot has already been through that, and is taken as it is.
func Load(ctx context.Context, in Input) (*Offline, error) {
	marker, documents, err := snapshot.Separate(in.Documents)
	if err != nil {
		return nil, files.Join([]error{in.Mistakes, err})
	}
	l := &loader{Input: in, catalog: kinds.Builtin(), fromSnapshot: marker != nil, mistakes: []error{in.Mistakes}}
	defer l.tellNotes()
	var recorded map[string]string
	if marker != nil {
		l.catalog, recorded = marker.Catalog(), marker.Flags()
	}
	found, err := in.Settings.forFiles(recorded)
	if err != nil {
		return nil, err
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
	interpreter := l.interpreter(base)
	mistakes := files.Join(l.mistakes)
	if mistakes != nil && (!in.KeepGoing || slices.ContainsFunc(files.Mistakes(mistakes), spoilsAWholeInput)) {
		return nil, mistakes
	}
	e := &engine.Engine{Settings: found.Settings, Mode: found.Mode, Interpreter: interpreter}
	o, err := l.converge(ctx, e, base, change)
	if err != nil {
		return nil, files.Join([]error{mistakes, err})
	}
	o.mistakes = mistakes
	o.omitted, o.changeOmitted = slices.Concat(in.Omitted, l.omissions[:inBase]), slices.Concat(in.ChangeOmitted, l.omissions[inBase:])
	return o, nil
}

// spoilsAWholeInput is true of a path that is missing, empty or too large.
func spoilsAWholeInput(mistake error) bool {
	var located *files.Error
	return !errors.As(mistake, &located) || located.Line == 0
}

// converge stores the objects of base, and simulates the control plane on them.
func (l *loader) converge(ctx context.Context, e *engine.Engine, base, change []entry) (_ *Offline, err error) {
	o := &Offline{catalog: l.catalog, fromSnapshot: l.fromSnapshot, documents: map[state.Key]*files.Document{}}
	for _, e := range base {
		o.documents[e.key()] = e.document
	}
	for _, e := range change {
		o.change = append(o.change, e.document)
	}
	var assumed []state.Object
	o.assumesClusters = !l.fromSnapshot && !slices.ContainsFunc(slices.Concat(base, change), entry.isCluster)
	if o.assumesClusters {
		assumed = namedClusters(slices.Concat(base, change))
	}
	o.views = views.New(e, l.newStore(base, change, assumed))
	if l.DropContent {
		for _, e := range base {
			e.document.Unstructured = nil
		}
	}
	var unconverged map[state.Key]bool
	if slices.ContainsFunc(base, func(e entry) bool { return !e.stored }) {
		unconverged, err = simulate.Converge(ctx, o.views)
		if err != nil {
			return nil, err
		}
	}
	o.unknown = o.undecided(o.views)
	l.leaveOut(o, unconverged)
	if o.assumesClusters {
		l.noteAssumedClusters(o, slices.Concat(base, change), assumed)
	}
	return o, nil
}

// loader holds what the steps of one Load share.
type loader struct {
	Input
	karmada      karmada.Settings
	catalog      *kinds.Catalog
	fromSnapshot bool
	mistakes     []error
	notes        notes.List
	omissions    []files.Omission
}

// entry is a document that the control plane would take, and what it would store.
type entry struct {
	document *files.Document
	object   state.Object
	// stored is true for a snapshot's object, which a server has already taken.
	stored bool
}

func (e entry) key() state.Key { return kinds.KeyOf(e.document) }

func (l *loader) tellNotes() {
	for _, line := range l.notes.Lines() {
		if l.Note != nil {
			l.Note(line)
		}
	}
}

// newStore holds the objects of base, and the assumed Clusters.
func (l *loader) newStore(base, change []entry, assumed []state.Object) *state.Store {
	store := state.NewStore()
	for _, kind := range l.catalog.All() {
		store.SetKind(state.Kind{
			GroupKind: kind.GroupKind(), Version: kind.Versions[0], Resource: kind.Resource,
			Namespaced: kind.Namespaced, Synced: true,
		})
	}
	store.SetUndiscovered(l.catalog.Undiscovered)
	created := slices.Clone(assumed)
	var all []state.Object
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
	status := simulate.AssumedStatus(store.Kinds(), slices.Values(all))
	for _, object := range created {
		if simulate.HasNoStatus(object) {
			simulate.Assume(object.(*state.Cluster), status)
		}
	}
	simulate.PutAtOnce(store, created)
	return store
}

func (l *loader) interpreter(entries []entry) engine.Interpreter {
	var customizations []*configv1alpha1.ResourceInterpreterCustomization
	for _, e := range entries {
		d := e.document
		if d.GroupVersionKind().Group != configv1alpha1.GroupName {
			continue
		}
		if d.GetKind() != configv1alpha1.ResourceKindResourceInterpreterCustomization {
			l.Warn(d.Errorf("", "%s is ignored: offline, no webhook is called", e.key()).Error())
			continue
		}
		customization := &configv1alpha1.ResourceInterpreterCustomization{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, customization); err != nil {
			l.mistakes = append(l.mistakes, d.Blame(err))
			continue
		}
		customizations = append(customizations, customization)
	}
	return interpret.Offline(customizations)
}

// Documents returns the objects as the files gave them. Do not change the map. After
// Input.DropContent, they have only their positions.
func (o *Offline) Documents() map[state.Key]*files.Document { return o.documents }

// Mistakes returns those that Input.KeepGoing let pass, or nil.
func (o *Offline) Mistakes() error { return o.mistakes }

// Empty reports whether the files hold neither a policy nor an object that Karmada could propagate.
func (o *Offline) Empty() bool {
	hasView := func(result *engine.Result) bool { return result.View != nil }
	return len(o.views.Matches()) == 0 && !slices.ContainsFunc(o.views.Results(), hasView)
}

// Change returns the objects of Input.Change, each once and in its namespace.
func (o *Offline) Change() []*files.Document { return o.change }

// FromSnapshot reports whether the files are a snapshot of a control plane.
func (o *Offline) FromSnapshot() bool { return o.fromSnapshot }
