package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/admit"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/interpret"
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
	// Mistakes are those found in reading the files. Load adds its own and fails,
	// so that one run reports all.
	Mistakes error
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
	if marker != nil {
		l.catalog = marker.Catalog()
		if err := in.Settings.adopt(marker.Settings); err != nil {
			return nil, fmt.Errorf("the snapshot's settings: %w", err)
		}
	}
	settings, err := in.Settings.activate()
	if err != nil {
		return nil, err
	}
	all := slices.Concat(documents, in.Change)
	l.mistakes = append(l.mistakes, l.catalog.LearnCRDs(all))
	l.catalog.Guess(all, &l.notes)
	base := l.admit(l.place(documents), nil)
	change := l.admit(l.place(in.Change), base)
	interpreter := l.interpreter(base)
	if err := files.Join(l.mistakes); err != nil {
		return nil, err
	}
	e := &engine.Engine{Settings: settings, Mode: in.Settings.reconcile.Mode, Interpreter: interpreter}
	return l.converge(ctx, e, base, change)
}

// converge stores the objects of base, and simulates the control plane on them.
func (l *loader) converge(ctx context.Context, e *engine.Engine, base, change []entry) (_ *Offline, err error) {
	o := &Offline{catalog: l.catalog, documents: map[state.Key]*files.Document{}}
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
	catalog      *kinds.Catalog
	fromSnapshot bool
	mistakes     []error
	notes        notes.List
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
		l.note(line)
	}
}

func (l *loader) note(message string) {
	if l.Note != nil {
		l.Note(message)
	}
}

// place gives objects the namespace and version that a server would.
func (l *loader) place(documents []*files.Document) (placed []*files.Document) {
	documents, err := l.catalog.Place(documents, l.Namespace, &l.notes)
	l.mistakes = append(l.mistakes, err)
	for _, d := range documents {
		if err := admit.Convert(d.Unstructured); err != nil {
			l.refuse(d, err)
			continue
		}
		kind, _ := l.catalog.Get(d.GroupVersionKind().GroupKind())
		if preferred := kind.Preferred().String(); preferred != d.GetAPIVersion() {
			const text = "took objects in the version that Karmada reads and policies must name, without converting them"
			l.notes.Add(text, fmt.Sprintf("%s as %s", kinds.KeyOf(d), preferred))
			d.SetAPIVersion(preferred)
		}
		placed = append(placed, d)
	}
	return placed
}

// admit applies documents over the objects of base.
func (l *loader) admit(documents []*files.Document, base []entry) (admitted []entry) {
	before := map[state.Key]entry{}
	for _, e := range base {
		before[e.key()] = e
	}
	for _, d := range documents {
		old, exists := before[kinds.KeyOf(d)]
		if exists && reflect.DeepEqual(old.document.Object, d.Object) {
			admitted = append(admitted, entry{d, old.object, old.stored})
			continue
		}
		e := entry{document: d, stored: l.fromSnapshot && d.GetUID() != ""}
		data, err := json.Marshal(d.Object)
		switch {
		case err != nil:
		case e.stored || admit.Changeable(e.key()) != nil:
			e.object, err = state.Decode(data)
		default:
			e.object, err = simulate.Admit(data, old.object)
		}
		if err != nil {
			l.refuse(d, err)
			continue
		}
		l.warnOfPlaceholders(e)
		admitted = append(admitted, e)
	}
	return admitted
}

// refuse records why a server would not take an object. In a folder, one that is
// refused for a placeholder is a template, and is passed over.
func (l *loader) refuse(d *files.Document, refusal error) {
	placeholders := d.Placeholders()
	i := slices.IndexFunc(placeholders, func(p files.Placeholder) bool { return strings.Contains(refusal.Error(), p.Text) })
	switch {
	case i < 0:
		// This names the line and the nearest field, which a server's words do not.
		if err := d.CheckFields(admit.Types); err != nil {
			l.mistakes = append(l.mistakes, err)
		} else {
			l.mistakes = append(l.mistakes, d.Blame(refusal))
		}
	case !d.InFolder:
		l.mistakes = append(l.mistakes, d.Errorf(placeholders[i].Field, "%s", placeholders[i]))
	case d.GroupVersionKind().Group == policyv1alpha1.GroupName:
		l.Warn(files.UnreadPolicy(d.PositionOf(placeholders[i].Field), placeholders[i].String()))
	default:
		l.notes.Add(files.TemplateNote, d.PositionOf(placeholders[i].Field).String())
	}
}

// warnOfPlaceholders tells of one that changes what a policy selects or where it
// sends it. One in an overrider may be meant for a container's shell.
func (l *loader) warnOfPlaceholders(e entry) {
	if _, isPolicy := e.object.(*state.Policy); !isPolicy || e.stored {
		return
	}
	for _, p := range e.document.Placeholders() {
		if strings.HasPrefix(p.Field, "spec.") && !strings.Contains(p.Field, ".overriders.") {
			l.Warn(e.document.Errorf(p.Field, "%s: %s, so it matches nothing", e.key(), p).Error())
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
			object.(*state.Cluster).Object.Status = status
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

// Documents returns the objects as the files gave them. Do not change the map.
func (o *Offline) Documents() map[state.Key]*files.Document { return o.documents }

// Change returns the objects of Input.Change, each once and in its namespace.
func (o *Offline) Change() []*files.Document { return o.change }
