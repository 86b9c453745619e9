package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// CheckRepo refuses the flags that do not go with --repo or without it, and makes it imply --offline.
func (from *Source) CheckRepo() error {
	switch {
	case from.Repo == "" && from.Env != "":
		return errors.New("--env needs --repo")
	case from.Repo != "" && from.HasFiles():
		return fmt.Errorf("--repo finds the files itself, so it does not go with -f or -k; to choose them, use %s", files.TestFile)
	}
	from.Offline = from.Offline || from.Repo != ""
	return nil
}

// ReadRepo reads the work tree of --repo.
func (from *Source) ReadRepo(ctx context.Context) (*repo.Tree, error) {
	defer from.Err.Status("")
	return repo.Read(ctx, repo.Options{Dir: from.Repo, Exclude: from.Exclude, Namespace: from.FileNamespace(), Progress: from.Err.Status})
}

// Environments returns those that have policies, or the one that --env names. base may be nil.
func (from *Source) Environments(tree, base *repo.Tree) ([]*repo.Environment, error) {
	from.Err.Status("")
	all := tree.Environments(base)
	if from.Env != "" {
		picked, err := repo.Pick(all, from.Env)
		return []*repo.Environment{picked}, err
	}
	from.notes.AddAll(tree.Notes)
	for _, e := range all {
		if !e.HasPolicies && !e.IsOnlyDeployers() {
			from.notes.Add("left out what no policy selects", e.Name)
		}
	}
	if some := repo.WithPolicies(all); len(some) > 0 {
		return some, nil
	}
	from.TellNotes()
	return nil, fmt.Errorf("there is no Karmada policy in %s", from.Repo)
}

// Announce says what an environment is built from. As work on each starts with that, it also shows the progress.
func (from *Source) Announce(e *repo.Environment, number, total int) {
	from.Err.Say(fmt.Sprintf("Environment %d of %d, %s: %s", number, total, repo.Label(e.Name), cmp.Or(words.Few(e.Sources), "removed")))
}

// LoadEnvironment is Load for one or two revisions of an environment. It leaves its notes for TellNotes.
func (from *Source) LoadEnvironment(ctx context.Context, e *repo.Environment, base, change files.Reading) (*connect.Client, error) {
	flags, err := from.Flags.With(e.Settings)
	if err != nil {
		return nil, files.Join([]error{fmt.Errorf("the settings of %s: %w", e.Name, err)})
	}
	return from.load(ctx, offline.Input{
		Base: base, Change: change, Namespace: cmp.Or(e.Namespace, from.FileNamespace()), Flags: flags, OnlySelectable: true,
	})
}

// ReadEnvironment returns its objects, and leaves its notes for TellNotes.
func (from *Source) ReadEnvironment(e *repo.Environment) files.Reading {
	read := e.Read()
	from.notes.AddAll(read.Notes)
	return read
}

// openEnvironment is for the commands that answer for one.
func (from *Source) openEnvironment(ctx context.Context) (*connect.Client, error) {
	tree, err := from.ReadRepo(ctx)
	if err != nil {
		return nil, err
	}
	all, err := from.Environments(tree, nil)
	if err != nil {
		return nil, err
	}
	for i, e := range all {
		from.Announce(e, i+1, len(all))
	}
	if len(all) > 1 {
		return nil, fmt.Errorf("%s has %d environments; pick one with --env", from.Repo, len(all))
	}
	defer from.TellNotes()
	read := from.ReadEnvironment(all[0])
	for _, gap := range sets.List(gapsOf(read)) {
		from.warn(gap)
	}
	return from.LoadEnvironment(ctx, all[0], read, files.Reading{})
}

// gapsOf returns the messages of what was left out, and may decide where objects go.
func gapsOf(read files.Reading) sets.Set[string] {
	messages := sets.New[string]()
	for _, o := range read.Omitted {
		if o.Steers {
			messages.Insert(o.Message)
		}
	}
	return messages
}
