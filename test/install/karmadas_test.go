//go:build packaging

package install

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// These functions put into the host what each installer does and the chart reads: the controller manager's Deployment,
// which never runs, and its kubeconfig Secret, which leads to the local control plane.

// newNamespace makes a namespace in the host that warns of any pod below the strictest standard.
func newNamespace(name string) {
	kubectl(host, "create", "namespace", name)
	kubectl(host, "label", "namespace", name, "pod-security.kubernetes.io/warn=restricted")
}

func storeKubeconfig(namespace, name, key string) {
	kubectl(host, "-n", namespace, "create", "secret", "generic", name, "--from-file="+key+"="+plane.Karmada.Kubeconfig)
}

func readKarmada(path string) string {
	content, err := os.ReadFile(filepath.Join(plane.KarmadaModule, path))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// renderKarmadaChart applies the controller manager of Karmada's own chart, as the release "fleet".
func renderKarmadaChart(namespace string, values ...string) {
	source := filepath.Join(GinkgoT().TempDir(), "karmada")
	Expect(os.CopyFS(source, os.DirFS(filepath.Join(plane.KarmadaModule, "charts", "karmada")))).To(Succeed())
	// The chart depends on a library that only a registry has, and uses it to name images.
	Expect(writeFiles(source, map[string][]byte{
		"Chart.yaml": []byte("{apiVersion: v2, name: karmada, version: 0.0.1}"),
		"templates/_library.tpl": []byte(`{{ define "common.images.image" }}karmada{{ end }}` +
			`{{ define "common.images.pullSecrets" }}{{ end }}{{ define "common.tplvalues.render" }}{{ end }}`),
	})).To(Succeed())
	manifest := run(helm("template", "fleet", source, "--namespace", namespace, "--set", strings.Join(values, ","),
		"--show-only", "templates/karmada-controller-manager.yaml"))
	Expect(host.Apply(ctx, namespace, manifest)).To(Succeed())
}

func karmadaFromHelm(namespace string) {
	renderKarmadaChart(namespace)
	storeKubeconfig(namespace, "fleet-kubeconfig", "kubeconfig")
}

// karmadaFromScripts applies the manifest that hack/deploy-karmada.sh does.
func karmadaFromScripts(namespace string) {
	manifest := readKarmada("artifacts/deploy/karmada-controller-manager.yaml")
	Expect(host.Apply(ctx, namespace, strings.ReplaceAll(manifest, "karmada-system", namespace))).To(Succeed())
	storeKubeconfig(namespace, "karmada-controller-manager-config", "karmada.config")
}

var operatorManifest = regexp.MustCompile("ControllerManagerDeployment = `([^`]*/bin/karmada-controller-manager[^`]*)`")

// karmadaFromOperator fills in the operator's template. Reading it from the source spares the operator's dependencies.
func karmadaFromOperator(namespace, instance string) {
	source := operatorManifest.FindStringSubmatch(readKarmada("operator/pkg/controlplane/manifests.go"))
	Expect(source).To(HaveLen(2))
	name := instance + "-karmada-controller-manager"
	var manifest strings.Builder
	deployment := template.Must(template.New("").Option("missingkey=error").Parse(source[1]))
	Expect(deployment.Execute(&manifest, map[string]any{
		"KarmadaInstanceName": instance, "DeploymentName": name, "KubeconfigSecret": name + "-config",
		"Namespace": namespace, "SystemNamespace": "karmada-system",
		"Image": "karmada", "ImagePullPolicy": "Never", "Replicas": 1,
	})).To(Succeed())
	Expect(host.Apply(ctx, namespace, manifest.String())).To(Succeed())
	storeKubeconfig(namespace, name+"-config", "karmada.config")
}

// karmadaFromKarmadactl follows `karmadactl init`, which builds the Deployment in code that it does not export.
func karmadaFromKarmadactl(namespace string, flags ...string) {
	Expect(host.Apply(ctx, namespace, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: karmada-controller-manager}
spec:
  selector: {matchLabels: {app: karmada-controller-manager}}
  template:
    metadata: {labels: {app: karmada-controller-manager}}
    spec:
      containers:
        - name: karmada-controller-manager
          image: karmada
          command: [/bin/karmada-controller-manager, --kubeconfig=/etc/karmada/config/karmada.config, %s]
          volumeMounts: [{name: karmada-config, mountPath: /etc/karmada/config, readOnly: true}]
      volumes: [{name: karmada-config, secret: {secretName: karmada-controller-manager-config}}]`,
		strings.Join(flags, ", ")))).To(Succeed())
	storeKubeconfig(namespace, "karmada-controller-manager-config", "karmada.config")
}
