package certs

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"maps"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	certutil "k8s.io/client-go/util/cert"
)

const (
	host = "karmada-prism.karmada-system.svc"
	day  = 24 * time.Hour
)

func verify(ca, cert, key []byte, now time.Time) error {
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now})
	return err
}

func verifyAcross(trusting, serving map[string][]byte, now time.Time) error {
	return verify(trusting[caCertKey], serving[corev1.TLSCertKey], serving[corev1.TLSPrivateKeyKey], now)
}

func TestRenewalNeverBreaksAReplicaThatIsOneStepBehind(t *testing.T) {
	g := NewWithT(t)
	i, data, now := issuer{[]string{host}, 30 * day}, map[string][]byte{}, time.Now()
	g.Expect(i.renew(data, now)).To(BeTrue())
	authorities, servings := map[string]bool{}, map[string]bool{}
	for range 630 {
		now = now.Add(day)
		behind := maps.Clone(data)
		g.Expect(i.renew(data, now)).Error().NotTo(HaveOccurred())
		g.Expect(verifyAcross(data, data, now)).To(Succeed())
		g.Expect(verifyAcross(data, behind, now)).To(Succeed())
		g.Expect(certutil.ParseCertsPEM(data[caCertKey])).To(Or(HaveLen(1), HaveLen(2)))
		authorities[string(data[caKeyKey])], servings[string(data[corev1.TLSCertKey])] = true, true
	}
	g.Expect(authorities).To(HaveLen(4))
	g.Expect(len(servings)).To(BeNumerically("~", 31, 1))
}

func TestDamageIsRepaired(t *testing.T) {
	for _, key := range []string{caCertKey, caKeyKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
		g := NewWithT(t)
		i, data, now := issuer{[]string{host}, day}, map[string][]byte{}, time.Now()
		g.Expect(i.renew(data, now)).To(BeTrue())
		data[key] = []byte("damaged")
		g.Expect(i.renew(data, now)).To(BeTrue(), key)
		g.Expect(verifyAcross(data, data, now)).To(Succeed(), key)
		g.Expect(i.renew(data, now)).To(BeFalse(), key)
	}
}

func TestReplicasThatRaceShareOneCertificate(t *testing.T) {
	g := NewWithT(t)
	core := fake.NewClientset()
	aggregator := dynamicfake.NewSimpleDynamicClient(runtime.NewScheme(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService",
		"metadata": map[string]any{"name": APIServiceName}, "spec": map[string]any{"insecureSkipTLSVerify": true},
	}})
	winner := NewKeeper(core.CoreV1(), aggregator, "karmada-system", day)
	loser := NewKeeper(core.CoreV1(), aggregator, "karmada-system", day)
	g.Expect(winner.Sync(t.Context())).To(Succeed())
	looked := false
	core.PrependReactor("get", "secrets", func(clienttesting.Action) (bool, runtime.Object, error) {
		early := !looked
		looked = true
		return early, nil, apierrors.NewNotFound(corev1.Resource("secrets"), secretName)
	})
	g.Expect(loser.Sync(t.Context())).To(Succeed())

	cert, key := loser.CurrentCertKeyContent()
	winning, _ := winner.CurrentCertKeyContent()
	g.Expect(cert).To(Equal(winning))
	service, err := aggregator.Resource(apiServices).Get(t.Context(), APIServiceName, metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(service.Object["spec"]).NotTo(HaveKey("insecureSkipTLSVerify"))
	bundle, _, _ := unstructured.NestedString(service.Object, "spec", "caBundle")
	ca, err := base64.StdEncoding.DecodeString(bundle)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(verify(ca, cert, key, time.Now())).To(Succeed())

	core.ClearActions()
	aggregator.ClearActions()
	g.Expect(winner.Sync(t.Context())).To(Succeed())
	g.Expect(append(core.Actions(), aggregator.Actions()...)).To(HaveEach(HaveField("GetVerb()", "get")))
}
