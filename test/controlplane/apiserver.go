package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// AdminUser is the user of an API server's Config, Kubeconfig and clients.
const AdminUser = "admin"

// APIServer is a kube-apiserver, Karmada's or a member's, with an administrator's access to it.
type APIServer struct {
	*Process
	// Config has no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same access as Config.
	Kubeconfig string
	// Kube is a client for the built-in kinds.
	Kube kubernetes.Interface
	// Dynamic is a client for any kind.
	Dynamic dynamic.Interface

	plane *ControlPlane
	pods  *podRunner
}

func (c *ControlPlane) startAPIServer(ctx context.Context, name string, flags ...string) (*APIServer, error) {
	server := &APIServer{plane: c}
	server.Process = c.newProcess(name, c.Program("kube-apiserver"), func(port int) []string {
		return slices.Concat(c.servingFlags(port), c.certificateFlags(), []string{
			"--etcd-servers=" + c.etcdURL(), "--etcd-prefix=/" + name,
			"--advertise-address=" + loopback, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/12",
			"--authorization-mode=RBAC", "--client-ca-file=" + c.path("ca.crt"),
			"--disable-admission-plugins=StorageObjectInUseProtection,ServiceAccount",
			"--service-account-issuer=https://localhost",
			"--service-account-key-file=" + c.path("tls.key"), "--service-account-signing-key-file=" + c.path("tls.key"),
		}, flags)
	})
	server.ready = c.httpsCheck(server.Process, "/readyz")
	err := server.Start(ctx)
	if err != nil {
		return nil, err
	}
	if server.Config, err = server.ConfigFor(AdminUser, mastersGroup); err != nil {
		return nil, err
	}
	if server.Kubeconfig, err = server.KubeconfigFor(server.Config); err != nil {
		return nil, err
	}
	if server.Kube, err = kubernetes.NewForConfig(server.Config); err != nil {
		return nil, err
	}
	server.Dynamic, err = dynamic.NewForConfig(server.Config)
	return server, err
}

func (c *ControlPlane) servingFlags(port int) []string {
	return []string{"--bind-address=" + loopback, fmt.Sprintf("--secure-port=%d", port)}
}

func (c *ControlPlane) certificateFlags() []string {
	return []string{"--tls-cert-file=" + c.path("tls.crt"), "--tls-private-key-file=" + c.path("tls.key")}
}

// ConfigFor returns access as a user, by client certificate. The user may do only what RBAC grants.
func (s *APIServer) ConfigFor(user string, groups ...string) (*rest.Config, error) {
	return s.plane.configFor(s.Process, user, groups...)
}

func (c *ControlPlane) configFor(server *Process, user string, groups ...string) (*rest.Config, error) {
	pair, err := c.ca.client(user, groups...)
	if err != nil {
		return nil, err
	}
	return &rest.Config{
		Host: "https://" + server.address(), QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.ca.certPEM, CertData: pair.certPEM, KeyData: pair.keyPEM},
	}, nil
}

// ConfigForServiceAccount returns access as an existing ServiceAccount, by token.
func (s *APIServer) ConfigForServiceAccount(ctx context.Context, namespace, name string) (*rest.Config, error) {
	seconds := int64(credentialLifetime.Seconds())
	request, err := s.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name,
		&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: &seconds}}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("get a token for ServiceAccount %s/%s: %w", namespace, name, err)
	}
	config := rest.AnonymousClientConfig(s.Config)
	config.BearerToken = request.Status.Token
	return config, nil
}

// KubeconfigFor writes a new kubeconfig file with the given access, and returns its path.
func (s *APIServer) KubeconfigFor(config *rest.Config) (string, error) {
	file, err := os.CreateTemp(s.dir, s.Name+"-*.kubeconfig")
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return file.Name(), writeKubeconfig(file.Name(), s.Name, map[string]*rest.Config{s.Name: config})
}

// WriteKubeconfig writes an administrator's kubeconfig with a context for Karmada, the current one, and for each member.
func (c *ControlPlane) WriteKubeconfig(path string) error {
	configs := map[string]*rest.Config{KarmadaAPIServer: c.Karmada.Config}
	for _, member := range c.Members {
		configs[member.Name] = member.Config
	}
	return writeKubeconfig(path, KarmadaAPIServer, configs)
}

func writeKubeconfig(path, current string, configs map[string]*rest.Config) error {
	file := clientcmdapi.NewConfig()
	file.CurrentContext = current
	for name, config := range configs {
		file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
		file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[name] = &clientcmdapi.AuthInfo{
			ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken,
		}
	}
	return clientcmd.WriteToFile(*file, path)
}

// KubectlCommand prepares kubectl as the administrator. It finds plugins in bin/, and keeps out of the user's home.
func (s *APIServer) KubectlCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.plane.Program("kubectl"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+s.plane.path("kubectl-cache"), "KUBERC=off",
		"PATH="+filepath.Dir(cmd.Path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// Kubectl runs kubectl and returns its standard output. An error includes its standard error.
func (s *APIServer) Kubectl(ctx context.Context, args ...string) (string, error) {
	return s.KubectlWithInput(ctx, "", args...)
}

// KubectlWithInput is Kubectl with text on the standard input.
func (s *APIServer) KubectlWithInput(ctx context.Context, input string, args ...string) (string, error) {
	cmd := s.KubectlCommand(ctx, args...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}
