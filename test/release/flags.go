package release

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

var (
	commandsSection = regexp.MustCompile(`Available Commands:\n((?:  .*\n)+)`)
	flagLine        = regexp.MustCompile(`^  (?:(-\w),|   ) (--[\w-]+)( \S+)?(.*)`)
	flagDefault     = regexp.MustCompile(`\(default (.*)\)$`)
)

// listFlags reads the help of a command, and of each one that it names.
func (c Checkout) listFlags(ctx context.Context, l Lists, words ...string) error {
	command := strings.Join(words, " ")
	help, err := c.Run(ctx, "", command+" --help")
	if err != nil {
		return err
	}
	if help.ExitCode != 0 {
		return fmt.Errorf("%s --help: %s", command, help.Stderr)
	}
	for line := range strings.SplitSeq(help.Stdout, "\n") {
		listFlag(l, command, line)
	}
	if command == "kubectl-prism" {
		if err := c.listHiddenFlags(ctx, l); err != nil {
			return err
		}
	}
	section := commandsSection.FindStringSubmatch(help.Stdout)
	if section == nil {
		return nil
	}
	for line := range strings.Lines(section[1]) {
		if err := c.listFlags(ctx, l, command, strings.Fields(line)[0]); err != nil {
			return err
		}
	}
	return nil
}

// listFlag gives each fact its own line, so that a flag may gain a shorthand, and a default list an entry.
func listFlag(l Lists, command, line string) {
	parts := flagLine.FindStringSubmatch(line)
	if parts == nil {
		return
	}
	shorthand, name, valueType, usage := parts[1], parts[2], parts[3], parts[4]
	if valueType == "" {
		l.add("flags", "%s %s", command, name)
	} else {
		l.add("flags", "%s %s VALUE", command, name)
	}
	if shorthand != "" {
		l.add("flags", "%s %s is %s", command, name, shorthand)
	}
	if value := flagDefault.FindStringSubmatch(usage); value != nil {
		for entry := range strings.SplitSeq(strings.Trim(value[1], `[]"`), ",") {
			l.add("flags", "%s %s defaults to %s", command, name, entry)
		}
	}
}

// listHiddenFlags tries kubectl's connection flags, most of which the plugin's help leaves out.
func (c Checkout) listHiddenFlags(ctx context.Context, l Lists) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	genericclioptions.NewConfigFlags(false).AddFlags(flags)
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	for _, name := range names {
		outcome, err := c.Run(ctx, "", "kubectl-prism explain --"+name+"=1 --help")
		if err != nil {
			return err
		}
		if outcome.ExitCode == 0 {
			l.add("flags", "kubectl-prism takes kubectl's --%s", name)
		}
	}
	return nil
}
