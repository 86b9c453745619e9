package advice_test

import (
	"slices"
	"testing"
)

func TestWhatAnObjectNeedsAndDoesNotGet(t *testing.T) {
	const stranded = "Warning DependencyNotPropagated "
	user := workload("Deployment", "web", `serviceAccountName: robot,
  volumes: [{name: a, configMap: {name: settings}}, {name: b, secret: {secretName: db}}]`)
	needed := all(object("v1", "ConfigMap", "settings", ""), object("v1", "Secret", "db", ""), object("v1", "ServiceAccount", "robot", ""))
	ingress := object("networking.k8s.io/v1", "Ingress", "shop", `spec: {tls: [{secretName: db}],
  rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}`)
	service := object("v1", "Service", "web", "spec: {ports: [{port: 80}]}")
	checkScenes(t, map[string]scene{
		"left behind": {
			documents: append(all(user, policy("p", everywhere, deployments)), needed...),
			want:      all(stranded + "Deployment/web|ServiceAccount default/robot|ConfigMap default/settings|Secret default/db|propagateDeps: true"),
		},
		"taken along": {documents: append(all(user, policy("p", everywhere+", propagateDeps: true", deployments)), needed...)},
		"sent to other clusters": {
			documents: append(all(user, policy("p", everywhere, deployments, "v1 Secret", "v1 ServiceAccount"),
				policy("q", inNorth, "v1 ConfigMap")), needed...),
			want: all(stranded + "Deployment/web|ConfigMap default/settings|does not send to south"),
		},
		"optional": {documents: all(workload("Deployment", "web", "volumes: [{name: a, configMap: {name: settings, optional: true}}]"),
			needed[0], policy("p", everywhere, deployments))},
		"optional, and absent": {documents: all(workload("Deployment", "web", "volumes: [{name: a, secret: {secretName: db, optional: true}}]"),
			policy("p", everywhere+", propagateDeps: true", deployments))},
		"optional once, required once, and absent": {
			documents: all(policy("p", everywhere+", propagateDeps: true", deployments), workload("Deployment", "web",
				"volumes: [{name: a, secret: {secretName: db, optional: true}}, {name: b, secret: {secretName: db}}]")),
			want: all("Warning DependencyMissing Deployment/web"),
		},
		"Karmada's recipe for a multi-cluster Service": {documents: alongWith(slices.Concat(served, exported),
			object("multicluster.x-k8s.io/v1alpha1", "ServiceImport", "web", "spec: {type: ClusterSetIP, ports: [{port: 80}]}"),
			policy("import", everywhere, "multicluster.x-k8s.io/v1alpha1 ServiceImport"),
			object("policy.karmada.io/v1alpha1", "ClusterPropagationPolicy", "imports", `spec: {placement: {}, resourceSelectors: [
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: serviceimports.multicluster.x-k8s.io}]}`))},
		"not on the control plane": {
			documents: all(user, policy("p", everywhere, deployments)), want: all("Info DependencyAssumed Deployment/web"),
		},
		"made by a controller in the member": {documents: all(
			workload("Deployment", "web", "volumes: [{name: b, secret: {secretName: db}}]"),
			object("external-secrets.io/v1", "ExternalSecret", "db, namespace: default", ""),
			policy("p", everywhere, deployments, "external-secrets.io/v1 ExternalSecret"))},
		"an Ingress": {
			documents: all(ingress, service, needed[1], policy("p", everywhere, "networking.k8s.io/v1 Ingress")),
			want:      all(stranded + "Ingress/shop|Service default/web|Secret default/db"),
		},
		"an autoscaler without its workload": {
			documents: all(web, hpa("web", "Deployment", 1), policy("p", inNorth, deployments), policy("q", inSouth, hpas)),
			want:      all(stranded + "HorizontalPodAutoscaler/web|scale nothing"),
		},
	})
}

func TestPartsOfAReleaseThatStayBehind(t *testing.T) {
	const release = `, annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: default}`
	checkScenes(t, map[string]scene{
		"unselected": {
			documents: all(workload("Deployment", "web"+release, ""), object("v1", "ConfigMap", "extra"+release, ""), policy("p", everywhere, deployments)),
			want:      all("Warning ReleasePartUnselected ConfigMap/extra"),
		},
		"of no release": {documents: all(web, object("v1", "ConfigMap", "extra", ""), policy("p", everywhere, deployments))},
		"a wildcard that the mode ignores": {
			documents: all(web, policy("p", everywhere, wildcard)), want: all("Warning WildcardNeedsAssist PropagationPolicy/p"),
		},
	})
}

func TestNeedsThatMembersMakeOrThatHaveNoNamespace(t *testing.T) {
	const stranded = "Warning DependencyNotPropagated "
	const makers = "external-secrets.io/v1 ExternalSecret"
	user := workload("Deployment", "web", "volumes: [{name: b, secret: {secretName: db}}]")
	maker := object("external-secrets.io/v1", "ExternalSecret", "vault, namespace: default", "spec: {target: {name: db}}")
	class := object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 9")
	service := object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{port: 80}]}")
	withDependencies := everywhere + ", propagateDeps: true"
	checkScenes(t, map[string]scene{
		"the maker goes along": {documents: all(user, maker, policy("p", withDependencies, deployments, makers))},
		"the maker stays behind": {
			documents: all(user, maker, policy("p", withDependencies, deployments)),
			want:      all(stranded + "Deployment/web|ExternalSecret default/vault"),
		},
		"a class stays behind": {
			documents: all(workload("Deployment", "web", "priorityClassName: high"), class, policy("p", everywhere, deployments)),
			want:      all(stranded + "Deployment/web|PriorityClass high"),
		},
		"a class of the members' own": {
			documents: all(workload("Deployment", "web", "priorityClassName: high"), policy("p", everywhere, deployments)),
		},
		"a Service away from its pods": {
			documents: all(web, service, policy("p", inNorth, deployments), policy("q", inSouth, "v1 Service")),
			want:      all(stranded + "Service/web|no endpoints"),
		},
		"a Service that stands by": {documents: all(web, service, policy("p", inNorth, deployments), policy("q", everywhere, "v1 Service"))},
		"an autoscaler's mistyped target": {
			documents: all(workload("Deployment", "webs", ""), hpa("web", "Deployment", 1), policy("p", everywhere, deployments, hpas)),
			want:      all("Warning TargetUnknown HorizontalPodAutoscaler/web|nearest name is webs"),
		},
	})
}
