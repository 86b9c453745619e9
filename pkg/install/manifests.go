package install

import (
	"fmt"
	"io/fs"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/krusty"
	kustomize "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/artifacts/deploy"
)

const (
	appName = "karmada-prism"
	// systemNamespace is made if the Karmada API server lacks it. Karmada would copy any other name to its members.
	systemNamespace = "karmada-system"

	eventsRole   = appName + ":events"
	caBundleRole = appName + ":ca-bundle"
)

// setup is what decides Prism's objects in the Karmada API server.
type setup struct {
	mode                string
	jobs                []string
	events              []string
	suppliedCertificate bool
	scraper             bool
	admission           bool
	serviceHost         string
}

// allObjects returns what any setup can leave in the Karmada API server, less what PlacementRules need.
func allObjects() ([]*unstructured.Unstructured, error) {
	components, err := fs.Glob(deploy.Manifests, "components/*")
	if err != nil {
		return nil, err
	}
	objects, err := build(components)
	return append(slices.DeleteFunc(objects, outlivesPrism), retired()...), err
}

func outlivesPrism(object *unstructured.Unstructured) bool {
	return object.GetLabels()[workv1alpha2.DeletionProtectionLabelKey] == workv1alpha2.DeletionProtectionAlways
}

// retired returns the account that the maintainer once had, whose token is good until it is deleted.
func retired() []*unstructured.Unstructured {
	object := func(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
		}}
	}
	rbac := rbacv1.SchemeGroupVersion.String()
	return []*unstructured.Unstructured{
		object("v1", "ServiceAccount", metav1.NamespaceSystem, appName+"-maintainer"),
		object(rbac, "ClusterRoleBinding", "", appName+":maintainer"),
		object(rbac, "ClusterRole", "", appName+":maintainer"),
	}
}

// objects returns the shipped manifests with the least rights for this setup.
func (s setup) objects() ([]*unstructured.Unstructured, error) {
	objects, err := build(s.components())
	if err != nil {
		return nil, err
	}
	if s.mode == string(prism.ModeObserve) && !slices.Contains(s.events, "findings") {
		objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetName() == eventsRole })
	}
	if s.suppliedCertificate {
		objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetName() == caBundleRole })
	}
	for _, object := range objects {
		if err := s.adapt(object); err != nil {
			return nil, fmt.Errorf("adapting %s: %w", describe(object), err)
		}
	}
	return objects, nil
}

func (s setup) components() []string {
	var components []string
	if s.mode != string(prism.ModeObserve) {
		components = append(components, "components/writer")
		if len(s.jobs) == 0 || slices.Contains(s.jobs, string(prism.JobClaims)) {
			components = append(components, "components/claims")
		}
	}
	if s.admission {
		components = append(components, "components/admission")
	}
	if s.scraper {
		components = append(components, "components/scraper")
	}
	return components
}

func (s setup) adapt(object *unstructured.Unstructured) error {
	switch kind := object.GetKind(); {
	case kind == "Service":
		return unstructured.SetNestedField(object.Object, s.serviceHost, "spec", "externalName")
	case kind == "Role" && s.suppliedCertificate:
		return edit(object, func(role *rbacv1.Role) {
			role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.Resources, "secrets")
			})
		})
	}
	return nil
}

// edit changes an object through its Go type.
func edit[T any](object *unstructured.Unstructured, change func(*T)) error {
	typed := new(T)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
	if err != nil {
		return err
	}
	change(typed)
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return err
}

// build runs Kustomize on the folder karmada with these components.
func build(components []string) ([]*unstructured.Unstructured, error) {
	memory := filesys.MakeFsInMemory()
	err := fs.WalkDir(deploy.Manifests, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := deploy.Manifests.ReadFile(path)
		if err != nil {
			return err
		}
		return memory.WriteFile("/"+path, content)
	})
	if err != nil {
		return nil, err
	}
	overlay, err := yaml.Marshal(kustomize.Kustomization{
		Resources:  []string{"karmada"},
		Components: components,
		Labels:     []kustomize.Label{{Pairs: labels()}},
	})
	if err != nil {
		return nil, err
	}
	if err := memory.WriteFile("/kustomization.yaml", overlay); err != nil {
		return nil, err
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, "/")
	if err != nil {
		return nil, fmt.Errorf("building the embedded manifests: %w", err)
	}
	var objects []*unstructured.Unstructured
	for _, resource := range built.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(data); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func labels() map[string]string { return map[string]string{"app.kubernetes.io/name": appName} }

func isAPIService(object *unstructured.Unstructured) bool { return object.GetKind() == "APIService" }

// describe names an object, uniquely among Prism's.
func describe(object *unstructured.Unstructured) string {
	if object.GetNamespace() == "" {
		return object.GetKind() + " " + object.GetName()
	}
	return object.GetKind() + " " + object.GetNamespace() + "/" + object.GetName()
}
