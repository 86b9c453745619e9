package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/admit"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/interpret"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/plugin/snapshot"
	"github.com/karmada-prism/prism/pkg/preview"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Input is what an offline backend is made from.
type Input struct {
	// Documents are the control plane's objects.
	Documents []*files.Document
	// Change holds objects that will be previewed later. Load learns their kinds,
	// and completes them in place as it does Documents.
	Change []*files.Document
	// Namespace is for objects that name none.
	Namespace string
	Settings  *Settings
	Warn      func(message string)
}

// Load works out what Karmada would make of the documents if all were applied
// at once. A snapshot has already been through that, and is taken as it is.
func Load(ctx context.Context, in Input) (*Offline, error) {
	marker, documents, err := snapshot.Separate(in.Documents)
	if err != nil {
		return nil, err
	}
	o := &Offline{catalog: kinds.Builtin(), documents: map[state.Key]*files.Document{}}
	if marker != nil {
		o.catalog = marker.Catalog()
		if err := in.Settings.adopt(marker.Settings); err != nil {
			return nil, fmt.Errorf("the snapshot's settings: %w", err)
		}
	}
	settings, err := in.Settings.activate()
	if err != nil {
		return nil, err
	}
	if err := o.complete(documents, in); err != nil {
		return nil, err
	}
	store, admitted, err := o.fill(documents, marker != nil)
	if err != nil {
		return nil, err
	}
	interpreter, err := interpreterFor(documents, in.Warn)
	if err != nil {
		return nil, err
	}
	if len(store.Reader().Clusters()) == 0 && !slices.ContainsFunc(in.Change, isCluster) {
		in.Warn("the files hold no Cluster (cluster.karmada.io/v1alpha1), so nothing can be placed")
	}
	o.views = views.New(&engine.Engine{Settings: settings, Mode: in.Settings.reconcile.Mode, Interpreter: interpreter}, store)
	if admitted {
		err = preview.Settle(ctx, o.views)
	}
	return o, err
}

// complete gives objects the namespace, version and status that a server would.
func (o *Offline) complete(documents []*files.Document, in Input) error {
	all := slices.Concat(documents, in.Change)
	if err := o.catalog.LearnCRDs(all); err != nil {
		return err
	}
	o.catalog.Guess(all)
	if err := errors.Join(o.catalog.Place(documents, in.Namespace), o.catalog.Place(in.Change, in.Namespace)); err != nil {
		return err
	}
	for _, d := range documents {
		o.documents[kinds.KeyOf(d)] = d
	}
	room := roomFor(all)
	for _, d := range all {
		kind, _ := o.catalog.Get(d.GroupVersionKind().GroupKind())
		if preferred := kind.Preferred().String(); preferred != d.GetAPIVersion() {
			in.Warn(d.Errorf("apiVersion", "Karmada sees %s as %s, and so must its policies; offline, its fields are not converted", kinds.KeyOf(d), preferred).Error())
			d.SetAPIVersion(preferred)
		}
		if isCluster(d) {
			if err := assumeStatus(d, o.documents[kinds.KeyOf(d)], o.catalog, room); err != nil {
				return d.Blame(err)
			}
		}
	}
	return nil
}

// fill returns a store of the documents, and whether any was new to a server.
func (o *Offline) fill(documents []*files.Document, fromSnapshot bool) (store *state.Store, admitted bool, err error) {
	store = state.NewStore()
	for _, kind := range o.catalog.All() {
		store.SetKind(state.Kind{GroupKind: kind.GroupKind(), Version: kind.Versions[0], Resource: kind.Resource, Namespaced: kind.Namespaced, Synced: true})
	}
	store.SetUndiscovered(o.catalog.Undiscovered)
	var mistakes []error
	for _, d := range documents {
		stored := fromSnapshot && d.GetUID() != ""
		admitted = admitted || !stored
		object, err := decode(d, !stored && admit.Changeable(kinds.KeyOf(d)) == nil)
		if err != nil {
			mistakes = append(mistakes, d.Blame(err))
			continue
		}
		store.Put(object)
	}
	return store, admitted, files.Join(mistakes)
}

func decode(d *files.Document, needsAdmission bool) (state.Object, error) {
	data, err := json.Marshal(d.Object)
	if err == nil && needsAdmission {
		data, err = admit.Object(data, nil)
	}
	if err != nil {
		return nil, err
	}
	return state.Decode(data)
}

func interpreterFor(documents []*files.Document, warn func(string)) (engine.Interpreter, error) {
	var customizations []*configv1alpha1.ResourceInterpreterCustomization
	for _, d := range documents {
		if d.GroupVersionKind().Group != configv1alpha1.GroupName {
			continue
		}
		if d.GetKind() != configv1alpha1.ResourceKindResourceInterpreterCustomization {
			warn(d.Errorf("", "%s is ignored: offline, no webhook is called", kinds.KeyOf(d)).Error())
			continue
		}
		customization := &configv1alpha1.ResourceInterpreterCustomization{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, customization); err != nil {
			return nil, d.Blame(err)
		}
		customizations = append(customizations, customization)
	}
	return interpret.Offline(customizations), nil
}

// Documents returns the objects as the files gave them. Do not change the map.
func (o *Offline) Documents() map[state.Key]*files.Document { return o.documents }
