package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
)

// The names of Prism's own flags that are published as settings.
const (
	ModeFlag    = "reconcile"
	AllowFlag   = "allow-unsupported-karmada"
	modeJobs    = "reconcile-jobs"
	modeLimited = "reconcile-namespaces"
)

var allJobs = []string{
	string(prism.JobWildcards), string(prism.JobCleanup), string(prism.JobClaims),
	string(prism.JobSettings), string(prism.JobWorks), string(prism.JobOrphans), string(prism.JobScheduling),
}

// AddModeFlags registers those flags, which the server and the plugin share, and sets mode to their defaults.
func AddModeFlags(flags *pflag.FlagSet, mode *plan.Mode) {
	flags.StringVar((*string)(&mode.Name), ModeFlag, string(prism.ModeObserve),
		"What Prism writes: observe (nothing), assist (what Karmada leaves undone) or full "+
			"(all bindings and Works, in place of Karmada's binding controllers).")
	flags.StringSliceVar(&mode.Jobs, modeJobs, slices.Clone(allJobs), "The jobs that assist does.")
	flags.StringSliceVar(&mode.Namespaces, modeLimited, nil,
		"Limit assist to objects in these namespaces, which leaves out cluster-scoped objects. The default is all objects.")
	flags.BoolVar(&mode.AllowUnsupported, AllowFlag, false, "Write for objects that use a field of a later Karmada "+
		"than Prism knows, and on an earlier Karmada than it supports.")
}

// ValidateMode reports every bad value of those flags.
func ValidateMode(mode plan.Mode) error {
	var errs []error
	if !slices.Contains([]prism.Mode{prism.ModeObserve, prism.ModeAssist, prism.ModeFull}, mode.Name) {
		errs = append(errs, fmt.Errorf("--reconcile: %q is not one of observe, assist, full", mode.Name))
	}
	for _, job := range mode.Jobs {
		if !slices.Contains(allJobs, job) {
			errs = append(errs, fmt.Errorf("--reconcile-jobs: %q is not one of %s", job, strings.Join(allJobs, ", ")))
		}
	}
	for _, name := range mode.Namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			errs = append(errs, fmt.Errorf("--reconcile-namespaces: %q is not a namespace name", name))
		}
	}
	someJobs := slices.ContainsFunc(allJobs, func(job string) bool { return !mode.Does(prism.Job(job)) })
	if mode.Full() && (someJobs || len(mode.Namespaces) > 0) {
		errs = append(errs, errors.New("--reconcile-jobs and --reconcile-namespaces limit assist only: "+
			"in full, no other controller would write what they leave out"))
	}
	return errors.Join(errs...)
}
