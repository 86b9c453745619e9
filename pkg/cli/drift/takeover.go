package drift

import (
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/karmada-io/karmada/pkg/util"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// takeover is a comparison with an object that others wrote. Karmada replaces that whole, so the object loses each
// field that the manifest lacks, unless the member fills it in again.
type takeover struct {
	// kind is empty for a custom one, whose defaults only managedFields can tell.
	kind string
	// untracked is true if the object has no managedFields.
	untracked bool
	// admitted is true if a pod template has something that only admission can have added.
	admitted bool
}

func isManaged(live *unstructured.Unstructured) bool {
	return live.GetLabels()[util.ManagedByKarmadaLabel] == util.ManagedByKarmadaLabelValue
}

// compareTakeover is compare for such an object. It also returns that, like the manifest in all but the differences.
func compareTakeover(manifest, live *unstructured.Unstructured) (comparison, map[string]any) {
	c := comparison{takeover: &takeover{untracked: len(live.GetManagedFields()) == 0}}
	kind := manifest.GroupVersionKind()
	if model.BuiltinTypes.Recognizes(kind) || kind.Kind == "CustomResourceDefinition" {
		c.takeover.kind = kind.Kind
	}
	like := c.objects(manifest, live)
	return c, like
}

// classFields are those that admission fills in only when an object is created.
var classFields = map[string]string{
	"PersistentVolumeClaim": "/spec/storageClassName", "Ingress": "/spec/ingressClassName",
}

// noteAdmitted is for a value that nobody wrote and that is no default. Pods restart unless admission adds it again.
func (t *takeover) noteAdmitted(path string) {
	t.admitted = t.admitted || t.kind != "" && inPodTemplate(path)
}

// lost returns what the object loses of a field that the manifest lacks, or nil. beside are the manifest's
// fields there.
func (t *takeover) lost(path string, value any, beside map[string]any, by owners) any {
	switch {
	case value == nil, strings.HasPrefix(path, "/metadata/"):
		return nil
	case isData(path), path == classFields[t.kind]:
		return value
	case t.kind != "" && isDefault(t.kind, path, text(value), beside):
		return nil
	// A field that nobody wrote comes from a default or from admission, and is taken to come again.
	case len(by) == 0 && !t.untracked:
		if (&takeover{kind: t.kind, untracked: true}).lost(path, value, beside, nil) != nil {
			t.noteAdmitted(path)
		}
		return nil
	}
	fields, _ := value.(map[string]any)
	if len(fields) == 0 {
		return value
	}
	lost := map[string]any{}
	for name, field := range fields {
		if field = t.lost(path+"/"+jsonpointer.Escape(name), field, nil, by.field(name)); field != nil {
			lost[name] = field
		}
	}
	if len(lost) == 0 && !isAction(path) {
		return nil
	}
	return lost
}

// fillsIn reports whether the manifest has a blank, as one does that no API server has seen, where the object has
// the default.
func (t *takeover) fillsIn(path string, want, have any, beside map[string]any) bool {
	blank := want == "" || strings.HasSuffix(path, "/targetPort") && text(want) == "0"
	return blank && t.kind != "" && !isData(path) && isDefault(t.kind, path, text(have), beside)
}

// isMark reports whether a path is a label or annotation by which Karmada, Prism, Helm or a Job know their objects.
func isMark(path string) bool {
	steps := strings.Split(path, "/")
	if len(steps) != 4 || steps[1] != "metadata" {
		return false
	}
	key := jsonpointer.Unescape(steps[3])
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasSuffix("."+domain, ".karmada.io") || domain == prism.GroupName || domain == "meta.helm.sh" ||
		slices.Contains([]string{"app.kubernetes.io/managed-by", "controller-uid", batchv1.ControllerUidLabel}, key)
}

// ofUnmanaged is the message for an object that Karmada has yet to take over.
func (c *comparison) ofUnmanaged(cluster prism.TargetCluster) string {
	message := "Karmada does not manage it there"
	if behind := whyBehind(cluster); behind != "" {
		message += ", and " + behind
	}
	switch {
	case c.masked > 0:
		message += "; values that are masked for you were not compared"
	case c.takeover.admitted:
		message += "; admission has added to its pod template, and may not do so again"
	case len(c.differences) == 0:
		message += "; only bookkeeping differs"
	}
	return message
}
