package registration

import (
	"context"
	"encoding/base64"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
)

// Only an upgrade renews a token, so it must last. It ends early when its ServiceAccount is deleted.
const (
	shortestTokenLifetime = 365 * 24 * time.Hour
	tokenLifetime         = 10 * shortestTokenLifetime
)

var (
	serverAccount     = serviceAccount(systemNamespace, appName)
	scraperAccount    = serviceAccount(systemNamespace, appName+"-scraper")
	maintainerAccount = serviceAccount(metav1.NamespaceSystem, appName+"-maintainer")
)

func serviceAccount(namespace, name string) rbacv1.Subject {
	return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
}

// token requests a token. Unlike one in a Secret, it is not stored where Prism, which reads every Secret, would see it.
func (k *karmadaServer) token(ctx context.Context, account rbacv1.Subject) (string, error) {
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To(int64(tokenLifetime.Seconds()))},
	}
	accounts := k.kube.CoreV1().ServiceAccounts(account.Namespace)
	granted, err := accounts.CreateToken(ctx, account.Name, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("requesting a token for ServiceAccount %s: %w", account.Name, err)
	}
	if lifetime := time.Until(granted.Status.ExpirationTimestamp.Time).Round(time.Hour); lifetime < shortestTokenLifetime {
		return "", fmt.Errorf("the Karmada API server ends tokens after %s, and Prism's must last a year: "+
			"raise its --service-account-max-token-expiration, or install with Kustomize", lifetime)
	}
	return granted.Status.Token, nil
}

// kubeconfig returns the server's address and CA with a token, which may be empty.
func (k *karmadaServer) kubeconfig(token string) ([]byte, error) {
	const name = "karmada"
	config := clientcmdapi.NewConfig()
	config.CurrentContext = name
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token}
	config.Clusters[name] = &clientcmdapi.Cluster{
		Server: k.config.Host, CertificateAuthorityData: k.config.CAData,
		TLSServerName: k.config.ServerName, InsecureSkipTLSVerify: k.config.Insecure,
	}
	return clientcmd.Write(*config)
}

// caBundle returns the authorities that the APIService trusts, as PEM.
func (k *karmadaServer) caBundle(ctx context.Context) ([]byte, error) {
	service, err := k.dynamic.Resource(apiServices).Get(ctx, apiServiceName, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading APIService %s: %w", apiServiceName, err)
	}
	bundle, _, _ := unstructured.NestedString(service.Object, "spec", "caBundle")
	return base64.StdEncoding.DecodeString(bundle)
}
