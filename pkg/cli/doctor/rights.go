package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// right is something that the server must be allowed, and the role that allows it.
type right struct {
	role string
	authorizationv1.ResourceAttributes
}

// neededRights takes a Secret and a Deployment for all templates.
func (d *doctor) neededRights(mode prism.Mode, values map[string]string) (rights []right) {
	need := func(role, group, resource, namespace, name string, verbs ...string) {
		for _, verb := range verbs {
			rights = append(rights, right{role, authorizationv1.ResourceAttributes{
				Verb: verb, Group: group, Resource: resource, Namespace: namespace, Name: name,
			}})
		}
	}
	for _, kind := range karmada.InputKinds {
		need("observe", kind.Group, kind.Resource, "", "", "list", "watch")
	}
	need("observe", "", "secrets", "", "", "list", "watch")
	need("observe", "apps", "deployments", "", "", "list", "watch")
	need("auth-delegator", authorizationv1.GroupName, "subjectaccessreviews", "", "", "create")
	need("settings", "", "configmaps", d.namespace, prism.SettingsConfigMap, "create", "patch")
	need("history", "", "configmaps", d.namespace, archive.ConfigMapNames()[0], "create", "patch")
	if mode == prism.ModeObserve {
		return rights
	}
	for _, resource := range []string{"resourcebindings", "clusterresourcebindings", "works"} {
		need("writer", workv1alpha2.GroupName, resource, "", "", "create", "patch", "delete")
	}
	need("records", "", "configmaps", d.namespace, prism.BrakeConfigMap, "patch", "delete")
	need("records", "", "configmaps", d.namespace, prism.RemovalsConfigMap, "create", "patch")
	need("events", "", "events", "", "", "create")
	if jobs := values["reconcile-jobs"]; jobs == "" || strings.Contains(jobs, string(prism.JobClaims)) {
		need("claims", "apps", "deployments", "", "", "patch")
	}
	return rights
}

func (d *doctor) checkRights(ctx context.Context, mode prism.Mode, values map[string]string) {
	const check = "Rights"
	name := cmp.Or(d.ServerUser, serviceaccount.MakeUsername(d.namespace, "karmada-prism"))
	groups := []string{user.AllAuthenticated}
	if namespace, _, err := serviceaccount.SplitUsername(name); err == nil {
		groups = append(groups, serviceaccount.MakeGroupNames(namespace)...)
	}
	var lacking, roles []string
	for _, needed := range d.neededRights(mode, values) {
		review, err := d.Kube.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: name, Groups: groups, ResourceAttributes: &needed.ResourceAttributes},
		}, metav1.CreateOptions{})
		if err != nil {
			d.unknown(check, err)
			return
		}
		if !review.Status.Allowed {
			lacking, roles = append(lacking, needed.Verb+" "+needed.Resource), append(roles, "karmada-prism:"+needed.role)
		}
	}
	if len(lacking) == 0 {
		d.pass(check, "%s has what %s needs.", name, mode)
		return
	}
	d.fail(check, fmt.Sprintf("%s may not %s, which %s needs.", name, words.Some(lacking), mode),
		"Bind it to "+strings.Join(slices.Compact(roles), " and ")+"; the chart does so for its mode. "+
			"If Prism acts as another user, pass --server-user.")
}
