// Package ui serves Prism's web page on the user's machine.
package ui

import (
	"github.com/spf13/cobra"

	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/gateway"
)

// NewCommand returns `kubectl prism ui`.
func NewCommand(s *session.Session) *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "ui",
		Short: "Serve Prism's web page on this machine",
		Long: `Serve Prism's web page on loopback, with your kubeconfig, until interrupted.
The printed address lets one browser in, once.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			answers, err := s.Connect()
			if err != nil {
				return err
			}
			namespace, err := s.UserNamespace()
			if err != nil {
				return err
			}
			return gateway.ServeLocal(command, port, answers.Config, namespace)
		},
	}
	command.Flags().Uint16Var(&port, "port", 0, "Port on 127.0.0.1 to serve on. 0 picks a free one.")
	return command
}
