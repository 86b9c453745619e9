package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// need is an object in the same namespace or in none, without which another does not work.
// Karmada's interpreter knows only some of these, and not which are optional.
type need struct {
	group, kind, name string
	// oftenLocal is set if members commonly make their own, so that its absence says nothing.
	oftenLocal    bool
	clusterScoped bool
}

func (n need) key(of model.Key) model.Key {
	if n.clusterScoped {
		return model.Key{Group: n.group, Kind: n.kind, Name: n.name}
	}
	return model.Key{Group: n.group, Kind: n.kind, Namespace: of.Namespace, Name: n.name}
}

type needs []need

func (n *needs) add(kind string, name gjson.Result) { n.put(need{kind: kind, name: name.Str}) }

// addClass takes a cluster-scoped object, of a kind that members usually have their own of.
func (n *needs) addClass(group, kind string, name gjson.Result) {
	n.put(need{group: group, kind: kind, name: name.Str, oftenLocal: true, clusterScoped: true})
}

// addUnlessOptional takes a reference that may have the field optional.
func (n *needs) addUnlessOptional(kind string, reference gjson.Result, nameField string) {
	if reference.Exists() && !reference.Get("optional").Bool() {
		n.add(kind, reference.Get(nameField))
	}
}

func (n *needs) put(wanted need) {
	everywhere := wanted.kind == "ServiceAccount" && wanted.name == "default" ||
		wanted.kind == "ConfigMap" && wanted.name == "kube-root-ca.crt" ||
		wanted.kind == "PriorityClass" && strings.HasPrefix(wanted.name, "system-") ||
		wanted.kind == "ClusterRole" && isDefaultRole(wanted.name) ||
		wanted.kind == "Service" && strings.HasPrefix(wanted.name, "derived-")
	listed := slices.ContainsFunc(*n, func(other need) bool { return other.kind == wanted.kind && other.name == wanted.name })
	if wanted.name != "" && !everywhere && !listed {
		// A copy, so that the name does not keep the whole manifest alive.
		wanted.name = strings.Clone(wanted.name)
		*n = append(*n, wanted)
	}
}

func isDefaultRole(name string) bool {
	return strings.HasPrefix(name, "system:") || slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, name)
}

// needsOf reads the needs out of a template or one of its manifests.
func needsOf(key model.Key, object gjson.Result) []need {
	var found needs
	switch {
	case redact.IsSecret(key):
	case key.Group == "networking.k8s.io" && key.Kind == "Ingress":
		found.ofIngress(object)
	case key.Group == "gateway.networking.k8s.io":
		found.ofGatewayAPI(key.Namespace, object.Get("spec"))
	case key.Group == "rbac.authorization.k8s.io":
		if role := object.Get("roleRef"); role.Get("kind").Str == "Role" {
			found.put(need{group: key.Group, kind: "Role", name: role.Get("name").Str, oftenLocal: true})
		} else {
			found.addClass(key.Group, "ClusterRole", role.Get("name"))
		}
	case key.Group == "" && key.Kind == "PersistentVolumeClaim":
		found.addClass("storage.k8s.io", "StorageClass", object.Get("spec.storageClassName"))
	case key.Namespace != "":
		if key.Kind == "StatefulSet" {
			found.put(need{kind: "Service", name: object.Get("spec.serviceName").Str, oftenLocal: true})
		}
		if spec, _ := podSpecOf(key, object); spec.IsObject() {
			found.ofPod(spec, object.Get("spec.volumeClaimTemplates"))
		}
	}
	return found
}

func (n *needs) ofPod(spec, claimTemplates gjson.Result) {
	n.add("ServiceAccount", spec.Get("serviceAccountName"))
	n.addClass("scheduling.k8s.io", "PriorityClass", spec.Get("priorityClassName"))
	n.addClass("node.k8s.io", "RuntimeClass", spec.Get("runtimeClassName"))
	for _, claim := range claimTemplates.Array() {
		n.addClass("storage.k8s.io", "StorageClass", claim.Get("spec.storageClassName"))
	}
	for _, container := range containersOf(spec) {
		for _, source := range container.Get("envFrom").Array() {
			n.addUnlessOptional("ConfigMap", source.Get("configMapRef"), "name")
			n.addUnlessOptional("Secret", source.Get("secretRef"), "name")
		}
		for _, source := range container.Get("env.#.valueFrom").Array() {
			n.addUnlessOptional("ConfigMap", source.Get("configMapKeyRef"), "name")
			n.addUnlessOptional("Secret", source.Get("secretKeyRef"), "name")
		}
	}
	for _, volume := range spec.Get("volumes").Array() {
		replaced := func(claim gjson.Result) bool { return claim.Get("metadata.name").Str == volume.Get("name").Str }
		if slices.ContainsFunc(claimTemplates.Array(), replaced) {
			continue
		}
		n.addUnlessOptional("ConfigMap", volume.Get("configMap"), "name")
		n.addUnlessOptional("Secret", volume.Get("secret"), "secretName")
		n.add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim.claimName"))
		for _, source := range volume.Get("projected.sources").Array() {
			n.addUnlessOptional("ConfigMap", source.Get("configMap"), "name")
			n.addUnlessOptional("Secret", source.Get("secret"), "name")
		}
	}
	for _, secret := range spec.Get("imagePullSecrets").Array() {
		n.put(need{kind: "Secret", name: secret.Get("name").Str, oftenLocal: true})
	}
}

func (n *needs) ofIngress(ingress gjson.Result) {
	spec := ingress.Get("spec")
	n.add("Service", spec.Get("defaultBackend.service.name"))
	for _, name := range spec.Get("rules.#.http.paths.#.backend.service.name|@flatten").Array() {
		n.add("Service", name)
	}
	n.addClass("networking.k8s.io", "IngressClass", spec.Get("ingressClassName"))
	for _, tls := range spec.Get("tls").Array() {
		n.put(need{kind: "Secret", name: tls.Get("secretName").Str, oftenLocal: model.IssuesCertificates(ingress)})
	}
}

// ofGatewayAPI covers the backends of every kind of route, and a Gateway's certificates.
func (n *needs) ofGatewayAPI(namespace string, spec gjson.Result) {
	add := func(kind, path string) {
		for _, reference := range spec.Get(path + "|@flatten").Array() {
			if reference.Get("group").Str == "" && cmp.Or(reference.Get("kind").Str, kind) == kind &&
				cmp.Or(reference.Get("namespace").Str, namespace) == namespace {
				n.add(kind, reference.Get("name"))
			}
		}
	}
	add("Service", "rules.#.backendRefs")
	add("Secret", "listeners.#.tls.certificateRefs")
}
