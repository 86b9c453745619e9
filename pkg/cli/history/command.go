// Package history tells what moved, when, and which change caused it.
package history

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/history/describe"
)

// NewCommand returns `kubectl prism history`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "history [TYPE/NAME]",
		Short: "Say what moved, when, and which change caused it",
		Long: `Say what moved, when, and which change caused it, oldest first and in UTC.

Name an object, even a deleted one, a policy, an override or a cluster. With no
name, it covers the namespace. A cluster or a cluster-wide policy is followed
through every namespace, unless -n is given.`,
		Example: `  kubectl prism history deploy/nginx
  kubectl prism history op/image-mirror -n shop
  kubectl prism history cluster/member1 --since 2026-01-31T09:00:00Z
  kubectl prism history -A --since 2h --watch`,
	}
	from, output := session.AddMemberSource(s, command), session.AddFormat(command)
	flags := command.Flags()
	for _, name := range []string{"filename", "kustomize", "exclude", "recursive"} {
		flags.Lookup(name).Hidden = true
	}
	since := flags.String("since", "", "Leave out what ended before this: a duration such as 90m or 7d, or an RFC 3339 time.")
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	cluster := flags.String("cluster", "", "Show only what this member caused, or what changed in it.")
	watch := flags.BoolP("watch", "w", false, "Go on to show changes as they are recorded.")
	session.CompleteFlag(command, "since", session.Choices("10m", "1h", "1d", "7d"))
	session.CompleteFlag(command, "cluster", from.CompleteClusters)
	command.ValidArgsFunction = from.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error {
		if from.Offline || from.HasFiles() || from.Repo+from.Env != "" {
			return errors.New("files have no history: this command needs a control plane on which Prism has run")
		}
		q := &question{cluster: *cluster}
		var err error
		if flags.Changed("since") {
			if q.since, err = parseSince(*since, time.Now()); err != nil {
				return err
			}
		}
		ctx := command.Context()
		if q.answers, q.namespace, err = from.Open(ctx); err != nil {
			return err
		}
		if err := q.setTarget(ctx, args); err != nil {
			return err
		}
		found, err := q.ask(ctx, from)
		if err != nil {
			return err
		}
		if *watch {
			return q.watch(ctx, s, output, found)
		}
		if !output.PrintData(s.Out, found.data()) {
			q.print(ctx, s, found)
		}
		return nil
	}
	return command
}

func parseSince(value string, now time.Time) (time.Time, error) {
	since, err := time.Parse(time.RFC3339, value)
	if err != nil {
		ago, err := parseDuration(value)
		if err != nil || ago <= 0 {
			return since, fmt.Errorf("--since: %q is neither a duration, such as 90m or 7d, nor a time such as 2026-01-31T09:00:00Z", value)
		}
		since = now.Add(-ago)
	}
	if since.After(now) {
		return since, fmt.Errorf("--since: %s is in the future; it is now %s", value, describe.Stamp(now))
	}
	return since, nil
}

// parseDuration adds whole days to Go's units.
func parseDuration(value string) (time.Duration, error) {
	if number, isDays := strings.CutSuffix(value, "d"); isDays {
		days, err := strconv.ParseInt(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(value)
}
