package preview

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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
	const partition = "updateStrategy.rollingUpdate.partition"
	held := after.Get(partition).Int()
	switch {
	case before.Get("replicas").Raw == "0", after.Get("replicas").Raw == "0":
	case after.Get("paused").Bool(), after.Get("updateStrategy.type").Str == "OnDelete":
	case held > 0 && after.Get("replicas").Exists() && held >= after.Get("replicas").Int():
	// A partition is lowered to let more pods take a template that they were held back from.
	case held < before.Get(partition).Int(), templatesDiffer(before.Get("template"), after.Get("template")):
		e.add(prism.RiskRestarts, cluster, "Its pods are replaced in "+cluster+".")
	}
}

// templatesDiffer is false if one only writes out what the API server fills in for the other.
func templatesDiffer(before, after gjson.Result) bool {
	return slices.ContainsFunc(jsondiff.Diff([]byte(before.Raw), []byte(after.Raw)), func(d prism.Difference) bool {
		parent, field := path.Split(d.Path)
		value := d.Before + d.After
		switch {
		case d.Before != "" && d.After != "", strings.HasPrefix(parent, "/metadata/") && value != "{}":
			return true
		case field == "imagePullPolicy":
			image := after.Get(strings.ReplaceAll(parent[1:], "/", ".") + "image").Str
			isLatest := strings.HasSuffix(image, ":latest") || !strings.Contains(path.Base(image), ":")
			return value != map[bool]string{true: `"Always"`, false: `"IfNotPresent"`}[isLatest]
		case field == "restartPolicy" && parent != "/spec/":
			return true
		}
		return !model.MayBeDefault(field, value)
	})
}
