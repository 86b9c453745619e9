package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	rulesv1alpha1 "github.com/karmada-prism/prism/apis/rules/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// request is a change that the caller may ask about and the control plane would take.
type request struct {
	Options
	ctx    context.Context
	budget *budget
	// standIns has one for each hidden override. A second would have manifests rendered, and charged for, again.
	standIns sync.Map

	apply  []model.Object
	delete []model.Key
	// kinds are those that only the request's CRDs define.
	kinds map[schema.GroupKind]model.Kind
	// supplied holds the objects that exist only in the request.
	supplied map[model.Key]bool
	named    map[model.Key]bool
	inputs   []prism.PreviewInput
	// changed holds the objects that the request creates, edits or deletes.
	changed map[model.Key]bool
	// changedKinds holds the kinds of those that are Karmada's own, or rules.
	changedKinds map[string]bool
	// newInterpreter is nil unless a script changes. reinterpreted are the templates that it then reads.
	newInterpreter engine.Interpreter
	reinterpreted  []model.Key
	// mode is Prism's after the change.
	mode     plan.Mode
	switches bool
	// unchecked are the templates that only Prism's own admission has seen.
	unchecked []string
	warnings  words.Notes
	gaps      []prism.Gap

	// views are those of the control plane before the change.
	views *memo.Views
	// rules are the PlacementRules in them.
	rules []*model.Template
}

func newRequest(ctx context.Context, o Options, b *budget) *request {
	return &request{
		Options: o, ctx: ctx, budget: b, kinds: map[schema.GroupKind]model.Kind{},
		supplied: map[model.Key]bool{}, named: map[model.Key]bool{}, changed: map[model.Key]bool{}, changedKinds: map[string]bool{},
	}
}

// read takes in a change to v.
func (q *request) read(v *memo.Views, spec prism.PropagationPreviewSpec) (err error) {
	q.views, q.switches = v, spec.Reconcile != ""
	v.Read(func(r *store.Reader) { q.rules = r.Rules() })
	q.mode, err = modeAfter(v.Engine().Mode, spec.Reconcile)
	if err != nil {
		return err
	}
	entries := slices.Concat(spec.Apply, spec.Replace)
	atEntry := func(i int, err error) error {
		if i < len(spec.Apply) {
			return at("apply", i, err)
		}
		return at("replace", i-len(spec.Apply), err)
	}
	objects := make([]*unstructured.Unstructured, len(entries))
	for i, raw := range entries {
		objects[i], err = apiserver.Parse(raw.Raw)
		if err != nil {
			return atEntry(i, err)
		}
		q.define(raw.Raw, objects[i])
	}
	for i, object := range objects {
		if err := q.add(object, i >= len(spec.Apply)); err != nil {
			return atEntry(i, err)
		}
	}
	for i, ref := range spec.Delete {
		if err := q.addDelete(ref); err != nil {
			return at("delete", i, err)
		}
	}
	for key, changed := range q.changed {
		if changed && (karmada.OwnsGroup(key.Group) || key.GroupKind() == model.RuleKind) {
			q.changedKinds[key.Kind] = true
		}
	}
	q.assumeStatus()
	q.noteMissingNamespaces()
	return q.readScripts(objects, atEntry)
}

func modeAfter(mode plan.Mode, wanted prism.Mode) (plan.Mode, error) {
	switch wanted {
	case "":
	case prism.ModeObserve, prism.ModeAssist:
		mode.Name = wanted
	case prism.ModeFull:
		mode = plan.Mode{Name: wanted, DeleteOrphanWorks: mode.DeleteOrphanWorks, AllowUnsupported: mode.AllowUnsupported}
	default:
		return mode, apierrors.NewBadRequest(fmt.Sprintf("spec.reconcile: %q is not one of observe, assist, full", wanted))
	}
	return mode, nil
}

// define notes the kind of a new CRD, so that its objects can come with it. A rule can be tried without its CRD.
func (q *request) define(data []byte, object *unstructured.Unstructured) {
	kind := model.Kind{GroupKind: model.RuleKind, Resource: model.RuleResource, Synced: true}
	kind.Version = rulesv1alpha1.SchemeGroupVersion.Version
	defines := model.KeyOfObject(object).GroupKind() == model.RuleKind
	if object.GetKind() == "CustomResourceDefinition" {
		decoded, _ := model.Decode(data) // add reports what is wrong with it.
		kind, defines = controllers.DefinedKind(decoded)
	}
	if defines {
		q.views.Read(func(r *store.Reader) {
			if _, served := r.Kind(kind.GroupKind); !served && r.Known(kind.GroupKind) {
				q.kinds[kind.GroupKind] = kind
			}
		})
	}
}

// visible reports whether the caller may get an object, or wrote all of it.
func (q *request) visible(key model.Key) bool {
	return q.supplied[key] || q.May.Allows(key)
}

