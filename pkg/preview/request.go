package preview

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/admit"
	"github.com/karmada-prism/prism/pkg/notes"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// request is a change that the caller may ask about and the control plane would take.
type request struct {
	apply  []state.Object
	delete []state.Key
	// kinds are those that only the request's CRDs define.
	kinds map[schema.GroupKind]state.Kind
	// supplied holds the objects that exist only in the request.
	supplied map[state.Key]bool
	named    map[state.Key]bool
	warnings notes.List

	views *views.Views
	may   redact.Access
}

func newRequest(v *views.Views, spec prism.PropagationPreviewSpec, may redact.Access) (*request, error) {
	q := &request{views: v, may: may, kinds: map[schema.GroupKind]state.Kind{},
		supplied: map[state.Key]bool{}, named: map[state.Key]bool{}}
	objects := make([]*unstructured.Unstructured, len(spec.Apply))
	for i, raw := range spec.Apply {
		var err error
		if objects[i], err = admit.Parse(raw.Raw); err != nil {
			return nil, at("apply", i, err)
		}
		q.define(raw.Raw, objects[i])
	}
	for i, object := range objects {
		if err := q.addApply(object); err != nil {
			return nil, at("apply", i, err)
		}
	}
	for i, ref := range spec.Delete {
		if err := q.addDelete(ref); err != nil {
			return nil, at("delete", i, err)
		}
	}
	q.assumeStatus()
	return q, nil
}

// at says which entry an error is about, and keeps its code and causes.
func at(list string, index int, err error) error {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		refusal = apierrors.NewBadRequest(err.Error())
	}
	status := refusal.ErrStatus
	status.Message = fmt.Sprintf("spec.%s[%d]: %s", list, index, status.Message)
	return &apierrors.StatusError{ErrStatus: status}
}

// define notes the kind of a new CRD, so that its objects can come with it.
func (q *request) define(data []byte, object *unstructured.Unstructured) {
	if object.GetKind() != "CustomResourceDefinition" {
		return
	}
	decoded, _ := state.Decode(data) // addApply reports what is wrong with it.
	if kind, ok := simulate.DefinedKind(decoded); ok {
		q.views.Read(func(r *state.Reader) {
			if _, served := r.Kind(kind.GroupKind); !served && r.Known(kind.GroupKind) {
				q.kinds[kind.GroupKind] = kind
			}
		})
	}
}

// visible reports whether the caller may get an object, or wrote all of it.
func (q *request) visible(key state.Key) bool {
	return q.supplied[key] || q.may.Allows(key)
}

// resolve returns the key of an entry, its kind and the live object, if any.
func (q *request) resolve(key state.Key) (_ state.Key, kind state.Kind, live state.Object, err error) {
	if err := admit.Changeable(key); err != nil {
		return key, kind, nil, err
	}
	kind, defined := q.kinds[key.GroupKind()]
	served := defined
	namespaced, builtIn := admit.Namespaced(key)
	if builtIn {
		kind, served = state.Kind{Namespaced: namespaced, Synced: true}, true
	} else if !defined {
		q.views.Read(func(r *state.Reader) { kind, served = r.Kind(key.GroupKind()) })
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
	q.views.Read(func(r *state.Reader) { live = r.Get(key) })
	// The names of Clusters and cluster-wide policies are in the views anyway. For
	// all else the refusal must not tell whether the object exists.
	if public := builtIn && !namespaced; (!public || live != nil) && !q.may.Allows(key) {
		resource := schema.GroupResource{Group: key.Group, Resource: cmp.Or(kind.Resource, key.Kind)}
		return key, kind, nil, apierrors.NewForbidden(resource, key.Name, fmt.Errorf("previewing a change to %s needs the right to get it", key))
	}
	return key, kind, live, nil
}

func (q *request) addApply(object *unstructured.Unstructured) error {
	key, kind, live, err := q.resolve(admit.KeyOf(object))
	if err != nil {
		return err
	}
	if !kind.Synced {
		q.warn(key, "Left out, as Karmada does not propagate the kind or Prism has not yet read it")
		return nil
	}
	if err := admit.Convert(object); err != nil {
		return err
	}
	if kind.Version != "" && kind.Version != object.GroupVersionKind().Version {
		q.warn(key, "Left out, as only the preferred version, "+kind.WithVersion(kind.Version).GroupVersion().String()+", can be previewed")
		return nil
	}
	object.SetNamespace(key.Namespace)
	// The server would not take these from the caller.
	object.SetUID("")
	object.SetDeletionTimestamp(nil)
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	admitted, err := simulate.Admit(data, live)
	if err != nil {
		return err
	}
	q.apply = append(q.apply, admitted)
	if live == nil {
		q.supplied[key] = true
	} else if admit.KeepsOmittedFields(live) {
		q.warn(key, "Fields left out of these stay as they are, as with kubectl apply, because they have no last-applied annotation")
	}
	return nil
}

// assumeStatus gives one to each new Cluster that has none.
func (q *request) assumeStatus() {
	var clusters []*state.Cluster
	for _, object := range q.apply {
		if simulate.HasNoStatus(object) && q.supplied[object.Metadata().Key] {
			clusters = append(clusters, object.(*state.Cluster))
		}
	}
	if len(clusters) == 0 {
		return
	}
	var kinds []state.Kind
	objects := slices.Clone(q.apply)
	// Only an update may see the whole store. This one changes nothing.
	q.views.Update(func(store *state.Store) { kinds, objects = store.Kinds(), slices.AppendSeq(objects, store.All()) })
	q.views.Flush()
	status := simulate.AssumedStatus(slices.AppendSeq(kinds, maps.Values(q.kinds)), slices.Values(objects))
	for _, cluster := range clusters {
		cluster.Object.Status = status
		q.warn(cluster.Key, "Assumed to be ready, to have room for anything and to serve every API")
	}
}

func (q *request) addDelete(ref prism.ObjectReference) error {
	if ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" {
		return errors.New("an object to delete needs an apiVersion, a kind and a name")
	}
	key, _, live, err := q.resolve(state.KeyOf(ref.APIVersion, ref.Kind, ref.Namespace, ref.Name))
	if err != nil {
		return err
	}
	if live == nil {
		q.warn(key, "Not found, so there is nothing to delete")
		return nil
	}
	q.delete = append(q.delete, key)
	return admit.Deletion(live)
}

func (q *request) warn(key state.Key, text string) { q.warnings.Add(text, key.String()) }

// warningLines returns one bounded line for each kind of warning.
func (q *request) warningLines() []string {
	var lines []string
	for _, line := range q.warnings.Lines() {
		lines = append(lines, line+".")
	}
	slices.Sort(lines)
	return lines
}
