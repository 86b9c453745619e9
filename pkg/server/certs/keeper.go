package certs

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	serviceName   = "karmada-prism"
	secretName    = serviceName + "-certs"
	checkInterval = 5 * time.Second
	checkTimeout  = 30 * time.Second
)

// Keeper provides the serving certificate, and keeps it valid and trusted.
// Every replica runs one: the Secret's resource version settles their races.
type Keeper struct {
	issuer  issuer
	secrets corev1client.SecretInterface
	client  dynamic.Interface

	mu        sync.Mutex
	cert, key []byte
	listeners []dynamiccertificates.Listener
}

var _ dynamiccertificates.CertKeyContentProvider = (*Keeper)(nil)

// NewKeeper returns a keeper for the Service and Secret in namespace, whose
// serving certificates last for lifetime.
func NewKeeper(core corev1client.SecretsGetter, client dynamic.Interface, namespace string, lifetime time.Duration) *Keeper {
	host := serviceName + "." + namespace + ".svc"
	return &Keeper{
		issuer:  issuer{[]string{host, host + ".cluster.local", "localhost"}, lifetime},
		secrets: core.Secrets(namespace),
		client:  client,
	}
}

// Run calls Sync every few seconds until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := k.Sync(ctx); err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Could not check the serving certificate")
		}
	}, checkInterval)
}

// Sync renews what is due, publishes the authority, and only then serves the
// certificate. It writes nothing when all is in order.
func (k *Keeper) Sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		data, err := k.renewSecret(ctx)
		if err != nil {
			return fmt.Errorf("keeping Secret %s: %w", secretName, err)
		}
		if err := Publish(ctx, k.client, data[caCertKey]); err != nil {
			return fmt.Errorf("keeping the caBundle of APIService %s: %w", APIServiceName, err)
		}
		k.serve(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
		return nil
	})
}

func (k *Keeper) renewSecret(ctx context.Context) (map[string][]byte, error) {
	secret, err := k.secrets.Get(ctx, secretName, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	if missing {
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: secretName, Labels: map[string]string{"app.kubernetes.io/name": serviceName}},
			Type:       corev1.SecretTypeTLS,
		}
	} else if err != nil {
		return nil, err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	if changed, err := k.issuer.renew(secret.Data, time.Now()); err != nil || !changed {
		return secret.Data, err
	}
	if missing {
		_, err = k.secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else {
		_, err = k.secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if err == nil {
		klog.InfoS("Issued certificates", "secret", secretName)
	}
	return secret.Data, err
}

func (k *Keeper) serve(cert, key []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if bytes.Equal(cert, k.cert) {
		return
	}
	k.cert, k.key = cert, key
	for _, listener := range k.listeners {
		listener.Enqueue()
	}
}

// Name identifies the certificate in the server's log.
func (k *Keeper) Name() string { return secretName }

// CurrentCertKeyContent returns the serving certificate and its key as PEM.
func (k *Keeper) CurrentCertKeyContent() (cert, key []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.cert, k.key
}

// AddListener has listener told of each new serving certificate.
func (k *Keeper) AddListener(listener dynamiccertificates.Listener) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.listeners = append(k.listeners, listener)
}

// APIServiceName is that of Prism's APIService.
const APIServiceName = "v1alpha1." + prism.GroupName

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// Published returns the authorities that the APIService trusts, as PEM.
func Published(ctx context.Context, client dynamic.Interface) ([]byte, error) {
	service, err := client.Resource(apiServices).Get(ctx, APIServiceName, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading APIService %s: %w", APIServiceName, err)
	}
	bundle, _, _ := unstructured.NestedString(service.Object, "spec", "caBundle")
	return base64.StdEncoding.DecodeString(bundle)
}

// Publish has the APIService trust these authorities, unless it does already.
func Publish(ctx context.Context, client dynamic.Interface, ca []byte) error {
	current, err := Published(ctx, client)
	if apierrors.IsNotFound(err) {
		return nil // It may be installed after Prism, and is uninstalled before.
	} else if err != nil || bytes.Equal(current, ca) {
		return err
	}
	patch := fmt.Appendf(nil, `{"spec":{"caBundle":%q,"insecureSkipTLSVerify":null}}`,
		base64.StdEncoding.EncodeToString(ca))
	_, err = client.Resource(apiServices).Patch(ctx, APIServiceName, types.MergePatchType, patch, metav1.PatchOptions{})
	if err == nil {
		klog.InfoS("Published the certificate authority")
	}
	return err
}
