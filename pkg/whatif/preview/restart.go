package preview

import (
	"reflect"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// rollingKinds are those whose controller replaces pods when spec.template changes.
var rollingKinds = sets.New(
	"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Rollout.argoproj.io",
	"CloneSet.apps.kruise.io", "StatefulSet.apps.kruise.io", "DaemonSet.apps.kruise.io",
)

// addRestart is for an object that a cluster has both before and after, and takes the update of.
func (e *effect) addRestart(cluster string) {
	old, next := e.before.works[cluster], e.after.works[cluster]
	if !rollingKinds.Has(next.Identity.GroupKind().String()) {
		return
	}
	if e.before.opaque[cluster] {
		e.withheld = true
		return
	}
	before, after := gjson.GetBytes(old.Manifest.JSON(), "spec"), gjson.GetBytes(next.Manifest.JSON(), "spec")
	switch {
	case before.Get("replicas").Raw == "0", after.Get("replicas").Raw == "0":
	case after.Get("paused").Bool(), after.Get("updateStrategy.type").Str == "OnDelete":
	case !reflect.DeepEqual(before.Get("template").Value(), after.Get("template").Value()):
		e.add(prism.RiskRestarts, cluster, "Its pods are replaced in "+cluster+".")
	}
}
