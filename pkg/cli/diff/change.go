package diff

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// change is the question that diff asks.
type change struct {
	apply     []*files.Document
	deletions []prism.ObjectReference
	// replace are the documents that the API server would store as those in stored.
	replace []*files.Document
	stored  []*unstructured.Unstructured
	mode    prism.Mode
	// members is nil if they are not asked.
	members *survey
	// notes are the limits of the answer that only the client knows.
	notes words.Notes
	gaps  []prism.Gap
}

func (c *change) remove(apiVersion string, key model.Key) {
	if ref := (prism.ObjectReference{APIVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}); !slices.Contains(c.deletions, ref) {
		c.deletions = append(c.deletions, ref)
	}
}

func (c *change) spec() (prism.PropagationPreviewSpec, error) {
	spec := prism.PropagationPreviewSpec{Delete: c.deletions, Reconcile: c.mode}
	for _, d := range c.apply {
		data, err := json.Marshal(d.Object)
		if err != nil {
			return spec, d.Blame(err)
		}
		spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: data})
	}
	for i, object := range c.stored {
		data, err := object.MarshalJSON()
		if err != nil {
			return spec, c.replace[i].Blame(err)
		}
		spec.Replace = append(spec.Replace, runtime.RawExtension{Raw: data})
	}
	return spec, nil
}

// locate turns a refusal of the nth object into one of a file and line.
func (c *change) locate(refusal error) error {
	entry, cause := preview.RefusedEntry(refusal)
	for list, documents := range map[string][]*files.Document{"apply": c.apply, "replace": c.replace} {
		for i, document := range documents {
			if entry == preview.Entry(list, i) {
				return document.Blame(cause)
			}
		}
	}
	return refusal
}

// leaveOut makes the answer say that it does not cover what was skipped.
func (c *change) leaveOut(omitted []files.Omission) {
	for _, o := range omitted {
		c.gaps = append(c.gaps, offline.UnreadGap(o))
	}
}
