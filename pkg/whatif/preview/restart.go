package preview

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

// rollingKinds are those whose controller replaces pods when spec.template changes.
var rollingKinds = sets.New(
	"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Rollout.argoproj.io",
	"CloneSet.apps.kruise.io", "StatefulSet.apps.kruise.io", "DaemonSet.apps.kruise.io",
)

// addRestart is for an object that a cluster has both before and after, and takes the update of.
func (e *effect) addRestart(kind schema.GroupKind, cluster string, old, next []byte) {
	if e.before.opaque[cluster] {
		e.withheld = e.withheld || rollingKinds.Has(kind.String())
	} else if restarts(kind, old, next, templatesDiffer) {
		e.Risks = append(e.Risks, restartRisk(cluster))
	}
}

func restartRisk(cluster string) prism.Risk {
	return prism.Risk{Type: prism.RiskRestarts, Cluster: cluster, Message: "Its pods are replaced in " + cluster + "."}
}

// restarts reports whether an update from one manifest to another replaces pods.
func restarts(kind schema.GroupKind, old, next []byte, differ func(before, after gjson.Result) bool) bool {
	if !rollingKinds.Has(kind.String()) {
		return false
	}
	before, after := gjson.GetBytes(old, "spec"), gjson.GetBytes(next, "spec")
	const partition = "updateStrategy.rollingUpdate.partition"
	held := after.Get(partition).Int()
	switch {
	case before.Get("replicas").Raw == "0", after.Get("replicas").Raw == "0",
		after.Get("paused").Bool(), after.Get("updateStrategy.type").Str == "OnDelete",
		held > 0 && after.Get("replicas").Exists() && held >= after.Get("replicas").Int():
		return false
	}
	// A partition is lowered to let more pods take a template that they were held back from.
	return held < before.Get(partition).Int() || differ(before.Get("template"), after.Get("template"))
}

// templatesDiffer is false if one only writes out what the API server fills in for the other.
func templatesDiffer(before, after gjson.Result) bool {
	return slices.ContainsFunc(jsondiff.Diff([]byte(before.Raw), []byte(after.Raw)), func(d prism.Difference) bool {
		parent, field := path.Split(d.Path)
		value := d.Before + d.After
		switch {
		case d.Before != "" && d.After != "", strings.HasPrefix(parent, "/metadata/") && value != "{}",
			parent == "/spec/nodeSelector/":
			return true
		case field == "imagePullPolicy":
			return value != model.DefaultPullPolicy(after.Get(strings.ReplaceAll(parent[1:], "/", ".")+"image").Str)
		case field == "restartPolicy" && parent != "/spec/":
			return true
		}
		return !model.MayBeDefault(field, value)
	})
}
