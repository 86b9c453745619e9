// Package render builds each cluster's manifest as Karmada's binding controller
// and Work webhook do.
package render

import (
	"fmt"
	"slices"
	"strconv"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/native/prune"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// unset marks a count that is left as the template has it.
const unset = -1

// renderer renders one template for its clusters.
type renderer struct {
	Input
	reader  *store.Reader
	targets model.Shares
	// previous are variants that may be used again, and variants those in use.
	previous, variants []*Variant
	fits               map[selectable][]match.Fit
}

// inputs is all that a variant depends on, overrides aside.
type inputs struct {
	content               [16]byte
	claimID               string
	revision              uint64
	binding               model.Key
	conflictResolution    policyv1alpha1.ConflictResolution
	replicas, completions int32
	injectedLabels        string
}

// Variant is one rendering of a template.
type Variant struct {
	// Steps are the override rules in the order applied.
	Steps []Step
	// Edits are what they changed, in that order. Writer finds the one behind a value.
	Edits []Edit
	// Subject identifies the manifest, which an override may have renamed.
	Subject model.Key
	// WorkName and Annotations are those of the Work.
	WorkName    string
	Annotations entries.Set
	// ConflictAnnotated is set when the manifest chose its own conflict resolution.
	ConflictAnnotated bool
	// DigestDroppedBy is an override that cost an image its digest.
	DigestDroppedBy *model.Policy
	// Err is an *OverrideError, an *InterpreterError or another failure.
	Err error

	inputs inputs
	// overridden is the object's identity after the cluster-wide overrides, by
	// which the namespaced ones are matched.
	overridden *model.Meta
	manifest   model.Manifest
}

// Sized reports whether the schedule, and not the template, set the replicas.
func (v *Variant) Sized() bool { return v.inputs.replicas != unset }

// Size returns the bytes of a Work that has the variant.
func (v *Variant) Size() int {
	return len(v.manifest.JSON()) + len(v.Annotations.Get(util.AppliedOverrides)) + len(v.Annotations.Get(util.AppliedClusterOverrides))
}

// InterpreterError is a failure to set the replicas.
type InterpreterError struct{ error }

func (e *InterpreterError) Unwrap() error { return e.error }

// variant returns the variant that a target gets.
func (x *renderer) variant(target workv1alpha2.TargetCluster) *Variant {
	cluster := x.reader.Cluster(target.Name)
	if cluster == nil {
		return &Variant{Err: fmt.Errorf("cluster %s does not exist", target.Name)}
	}
	injected := x.injectedLabels(target)
	in := inputs{
		content: x.Template.Content, revision: x.Revision, binding: x.Binding.Key, conflictResolution: x.Binding.Spec.ConflictResolution,
		replicas: unset, completions: x.completions(target), injectedLabels: labels.Set(injected).String(),
	}
	if x.Claim != nil {
		in.claimID = x.Claim.ID()
	}
	if x.Revise != nil && x.Binding.Spec.IsWorkload() {
		in.replicas = target.Replicas
	}
	first := x.steps(&x.Template.Meta, karmada.KindClusterOverridePolicy, cluster)
	// Matching rules to a cluster is costly, and variants nearly always share an identity.
	var matched *model.Meta
	var second []Step
	reusable := func(v *Variant) bool {
		if v.inputs != in || v.overridden == nil || len(v.Steps) < len(first) || !slices.Equal(v.Steps[:len(first)], first) {
			return false
		}
		if matched == nil || identityOf(matched) != identityOf(v.overridden) {
			matched, second = v.overridden, x.steps(v.overridden, karmada.KindOverridePolicy, cluster)
		}
		return slices.Equal(v.Steps[len(first):], second)
	}
	if i := slices.IndexFunc(x.variants, reusable); i >= 0 {
		return x.variants[i]
	}
	var v *Variant
	if i := slices.IndexFunc(x.previous, reusable); i >= 0 {
		v = x.previous[i]
	} else {
		v = &Variant{inputs: in, Steps: first}
		v.Err = x.build(v, cluster, injected)
	}
	x.variants = append(x.variants, v)
	return v
}

func (x *renderer) build(v *Variant, cluster *model.Cluster, injected map[string]string) (err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("the manifest has a shape on which Karmada's pruning panics")
		}
	}()
	object, err := x.sized(v.inputs)
	if err != nil {
		return err
	}
	if x.Claim != nil {
		objectLabels, annotations := karmada.WithClaim(entries.Of(object.GetLabels()), entries.Of(object.GetAnnotations()), x.Claim.NewClaim())
		object.SetLabels(objectLabels.Map())
		object.SetAnnotations(annotations.Map())
	}
	if err := v.applyOverrides(x.Template.Key, object, v.Steps); err != nil {
		return err
	}
	v.overridden = x.identity(object, len(v.Steps) > 0)
	second := x.steps(v.overridden, karmada.KindOverridePolicy, cluster)
	v.Steps = slices.Concat(v.Steps, second)
	if err := v.applyOverrides(x.Template.Key, object, second); err != nil {
		return err
	}
	for key, value := range injected {
		util.MergeLabel(object, key, value)
	}
	return x.stamp(v, object)
}

