//go:build packaging

package install

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	certutil "k8s.io/client-go/util/cert"
)

// These functions stand in for cert-manager and Prometheus.

// issueCertificate stores a serving certificate from a new authority.
func issueCertificate(secret, name string) {
	chain, key, err := certutil.GenerateSelfSignedCertKey(name, nil, nil)
	Expect(err).NotTo(HaveOccurred())
	certificates, err := certutil.ParseCertsPEM(chain)
	Expect(err).NotTo(HaveOccurred())
	authority, err := certutil.EncodeCertificates(certificates[1])
	Expect(err).NotTo(HaveOccurred())
	data := map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key, "ca.crt": authority}
	_, err = host.Kube.CoreV1().Secrets(fleet).Apply(ctx, corev1apply.Secret(secret, fleet).WithData(data),
		metav1.ApplyOptions{FieldManager: "test"})
	Expect(err).NotTo(HaveOccurred())
}

// fulfilCertificate waits for the chart's Certificate, and issues what it asks for.
func fulfilCertificate() {
	get := []string{"-n", fleet, "get", "certificate/karmada-prism", "-o=json"}
	Eventually(polled(host, get...)).ShouldNot(BeEmpty())
	spec := gjson.Get(kubectl(host, get...), "spec")
	issueCertificate(spec.Get("secretName").String(), spec.Get("dnsNames.0").String())
}

func secretKey(name, key string) []byte {
	secret, err := host.Kube.CoreV1().Secrets(fleet).Get(ctx, name, metav1.GetOptions{})
	Expect(err).NotTo(HaveOccurred())
	return secret.Data[key]
}

// scrape does what the ServiceMonitor tells Prometheus to.
func scrape() (string, error) {
	monitor := kubectl(host, "-n", fleet, "get", "servicemonitor/karmada-prism", "-o=json")
	endpoint := gjson.Get(monitor, "spec.endpoints.0")
	resolve := func(path string) []byte {
		return secretKey(endpoint.Get(path+".name").String(), endpoint.Get(path+".key").String())
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: endpoint.Get("tlsConfig.serverName").String()}
	config.RootCAs.AppendCertsFromPEM(resolve("tlsConfig.ca.secret"))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	return fetch(client, "https://karmada-prism."+fleet+".svc/metrics", string(resolve("authorization.credentials")))
}

func fetch(client *http.Client, url, token string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body), err
}
