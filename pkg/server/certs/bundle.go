// Package certs keeps Prism's own certificate authority and serving
// certificate in a Secret that all replicas share, and the authority in the
// APIService's caBundle.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Keys of the Secret, besides the two of a TLS Secret. The first certificate
// under caCertKey is the current authority; any others are its predecessors.
const (
	caCertKey = "ca.crt"
	caKeyKey  = "ca.key"
)

const (
	// caLifetimes is how many serving certificates' lifetimes an authority has.
	caLifetimes = 10
	// clockSkew backdates certificates for peers whose clocks are behind.
	clockSkew = time.Hour
)

// issuer makes certificates for a set of host names.
type issuer struct {
	hosts    []string
	lifetime time.Duration
}

// renew replaces in data whatever is missing, broken or in the last third of
// its life, and says whether it did. A replaced authority stays trusted until
// it expires, so replicas that still serve its certificate keep working.
func (i issuer) renew(data map[string][]byte, now time.Time) (changed bool, err error) {
	ca, err := tls.X509KeyPair(data[caCertKey], data[caKeyKey])
	if err != nil || !ca.Leaf.IsCA || due(ca.Leaf, now) {
		if ca, err = i.newAuthority(data, now); err != nil {
			return false, fmt.Errorf("making a certificate authority: %w", err)
		}
		changed = true
	}
	if i.servingIsGood(data, now) {
		return changed, nil
	}
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], err = sign(&x509.Certificate{
		Subject:     pkix.Name{CommonName: i.hosts[0]},
		DNSNames:    i.hosts,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		NotBefore:   now.Add(-clockSkew),
		NotAfter:    now.Add(i.lifetime),
	}, &ca)
	if err != nil {
		return false, fmt.Errorf("making a serving certificate: %w", err)
	}
	return true, nil
}

func (i issuer) newAuthority(data map[string][]byte, now time.Time) (tls.Certificate, error) {
	cert, key, err := sign(&x509.Certificate{
		Subject:               pkix.Name{CommonName: fmt.Sprintf("karmada-prism-ca@%d", now.Unix())},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(caLifetimes * i.lifetime),
	}, nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	former, _ := certutil.ParseCertsPEM(data[caCertKey]) // What cannot be read is dropped.
	trusted, err := certutil.EncodeCertificates(slices.DeleteFunc(former, func(c *x509.Certificate) bool { return now.After(c.NotAfter) })...)
	if err != nil {
		return tls.Certificate{}, err
	}
	data[caCertKey], data[caKeyKey] = slices.Concat(cert, trusted), key
	return tls.X509KeyPair(cert, key)
}

func (i issuer) servingIsGood(data map[string][]byte, now time.Time) bool {
	serving, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil || due(serving.Leaf, now) {
		return false
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(data[caCertKey])
	_, err = serving.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: i.hosts[0], CurrentTime: now})
	return err == nil
}

func due(cert *x509.Certificate, now time.Time) bool {
	lifetime := cert.NotAfter.Sub(cert.NotBefore) - clockSkew
	return now.After(cert.NotAfter.Add(-lifetime / 3))
}

// sign returns a new certificate and its key as PEM, self-signed if ca is nil.
func sign(template *x509.Certificate, ca *tls.Certificate) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if ca == nil {
		ca = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, key.Public(), ca.PrivateKey)
	if err != nil {
		return nil, nil, err
	}
	if certPEM, err = certutil.EncodeCertificates(&x509.Certificate{Raw: der}); err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return certPEM, keyPEM, err
}
