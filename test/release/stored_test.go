package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/karmada-prism/prism/pkg/server/certs"
)

// explain returns today's status of an object in a snapshot.
func explain(t *testing.T, snapshot, object string) gjson.Result {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "snapshot.yaml"), []byte(snapshot), 0o600)).To(Succeed())
	outcome, err := today(g).Run(t.Context(), dir, "kubectl-prism explain -n shop -o json --offline -f . "+object)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.ExitCode).To(BeZero(), outcome.Stderr)
	return gjson.Get(outcome.Stdout, "status")
}

func TestAnUpgradeRewritesNoSettledBinding(t *testing.T) {
	eachFixture(t, "snapshot.yaml", func(t *testing.T, _ string, snapshot []byte) {
		g := NewWithT(t)
		for _, object := range []string{"deploy/web", "secret/login", "cm/bundled", "clusterrole/shop-reader"} {
			status := explain(t, string(snapshot), object)
			g.Expect(status.Get("state").String()).To(Equal("Propagated"), object)
			g.Expect(status.Get("actions").Raw).To(BeEmpty(), object)
		}
	})
}

func TestEachMarkOnABindingIsStillRead(t *testing.T) {
	eachFixture(t, "snapshot.yaml", func(t *testing.T, _ string, snapshot []byte) {
		for mark, object := range map[string]string{
			"binding.karmada.io/managed-by":   "cm/bundled",
			"karmada-prism.io/policy":         "cm/bundled",
			"karmada-prism.io/policy-id":      "deploy/web",
			"karmada-prism.io/on-unmatch":     "cm/abandoned",
			"karmada-prism.io/policy-deleted": "cm/abandoned",
			"karmada-prism.io/cleanup":        "cm/leaving",
		} {
			const verdict = "{state,actions.#.type,findings.#.reason}"
			without := strings.ReplaceAll(string(snapshot), " "+mark+": ", " "+mark+"-unread: ")
			NewWithT(t).Expect(explain(t, without, object).Get(verdict).Raw).
				NotTo(Equal(explain(t, string(snapshot), object).Get(verdict).Raw), "%s makes no difference", mark)
		}
	})
}

func TestARescheduledBindingGetsNoSecondTry(t *testing.T) {
	eachFixture(t, "widget.yaml", func(t *testing.T, dir string, _ []byte) {
		g := NewWithT(t)
		snapshot, err := os.ReadFile(filepath.Join(dir, "snapshot.yaml"))
		g.Expect(err).NotTo(HaveOccurred())
		const mark = " karmada-prism.io/rescheduled"
		without := strings.ReplaceAll(string(snapshot), mark+": ", mark+"-unread: ")
		g.Expect(explain(t, without, "widget/late").Get("actions.#.type").Raw).To(ContainSubstring("Reschedule"))
		g.Expect(explain(t, string(snapshot), "widget/late").Get("actions").Raw).To(BeEmpty())
	})
}

func TestStoredCertificatesAreStillServed(t *testing.T) {
	eachFixture(t, "throwaway-certificates.json", func(t *testing.T, _ string, content []byte) {
		// The bubble's clock starts in 2000, so the test can run on the day after the recording for ever.
		synctest.Test(t, func(t *testing.T) {
			g, secret := NewWithT(t), &corev1.Secret{}
			g.Expect(json.Unmarshal(content, secret)).To(Succeed())
			time.Sleep(time.Until(secret.CreationTimestamp.Add(24 * time.Hour)))
			client := fake.NewClientset(secret)
			noAPIService := dynamicfake.NewSimpleDynamicClient(runtime.NewScheme())
			keeper := certs.NewKeeper(client.CoreV1(), noAPIService, secret.Namespace, 365*24*time.Hour)

			g.Expect(keeper.Sync(t.Context())).To(Succeed())
			certificate, key := keeper.CurrentCertKeyContent()
			g.Expect(certificate).To(Equal(secret.Data["tls.crt"]))
			g.Expect(key).To(Equal(secret.Data["tls.key"]))
			g.Expect(client.Actions()).To(HaveEach(HaveField("GetVerb()", "get")))
		})
	})
}
