package install

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/server/certs"
)

// A token is renewed early in its life, so that the maintainer can be down for nearly all of it.
const (
	tokenLifetime       = 24 * time.Hour
	renewalsPerLifetime = 24
	tokenKey            = corev1.ServiceAccountTokenKey
)

// credential is a Secret in the host cluster with a token of a ServiceAccount in the Karmada API server.
type credential struct {
	account, suffix string
	// data is what the Secret holds beside the token.
	data map[string][]byte
}

// serverCredential has the token in a file of its own, which clients read again every minute.
func (k *karmadaServer) serverCredential(context.Context) (credential, error) {
	kubeconfig, err := k.kubeconfig(tokenKey)
	return credential{appName, serverSecret, map[string][]byte{"kubeconfig": kubeconfig}}, err
}

func (k *karmadaServer) scraperCredential(ctx context.Context) (credential, error) {
	bundle, err := certs.Published(ctx, k.dynamic)
	return credential{appName + "-scraper", scraperSecret, map[string][]byte{"ca.crt": bundle}}, err
}

// issue stores a new token. Being in the host cluster, it is not where Prism, which reads every Secret, would see it.
func (i *installation) issue(ctx context.Context, c credential) error {
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To(int64(tokenLifetime.Seconds()))},
	}
	granted, err := i.karmada.kube.CoreV1().ServiceAccounts(systemNamespace).CreateToken(ctx, c.account, request, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("requesting a token for ServiceAccount %s: %w", c.account, err)
	}
	c.data[tokenKey] = []byte(granted.Status.Token)
	return i.host.applySecret(ctx, c.suffix, c.data)
}

// renew issues a token if the stored one is due. It goes by the Secret alone, so it does not matter how long ago it
// last ran. The error is NotFound if there is no such account.
func (i *installation) renew(ctx context.Context, c credential) error {
	account, err := i.karmada.kube.CoreV1().ServiceAccounts(systemNamespace).Get(ctx, c.account, metav1.GetOptions{})
	if err != nil {
		return err
	}
	stored, err := i.host.secret(ctx, c.suffix)
	if err != nil || !c.due(stored, account.UID, time.Now()) {
		return err
	}
	return i.issue(ctx, c)
}

func (c credential) due(stored map[string][]byte, account types.UID, now time.Time) bool {
	if len(stored) > 0 && stored[tokenKey] == nil {
		return false // Someone has supplied credentials of their own.
	}
	for key, value := range c.data {
		if !bytes.Equal(stored[key], value) {
			return true
		}
	}
	_, rest, _ := strings.Cut(string(stored[tokenKey]), ".")
	payload, _, _ := strings.Cut(rest, ".")
	text, _ := base64.RawURLEncoding.DecodeString(payload) // What is no token names no account.
	claims := gjson.GetManyBytes(text, `kubernetes\.io.serviceaccount.uid`, "iat", "exp")
	// The API server may have granted less than was asked for.
	issued, lifetime := claims[1].Int(), min(claims[2].Int()-claims[1].Int(), int64(tokenLifetime.Seconds()))
	return claims[0].Str != string(account) || now.Unix() >= issued+lifetime/renewalsPerLifetime
}

// kubeconfig returns the server's address and CA, with the name of a token's file beside it, which may be empty.
func (k *karmadaServer) kubeconfig(tokenFile string) ([]byte, error) {
	const name = "karmada"
	config := clientcmdapi.NewConfig()
	config.CurrentContext = name
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{TokenFile: tokenFile}
	config.Clusters[name] = &clientcmdapi.Cluster{
		Server: k.config.Host, CertificateAuthorityData: k.config.CAData,
		TLSServerName: k.config.ServerName, InsecureSkipTLSVerify: k.config.Insecure,
	}
	return clientcmd.Write(*config)
}
