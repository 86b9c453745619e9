//go:build packaging

package install

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// setUpNetwork brings loopback up, and gives this mount namespace a hosts file of its own with no DNS behind it.
func setUpNetwork(dir string) {
	Expect(os.Getpid()).To(Equal(1), "run this suite with `make test-install`, which gives it namespaces of its own")
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	Expect(err).NotTo(HaveOccurred())
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	Expect(err).NotTo(HaveOccurred())
	loopback.SetUint16(unix.IFF_UP)
	Expect(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)).To(Succeed())
	files := map[string]string{"hosts": "127.0.0.1 localhost\n", "resolv.conf": "nameserver 127.0.0.1\n"}
	for name, content := range files {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)).To(Succeed())
		Expect(unix.Mount(filepath.Join(dir, name), "/etc/"+name, "", unix.MS_BIND, "")).To(Succeed())
	}
}

// service stands in for the DNS name and cluster IP of a Service in the host.
type service struct {
	backend atomic.Value
}

func (n *node) syncServices(ctx context.Context) error {
	list, err := n.host.Kube.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, object := range list.Items {
		if !isPrisms(object.ObjectMeta) {
			continue
		}
		name, port := object.Name+"."+object.Namespace+".svc", object.Spec.Ports[0]
		if n.services[name] == nil {
			s, err := listen(name, fmt.Sprintf("127.0.2.%d", len(n.services)+1), int(port.Port))
			if err != nil {
				return err
			}
			n.services[name] = s
		}
		for _, p := range n.pods {
			selected := labels.SelectorFromSet(object.Spec.Selector).Matches(labels.Set(p.template.Labels))
			if p.ready && p.namespace == object.Namespace && selected {
				n.services[name].backend.Store(p.address(port.TargetPort))
			}
		}
	}
	return nil
}

func listen(name, ip string, port int) (*service, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &service{}
	s.backend.Store("")
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.forward(client)
		}
	}()
	hosts, err := os.OpenFile("/etc/hosts", os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer hosts.Close()
	_, err = fmt.Fprintln(hosts, ip, name, name+".cluster.local")
	return s, err
}

func (s *service) forward(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", s.backend.Load().(string))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
