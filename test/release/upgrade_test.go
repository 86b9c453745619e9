package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// upgrade is today's Prism on a control plane with what a release stored.
type upgrade struct {
	*WithT
	t *testing.T
	*Depot
}

// ask returns a getter for what a gjson path finds in the output of a command of the plugin.
func (u upgrade) ask(command, path string) func() string {
	return func() string {
		line := "kubectl-prism " + command + " -o json --kubeconfig=" + u.Plane.Karmada.Kubeconfig
		outcome, err := today(u).Run(u.t.Context(), u.Dir, line)
		u.Expect(err).NotTo(HaveOccurred())
		if outcome.Output == nil {
			return outcome.Stderr
		}
		return gjson.Get(outcome.Stdout, path).String()
	}
}

func (u upgrade) gauge(name string) func() (float64, error) {
	return func() (float64, error) {
		metrics, err := u.Prism.Metrics(u.t.Context())
		value, _ := metrics.Sum(name)
		return value, err
	}
}

func (u upgrade) awaitGone(namespace, object string) {
	u.Expect(u.Kubectl(u.t.Context(), "wait", "--for=delete", "--timeout=1m", "-n", namespace, object)).To(Succeed())
}

func (u upgrade) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(u.Dir, name))
	u.Expect(err).NotTo(HaveOccurred())
	return content
}

func (u upgrade) stored(name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	u.Expect(json.Unmarshal(u.read("stored/"+name+".json"), object)).To(Succeed())
	return object
}

// put applies a stored object under the name of the field manager that wrote it.
func (u upgrade) put(object *unstructured.Unstructured) {
	options := metav1.ApplyOptions{FieldManager: object.GetManagedFields()[0].Manager}
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	client, err := u.Plane.Karmada.Resource(object.GroupVersionKind(), object.GetNamespace())
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(client.Apply(u.t.Context(), object.GetName(), object, options)).Error().NotTo(HaveOccurred())
}

func (u upgrade) remove(object *unstructured.Unstructured) {
	err := u.Kubectl(u.t.Context(), "delete", object.GetKind(), object.GetName(), "-n", object.GetNamespace())
	u.Expect(err).NotTo(HaveOccurred())
}
