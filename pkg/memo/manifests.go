package memo

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// ManifestsOf returns what cluster gets, or every cluster if it is empty, as a
// caller may see it. The caller must already be allowed to get the template.
func (v *Views) ManifestsOf(result *engine.Result, cluster string, may redact.Access) *prism.Manifests {
	manifests := &prism.Manifests{
		ObjectMeta: metav1.ObjectMeta{Namespace: result.Key.Namespace, Name: result.Key.ViewName()},
		Items:      []prism.ClusterManifest{},
	}
	viewer, template := redact.Viewer{May: may}, v.TemplateOf(result)
	for i, target := range result.Copies {
		if cluster != "" && target.Cluster != cluster {
			continue
		}
		item := prism.ClusterManifest{Cluster: target.Cluster, Work: target.State, Error: target.Err}
		if result.View != nil { // Only the view has the member's word.
			item.Work, item.Error = result.View.Status.Clusters[i].Work, result.View.Status.Clusters[i].Message
		}
		final := viewer.Manifest(template, target.Cluster, result.Manifest(target.Cluster), target.Overrides())
		if final != nil {
			item.Manifest = &runtime.RawExtension{Raw: final.Final()}
			item.Differences = redact.Compare(viewer.Work(template, target.Work), final)
			item.Blame = viewer.Blame(target.Variant.Blame())
		}
		manifests.Items = append(manifests.Items, item)
	}
	return manifests
}

// TemplateOf describes the object of one of these views' results to a redact.Viewer.
func (v *Views) TemplateOf(result *engine.Result) redact.Template {
	t := redact.Template{Key: result.Key, Binding: result.Binding}
	t.Render = func(cluster string, substitute func(*model.Policy) *model.Policy) (manifest []byte) {
		v.Read(func(r *store.Reader) { manifest = v.Engine().ManifestWith(r, result, cluster, substitute) })
		return manifest
	}
	if result.View == nil {
		return t
	}
	t.APIVersion = result.View.Spec.Resource.APIVersion
	for _, policy := range result.View.Status.Overrides {
		t.Overrides = append(t.Overrides, model.PolicyKey(policy))
	}
	// A policy may select the object only as a cluster-wide override left it.
	for _, target := range result.Copies {
		for _, override := range target.Overrides() {
			if key := model.PolicyKey(override.Policy); !slices.Contains(t.Overrides, key) {
				t.Overrides = append(t.Overrides, key)
			}
		}
	}
	return t
}

// ScheduleOf returns the scheduler's working for a result that has a view, as a caller may see it.
func (v *Views) ScheduleOf(result *engine.Result, may redact.Access) (schedule *prism.Schedule) {
	sees := engine.SightOf(result, may) // This may ask an authorizer, which must not hold up the lock.
	v.Read(func(r *store.Reader) { schedule = v.Engine().Schedule(r, result, sees) })
	return schedule
}
