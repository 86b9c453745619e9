package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"os"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const credentialLifetime = 365 * 24 * time.Hour

type authority struct {
	cert    *x509.Certificate
	key     *ecdsa.PrivateKey
	certPEM []byte
}

type keyPair struct{ certPEM, keyPEM []byte }

func newAuthority(name string) (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	cert, err := certutil.NewSelfSignedCACert(certutil.Config{CommonName: name, NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return nil, err
	}
	certPEM, err := certutil.EncodeCertificates(cert)
	return &authority{cert: cert, key: key, certPEM: certPEM}, err
}

func (a *authority) client(user string, groups ...string) (keyPair, error) {
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// server covers loopback, and the Service names that the aggregator verifies.
func (a *authority) server() (keyPair, error) {
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost", "*." + systemNamespace + ".svc"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
}

func (a *authority) issue(template *x509.Certificate) (keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, err
	}
	template.NotBefore, template.NotAfter = a.cert.NotBefore, time.Now().Add(credentialLifetime)
	template.KeyUsage = x509.KeyUsageDigitalSignature
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)
	if err != nil {
		return keyPair{}, err
	}
	certPEM, certErr := certutil.EncodeCertificates(&x509.Certificate{Raw: der})
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	return keyPair{certPEM, keyPEM}, errors.Join(certErr, keyErr)
}

// writeCredentials makes the certificates and the members' token, and writes the files that the programs read.
func (c *ControlPlane) writeCredentials() error {
	var err error
	if c.ca, err = newAuthority("local-control-plane"); err != nil {
		return err
	}
	proxyCA, err := newAuthority("front-proxy")
	if err != nil {
		return err
	}
	serving, servingErr := c.ca.server()
	proxy, proxyErr := proxyCA.client(frontProxyUser)
	if err := errors.Join(servingErr, proxyErr); err != nil {
		return err
	}
	c.memberToken = rand.Text()
	for name, content := range map[string][]byte{
		"ca.crt": c.ca.certPEM, "tls.crt": serving.certPEM, "tls.key": serving.keyPEM,
		"proxy-ca.crt": proxyCA.certPEM, "proxy.crt": proxy.certPEM, "proxy.key": proxy.keyPEM,
		"tokens.csv": []byte(c.memberToken + ",karmada,karmada," + mastersGroup + "\n"),
	} {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
