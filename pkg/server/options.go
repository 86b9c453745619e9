package server

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/pflag"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"

	"github.com/karmada-prism/prism/pkg/history"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/reconcile"
	"github.com/karmada-prism/prism/pkg/server/election"
	"github.com/karmada-prism/prism/pkg/server/webhook"
	"github.com/karmada-prism/prism/pkg/whatif"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// maxPreviewTimeout stays under the 34 seconds that the API server gives a create.
const maxPreviewTimeout = 30 * time.Second

type options struct {
	kubeconfig      string
	systemNamespace string
	qps             float32
	burst           int

	karmadaFlags karmada.Flags
	host         settings.Host

	reconcile reconcile.Options
	election  election.Election
	admission webhook.Options
	history   history.Options
	// watchHistory is how many changes each resource remembers.
	watchHistory int
	limits       whatif.Limits
	// previewMiB sets limits.WorkBytes.
	previewMiB int

	certificateLifetime time.Duration
	shutdownDelay       time.Duration
	profiling           bool

	serving        *genericoptions.SecureServingOptionsWithLoopback
	authentication *genericoptions.DelegatingAuthenticationOptions
	authorization  *genericoptions.DelegatingAuthorizationOptions
	logs           *logsapi.LoggingConfiguration

	// complete sets these. given holds the values of the flags that were set, by name.
	karmada karmada.Settings
	given   map[string]string
}

func newOptions() *options {
	serving := genericoptions.NewSecureServingOptions()
	serving.BindPort = 8443
	serving.Required = true
	// The aggregator carries every client's watches over one connection.
	serving.HTTP2MaxStreamsPerConnection = 1000
	return &options{
		serving:        serving.WithLoopback(),
		authentication: genericoptions.NewDelegatingAuthenticationOptions(),
		authorization:  genericoptions.NewDelegatingAuthorizationOptions(),
		logs:           logsapi.NewLoggingConfiguration(),
	}
}

func (o *options) flags() cliflag.NamedFlagSets {
	var sections cliflag.NamedFlagSets

	flags := sections.FlagSet("karmada")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "",
		"The kubeconfig of the Karmada API server. Required. It is also the default of --authentication-kubeconfig and --authorization-kubeconfig.")
	flags.StringVar(&o.systemNamespace, "system-namespace", "karmada-system",
		"The namespace, in the Karmada API server, of Prism's Service, Lease, certificates, brake and history.")
	flags.Float32Var(&o.qps, "kube-api-qps", 100, "Requests per second that reading the control plane may send.")
	flags.IntVar(&o.burst, "kube-api-burst", 300, "Requests that reading the control plane may send at once, above --kube-api-qps.")

	flags = sections.FlagSet("settings")
	o.karmadaFlags.AddFlags(flags)
	o.host.AddFlags(flags)

	flags = sections.FlagSet("reconcile")
	o.reconcile.AddFlags(flags)
	o.election.AddFlags(flags)

	o.admission.AddFlags(sections.FlagSet("admission"))
	o.history.AddFlags(sections.FlagSet("history"))

	flags = sections.FlagSet("serving")
	flags.IntVar(&o.watchHistory, "watch-history", 20000,
		"The most changes that each resource remembers, within a bound on their bytes. A watch or a paged list that falls further behind must start again.")
	flags.IntVar(&o.limits.Concurrent, "max-concurrent-previews", 2,
		"Previews that run at the same time, of which one user gets half. Others wait, then get 429.")
	flags.DurationVar(&o.limits.Timeout, "preview-timeout", maxPreviewTimeout, "How long a preview may take, at most 30s.")
	flags.IntVar(&o.previewMiB, "preview-max-mib", preview.DefaultLimits.WorkBytes>>20,
		"The most content, in MiB, that one preview fetches and renders. A larger one gets 413.")
	flags.DurationVar(&o.certificateLifetime, "certificate-lifetime", 365*24*time.Hour,
		"How long the serving certificates last that Prism issues itself when there is no --tls-cert-file. Their authority lasts ten times as long.")
	flags.DurationVar(&o.shutdownDelay, "shutdown-delay-duration", 0, "How long to go on serving after SIGTERM, with /readyz failing.")
	flags.BoolVar(&o.profiling, "profiling", true, "Serve /debug/pprof/ to callers who are authorized for it.")
	// Prism never writes certificates to disk, so --cert-dir would mislead.
	standard := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.serving.AddFlags(standard)
	standard.Lookup("tls-cert-file").Usage = "The serving certificate, with any intermediates after it. It is read again when it changes. " +
		"Without it, Prism issues its own and keeps the APIService's caBundle current."
	standard.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "cert-dir" {
			flags.AddFlag(flag)
		}
	})

	o.authentication.AddFlags(sections.FlagSet("authentication"))
	o.authorization.AddFlags(sections.FlagSet("authorization"))
	logsapi.AddFlags(o.logs, sections.FlagSet("logging"))
	return sections
}

// complete checks the parsed flags and works out what follows from them.
func (o *options) complete(flags *pflag.FlagSet) error {
	// The standard default, the in-cluster config, would be the host cluster.
	o.authentication.RemoteKubeConfigFile = cmp.Or(o.authentication.RemoteKubeConfigFile, o.kubeconfig)
	o.authorization.RemoteKubeConfigFile = cmp.Or(o.authorization.RemoteKubeConfigFile, o.kubeconfig)

	var karmadaErr error
	o.karmada, karmadaErr = o.karmadaFlags.Settings()
	errs := []error{karmadaErr, o.reconcile.Validate(), o.election.Validate(), o.admission.Validate(), o.history.Validate()}
	errs = append(errs, o.serving.Validate()...)
	errs = append(errs, o.authentication.Validate()...)
	errs = append(errs, o.authorization.Validate()...)
	refuse := func(bad bool, message string) {
		if bad {
			errs = append(errs, errors.New(message))
		}
	}
	files := o.serving.ServerCert.CertKey
	refuse(o.kubeconfig == "", "--kubeconfig is required: it names the Karmada API server")
	refuse((files.CertFile == "") != (files.KeyFile == ""), "--tls-cert-file and --tls-private-key-file go together")
	refuse(!(o.qps > 0) || o.burst < 1, "--kube-api-qps and --kube-api-burst must be above 0")
	refuse(o.watchHistory < 1, "--watch-history must be at least 1")
	refuse(o.limits.Concurrent < 1, "--max-concurrent-previews must be at least 1")
	refuse(o.limits.Timeout <= 0 || o.limits.Timeout > maxPreviewTimeout, "--preview-timeout must be above 0 and at most 30s")
	refuse(o.certificateLifetime < 30*time.Second || o.certificateLifetime > 87600*time.Hour, "--certificate-lifetime must be between 30s and 87600h")
	refuse(o.previewMiB < 1 || o.previewMiB > 1<<20, "--preview-max-mib must be between 1 and 1048576")
	o.limits.WorkBytes = o.previewMiB << 20
	buffered := !o.logs.Options.Text.InfoBufferSize.IsZero() || !o.logs.Options.JSON.InfoBufferSize.IsZero()
	refuse(buffered, "--log-text-info-buffer-size and --log-json-info-buffer-size must be 0, or the log could not leave out the content of objects")
	refuse(o.shutdownDelay < 0, "--shutdown-delay-duration must not be negative")
	o.given = karmada.GivenValues(flags)
	return errors.Join(errs...)
}
