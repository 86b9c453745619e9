package preview

import (
	"cmp"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// causeEntry is the cause of a refusal whose field is the entry of the change that was refused.
const causeEntry metav1.CauseType = "EntryRefused"

// Entry names an item in one of a change's lists, such as spec.apply[0].
func Entry(list string, index int) string { return fmt.Sprintf("spec.%s[%d]", list, index) }

// at says which entry an error is about, and keeps its code and causes.
func at(list string, index int, err error) error {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		refusal = apierrors.NewBadRequest(err.Error())
	}
	status, entry := refusal.ErrStatus.DeepCopy(), Entry(list, index)
	status.Details = cmp.Or(status.Details, &metav1.StatusDetails{})
	cause := metav1.StatusCause{Type: causeEntry, Field: entry, Message: status.Message}
	status.Details.Causes = append(status.Details.Causes, cause)
	status.Message = entry + ": " + status.Message
	return &apierrors.StatusError{ErrStatus: *status}
}

// RefusedEntry returns the Entry that an error is about, and what is wrong with that. It is empty for other errors.
func RefusedEntry(err error) (entry string, cause error) {
	found, _ := apierrors.StatusCause(err, causeEntry)
	return found.Field, errors.New(found.Message)
}
