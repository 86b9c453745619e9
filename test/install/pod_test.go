//go:build packaging

package install

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// pod is a pod's only container, run as a process whose root is the image.
type pod struct {
	namespace string
	template  corev1.PodTemplateSpec
	ip        string
	root      string
	log       string
	cmd       *exec.Cmd
	exited    chan struct{}
	ready     bool
}

func (p *pod) container() corev1.Container { return p.template.Spec.Containers[0] }

// startPod fails, to be tried again, while a Secret that the pod mounts is missing.
func (n *node) startPod(ctx context.Context, meta metav1.ObjectMeta, template corev1.PodTemplateSpec) (*pod, error) {
	name := fmt.Sprintf("%s-%d", meta.Name, len(n.pods))
	p := &pod{
		namespace: meta.Namespace, template: template, ip: fmt.Sprintf("127.0.1.%d", len(n.pods)+1),
		root: filepath.Join(n.dir, name), log: filepath.Join(plane.Dir, name+".log"), exited: make(chan struct{}),
	}
	container := p.container()
	if container.Image != n.imageName {
		return nil, fmt.Errorf("%s wants the image %s, but the release has %s", name, container.Image, n.imageName)
	}
	if err := n.mountSecrets(ctx, p); err != nil {
		return nil, err
	}
	if err := n.mountServiceAccount(ctx, p); err != nil {
		return nil, err
	}
	if out, err := exec.Command("cp", "--archive", "--link", n.image.root+"/.", p.root).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	if err := os.Chmod(p.root, 0o555); err != nil {
		return nil, err
	}

	args := slices.Concat(n.image.entrypoint[1:], container.Args)
	// Pods and Services share one network here, so each needs an address of its own.
	if slices.Contains(args, "--secure-port=8443") {
		args = append(args, "--bind-address="+p.ip)
	}
	if slices.Contains(args, "--listen=:8000") {
		args = append(args, "--listen="+p.ip+":8000")
	}
	host, err := url.Parse(n.host.Config.Host)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	env := []string{"KUBERNETES_SERVICE_HOST=" + host.Hostname(), "KUBERNETES_SERVICE_PORT=" + host.Port()}
	security := template.Spec.SecurityContext
	p.cmd = &exec.Cmd{
		Path: n.image.entrypoint[0], Args: append([]string{n.image.entrypoint[0]}, args...), Dir: "/",
		Env: slices.Concat(n.image.env, env), Stdout: log, Stderr: log,
		SysProcAttr: &syscall.SysProcAttr{
			Chroot: p.root, Cloneflags: syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: int(*security.RunAsUser), HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: int(*security.RunAsGroup), HostID: os.Getgid(), Size: 1}},
		},
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome
		close(p.exited)
	}()
	n.pods = append(n.pods, p)
	return p, nil
}

// mountSecrets writes the pod's Secret volumes. Like a kubelet, the node goes on doing so while the pod runs.
func (n *node) mountSecrets(ctx context.Context, p *pod) error {
	for _, mount := range p.container().VolumeMounts {
		volumes := p.template.Spec.Volumes
		source := volumes[slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })].Secret
		secret, err := n.host.Kube.CoreV1().Secrets(p.namespace).Get(ctx, source.SecretName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		files := secret.Data
		if len(source.Items) > 0 {
			files = map[string][]byte{}
		}
		for _, item := range source.Items {
			if files[item.Path] = secret.Data[item.Key]; files[item.Path] == nil {
				return fmt.Errorf("there is no key %s in Secret %s", item.Key, secret.Name)
			}
		}
		if err := writeFiles(filepath.Join(p.root, mount.MountPath), files); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) mountServiceAccount(ctx context.Context, p *pod) error {
	spec := p.template.Spec
	if spec.AutomountServiceAccountToken != nil && !*spec.AutomountServiceAccountToken {
		return nil
	}
	config, err := n.host.ConfigForServiceAccount(ctx, p.namespace, spec.ServiceAccountName)
	if err != nil {
		return err
	}
	return writeFiles(filepath.Join(p.root, "var/run/secrets/kubernetes.io/serviceaccount"),
		map[string][]byte{"token": []byte(config.BearerToken), "ca.crt": config.CAData, "namespace": []byte(p.namespace)})
}

func writeFiles(dir string, files map[string][]byte) error {
	errs := []error{os.MkdirAll(dir, 0o755)}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if old, _ := os.ReadFile(path); string(old) != string(content) {
			errs = append(errs, os.WriteFile(path+".new", content, 0o440), os.Rename(path+".new", path))
		}
	}
	return errors.Join(errs...)
}

func (p *pod) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop returns at once, as the deletion of a pod does.
func (p *pod) stop() {
	p.ready = false
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has ended
}

func (p *pod) address(port intstr.IntOrString) string {
	for _, named := range p.container().Ports {
		if named.Name == port.StrVal {
			port = intstr.FromInt32(named.ContainerPort)
		}
	}
	return net.JoinHostPort(p.ip, strconv.Itoa(port.IntValue()))
}

// A kubelet does not verify the certificate of a probe.
var probeClient = &http.Client{
	Timeout:   5 * time.Second,
	Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
}

// probe runs all the container's probes.
func (p *pod) probe() bool {
	container := p.container()
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		if probe != nil && !p.passes(probe) {
			return false
		}
	}
	return p.running()
}

func (p *pod) passes(probe *corev1.Probe) bool {
	if probe.TCPSocket != nil {
		connection, err := net.Dial("tcp", p.address(probe.TCPSocket.Port))
		return err == nil && connection.Close() == nil
	}
	get := probe.HTTPGet
	response, err := probeClient.Get(strings.ToLower(string(get.Scheme)) + "://" + p.address(get.Port) + get.Path)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode == http.StatusOK
}
