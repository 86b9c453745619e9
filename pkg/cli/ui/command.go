// Package ui serves Prism's web page on the user's machine.
package ui

import (
	"context"
	"errors"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/cli/diff"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/gateway"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// NewCommand returns `kubectl prism ui`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "ui [LINK]",
		Short: "Serve Prism's web page on this machine",
		Long: `Serve Prism's web page on loopback, with your kubeconfig or from files, until
interrupted. The printed address lets one browser in, once. With a link to a
screen, such as a colleague's, it opens that screen.`,
		Example: `  kubectl prism ui
  kubectl prism ui 'http://127.0.0.1:40123/prism/#/drill?lost=member1'
  kubectl prism ui --repo . --base-ref origin/main`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from := session.AddSource(s, command, "With --offline, the objects")
	port := command.Flags().Uint16("port", 0, "Port on 127.0.0.1 to serve on. 0 picks a free one.")
	baseRef := command.Flags().String("base-ref", "", "With --repo, the Git revision that the Preview screen compares the work tree with.")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		var page gateway.Local
		if *baseRef != "" {
			page.Screen = "/preview"
		}
		if len(args) > 0 {
			if page.Screen, err = screenOf(args[0]); err != nil {
				return err
			}
		}
		if err := open(command.Context(), from, *baseRef, &page); err != nil {
			return err
		}
		return gateway.ServeLocal(command, *port, page)
	}
	return command
}

// open gives a page its answers.
func open(ctx context.Context, from *session.Source, baseRef string, page *gateway.Local) (err error) {
	files := &gateway.Files{BaseRef: baseRef}
	if err := from.CheckRepo(); err != nil {
		return err
	}
	if baseRef != "" {
		if from.Repo == "" {
			return errors.New("--base-ref needs --repo, as in --repo . --base-ref origin/main")
		}
		if from.Env, files.Change, err = diff.OfEnvironment(ctx, *from, baseRef); err != nil {
			return err
		}
	}
	answers, namespace, err := from.Open(ctx)
	if err != nil {
		return err
	}
	if !from.Offline {
		page.API, page.Namespace = answers.Config, namespace
		return nil
	}
	files.Name, files.Policies = nameOf(from), policiesIn(&from.Files)
	page.API, page.Namespace, page.Files = from.Files.API, from.FileNamespace(), files
	return from.Files.Uncheckable()
}

// nameOf says which files the page shows.
func nameOf(from *session.Source) string {
	switch {
	case from.Repo == "":
		return words.Some(slices.Concat(from.Paths, from.Kustomizations))
	case from.Env == "" || from.Env == ".":
		return "the repository " + from.Repo
	}
	return from.Env + " in the repository " + from.Repo
}

func policiesIn(read *offline.Files) (policies []*unstructured.Unstructured) {
	for key, document := range read.Documents {
		if key.Group == policyv1alpha1.GroupName {
			policies = append(policies, document.Unstructured)
		}
	}
	return policies
}