// resolve returns the key of an entry, its kind and the stored object, if any.
func (q *request) resolve(key model.Key) (_ model.Key, kind model.Kind, stored model.Object, err error) {
	if err := apiserver.Changeable(key); err != nil && !q.isScript(key) {
		return key, kind, nil, err
	}
	kind, defined := q.kinds[key.GroupKind()]
	served := defined
	namespaced, builtIn := apiserver.Namespaced(key)
	if builtIn {
		kind, served = model.Kind{Namespaced: namespaced, Synced: true}, true
	} else if !defined {
		q.views.Read(func(r *store.Reader) { kind, served = r.Kind(key.GroupKind()) })
	}
	switch {
	case !served:
		return key, kind, nil, fmt.Errorf("the control plane does not serve %s; if it is a custom kind, add its CRD to the change", key.GroupKind())
	case !kind.Namespaced:
		key.Namespace = ""
	case key.Namespace == "":
		return key, kind, nil, fmt.Errorf("%s needs a namespace", key)
	}
	if q.named[key] {
		return key, kind, nil, fmt.Errorf("%s is in the change twice", key)
	}
	q.named[key] = true
	q.views.Read(func(r *store.Reader) { stored = r.Get(key) })
	// The names of Clusters and cluster-wide policies are in the views anyway. For
	// all else the refusal must not tell whether the object exists.
	if public := builtIn && !namespaced; (!public || stored != nil) && !q.May.Allows(key) {
		resource := schema.GroupResource{Group: key.Group, Resource: cmp.Or(kind.Resource, key.Kind)}
		return key, kind, nil, apierrors.NewForbidden(resource, key.Name, fmt.Errorf("previewing a change to %s needs the right to get it", key))
	}
	stored, err = q.whole(stored)
	return key, kind, stored, err
}

// add takes an object that is applied, or that replaces the stored one whole.
func (q *request) add(object *unstructured.Unstructured, whole bool) error {
	key, kind, stored, err := q.resolve(model.KeyOfObject(object))
	if err != nil {
		return err
	}
	if !kind.Synced {
		q.noteUnwatched(key, kind)
		return nil
	}
	if err := apiserver.Convert(object); err != nil {
		return err
	}
	if kind.Version != "" && kind.Version != object.GroupVersionKind().Version {
		preferred := kind.WithVersion(kind.Version).GroupVersion().String()
		q.leaveOut(key, prism.Gap{
			Reason: prism.GapNotSimulated, Message: "These are left out, as only the preferred version, " + preferred + ", can be previewed.",
			Remedy: "Write them in that version.",
		})
		return nil
	}
	object.SetNamespace(key.Namespace)
	if err := q.checkVersion(object, kind, stored); err != nil {
		return err
	}
	q.noteCluster(object, stored)
	// The server would not take these from the caller.
	object.SetUID("")
	object.SetDeletionTimestamp(nil)
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	if q.OnControlPlane {
		if err := apiserver.RequireSyncMode(object, stored, whole); err != nil {
			return err
		}
	}
	admit := apiserver.Admit
	if q.isScript(key) {
		admit, whole = admitScript, true
	} else if whole {
		admit = apiserver.AdmitReplacement
	}
	admitted, err := admit(q.views.Engine().Settings.Version, data, stored)
	if err != nil {
		return err
	}
	if q.probesUsage(stored, admitted) {
		q.leaveOut(key, restsOnUsage)
		return nil
	}
	q.apply = append(q.apply, admitted)
	input := prism.PreviewInput{Resource: admitted.Metadata().Reference(), Operation: "Update"}
	if stored == nil {
		q.supplied[key], input.Operation = true, "Create"
	} else if controllers.Unchanged(stored, admitted) {
		input.Operation = "None"
	}
	q.inputs, q.changed[key] = append(q.inputs, input), input.Operation != "None"
	if !whole {
		q.noteMerge(data, stored, admitted)
	}
	return nil
}

// checkVersion refuses what the API server would: an object that was exported before its last change.
func (q *request) checkVersion(object *unstructured.Unstructured, kind model.Kind, stored model.Object) error {
	given := object.GetResourceVersion()
	if !q.OnControlPlane || stored == nil || given == "" || given == stored.Metadata().ResourceVersion {
		return nil
	}
	resource := schema.GroupResource{Group: stored.Metadata().Group, Resource: cmp.Or(kind.Resource, object.GetKind())}
	return apierrors.NewConflict(resource, object.GetName(),
		errors.New("the object has been modified since this metadata.resourceVersion; take that out, or export it again"))
}

// assumeStatus gives one to each new Cluster that has none.
func (q *request) assumeStatus() {
	var clusters []*model.Cluster
	for _, object := range q.apply {
		if controllers.HasNoStatus(object) && q.supplied[object.Metadata().Key] {
			clusters = append(clusters, object.(*model.Cluster))
		}
	}
	if len(clusters) == 0 {
		return
	}
	var kinds []model.Kind
	objects := slices.Clone(q.apply)
	// Only an update may see the whole store. This one changes nothing.
	q.views.Update(func(s *store.Store) { kinds, objects = s.Kinds(), slices.AppendSeq(objects, s.All()) })
	q.views.Evaluate()
	status := controllers.AssumedStatus(slices.AppendSeq(kinds, maps.Values(q.kinds)), slices.Values(objects))
	for _, cluster := range clusters {
		controllers.Assume(cluster, status)
		q.warn(cluster.Key, "Assumed to be ready, to have room for anything and to serve every API")
	}
}

func (q *request) addDelete(ref prism.ObjectReference) error {
	if ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" {
		return errors.New("an object to delete needs an apiVersion, a kind and a name")
	}
	key, _, stored, err := q.resolve(model.KeyOf(ref.APIVersion, ref.Kind, ref.Namespace, ref.Name))
	if err != nil {
		return err
	}
	if stored == nil {
		q.warn(key, "Not found, so there is nothing to delete")
		return nil
	}
	q.delete, q.changed[key] = append(q.delete, key), true
	q.inputs = append(q.inputs, prism.PreviewInput{Resource: stored.Metadata().Reference(), Operation: "Delete"})
	return apiserver.Deletion(stored)
}
