package drift

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

func TestATakeoverShowsLossesAndNoBookkeeping(t *testing.T) {
	const deployment, service = `apiVersion: apps/v1, kind: Deployment`, `apiVersion: v1, kind: Service`
	pod := func(container string) string {
		return `spec: {template: {spec: {containers: [{name: c, image: "a:1", ` + container + `}]}}}`
	}
	for name, c := range map[string]struct {
		kind, manifest, live string
		want                 []string
	}{
		"marks": {
			deployment,
			`metadata: {labels: {karmada.io/managed: "true", tier: web}, annotations: {meta.helm.sh/release-name: a}}`,
			`metadata: {labels: {own: kept}, annotations: {meta.helm.sh/release-name: b}}`, []string{"/metadata/labels/tier"},
		},
		"defaults": {
			deployment, `spec: {}`,
			`spec: {replicas: 1, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}`, nil,
		},
		"other values than the defaults": {
			deployment, `spec: {}`, `spec: {replicas: 7, strategy: {type: Recreate}}`,
			[]string{"/spec/replicas", "/spec/strategy"},
		},
		"a pull policy that is not this image's default": {
			deployment, pod(``), pod(`imagePullPolicy: Always`), []string{"/spec/template/spec/containers/0/imagePullPolicy"},
		},
		"a probe of defaults": {
			deployment, pod(``), pod(`livenessProbe: {periodSeconds: 10}`),
			[]string{"/spec/template/spec/containers/0/livenessProbe"},
		},
		"allocated addresses, and a blank": {
			service, `spec: {ports: [{port: 80, targetPort: 0}]}`,
			`spec: {clusterIPs: [10.0.0.1], ports: [{port: 80, targetPort: 80, nodePort: 30001, protocol: TCP}]}`, nil,
		},
		"an empty part of a pod that goes": {
			deployment, pod(``), pod(`resources: {}, securityContext: {}`),
			[]string{"/spec/template/spec/containers/0/securityContext"},
		},
		"an empty part of a pod that comes": {
			deployment, `spec: {template: {spec: {affinity: {}}}}`, `spec: {template: {spec: {securityContext: {}}}}`,
			[]string{"/spec/template/spec/affinity"},
		},
		"a class that admission gives only to a new object": {
			`apiVersion: networking.k8s.io/v1, kind: Ingress`, `spec: {}`,
			`spec: {ingressClassName: nginx}, metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:rules": {}}}}]}`,
			[]string{"/spec/ingressClassName"},
		},
		"an empty key": {
			`apiVersion: v1, kind: ConfigMap`, `data: {a: b}`, `data: {a: b, c: ""}`, []string{"/data/c"},
		},
		"a custom kind has no such defaults": {
			`apiVersion: example.com/v1, kind: Widget`, `spec: {}`, `spec: {protocol: TCP}`, []string{"/spec/protocol"},
		},
		"a field that nobody wrote": {
			`apiVersion: example.com/v1, kind: Widget`, `spec: {}`,
			`spec: {a: 1, b: 2},
			metadata: {managedFields: [{manager: kube-controller-manager, fieldsV1: {"f:spec": {"f:a": {}}}}]}`,
			[]string{"/spec/a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, manifest := NewWithT(t), object(t, "{"+c.kind+", "+c.manifest+"}")
			found, like := compareTakeover(manifest, object(t, "{"+c.kind+", "+c.live+"}"))
			g.Expect(paths(found)).To(Equal(c.want))
			var shown []string
			for _, d := range jsondiff.Diff([]byte(text(like)), []byte(text(manifest.Object))) {
				shown = append(shown, d.Path)
			}
			g.Expect(shown).To(Equal(c.want), "diff shows what drift does")
		})
	}
}

func TestAnotherOrderInAPodTemplateDiffersInATakeover(t *testing.T) {
	const keyed = `{"f:template": {"f:env": {'k:{"name":"A"}': {}, 'k:{"name":"B"}': {}}}}`
	found, _ := compareTakeover(object(t, `spec: {template: {env: [{name: A}, {name: B}]}}`),
		object(t, widget(`{template: {env: [{name: B}, {name: A}]}}`, keyed, "")))
	NewWithT(t).Expect(paths(found)).To(ConsistOf("/spec/template/env"))
}

func TestWhatAdmissionAddedToAPodTemplateIsInDoubt(t *testing.T) {
	const kind = `{apiVersion: apps/v1, kind: Deployment, `
	const written = `name: c, image: "a:1", ports: [{containerPort: 80}], livenessProbe: {httpGet: {port: 80}}`
	const filledIn = `name: c, image: "a:1", imagePullPolicy: IfNotPresent, resources: {},
	  ports: [{containerPort: 80, protocol: TCP}], terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File,
	  livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP},
	    timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}`
	for added, want := range map[[2]string]bool{{}: false, {`, {name: sidecar}`, ``}: true, {``, `, priorityClassName: a`}: true} {
		found, _ := compareTakeover(object(t, kind+`spec: {template: {spec: {containers: [{`+written+`}]}}}}`),
			object(t, kind+`spec: {strategy: {type: RollingUpdate}, template: {metadata: {creationTimestamp: null}, spec: {
			  dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {},
			  serviceAccount: a, terminationGracePeriodSeconds: 30, containers: [{`+filledIn+`}`+added[0]+`]`+added[1]+`}}},
			metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {
			  'k:{"name":"c"}': {"f:image": {}, "f:livenessProbe": {"f:httpGet": {"f:port": {}}},
			    "f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {"f:containerPort": {}}}}}}}}}}]}}`))
		NewWithT(t).Expect(found.differences).To(BeEmpty())
		NewWithT(t).Expect(found.takeover.admitted).To(Equal(want), "%v", added)
	}
}

func TestARenamedManifestWasNotSentBefore(t *testing.T) {
	const named = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": `
	change := prism.ManifestChange{Before: &runtime.RawExtension{Raw: []byte(named + `"a"}}`)}}
	NewWithT(t).Expect(wasSent(change, object(t, named+`"a"}}`))).To(BeTrue())
	NewWithT(t).Expect(wasSent(change, object(t, named+`"b"}}`))).To(BeFalse())
}
