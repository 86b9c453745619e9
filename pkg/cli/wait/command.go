// Package wait tells whether objects, as they now stand on the control plane, have got as far as a pipeline wants.
package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/kinds"
)

const (
	// interval is the least pause between two checks.
	interval = 500 * time.Millisecond
	// grace is how long the last check may run past the timeout.
	grace = 15 * time.Second
)

var goals = []string{string(Healthy), string(Applied), string(Rendered)}

type waitCommand struct {
	*session.Source
	gate    *session.Gate
	labels  *string
	output  *session.Format
	goal    string
	timeout time.Duration
	options Options
}

// NewCommand returns `kubectl prism wait`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "wait (TYPE/NAME... | -f PATH | -l SELECTOR)",
		Short: "Wait until objects run in every cluster, as they now stand",
		Long: `Wait until objects are rendered, applied or healthy in every cluster that gets
them. What members said of an earlier version does not count. A policy stands for
the objects that it acts on. A Job must complete, and an object's dependencies
must be there too. A wait that fails asks members why.

Exits 0 once all are there, 1 on a timeout, on a failed Job or if Prism could not
tell, and 2 on an error.`,
		Example: `  kubectl apply -f app/ && kubectl prism wait -f app/
  kubectl prism wait deploy/nginx --for=applied --timeout=30s
  kubectl prism wait -A -l app.kubernetes.io/instance=shop`,
	}
	w := &waitCommand{
		Source: session.AddMemberSource(s, command),
		gate:   session.AddGate(command), labels: session.AddSelector(command), output: session.AddFormat(command),
	}
	flags := command.Flags()
	flags.StringVar(&w.goal, "for", goals[0], "What to wait for: "+strings.Join(goals, ", ")+".")
	flags.DurationVar(&w.timeout, "timeout", 5*time.Minute, "How long to wait. With 0, check once.")
	flags.BoolVar(&w.options.AllowUnmatched, "allow-unmatched", false, "Pass over the objects that no policy selects.")
	flags.BoolVar(&w.options.ReadMembers, "read-members", true,
		"Read members through clusters/proxy: where no record shows what one has, and for the causes of a failure.")
	session.CompleteFlag(command, "for", session.Choices(goals...))
	command.ValidArgsFunction = w.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error { return w.run(command.Context(), args) }
	return command
}

func (w *waitCommand) validate(args []string) error {
	named := len(args)+len(w.Paths)+len(w.Kustomizations) > 0
	switch {
	case !slices.Contains(goals, w.goal):
		return fmt.Errorf("--for: %q is not one of %s", w.goal, strings.Join(goals, ", "))
	case w.timeout < 0:
		return errors.New("--timeout cannot be negative")
	case !named && *w.labels == "":
		return errors.New("say what to wait for: TYPE/NAME, -f, -k or -l")
	case named && *w.labels != "":
		return errors.New("give either --selector, or names and files")
	case named && w.AllNamespaces:
		return errors.New("--all-namespaces goes with --selector; for names and files, use -n")
	}
	if _, err := labels.Parse(*w.labels); err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	return nil
}

func (w *waitCommand) run(ctx context.Context, args []string) error {
	if err := w.validate(args); err != nil {
		return err
	}
	read := w.Read(w.Paths, w.Kustomizations)
	if read.Err() != nil {
		return read.Err()
	}
	documents := read.Documents
	answers, objects, namespace, err := w.ConnectToObjects()
	if err != nil {
		return err
	}
	targets, err := session.ParseTargets(answers, namespace, args)
	if err != nil {
		return err
	}
	documents, err = w.Place(objects.Catalog, documents, namespace)
	if err != nil {
		return err
	}
	w.options.Goal = Goal(w.goal)
	for _, t := range targets {
		w.options.Keys = append(w.options.Keys, t.Key)
	}
	for _, d := range documents {
		w.options.Keys = append(w.options.Keys, kinds.KeyOf(d))
	}
	if *w.labels != "" {
		w.options.Selector = &connect.Filter{Namespace: namespace, Labels: *w.labels}
	}
	return w.poll(ctx, New(answers, objects, w.options))
}

// isLasting reports whether an error is one that no waiting mends.
func isLasting(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsBadRequest(err)
}

func (w *waitCommand) poll(ctx context.Context, waiter *Waiter) error {
	began := time.Now()
	deadline := began.Add(w.timeout)
	checking, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	progress := newProgress(w.Out, w.options.Goal)
	if w.output.Value != "" {
		progress = newProgress(w.Err, w.options.Goal)
	}
	var status Status
	for {
		asked := time.Now()
		latest, err := waiter.Check(checking)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case isLasting(err):
			return err
		case err != nil:
			// A server may be restarting. The items stay, as the last that is known.
			status.Obstacle = "The last check failed: " + err.Error()
		default:
			status = latest
		}
		answer := status.Verdict()
		over := status.Final() && (answer != prism.VerdictUnknown || w.gate.Passes(answer))
		if over || !time.Now().Before(deadline) {
			elapsed := time.Since(began)
			if err == nil && !w.gate.Passes(answer) {
				waiter.addCauses(checking, status.Items)
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			progress.Finish(status, elapsed, !over)
			w.output.PrintData(w.Out, waiter.report(status, !over))
			if err != nil {
				return err
			}
			return w.gate.Exit(answer)
		}
		progress.Update(status, time.Since(began))
		// A large selection is checked less often, to spare the servers.
		select {
		case <-time.After(min(max(interval, time.Since(asked)), time.Until(deadline))):
		case <-ctx.Done():
		}
	}
}
