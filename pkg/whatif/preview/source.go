package preview

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

const sourceField = "spec.source.text"

// Source says where in a request's text its objects were written.
type Source struct {
	documents []*files.Document
	// list is the one that they were added to, from the index first on.
	list  string
	first int
}

// WithoutSource returns a change with the objects of its text added to its lists.
func WithoutSource(spec prism.PropagationPreviewSpec) (prism.PropagationPreviewSpec, *Source, error) {
	given := spec.Source
	if given == nil {
		return spec, nil, nil
	}
	spec.Source, spec.Apply, spec.Delete = nil, slices.Clip(spec.Apply), slices.Clip(spec.Delete)
	documents, err := files.Parse(sourceField, []byte(given.Text))
	if err == nil && len(documents) == 0 {
		err = &files.Error{File: sourceField, Cause: "there are no objects in it"}
	}
	source := &Source{documents, "apply", len(spec.Apply)}
	if given.Delete {
		source.list, source.first = "delete", len(spec.Delete)
	}
	mistakes := files.Errors(err)
	for _, d := range documents {
		// The request takes it off again where the kind is cluster-scoped.
		d.SetNamespace(cmp.Or(d.GetNamespace(), given.Namespace))
		if given.Delete {
			spec.Delete = append(spec.Delete, prism.ObjectReference{
				APIVersion: d.GetAPIVersion(), Kind: d.GetKind(), Namespace: d.GetNamespace(), Name: d.GetName(),
			})
			continue
		}
		if err := d.CheckFields(apiserver.Types); err != nil {
			mistakes = append(mistakes, err)
		}
		data, err := d.MarshalJSON()
		if err != nil {
			mistakes = append(mistakes, d.Blame(err))
		}
		spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: data})
	}
	if len(mistakes) > 0 {
		return spec, nil, refusalAt(apierrors.NewBadRequest("").ErrStatus, mistakes)
	}
	return spec, source, nil
}

// locate turns the refusal of an object from the text into one of its line. s and err may be nil.
func (s *Source) locate(err error) error {
	var refusal *apierrors.StatusError
	if s == nil || !errors.As(err, &refusal) {
		return err
	}
	entry, cause := RefusedEntry(err)
	for i, document := range s.documents {
		if entry == Entry(s.list, s.first+i) {
			return refusalAt(refusal.ErrStatus, []error{document.Blame(cause)})
		}
	}
	return err
}

const mistakesInMessage = 10

// refusalAt gives a status a cause for each mistake, and a message with the first few.
func refusalAt(status metav1.Status, mistakes []error) error {
	status.Details = &metav1.StatusDetails{}
	var lines []string
	for _, mistake := range mistakes {
		located := &files.Error{Cause: mistake.Error()}
		errors.As(mistake, &located)
		line := max(located.Line, 1)
		lines = append(lines, fmt.Sprintf("line %d: %s", line, located.Cause))
		status.Details.Causes = append(status.Details.Causes, metav1.StatusCause{
			Type: metav1.CauseTypeFieldValueInvalid, Field: fmt.Sprintf("%s:%d", sourceField, line), Message: located.Cause,
		})
	}
	if further := len(lines) - mistakesInMessage; further > 0 {
		lines = append(lines[:mistakesInMessage], fmt.Sprintf("and %d more", further))
	}
	status.Message = strings.Join(lines, "\n")
	return &apierrors.StatusError{ErrStatus: status}
}
