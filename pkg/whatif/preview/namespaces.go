package preview

import (
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Karmada copies every Namespace to every cluster, by Works that files do not have. Each goes with its
// Cluster, and the member then deletes all that is in it, whatever was to be preserved.

// addNamespaces has every Namespace compared if a Cluster is deleted.
func (c *comparison) addNamespaces() {
	isCluster := func(key model.Key) bool { return key == model.ClusterKey(key.Name) }
	if c.OnControlPlane || !slices.ContainsFunc(c.delete, isCluster) {
		return
	}
	results, lacking := c.before.views.Results(), sets.New[model.Key]()
	for _, result := range results {
		if result.Key.IsNamespace() {
			c.evaluated[result.Key] = c.after.views.Result(result.Key)
		} else if result.Key.Namespace != "" && result.Binding != nil && c.views.Engine().Settings.SyncsNamespace(result.Key.Namespace) {
			lacking.Insert(model.Key{Kind: "Namespace", Name: result.Key.Namespace})
		}
	}
	for _, key := range sorted(lacking) {
		if c.before.views.Result(key) == nil {
			c.leaveOut(key, prism.Gap{
				Reason: prism.GapFileUnread, Remedy: "Add them to the files.",
				Message: "A cluster that leaves may lose these with all that is in them, and the files do not have them.",
			})
		}
	}
}

// copyNamespace gives both sides the Works of a Namespace that Karmada has copied, where the store lacks them.
func (c *comparison) copyNamespace(before, after side) {
	if c.OnControlPlane || before.result == nil || !works.Synced(c.views.Engine().Settings, before.result.Template) {
		return
	}
	t := before.result.Template
	var had []*model.Cluster
	c.before.views.Read(func(r *store.Reader) { had = r.Clusters() })
	c.after.views.Read(func(r *store.Reader) {
		for _, cluster := range had {
			if before.works[cluster.Name] != nil {
				continue
			}
			w := &model.Work{Cluster: cluster.Name, Identity: t.Key, Manifest: model.NewManifest(string(t.JSON))}
			before.works[cluster.Name] = w
			if after.result != nil && after.works[cluster.Name] == nil && r.Cluster(cluster.Name) != nil && r.Template(t.Key) != nil {
				after.works[cluster.Name] = w
			}
		}
	})
}

// overwriteNamespace gives a Namespace that the change marks to overwrite the Works by which it does, as Karmada's
// namespace controller is not simulated.
func (c *comparison) overwriteNamespace(before, after side) {
	if after.result == nil || !works.Synced(c.views.Engine().Settings, after.result.Template) {
		return
	}
	overwrites := func(s side) bool {
		return s.result != nil && s.result.Template != nil && workv1alpha2.ResourceConflictResolutionOverwrite ==
			s.result.Template.Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation)
	}
	if overwrites(before) || !overwrites(after) {
		return
	}
	t := after.result.Template
	c.after.views.Read(func(r *store.Reader) {
		for _, cluster := range r.Clusters() {
			w := &model.Work{Cluster: cluster.Name, Identity: t.Key, Manifest: model.NewManifest(string(t.JSON))}
			if old := before.works[cluster.Name]; old == nil || !wasTaken(old) {
				after.works[cluster.Name] = w
			}
		}
	})
}
