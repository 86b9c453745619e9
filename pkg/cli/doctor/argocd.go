package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// checkArgoCD checks that Argo CD does not cache Prism's API, as one list that fails would stop all its applications
// on this control plane. It says nothing unless an object here shows that Argo CD deploys.
func (d *doctor) checkArgoCD(ctx context.Context) {
	const (
		check = "Argo CD"
		fix   = `Upgrade Prism, or append "- apiGroups: [` + prism.GroupName + `]" to resource.exclusions in argocd-cm.`
	)
	deployed := d.deployedByArgoCD(ctx)
	if deployed == "" {
		return
	}
	seen := "It deploys here, as " + deployed + " shows."
	exclusion, told := d.argoExclusion(ctx)
	switch watchable, known := d.offersWatch(); {
	case exclusion == Passed:
		d.pass(check, "%s %s", seen, told)
	case known && !watchable:
		d.pass(check, "%s It needs no exclusion, since discovery offers it nothing of Prism's to watch. %s", seen, told)
	case known && exclusion == Failed:
		d.fail(check, seen+" It caches Prism's API, so one failed list can stop all its applications here. "+told, fix)
	default:
		d.unknown(check, fmt.Errorf("%s It may cache Prism's API. %s", seen, told))
	}
}

// deployedByArgoCD names an object that Argo CD has written, among the kinds that nearly every application has.
func (d *doctor) deployedByArgoCD(ctx context.Context) string {
	policies := schema.GroupVersion(policyv1alpha1.GroupVersion)
	for _, resource := range []schema.GroupVersionResource{
		policies.WithResource(policyv1alpha1.ResourcePluralPropagationPolicy),
		policies.WithResource(policyv1alpha1.ResourcePluralClusterPropagationPolicy),
		appsv1.SchemeGroupVersion.WithResource("deployments"),
		corev1.SchemeGroupVersion.WithResource("services"),
	} {
		list, err := d.Metadata.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			continue // Nothing is claimed from what was not seen.
		}
		for _, object := range list.Items {
			tracked := object.Annotations["argocd.argoproj.io/tracking-id"] != ""
			if tracked || slices.ContainsFunc(object.ManagedFields, byArgoCD) {
				return strings.TrimPrefix(object.Namespace+"/"+object.Name, "/") + " in " + resource.Resource
			}
		}
	}
	return ""
}

func byArgoCD(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, "argocd-")
}

// offersWatch reads discovery as Argo CD does. Prism's group is missing from it while the server is down.
func (d *doctor) offersWatch() (watchable, known bool) {
	_, lists, _ := d.Kube.Discovery().ServerGroupsAndResources() // Another group's failure does not matter.
	for _, list := range lists {
		if list.GroupVersion == prism.SchemeGroupVersion.String() && len(list.APIResources) > 0 {
			watches := func(resource metav1.APIResource) bool { return slices.Contains(resource.Verbs, "watch") }
			return slices.ContainsFunc(list.APIResources, watches), true
		}
	}
	return false, false
}

// argoExclusion says whether each Argo CD in the control plane and in its host excludes Prism's API.
func (d *doctor) argoExclusion(ctx context.Context) (_ Outcome, told string) {
	const unsure = "Whether it excludes " + prism.GroupName + " could not be told: "
	named := metav1.ListOptions{FieldSelector: "metadata.name=argocd-cm"}
	names := map[Outcome][]string{}
	for _, cluster := range []kubernetes.Interface{d.Kube, d.Host} {
		if cluster == nil {
			continue
		}
		list, err := cluster.CoreV1().ConfigMaps("").List(ctx, named)
		if err != nil {
			return Unknown, unsure + err.Error() + "."
		}
		for _, settings := range list.Items {
			outcome := excludesPrism(settings.Data)
			names[outcome] = append(names[outcome], settings.Namespace+"/"+settings.Name)
		}
	}
	switch all := strings.Join(slices.Concat(names[Passed], names[Failed], names[Unknown]), ", "); {
	case all == "" && d.Host == nil:
		return Unknown, unsure + "pass --host-kubeconfig, if it runs in Karmada's host."
	case all == "":
		return Unknown, unsure + "neither this API server nor the host has an argocd-cm."
	case len(names) == 1 && names[Passed] != nil:
		return Passed, prism.GroupName + " is excluded in " + all + "."
	case len(names) == 1 && names[Failed] != nil:
		return Failed, prism.GroupName + " is not excluded in " + all + "."
	default:
		return Unknown, unsure + "the rules in " + all + " disagree, name kinds or clusters, or are not valid."
	}
}

// resourceRule is an entry of resource.exclusions or resource.inclusions. An empty list matches everything.
type resourceRule struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

func (r resourceRule) namesPrism() bool {
	return len(r.APIGroups) == 0 || slices.ContainsFunc(r.APIGroups, func(pattern string) bool {
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(prism.GroupName)
	})
}

// everywhere is false for a rule that names clusters, since the URL by which Argo CD knows this one is not known.
func (r resourceRule) everywhere() bool { return matchesAll(r.Clusters) }

func (r resourceRule) coversPrism() bool {
	return r.namesPrism() && matchesAll(r.Kinds) && r.everywhere()
}

func matchesAll(patterns []string) bool { return len(patterns) == 0 || slices.Contains(patterns, "*") }

// excludesPrism follows Argo CD: an exclusion wins, and a cluster that has inclusions gets nothing else.
func excludesPrism(settings map[string]string) Outcome {
	var exclusions, inclusions []resourceRule
	if yaml.Unmarshal([]byte(settings["resource.exclusions"]), &exclusions) != nil ||
		yaml.Unmarshal([]byte(settings["resource.inclusions"]), &inclusions) != nil {
		return Unknown
	}
	switch {
	case slices.ContainsFunc(exclusions, resourceRule.coversPrism):
		return Passed
	case slices.ContainsFunc(inclusions, resourceRule.everywhere) &&
		!slices.ContainsFunc(inclusions, resourceRule.namesPrism):
		return Passed
	case slices.ContainsFunc(exclusions, resourceRule.namesPrism):
		return Unknown
	case len(inclusions) == 0 || slices.ContainsFunc(inclusions, resourceRule.coversPrism):
		return Failed
	}
	return Unknown
}
