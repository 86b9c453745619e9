package redact

import (
	"fmt"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// A snapshot's Works must differ from what their inputs render to exactly where
// they did before masking. So a mask says where its value came from. Masked
// itself stands for the template's value, and tells nothing about other Secrets.
const (
	// MaskedOverride starts the mask of a value that an override writes. A number follows.
	MaskedOverride = Masked + " (override "
	// maskedInWork stands for a value that only a Work has.
	maskedInWork = Masked + " (Work)"
)

// Snapshot masks Secret values in a control plane's objects, in place: in
// Secrets, in their Works, and in the overrides that could write into one.
func Snapshot(objects []*unstructured.Unstructured) error {
	_, err := maskSecrets(objects)
	return err
}

func maskSecrets(objects []*unstructured.Unstructured) (*snapshot, error) {
	s := &snapshot{
		templates: map[model.Key]map[string]any{},
		bindings:  map[string]*model.Binding{},
		reach:     map[model.Key]reach{},
		masks:     map[write]string{},
		current:   sets.New[write](),
	}
	for _, object := range objects {
		if err := s.add(object); err != nil {
			return nil, fmt.Errorf("cannot mask %s: %w", model.KeyOfObject(object), err)
		}
	}
	s.findReach()
	for _, policy := range s.overrides {
		s.maskOverride(policy)
	}
	// Works are compared with their templates, so those are masked last.
	for _, work := range s.works {
		s.maskWork(work)
	}
	for key, template := range s.templates {
		if IsSecret(key) {
			replaceLeaves(template, nil, maskUnsafe)
		}
	}
	return s, nil
}

// snapshot is a control plane's objects while they are masked.
type snapshot struct {
	templates map[model.Key]map[string]any
	// bindings are filed by permanent ID.
	bindings  map[string]*model.Binding
	overrides []*unstructured.Unstructured
	works     []*storedWork

	reach map[model.Key]reach
	// masks holds the mask of each write, and current those writes that a policy still makes.
	masks   map[write]string
	current sets.Set[write]
	selects func(*model.Policy, *model.Meta) bool
}

// write is a value that an override puts at a path.
type write struct {
	path  string
	value any
}

func newWrite(path []string, value any) write { return write{strings.Join(path, "\x00"), value} }

func (s *snapshot) add(object *unstructured.Unstructured) error {
	key := model.KeyOfObject(object)
	if key.Group == policyv1alpha1.GroupName && karmada.IsOverride(key.Kind) {
		s.overrides = append(s.overrides, object)
		return nil
	}
	if key.Group != workv1alpha1.GroupName {
		s.templates[key] = object.Object
		return nil
	}
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	decoded, err := model.Decode(data)
	switch decoded := decoded.(type) {
	case *model.Work:
		s.works = append(s.works, &storedWork{Work: decoded, object: object.Object})
	case *model.Binding:
		if decoded.ID() != "" {
			s.bindings[decoded.ID()] = decoded
		}
		// It repeats its members' errors, which may quote values. Prism reads the Works'.
		unstructured.RemoveNestedField(object.Object, "status", "aggregatedStatus")
	}
	return err
}

// findReach judges each override by what it could select, and by what it did.
func (s *snapshot) findReach() {
	// Namespaced overrides select an object as the cluster-wide ones left it.
	disguises := sets.New[string]()
	for _, policy := range s.overrides {
		if policy.GetNamespace() == "" && reachOf(policy.Object, nil) != noSecrets {
			disguises = disguises.Union(kindsWrittenBy(policy.Object))
		}
	}
	for _, policy := range s.overrides {
		s.reach[model.KeyOfObject(policy)] = reachOf(policy.Object, nil)
		if policy.GetNamespace() != "" {
			s.reach[model.KeyOfObject(policy)] = reachOf(policy.Object, disguises)
		}
	}
	for _, work := range s.works {
		work.trace(s.bindings[work.BindingID()])
		if work.secret {
			for _, rule := range work.rules() {
				s.reach[rule.policy] = secrets
			}
		}
	}
}

func (s *snapshot) maskOverride(policy *unstructured.Unstructured) {
	for _, overriders := range overridersOf(policy.Object) {
		s.maskOverriders(overriders, s.reach[model.KeyOfObject(policy)], s.current)
	}
	// Tools keep copies of a policy here, also of one that used to write into a Secret.
	maskAnnotations(mapAt(policy.Object, "metadata", "annotations"))
}

// maskOverriders adds the writes that it masks to written.
func (s *snapshot) maskOverriders(overriders map[string]any, r reach, written sets.Set[write]) {
	replaceValues(overriders, func(path []string, leaf any) any {
		if !r.masks(path) {
			return leaf
		}
		w := newWrite(path, leaf)
		written.Insert(w)
		if s.masks[w] == "" {
			s.masks[w] = fmt.Sprintf("%s%d)", MaskedOverride, len(s.masks)+1)
		}
		return s.masks[w]
	})
}

func maskUnsafe(path []string, leaf any) any {
	if isSafe(path) {
		return leaf
	}
	return Masked
}

func maskAnnotations(annotations map[string]any) {
	replaceLeaves(annotations, []string{"metadata", "annotations"}, maskUnsafe)
}
