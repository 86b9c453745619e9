package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The overrides write what an API server respells or completes.
const driftApp = `
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: sidecar}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  overrideRules:
  - overriders:
      plaintext:
      - path: /spec/template/spec/containers/-
        operator: add
        value:
          name: sidecar
          image: envoy
          stdin: false
          ports: [{containerPort: 9901}]
          env: [{name: EMPTY, value: ""}]
          resources: {requests: {cpu: 0.5, memory: 1024Mi}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: password}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret}]
  overrideRules:
  - targetCluster: {clusterNames: [member2]}
    overriders: {plaintext: [{path: /stringData, operator: add, value: {password: overridden}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: app}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: batch/v1, kind: Job}
  - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
  - {apiVersion: v1, kind: Service}
  - {apiVersion: v1, kind: Secret}
  - {apiVersion: v1, kind: ServiceAccount}
  - {apiVersion: v1, kind: PersistentVolumeClaim}
  placement: {clusterAffinity: {clusterNames: [member1, member2]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "nginx:1", args: [a, b], env: [{name: A, value: "1"}, {name: B, value: "2"}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: busybox}]}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
imagePullSecrets: [{name: shared}]
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: hunter2}
`

var _ = Describe("kubectl prism drift", Label("cli", "drift"), Ordered, ContinueOnFailure, func() {
	var ns string

	drift := func(args ...string) pluginOutcome { return runPluginIn(ns, "", "drift", args...) }
	inMember1 := func(args ...string) {
		GinkgoHelper()
		Expect(member1.Kubectl(ctx, append(args, "-n", ns)...)).Error().NotTo(HaveOccurred())
	}

	BeforeAll(func() {
		usePrism(observe)
		openProxy()
		ns = newNamespace()
		applyYAML(ns, driftApp)
		Expect(runPlugin(driftApp, "wait", "-n", ns, "-f", "-", "--for=applied", "--timeout=2m")).
			To(pluginExits(0, `7 of 7 objects applied`))
		By("suspending dispatch, as Karmada would undo the changes in members")
		kubectl("patch", "-n", ns, "pp/app", "--type=merge", "-p",
			`{"spec":{"suspension":{"dispatchingOnClusters":{"clusterNames":["member1"]}}}}`)
		Expect(runPlugin("", "wait", "-n", ns, "pp/app", "--for=rendered", "--timeout=2m")).
			To(pluginExits(0, `7 of 7 objects rendered`))
		expectStockIdle()
	})

	It("takes neither defaults nor retained fields for drift", func() {
		inMember1("scale", "deploy/web", "--replicas=9")
		inMember1("label", "deploy/web", "added=locally")
		inMember1("patch", "pvc/data", "-p", `{"spec":{"volumeName":"local"}}`)
		inMember1("patch", "sa/web", "-p", `{"imagePullSecrets":[{"name":"local"},{"name":"shared"}]}`)
		Expect(drift()).To(pluginExits(0, `^No drift in 14 copies\.\n$`))
		Expect(drift("-A")).To(HaveField("Out", And(ContainSubstring(" copies"), Not(ContainSubstring("Namespace "+ns)))))
	})

	It("names what was changed, added and removed, but no value of a Secret", func() {
		inMember1("set", "image", "deploy/web", "web=nginx:hotfix")
		inMember1("set", "env", "deploy/web", "--containers=web", "A-", "DEBUG=1")
		inMember1("patch", "deploy/web", "-p", `{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}`)
		inMember1("patch", "secret/db", "-p", `{"stringData":{"password":"changed"}}`)
		inMember1("delete", "service/web")
		const pod = "/spec/template/spec"
		Expect(drift()).To(And(HaveField("Code", 1), HaveField("Out", Equal(strings.ReplaceAll(`Deployment NS/web
└─ ✗ member1  Drifted
   │ its Work is Suspended
   ├─ `+pod+`/containers/0/env/0: only the manifest has {"name":"A","value":"1"}
   ├─ `+pod+`/containers/0/env/1: only the member has {"name":"DEBUG","value":"1"}
   ├─ `+pod+`/containers/0/image: "nginx:1" in the manifest, "nginx:hotfix" in the member
   └─ `+pod+`/nodeSelector: only the member has {"disk":"ssd"}

Secret NS/db
└─ ✗ member1  Drifted
   │ its Work is Suspended
   └─ /data/password: "***" in the manifest, "***" in the member

Service NS/web
└─ ✗ member1  Missing
     its Work is Suspended

14 copies: 2 drifted, 1 missing, 11 in sync.
`, "NS", ns)))))
		Expect(drift("secret/db", "-o", "json")).
			To(pluginExits(1, `"before": "\\"\*\*\*\\"",\s+"after": "\\"\*\*\*\\""`))
		Expect(drift("--cluster=member2")).To(pluginExits(0, `No drift in 7 copies`))
	})

	It("has only the caller's rights in a member", func() {
		kubectl("create", "clusterrole", ns, "--verb=get,list",
			"--resource=deployments,clusters/proxy,effectivebindings,effectivebindings/manifests")
		kubectl("create", "clusterrolebinding", ns, "--clusterrole="+ns, "--user="+ns)
		DeferCleanup(kubectl, "delete", "clusterrole,clusterrolebinding", ns)
		Eventually(drift).WithArguments("deploy/web", "--as="+ns).
			Should(pluginExits(1, `\? member1  Unknown\n\s*. +you may not read it there.*Could not tell \(NotVisible\).*2 unknown`))
		Expect(drift("deploy/web", "--as="+ns, "--allow-unknown")).To(pluginExits(0, `2 unknown`))
	})

	It("calls a cluster that cannot be reached unknown", func() {
		freezeMember(member2)
		unknown := pluginExits(1, `\? member2  Unknown\n +cannot reach the cluster.*7 unknown, 0 in sync`)
		Expect(drift("--cluster=member2", "--member-timeout=1s")).To(unknown)
		killMember(member2)
		Expect(drift("--cluster=member2")).To(unknown)
	})
})
