package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect/direct"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/cli/connect"
)

// serverTimeout is how long --direct waits for the settings of a Prism server, which may be down.
const serverTimeout = 2 * time.Second

func (s *session) restConfig() (*rest.Config, error) {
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

// connection is a way to Prism's API, be it served or computed here.
type connection struct {
	*connect.Client
	config *rest.Config
	direct bool
}

// live connects with no flags for settings.
func (s *session) live() (*connection, error) { return s.connectWith(connect.NewSettings()) }

// connectWith asks the Prism server, unless there is none or --direct is given.
func (s *session) connectWith(given *connect.Settings) (*connection, error) {
	config, err := s.restConfig()
	if err != nil {
		return nil, err
	}
	if s.direct {
		s.adoptServerSettings(config, given)
		return s.connectDirectly(config, given)
	}
	served, err := connect.Connect(config, s.errOut.Warn)
	if !errors.Is(err, connect.ErrNotRegistered) {
		return &connection{Client: served, config: config}, err
	}
	computed, err := s.connectDirectly(config, given)
	if err == nil {
		s.note("Prism is not installed on this control plane, so the answer is computed here, from what you may read")
	}
	return computed, err
}

// adoptServerSettings makes --direct answer as an installed server would. Without one, the settings are found.
func (s *session) adoptServerSettings(config *rest.Config, given *connect.Settings) {
	config = rest.CopyConfig(config)
	config.Timeout = serverTimeout
	served, err := connect.Connect(config, func(string) {})
	if err != nil {
		return
	}
	published, err := served.Settings(s.lifetime)
	if err != nil {
		return
	}
	if err := given.Adopt(published); err != nil {
		s.errOut.Warn("the server's settings: " + err.Error())
	}
}

func (s *session) connectDirectly(config *rest.Config, given *connect.Settings) (*connection, error) {
	finder, err := given.Finder()
	if err != nil {
		return nil, err
	}
	for _, doubt := range given.Doubts() {
		s.errOut.Warn(doubt)
	}
	finder.Deployed, err = s.host.Read(s.lifetime)
	if err != nil {
		return nil, err
	}
	local, err := direct.Connect(s.lifetime, config, direct.Options{
		Settings: finder, Progress: s.errOut.Status,
	})
	if errors.Is(err, cluster.ErrNotKarmada) {
		return nil, fmt.Errorf("%s does not serve %s, and %w: point --kubeconfig or --context at one, or use --offline",
			config.Host, prism.GroupName, err)
	}
	if err != nil {
		return nil, err
	}
	answers, err := connect.Connect(local, s.errOut.Warn)
	return &connection{Client: answers, config: local, direct: true}, err
}

// connect returns the answers of a live control plane, and the user's namespace.
func (from *source) connect() (*connection, string, error) {
	given := slices.Sorted(maps.Keys(karmada.GivenValues(from.settings.Flags)))
	answers, err := from.connectWith(from.settings)
	// A server that cannot be reached has settings of its own too.
	if len(given) > 0 && !from.direct && (answers == nil || !answers.direct) {
		return nil, "", errors.Join(fmt.Errorf("--%s needs --offline or --direct: a server answers by its own settings", given[0]), err)
	}
	if err != nil {
		return nil, "", err
	}
	namespace, _, err := from.config.ToRawKubeConfigLoader().Namespace()
	return answers, namespace, err
}

// pageConfig returns the way to Prism's API for the page, and the user's namespace.
func (s *session) pageConfig() (*rest.Config, string, error) {
	answers, err := s.live()
	if err != nil {
		return nil, "", err
	}
	namespace, _, err := s.config.ToRawKubeConfigLoader().Namespace()
	return answers.config, namespace, err
}
