package render

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-openapi/jsonpointer"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Blame returns what each rule left in the manifest, in the order applied. It
// can name a Secret's keys, so it is shown only through pkg/redact.
func (v *Variant) Blame() []prism.RuleBlame {
	if v.Err != nil || len(v.Steps) == 0 {
		return nil
	}
	rules := make([]prism.RuleBlame, len(v.Steps))
	byStep := map[Step]*prism.RuleBlame{}
	for i, step := range v.Steps {
		rules[i] = prism.RuleBlame{Policy: step.Policy.Ref(), Rule: int32(step.Rule)}
		byStep[step] = &rules[i]
	}
	stamps := v.stamps()
	eachLeaf("", gjson.ParseBytes(v.manifest.JSON()).Value(), func(pointer string) {
		if edit := v.Writer(pointer); edit != nil && !slices.Contains(stamps, pointer) {
			byStep[edit.Step].Written = append(byStep[edit.Step].Written, pointer)
		}
	})
	for _, edit := range v.Edits {
		if (edit.Operation == Removed || edit.Operation == RemovedItem) && len(edit.Undone) == 0 {
			byStep[edit.Step].Removed = append(byStep[edit.Step].Removed, edit.Path)
		}
	}
	return rules
}

// stamps returns the places that Karmada writes after the overrides. They may
// lie in a map that an override added.
func (v *Variant) stamps() (pointers []string) {
	namespace := v.inputs.binding.Namespace
	for _, key := range []string{
		karmada.BindingIDLabel(namespace), util.ManagedByKarmadaLabel, workv1alpha2.WorkPermanentIDLabel,
	} {
		pointers = append(pointers, "/metadata/labels/"+jsonpointer.Escape(key))
	}
	annotations := []string{
		workv1alpha2.ResourceBindingNamespaceAnnotationKey, workv1alpha2.ResourceBindingNameAnnotationKey,
		workv1alpha2.ClusterResourceBindingAnnotationKey, workv1alpha2.ResourceTemplateGenerationAnnotationKey,
		workv1alpha2.ResourceTemplateUIDAnnotation, workv1alpha2.WorkNameAnnotation,
		workv1alpha2.WorkNamespaceAnnotation, workv1alpha2.ManagedLabels, workv1alpha2.ManagedAnnotation,
	}
	if !v.ConflictAnnotated {
		annotations = append(annotations, workv1alpha2.ResourceConflictResolutionAnnotation)
	}
	for _, key := range annotations {
		pointers = append(pointers, "/metadata/annotations/"+jsonpointer.Escape(key))
	}
	return pointers
}

// eachLeaf visits the values that hold no other, an empty map or list included.
func eachLeaf(pointer string, value any, visit func(pointer string)) {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	if len(fields)+len(items) == 0 {
		visit(pointer)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		eachLeaf(pointer+"/"+jsonpointer.Escape(key), fields[key], visit)
	}
	for i, item := range items {
		eachLeaf(pointer+"/"+strconv.Itoa(i), item, visit)
	}
}
