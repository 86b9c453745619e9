package history

import (
	"encoding/json"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

const taintsPath = "/spec/taints"

// written returns, as JSON, the fields of an object whose change can be a cause.
func written(object model.Object) []byte {
	fields := map[string]any{}
	switch o := object.(type) {
	case *model.Template:
		var parts map[string]json.RawMessage
		_ = json.Unmarshal(o.JSON, &parts) // A store holds only JSON objects.
		for name, part := range parts {
			fields[name] = part
		}
		delete(fields, "status")
		delete(fields, "apiVersion")
	case *model.Policy:
		fields["spec"] = specOf(o)
	case *model.Cluster:
		conditions := map[string]any{}
		for _, condition := range o.Object.Status.Conditions {
			conditions[condition.Type] = condition.Status
		}
		// How Karmada reaches a cluster moves nothing, until a condition says so.
		spec := o.Object.Spec
		spec.APIEndpoint, spec.ProxyURL, spec.ProxyHeader, spec.SecretRef, spec.ImpersonatorSecretRef = "", "", nil, nil, nil
		fields["spec"] = spec
		fields["status"] = map[string]any{"conditions": conditions, "apiEnablements": o.Object.Status.APIEnablements}
	case *model.Binding:
		fields["spec"] = o.Spec
	case *model.Work:
		// A digest stands in for the manifest, whose paths may be a Secret's keys or an override's doing.
		fields["spec"] = map[string]any{
			"workload": digest(o.Manifest.Text()), "suspendDispatching": o.Suspended, "preserveResourcesOnDeletion": o.Preserve,
		}
	}
	incidental := func(key, _ string) bool { return isKarmadasMark(key) || key == corev1.LastAppliedConfigAnnotation }
	m := object.Metadata()
	fields["metadata"] = map[string]any{"labels": m.Labels.Except(incidental), "annotations": m.Annotations.Except(incidental)}
	text, _ := json.Marshal(fields) // All of it came from JSON.
	return text
}

// isKarmadasMark reports whether Karmada writes a label or annotation. Users write others in its domain.
var isKarmadasMark = regexp.MustCompile(`^(cluster)?propagationpolicy\.karmada\.io/|\.karmada\.io/permanent-id$`).MatchString

func specOf(p *model.Policy) any {
	if karmada.IsOverride(p.Kind) {
		return p.Override
	}
	return p.Propagation
}

func hasBody(object model.Object) bool {
	t, isTemplate := object.(*model.Template)
	return !isTemplate || t.HasBody()
}

// Paths stop short in these places: what an override writes is a value, keys included, and a cluster has hundreds of APIs.
var (
	overrideValue = regexp.MustCompile(`^(/spec/.*?/value)/`)
	clusterList   = regexp.MustCompile(`^(` + taintsPath + `|/status/apiEnablements)/`)
)

func shownPaths(object model.Object, differences []prism.Difference) (paths []string) {
	var stop *regexp.Regexp
	switch object.(type) {
	case *model.Policy:
		stop = overrideValue
	case *model.Cluster:
		stop = clusterList
	}
	for _, d := range differences {
		if stop != nil && stop.MatchString(d.Path) {
			d.Path = stop.FindStringSubmatch(d.Path)[1]
		}
		paths = append(paths, d.Path)
	}
	return slices.Compact(paths)
}
