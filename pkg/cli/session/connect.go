package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/direct"
	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// serverTimeout is how long --direct waits for the settings of a Prism server, which may be down.
const serverTimeout = 2 * time.Second

// RESTConfig returns the way to the Karmada API server.
func (s *Session) RESTConfig() (*rest.Config, error) {
	// With no kubeconfig, client-go would try localhost:8080.
	raw, err := s.config.ToRawKubeConfigLoader().RawConfig()
	if err == nil && len(raw.Clusters) == 0 && *s.config.APIServer == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return nil, errors.New("there is no kubeconfig: pass --kubeconfig for a Karmada API server, or use --offline -f PATH")
	}
	config, err := s.config.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	// Commands keep few requests in flight, and leave the pace to the server.
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	return config, nil
}

// Connect asks the Prism server, unless there is none or --direct is given.
func (s *Session) Connect() (*connect.Client, error) {
	answers, _, err := s.connectWith(connect.NewFlags())
	return answers, err
}

// connectWith is Connect with flags, which count only if the answers are computed here.
func (s *Session) connectWith(given *connect.Flags) (answers *connect.Client, computed bool, err error) {
	config, err := s.RESTConfig()
	if err != nil {
		return nil, s.Direct, err
	}
	if s.Direct {
		s.adoptServerFlags(config, given)
		answers, err = s.ConnectDirectly(config, given)
		return answers, true, err
	}
	answers, err = connect.Connect(config, s.Err.Warn)
	if !errors.Is(err, connect.ErrNotRegistered) {
		return answers, false, err
	}
	answers, err = s.ConnectDirectly(config, given)
	if err == nil {
		s.Note("Prism is not installed on this control plane, so the answer is computed here, from what you may read")
	}
	return answers, err == nil, err
}

// adoptServerFlags makes --direct answer as an installed server would. Without one, the settings are found.
func (s *Session) adoptServerFlags(config *rest.Config, given *connect.Flags) {
	config = rest.CopyConfig(config)
	config.Timeout = serverTimeout
	served, err := connect.Connect(config, func(string) {})
	if err != nil {
		return
	}
	published, err := served.ServerFlags(s.lifetime)
	if err != nil {
		return
	}
	if err := given.Adopt(published); err != nil {
		s.Err.Warn("the server's settings: " + err.Error())
	}
}

// ConnectDirectly computes the answers here, from what the user may read.
func (s *Session) ConnectDirectly(config *rest.Config, given *connect.Flags) (*connect.Client, error) {
	finder, err := given.Finder()
	if err != nil {
		return nil, err
	}
	for _, doubt := range given.Doubts() {
		s.Err.Warn(doubt)
	}
	finder.Deployed, err = s.Host.Read(s.lifetime)
	if err != nil {
		return nil, err
	}
	local, err := direct.Connect(s.lifetime, config, direct.Options{
		Finder: finder, Progress: s.Err.Status,
	})
	if errors.Is(err, cluster.ErrNotKarmada) {
		return nil, fmt.Errorf("%s does not serve %s, and %w: point --kubeconfig or --context at one, or use --offline",
			config.Host, prism.GroupName, err)
	}
	if err != nil {
		return nil, err
	}
	return connect.Connect(local, s.Err.Warn)
}

// connect returns the answers of a control plane, and the user's namespace.
func (from *Source) connect() (*connect.Client, string, error) {
	given := slices.Sorted(maps.Keys(karmada.GivenValues(from.Flags.FlagSet)))
	answers, computed, err := from.connectWith(from.Flags)
	// A server that cannot be reached has settings of its own too.
	if len(given) > 0 && !computed {
		return nil, "", errors.Join(fmt.Errorf("--%s needs --offline or --direct: a server answers by its own settings", given[0]), err)
	}
	if err != nil {
		return nil, "", err
	}
	namespace, err := from.UserNamespace()
	return answers, namespace, err
}

// Records returns a client for the ConfigMaps in Prism's namespace.
func (s *Session) Records(ctx context.Context) (dynamic.ResourceInterface, error) {
	config, err := s.RESTConfig()
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	namespace, err := connect.SystemNamespace(ctx, client)
	if err != nil {
		return nil, err
	}
	return client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace), nil
}

// ConnectToObjects returns Prism's answers, the objects that they are about, and the namespace in view, which is
// empty for all.
func (from *Source) ConnectToObjects() (*connect.Client, *connect.Objects, string, error) {
	if from.Offline || from.Repo+from.Env != "" {
		return nil, nil, "", errors.New("this command needs a live control plane, and cannot work --offline")
	}
	answers, namespace, err := from.connect()
	if err != nil {
		return nil, nil, "", err
	}
	if from.AllNamespaces {
		namespace = metav1.NamespaceAll
	}
	catalog, err := answers.Kinds()
	if err != nil {
		return nil, nil, "", err
	}
	config, err := from.RESTConfig()
	if err != nil {
		return nil, nil, "", err
	}
	objects, err := connect.NewObjects(config, catalog)
	return answers, objects, namespace, err
}
