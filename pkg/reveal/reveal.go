// Package reveal shows manifests to a caller, with Secret values masked, and
// with them whatever an override wrote that the caller may not get.
package reveal

import (
	"encoding/json"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Access reports whether the caller may get an object. Nil allows everything.
type Access func(key state.Key) bool

// Allows is a(key), or true if a is nil.
func (a Access) Allows(key state.Key) bool { return a == nil || a(key) }

// Manifests returns what cluster gets, or every cluster if it is empty. The
// caller must already be allowed to get the template.
func Manifests(v *views.Views, result *engine.Result, cluster string, may Access) *prism.Manifests {
	manifests := &prism.Manifests{
		ObjectMeta: metav1.ObjectMeta{Namespace: result.Key.Namespace, Name: result.Key.ViewName()},
		Items:      []prism.ClusterManifest{},
	}
	viewer := Viewer{Views: v, May: may}
	for _, target := range result.Copies {
		if cluster != "" && target.Cluster != cluster {
			continue
		}
		item := prism.ClusterManifest{Cluster: target.Cluster, Work: target.State, Error: target.Err}
		var applied []state.Key
		for _, override := range target.Overrides() {
			applied = append(applied, state.PolicyKey(override.Policy))
		}
		if final := viewer.show(result, target.Cluster, result.Manifest(target.Cluster), applied); final != nil {
			item.Manifest = &runtime.RawExtension{Raw: final.JSON()}
			item.Differences = Compare(viewer.Work(result, target.Work), final)
		}
		manifests.Items = append(manifests.Items, item)
	}
	slices.SortFunc(manifests.Items, func(a, b prism.ClusterManifest) int { return strings.Compare(a.Cluster, b.Cluster) })
	return manifests
}

// Viewer is one caller looking at one state.
type Viewer struct {
	Views *views.Views
	May   Access
	// Supplied are overrides that the caller wrote, and so knows.
	Supplied map[state.Key]bool
}

// Work returns the manifest in one of result's Works, nil if work is nil.
func (v Viewer) Work(result *engine.Result, work *state.Work) *Document {
	if work == nil {
		return nil
	}
	return v.show(result, work.Cluster, work.Manifest.JSON(), recordedOverrides(result.Key, work))
}

func (v Viewer) show(result *engine.Result, cluster string, manifest []byte, applied []state.Key) *Document {
	d := parse(manifest)
	if d == nil {
		return nil
	}
	if slices.ContainsFunc(applied, func(key state.Key) bool { return !v.May.Allows(key) }) {
		maskUnlike(d.root, v.known(result, cluster))
	}
	// By the template's kind, as an override can change the manifest's.
	if result.Key.Group == "" && result.Key.Kind == "Secret" {
		d.maskSecret()
	}
	return d
}

// known returns the manifest that the caller could work out alone. If there is
// none, all that the caller knows is the object's name.
func (v Viewer) known(result *engine.Result, cluster string) map[string]any {
	var manifest []byte
	if result.Template != nil && result.View != nil {
		// Access may ask the API server, so it is not called under the views' lock.
		readable := map[state.Key]bool{}
		for _, ref := range result.View.Status.Overrides {
			key := state.PolicyKey(ref)
			readable[key] = v.Supplied[key] || v.May.Allows(key)
		}
		e := v.Views.Engine()
		v.Views.Read(func(r *state.Reader) {
			manifest = e.ManifestWith(r, result, cluster, func(p *state.Policy) bool { return readable[p.Key] })
		})
	}
	if d := parse(manifest); d != nil {
		return d.root
	}
	identity := map[string]any{"kind": result.Key.Kind, "metadata": map[string]any{"namespace": result.Key.Namespace, "name": result.Key.Name}}
	if result.View != nil {
		identity["apiVersion"] = result.View.Spec.Resource.APIVersion
	}
	return identity
}

// recordedOverrides returns the overrides that a Work's annotations name.
func recordedOverrides(subject state.Key, work *state.Work) []state.Key {
	var keys []state.Key
	for annotation, key := range map[string]state.Key{
		util.AppliedOverrides:        {Group: policyv1alpha1.GroupName, Kind: karmada.KindOverridePolicy, Namespace: subject.Namespace},
		util.AppliedClusterOverrides: {Group: policyv1alpha1.GroupName, Kind: karmada.KindClusterOverridePolicy},
	} {
		record := work.Annotations[annotation]
		if record == "" {
			continue
		}
		var items []struct {
			PolicyName string `json:"policyName"`
		}
		if json.Unmarshal([]byte(record), &items) != nil {
			// With no name, this asks for the right to get every such policy.
			keys = append(keys, key)
		}
		for _, item := range items {
			key.Name = item.PolicyName
			keys = append(keys, key)
		}
	}
	return keys
}
