package install

import (
	"slices"
	"testing"

	"github.com/karmada-io/karmada/pkg/util"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/karmada-prism/prism/pkg/history/archive"
)

var someGroups = []string{"apps", "", "cluster.karmada.io", "search.karmada.io", "work.karmada.io", "example.io"}

func objectsOf(g Gomega, s setup) map[string]*unstructured.Unstructured {
	objects, err := s.objects()
	g.Expect(err).NotTo(HaveOccurred())
	byName := map[string]*unstructured.Unstructured{}
	for _, object := range objects {
		byName[describe(object)] = object
	}
	return byName
}

func rulesOf(g Gomega, object *unstructured.Unstructured) []rbacv1.PolicyRule {
	var role rbacv1.ClusterRole
	g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role)).To(Succeed())
	return role.Rules
}

func TestEachModeHasTheObjectsOfItsKustomizeFolder(t *testing.T) {
	for mode, folder := range map[string]string{"observe": "karmada", "assist": "karmada-assist", "full": "karmada-full"} {
		g := NewWithT(t)
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "../../artifacts/deploy/"+folder)
		g.Expect(err).NotTo(HaveOccurred())
		objects := objectsOf(g, setup{mode: mode, events: []string{"findings"}})
		for _, resource := range built.Resources() {
			content, err := resource.Map()
			g.Expect(err).NotTo(HaveOccurred())
			name := describe(&unstructured.Unstructured{Object: content})
			g.Expect(objects).To(HaveKey(name), mode)
			delete(objects, name)
		}
		g.Expect(objects).To(BeEmpty(), mode)
	}
}

func TestRightsFollowTheSetup(t *testing.T) {
	for name, c := range map[string]struct {
		setup setup
		want  []string
	}{
		"observe":               {setup{mode: "observe", events: []string{"actions"}}, nil},
		"observe with findings": {setup{mode: "observe", events: []string{"findings"}}, []string{"events"}},
		"assist without claims": {setup{mode: "assist", jobs: []string{"cleanup"}}, []string{"events", "writer"}},
		"assist":                {setup{mode: "assist"}, []string{"events", "writer", "claims"}},
		"scraped":               {setup{mode: "observe", scraper: true}, []string{"scraper"}},
	} {
		g := NewWithT(t)
		objects := objectsOf(g, c.setup)
		for _, role := range []string{"events", "writer", "claims", "scraper"} {
			_, bound := objects["ClusterRoleBinding karmada-prism:"+role]
			g.Expect(bound).To(Equal(slices.Contains(c.want, role)), "%s: %s", name, role)
		}
	}
}

func TestASuppliedCertificateTakesTheServersCertificateRights(t *testing.T) {
	g := NewWithT(t)
	objects := objectsOf(g, setup{mode: "observe", suppliedCertificate: true})
	g.Expect(rulesOf(g, objects["Role karmada-system/karmada-prism"])).
		To(HaveEach(HaveField("Resources", Not(ContainElement("secrets")))))
	g.Expect(objects).NotTo(HaveKey("ClusterRoleBinding " + caBundleRole))
}

func TestNoRuleIsTakenForAGrantOfAProxy(t *testing.T) {
	g := NewWithT(t)
	var reachEveryKind []string
	shipped, err := allObjects()
	g.Expect(err).NotTo(HaveOccurred())
	for _, object := range shipped {
		rules := rulesOf(g, object)
		added, _ := missingRule(rules, nil, someGroups)
		for _, rule := range append(rules, added) {
			for group, proxy := range map[string]string{"cluster.karmada.io": "clusters/proxy", "search.karmada.io": "proxying/proxy"} {
				grants := util.PolicyRuleAPIGroupMatches(&rule, group) && util.PolicyRuleResourceMatches(&rule, proxy)
				g.Expect(grants).To(BeFalse(), "%s grants %s", describe(object), proxy)
			}
		}
		if slices.ContainsFunc(rules, coversAllResources) {
			reachEveryKind = append(reachEveryKind, object.GetName())
		}
	}
	g.Expect(reachEveryKind).To(ConsistOf(broadRoles))
}

func TestNewGroupsAreAddedAndNoneIsDropped(t *testing.T) {
	g := NewWithT(t)
	rules := rulesOf(g, objectsOf(g, setup{mode: "observe"})["ClusterRole karmada-prism:observe"])
	first, missing := missingRule(rules, nil, someGroups)
	g.Expect(missing).To(BeTrue())
	g.Expect(first).To(Equal(rbacv1.PolicyRule{
		APIGroups: []string{"example.io"}, Resources: []string{"*"}, Verbs: []string{"get", "list", "watch"},
	}))
	_, missing = missingRule(rules, []rbacv1.PolicyRule{first}, someGroups)
	g.Expect(missing).To(BeFalse())
	second, _ := missingRule(rules, []rbacv1.PolicyRule{first}, []string{"", "later.io"})
	g.Expect(second.APIGroups).To(Equal([]string{"example.io", "later.io"}))
}

// deleteState reads one kind from each rule that names objects.
func TestRolesNameStateOneKindAtATime(t *testing.T) {
	g := NewWithT(t)
	objects, err := allObjects()
	g.Expect(err).NotTo(HaveOccurred())
	var names []string
	for _, object := range objects {
		for _, rule := range rulesOf(g, object) {
			if object.GetKind() == "Role" && len(rule.ResourceNames) > 0 {
				g.Expect(rule).To(And(HaveField("APIGroups", HaveLen(1)), HaveField("Resources", HaveLen(1))))
				names = append(names, rule.ResourceNames...)
			}
		}
	}
	g.Expect(names).To(ContainElements("karmada-prism-certs", "karmada-prism"))
}

func TestTheHistoryMayWriteItsOwnConfigMapsAndNoOthers(t *testing.T) {
	g := NewWithT(t)
	objects := objectsOf(g, setup{mode: "observe"})
	g.Expect(objects).To(HaveKey("RoleBinding karmada-system/karmada-prism:history"))
	g.Expect(rulesOf(g, objects["Role karmada-system/karmada-prism:history"])).To(ConsistOf(rbacv1.PolicyRule{
		APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"create", "patch"}, ResourceNames: archive.ConfigMapNames(),
	}))
}

func TestEverySetupInstallsTheCRDOfRulesAndNoneDeletesIt(t *testing.T) {
	const crd = "CustomResourceDefinition placementrules.rules.karmada-prism.io"
	g := NewWithT(t)
	g.Expect(objectsOf(g, setup{mode: "observe"})).To(HaveKey(crd))
	g.Expect(allObjects()).NotTo(ContainElement(WithTransform(describe, Equal(crd))))
}
