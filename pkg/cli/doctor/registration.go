package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/cert"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// expiryMargin is how long a certificate must still last, unless that is more than a sixth of its life.
// Prism and cert-manager renew one after two thirds.
const expiryMargin = 7 * 24 * time.Hour

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// checkRegistration checks the APIService and its certificates, and reports whether there is one.
func (d *doctor) checkRegistration(ctx context.Context) bool {
	const check = "APIService"
	name := prism.SchemeGroupVersion.Version + "." + prism.GroupName
	object, err := d.Dynamic.Resource(apiServices).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		d.fail(check, "Prism is not installed: there is no APIService "+name+". The plugin works without it.",
			"Install the chart, as in docs/install.md.")
		return false
	}
	if err != nil {
		d.unknown(check, err)
		return d.Served != nil
	}
	data, _ := object.MarshalJSON() // It was just decoded.
	spec := gjson.GetBytes(data, "spec")
	d.namespace = cmp.Or(spec.Get("service.namespace").Str, d.namespace)
	available := gjson.GetBytes(data, `status.conditions.#(type=="Available")`)
	switch {
	case available.Get("status").Str != string(metav1.ConditionTrue):
		d.fail(check, "It is not available, so no namespace can finish its deletion: "+available.Get("message").Str,
			"Start Prism's pods, and check that the Karmada API server reaches the externalName of the Service "+
				d.namespace+"/karmada-prism. To do without Prism: kubectl delete apiservice "+name)
	case d.Served == nil:
		d.fail(check, "It is available, but requests fail: "+d.ServedErr.Error(),
			"For an x509 error, put the authority of Prism's certificate in caBundle. Otherwise read Prism's log.")
	default:
		d.pass(check, "%s is available, and Prism answers.", name)
	}
	d.checkCertificates(ctx, spec)
	return true
}

func (d *doctor) checkCertificates(ctx context.Context, spec gjson.Result) {
	const check, renew = "Certificates", "Renew a supplied certificate. To renew Prism's own, delete the Secret karmada-prism-certs."
	if spec.Get("insecureSkipTLSVerify").Bool() {
		d.fail(check, "The APIService does not verify Prism's certificate.", "Remove insecureSkipTLSVerify, and set caBundle.")
		return
	}
	bundle, _ := base64.StdEncoding.DecodeString(spec.Get("caBundle").Str) // The API server has checked it.
	authorities, err := cert.ParseCertsPEM(bundle)
	if err != nil {
		d.fail(check, "The APIService has no usable caBundle.",
			"Start Prism, which sets it. With a supplied certificate, put its authority there.")
		return
	}
	latest := slices.MaxFunc(authorities, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	checked := []*x509.Certificate{latest}
	// A supplied certificate is in the host cluster. That the server answers shows it to be valid today.
	secret, err := d.Kube.CoreV1().Secrets(d.namespace).Get(ctx, "karmada-prism-certs", metav1.GetOptions{})
	if err == nil {
		own, _ := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
		for _, serving := range own {
			if slices.ContainsFunc(authorities, func(a *x509.Certificate) bool { return serving.CheckSignatureFrom(a) == nil }) {
				checked = append(checked, serving)
			}
		}
	}
	for _, c := range checked {
		if time.Until(c.NotAfter) < min(expiryMargin, c.NotAfter.Sub(c.NotBefore)/6) {
			d.fail(check, fmt.Sprintf("The certificate %q ends at %s.", c.Subject.CommonName, c.NotAfter.Format(time.RFC3339)), renew)
			return
		}
	}
	if d.Served == nil {
		d.unknown(check, errors.New("the authority is valid, but no request shows that Prism's certificate is from it"))
		return
	}
	d.pass(check, "The API server trusts Prism's certificate. Its authority lasts until %s.", latest.NotAfter.Format(time.DateOnly))
}
