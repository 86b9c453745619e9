package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Outcome is how a check went.
type Outcome string

// Values of Outcome.
const (
	Passed Outcome = "Passed"
	Failed Outcome = "Failed"
	// Unknown means that the check could not be made.
	Unknown Outcome = "Unknown"
	// Hint means that nothing is wrong, but that Prism offers more.
	Hint Outcome = "Hint"
)

// Check is one thing that was looked at.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fix is set for every failure and hint.
	Fix string `json:"fix,omitempty"`
}

// doctor makes the checks.
type doctor struct {
	Kube     kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	// Served is nil if the server does not answer, and ServedErr then says why.
	Served    *connect.Client
	ServedErr error
	// Direct computes the answers without the server.
	Direct func() (*connect.Client, error)
	// Host and Deployed are nil if the host cluster is not read.
	Host     kubernetes.Interface
	Deployed *settings.Deployed
	// ServerUser is the user that the server acts as. By default it is the ServiceAccount karmada-prism.
	ServerUser string
	// SettleTime is how long Karmada's controllers get to show progress.
	SettleTime time.Duration

	checks    []Check
	namespace string
}

// run makes every check.
func (d *doctor) run(ctx context.Context) []Check {
	d.namespace = names.NamespaceKarmadaSystem
	registered := d.checkRegistration(ctx)
	answers := d.Served
	if answers == nil {
		var err error
		answers, err = d.Direct()
		if err != nil {
			d.fail("Karmada", err.Error(), "Point --kubeconfig or --context at the Karmada API server.")
			return d.checks
		}
	}
	found, err := answers.EffectiveSettings(ctx)
	if err != nil {
		d.unknown("Settings", err)
		return d.checks
	}
	values := d.checkSettings(found)
	mode := prism.Mode(values[settings.ModeFlag])
	if registered {
		d.checkRights(ctx, mode, values)
	}
	d.checkControllers(ctx, answers, mode)
	d.checkRolloutStatus(ctx)
	if registered {
		d.checkArgoCD(ctx)
	}
	return d.checks
}

func (d *doctor) pass(name, format string, args ...any) {
	d.checks = append(d.checks, Check{Name: name, Outcome: Passed, Message: fmt.Sprintf(format, args...)})
}

func (d *doctor) fail(name, message, fix string) {
	d.checks = append(d.checks, Check{Name: name, Outcome: Failed, Message: message, Fix: fix})
}

func (d *doctor) hint(name, message, fix string) {
	d.checks = append(d.checks, Check{Name: name, Outcome: Hint, Message: message, Fix: fix})
}

func (d *doctor) unknown(name string, err error) {
	d.checks = append(d.checks, Check{Name: name, Outcome: Unknown, Message: err.Error()})
}

// checkSettings returns their values by name.
func (d *doctor) checkSettings(found []prism.EffectiveSetting) map[string]string {
	values := map[string]string{}
	var stated, assumed []string
	var version karmada.Version
	if i := slices.IndexFunc(found, func(s prism.EffectiveSetting) bool { return s.Name == karmada.VersionFlag }); i >= 0 {
		version, _ = karmada.ParseVersion(found[i].Status.Value) // The server has checked it.
	}
	sound := true
	for _, setting := range found {
		s := setting.Status
		values[setting.Name] = s.Value
		name := "Setting " + setting.Name
		if setting.Name == karmada.VersionFlag {
			name = "Version"
		}
		differs := d.differsFromDeployment(version, setting)
		switch {
		case s.Problem != "":
			cause, fix := splitLastSentence(s.Problem)
			d.fail(name, cause, fix)
			sound = false
		case differs != "":
			d.fail(name, fmt.Sprintf("Prism has %q, and the Deployment %s has %s.", s.Value, d.Deployed.Name, differs),
				"Give Prism the same value, or its own --host-kubeconfig. With the chart, run helm upgrade.")
			sound = false
		case setting.Name == karmada.VersionFlag && s.Source == prism.SourceDefault:
			d.unknown(name, errors.New("Karmada's CRDs could not be read, so "+s.Value+" is assumed"))
		case setting.Name == karmada.VersionFlag:
			d.pass(name, "Karmada %s. %s", s.Value, s.Message)
		case s.Source == prism.SourceDefault:
			assumed = append(assumed, setting.Name)
		default:
			stated = append(stated, fmt.Sprintf("%s=%s (%s)", setting.Name, s.Value, s.Source))
		}
	}
	if sound {
		d.pass("Settings", "Nothing speaks against them: %s.",
			strings.Join(append(stated, fmt.Sprintf("%d assumed to be at their defaults", len(assumed))), ", "))
	}
	return values
}

// differsFromDeployment returns the controller manager's value, quoted, if the server has another.
func (d *doctor) differsFromDeployment(version karmada.Version, setting prism.EffectiveSetting) string {
	if d.Deployed == nil {
		return ""
	}
	if value, stated := d.Deployed.Value(version, setting.Name); stated && value != setting.Status.Value {
		return strconv.Quote(value)
	}
	return ""
}

func splitLastSentence(text string) (before, last string) {
	i := strings.LastIndex(text, ". ")
	return text[:i+1], strings.TrimSpace(text[i+1:])
}
