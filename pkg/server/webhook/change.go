package webhook

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeadmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// confirmAny, in place of a number, confirms a change whatever it removes.
const (
	confirmAny = "any"
	anyNumber  = math.MaxInt
)

// change is what a request does to a policy or override.
type change struct {
	spec prism.PropagationPreviewSpec
	// generation is that of the stored object, 0 if there is none.
	generation int64
	// confirmed is how many removals the annotation allows this change.
	confirmed int
}

func changeOf(request runtimeadmission.Request) (c change, err error) {
	stored := &unstructured.Unstructured{}
	if request.Operation != admissionv1.Create {
		if stored, err = apiserver.Parse(request.OldObject.Raw); err != nil {
			return c, err
		}
	}
	object := stored
	if request.Operation == admissionv1.Delete {
		c.spec.Delete = []prism.ObjectReference{model.KeyOfObject(stored).Reference()}
	} else {
		if object, err = apiserver.Parse(request.Object.Raw); err != nil {
			return c, err
		}
		// Prism may not have seen the last version yet.
		object.SetResourceVersion("")
		c.spec.Replace = []runtime.RawExtension{{}}
		c.spec.Replace[0].Raw, err = object.MarshalJSON()
	}
	c.generation = stored.GetGeneration()
	c.confirmed = confirmedBy(object, stored)
	return c, err
}

// confirmedBy reads the annotation. It is good for one change: the one that sets it, or the
// one that follows the generation which it names.
func confirmedBy(object, stored *unstructured.Unstructured) int {
	value := object.GetAnnotations()[prism.ConfirmAnnotation]
	number, generation, namesOne := strings.Cut(value, "@")
	// A file sets its old value again if someone has changed the annotation in between.
	before := stored.GetAnnotations()
	applied := gjson.Get(before[corev1.LastAppliedConfigAnnotation], "metadata.annotations."+gjson.Escape(prism.ConfirmAnnotation))
	current := value != before[prism.ConfirmAnnotation] && value != applied.Str
	if namesOne {
		current = generation == strconv.FormatInt(stored.GetGeneration(), 10)
	}
	if !current {
		return 0
	}
	if number == confirmAny {
		return anyNumber
	}
	confirmed, _ := strconv.Atoi(number) // Anything else confirms none.
	return max(confirmed, 0)
}