func (x *renderer) sized(in inputs) (*unstructured.Unstructured, error) {
	var object *unstructured.Unstructured
	if in.replicas == unset {
		object = x.Template.Object()
	} else {
		revised, err := x.Revise(int64(in.replicas))
		if err != nil {
			return nil, &InterpreterError{err}
		}
		object = &unstructured.Unstructured{Object: revised}
	}
	if in.completions == unset {
		return object, nil
	}
	return object, helper.ApplyReplica(object, int64(in.completions), util.CompletionsField)
}

// injectedLabels returns the state that a failover carries to its new cluster.
func (x *renderer) injectedLabels(target workv1alpha2.TargetCluster) map[string]string {
	tasks := x.Binding.Spec.GracefulEvictionTasks
	if len(tasks) == 0 || len(x.targets) > 1 || !x.Gates.Enabled(karmada.StatefulFailoverInjection) {
		return nil
	}
	last := tasks[len(tasks)-1]
	if !karmada.PurgesDirectly(last) || slices.Contains(last.ClustersBeforeFailover, target.Name) {
		return nil
	}
	return last.PreservedLabelState
}

// stamp adds Karmada's labels and annotations, and prunes.
func (x *renderer) stamp(v *Variant, object *unstructured.Unstructured) error {
	v.Subject = model.KeyOfObject(object)
	v.WorkName = names.GenerateWorkName(v.Subject.Kind, v.Subject.Name, v.Subject.Namespace)
	annotations := labels.Merge(object.GetAnnotations(), nil)
	conflict := annotations[workv1alpha2.ResourceConflictResolutionAnnotation]
	v.ConflictAnnotated = conflict == workv1alpha2.ResourceConflictResolutionOverwrite || conflict == workv1alpha2.ResourceConflictResolutionAbort
	if !v.ConflictAnnotated {
		conflict = workv1alpha2.ResourceConflictResolutionAbort
		if v.inputs.conflictResolution == policyv1alpha1.ConflictOverwrite {
			conflict = workv1alpha2.ResourceConflictResolutionOverwrite
		}
	}
	shared := map[string]string{workv1alpha2.ResourceConflictResolutionAnnotation: conflict}
	if x.Binding.Namespace == "" {
		shared[workv1alpha2.ClusterResourceBindingAnnotationKey] = x.Binding.Name
	} else {
		shared[workv1alpha2.ResourceBindingNamespaceAnnotationKey] = x.Binding.Namespace
		shared[workv1alpha2.ResourceBindingNameAnnotationKey] = x.Binding.Name
	}
	annotations = labels.Merge(annotations, shared)
	if generation := object.GetGeneration(); generation > 0 {
		annotations[workv1alpha2.ResourceTemplateGenerationAnnotationKey] = strconv.FormatInt(generation, 10)
	}
	annotations[workv1alpha2.ResourceTemplateUIDAnnotation] = string(object.GetUID())
	annotations[workv1alpha2.WorkNameAnnotation] = v.WorkName
	annotations[workv1alpha2.WorkNamespaceAnnotation] = unstamped
	object.SetAnnotations(annotations)
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{
		karmada.BindingIDLabel(x.Binding.Namespace): unstamped, util.ManagedByKarmadaLabel: util.ManagedByKarmadaLabelValue,
	}))
	recorded, err := recordOverrides(v.Steps, shared)
	if err != nil {
		return err
	}
	v.Annotations = entries.Of(recorded)
	// The controller prunes, then the webhook does, and one pass can leave a
	// ServiceAccount's token behind.
	for range 2 {
		if prune.RemoveIrrelevantFields(object, prune.RemoveJobTTLSeconds) != nil {
			return fmt.Errorf("the manifest is not a valid %s", x.Template.Kind)
		}
	}
	work := &workv1alpha1.Work{}
	work.Labels = map[string]string{workv1alpha2.WorkPermanentIDLabel: unstamped}
	util.SetLabelsAndAnnotationsForWorkload(object, work)
	v.manifest, err = model.ManifestOf(object)
	return err
}
