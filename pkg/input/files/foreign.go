package files

import (
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
)

const (
	kustomizeGroup = "kustomize.config.k8s.io"
	// kustomizePlugin is the apiVersion of Kustomize's own transformers and generators.
	kustomizePlugin = "builtin"
	// localConfig marks a document as a tool's input, by the convention of Kustomize and kpt.
	localConfig = "config.kubernetes.io/local-config"
)

// toolGroups are those of configuration files that have a name, as objects do,
// and that no API server serves. Most tools' files have no name, and need no entry.
var toolGroups = sets.New(
	"backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io", "eksctl.io", "k0sctl.k0sproject.io", "k3d.io",
	"kind.x-k8s.io", "kops.k8s.io", "kpt.dev", "kubeadm.k8s.io", "kubekey.kubesphere.io", "kuttl.dev",
	"skaffold", "test.gatekeeper.sh",
)

// servedNames holds the groups and the kinds of Kubernetes, and of the objects
// that steer Karmada.
var servedNames = sync.OnceValues(func() (groups, kinds sets.Set[string]) {
	groups, kinds = sets.New[string](), sets.New("CustomResourceDefinition")
	for _, types := range []*runtime.Scheme{model.BuiltinTypes, strictTypes} {
		for kind := range types.AllKnownTypes() {
			groups.Insert(kind.Group)
			kinds.Insert(kind.Kind)
		}
	}
	// Many tools have a kind of this name. Karmada's is known by its group.
	return groups, kinds.Delete("Cluster")
})

// checkIsObject refuses a document that does not try to be an object. One that
// tries and fails is left to checkIdentity, so that no walk skips it.
func checkIsObject(d *Document) *Error {
	kind, apiVersion := d.GetKind(), d.GetAPIVersion()
	switch {
	case d.GroupVersionKind().Group == kustomizeGroup, kind == "Kustomization" && apiVersion == "":
		return d.errorAt("", "this is a kustomization; to build it, pass its folder with -k").excused(notManifest)
	case d.GetUID() != "":
		// It came from a server.
		return nil
	case isToolConfiguration(d):
		const format = "this %s of %s configures a tool, and is not an object that a server would take"
		return d.errorAt("", format, kind, apiVersion).excused(notManifest)
	case triesToBeObject(d):
		return nil
	case kind == "":
		return d.errorAt("", "not a Kubernetes object: it has no kind").excused(notManifest)
	}
	return d.errorAt("", "apiVersion is missing").excused(notManifest)
}

// triesToBeObject asks for more than one of an object's keys, as a chart's values
// may have a kind, and its Chart.yaml has an apiVersion.
func triesToBeObject(d *Document) bool {
	keys := 0
	for _, key := range []string{"apiVersion", "kind", "metadata", "spec"} {
		if d.Object[key] != nil {
			keys++
		}
	}
	return keys > 1 || strings.HasPrefix(d.GetAPIVersion(), "policy.karmada.io/")
}

func isToolConfiguration(d *Document) bool {
	kind, apiVersion, group := d.GetKind(), d.GetAPIVersion(), d.GroupVersionKind().Group
	groups, kinds := servedNames()
	switch {
	case kind == "" || apiVersion == "":
		return false
	case d.GetAnnotations()[localConfig] == "true", toolGroups.Has(group), apiVersion == kustomizePlugin:
		return true
	case apiVersion == "v1" && kind == "Config", group == "config.karmada.io" && kind == "KarmadaInitConfig":
		return true
	case kinds.Has(kind), strings.HasSuffix(group, ".karmada.io"), groups.Has(group) && group != "":
		return false
	}
	return d.Object["metadata"] == nil && apiVersion != "v1"
}

var (
	// manifestKey finds a key that every manifest has, in text that could not be parsed.
	manifestKey = regexp.MustCompile(`(?m)\bapiVersion["']?\s*:|^kind\s*:|\bkarmada\.io/`)
	// policyKey finds a Karmada policy or a PlacementRule in such text.
	policyKey = regexp.MustCompile(
		`(?m)^[^#\n]*apiVersion["']?\s*:\s*["']?(policy\.karmada|rules\.karmada-prism)\.io|` +
			`^kind: *["']?(Cluster)?(Propagation|Override)Policy`)
	policySpecKey = regexp.MustCompile(`resourceSelectors|overrideRules`)
)

// holdsPolicy reports whether text that is skipped has a Karmada policy in it.
// A tool's configuration may name the kind without holding one.
func holdsPolicy(text []byte, why excuse) bool {
	return policyKey.Match(text) && (why != notManifest || policySpecKey.Match(text))
}
