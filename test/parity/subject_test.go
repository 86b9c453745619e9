package parity_test

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

// subject is a template as Karmada left it. Any pointer may be nil.
type subject struct {
	server     *stock.Server
	key        model.Key
	bindingKey model.Key
	template   *unstructured.Unstructured
	// policy is the one that claims the template.
	policy  *policyv1alpha1.PropagationSpec
	binding *workv1alpha2.ResourceBindingSpec
	// claimant is named on the template, and bindingClaimant on the binding.
	claimant, bindingClaimant prism.PolicyReference
}

func subjectIn(server *stock.Server, key model.Key) subject {
	s := subject{server: server, key: key, bindingKey: model.BindingKey(key.Namespace, names.GenerateBindingName(key.Kind, key.Name))}
	if stored := server.Get(key); stored != nil {
		s.template, s.claimant = stored.Object.(*unstructured.Unstructured), world.Claimant(stored.Object)
	}
	if stored := server.Get(model.PolicyKey(s.claimant)); stored != nil {
		s.policy = stock.PropagationSpec(stored.Object)
	}
	if stored := server.Get(s.bindingKey); stored != nil {
		s.binding, s.bindingClaimant = stock.BindingSpec(stored.Object), world.Claimant(stored.Object)
	}
	return s
}

func (s subject) claimedByAnother() bool {
	return s.template != nil && s.template.GetLabels()[util.ResourceTemplateClaimedByLabel] != ""
}

func (s subject) staleClaim() bool {
	return s.policy != nil && !util.ResourceMatchSelectors(s.template, s.policy.ResourceSelectors...)
}

func (s subject) waitsForOverrides(policy model.Key, spec *policyv1alpha1.PropagationSpec) bool {
	if policy.Kind = karmada.KindOverridePolicy; policy.Namespace == "" {
		policy.Kind = karmada.KindClusterOverridePolicy
	}
	return slices.ContainsFunc(spec.DependentOverrides, func(name string) bool {
		policy.Name = name
		return s.server.Get(policy) == nil
	})
}

// followed reports whether the detector passes the template's edits on.
func (s subject) followed() bool {
	if s.policy == nil || s.claimedByAnother() || s.staleClaim() || s.waitsForOverrides(model.PolicyKey(s.claimant), s.policy) {
		return false
	}
	priority := s.policy.SchedulePriority
	return priority == nil || !features.FeatureGate.Enabled(features.PriorityBasedScheduling) || s.template.GetNamespace() == "" ||
		s.server.Get(model.KeyOf("scheduling.k8s.io/v1", "PriorityClass", "", priority.PriorityClassName)) != nil
}

// frozen reports whether no controller passes the template's edits on.
func (s subject) frozen() bool {
	return s.template == nil || !s.followed() && (s.binding == nil || len(s.binding.RequiredBy) == 0)
}

// overlooked reports whether a policy claimed the template while it was Lazy, and has not been applied since.
func (s subject) overlooked() bool {
	return s.followed() && !s.lazy() && s.bindingClaimant != s.claimant
}

func (s subject) leftOverPlacement() bool {
	return s.template != nil && s.binding != nil && s.binding.Placement != nil && s.policy == nil && len(s.binding.RequiredBy) > 0
}

func (s subject) lazy() bool {
	return s.policy != nil && util.IsLazyActivationEnabled(s.policy.ActivationPreference)
}

func (s subject) placement() *policyv1alpha1.Placement {
	if s.binding == nil {
		return nil
	}
	return s.binding.Placement
}

// parents returns the bindings that take the template along.
func (s subject) parents() (parents []*workv1alpha2.ResourceBindingSpec) {
	for _, entry := range s.binding.RequiredBy {
		if parent := s.server.Get(model.BindingKey(entry.Namespace, entry.Name)); parent != nil {
			parents = append(parents, stock.BindingSpec(parent.Object))
		}
	}
	return parents
}

// works returns the Works of the template's binding.
func (s subject) works() []*stock.Stored {
	return slices.DeleteFunc(s.server.List(karmada.KindWork), func(work *stock.Stored) bool { return bindingOf(work) != s.bindingKey })
}

func bindingOf(work *stock.Stored) model.Key {
	annotations := work.Object.GetAnnotations()
	return model.BindingKey(annotations[workv1alpha2.ResourceBindingNamespaceAnnotationKey],
		annotations[workv1alpha2.ResourceBindingNameAnnotationKey]+annotations[workv1alpha2.ClusterResourceBindingAnnotationKey])
}

func isTemplate(stored *stock.Stored) bool {
	_, untyped := stored.Object.(*unstructured.Unstructured)
	return untyped
}

// subjectsIn returns the templates of a server.
func subjectsIn(server *stock.Server) (subjects []subject) {
	for _, stored := range server.List() {
		if isTemplate(stored) {
			subjects = append(subjects, subjectIn(server, stored.Key))
		}
	}
	return subjects
}
