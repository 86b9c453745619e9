package session

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Source holds the flags that say where answers come from.
type Source struct {
	*Session
	Offline        bool
	Paths          []string
	Kustomizations []string
	Exclude        []string
	// Repo and Env are --repo and --env.
	Repo, Env     string
	recursive     bool
	AllNamespaces bool
	Flags         *connect.Flags
	// Files is set by Load, and otherwise empty.
	Files offline.Files
	// ForCheck is that of offline.Input.
	ForCheck bool

	// Reword, if set, changes each note and warning.
	Reword func(string) string

	// notes have yet to be told, and warned has what was.
	notes  words.Notes
	warned map[string]bool
}

// AddSource gives a command the flags of a Source. filesAre starts the help of -f.
func AddSource(s *Session, command *cobra.Command, filesAre string) *Source {
	from := &Source{Session: s, Flags: connect.NewFlags()}
	flags := command.Flags()
	flags.BoolVar(&from.Offline, "offline", false, "Work on files alone, with no server.")
	flags.StringArrayVarP(&from.Paths, "filename", "f", nil, filesAre+": a file, a folder, or - for standard input.")
	flags.StringArrayVarP(&from.Kustomizations, "kustomize", "k", nil, "Like -f, for a folder to build with Kustomize.")
	flags.StringVar(&from.Repo, "repo", "", "Find the environments of the repository in this folder, and build them. Implies --offline.")
	flags.StringVar(&from.Env, "env", "", "With --repo, the one environment to cover.")
	flags.StringArrayVar(&from.Exclude, "exclude", nil, "Leave out the files and folders that match this glob.")
	flags.BoolVarP(&from.recursive, "recursive", "R", false, "Read subfolders too. Offline, they always are.")
	from.Flags.VisitAll(func(flag *pflag.Flag) {
		flag.Usage = "With --offline or --direct. " + flag.Usage
		flags.AddFlag(flag)
	})
	CompleteFlag(command, "reconcile", Choices("observe", "assist", "full"))
	return from
}

// AddQuerySource is AddSource for the commands that read the current state.
func AddQuerySource(s *Session, command *cobra.Command) *Source {
	from := AddSource(s, command, "With --offline, the objects")
	command.Flags().BoolVarP(&from.AllNamespaces, "all-namespaces", "A", false,
		"Cover every namespace, and cluster-scoped objects. Offline, this is the default unless -n is given.")
	return from
}

// HasFiles reports whether -f or -k is given.
func (from *Source) HasFiles() bool { return len(from.Paths)+len(from.Kustomizations) > 0 }

// Open returns the answers and the namespace in view, which is empty for all.
func (from *Source) Open(ctx context.Context) (*connect.Client, string, error) {
	if err := from.CheckRepo(); err != nil {
		return nil, "", err
	}
	if from.Repo == "" && from.Offline != from.HasFiles() {
		return nil, "", errors.New("--offline and -f or -k go together; to see what files would change on a live control plane, use diff")
	}
	if len(from.Exclude) > 0 && len(from.Paths) == 0 && from.Repo == "" {
		return nil, "", errors.New("--exclude needs -f or --repo: it leaves out files and folders")
	}
	var answers *connect.Client
	var err error
	namespace := from.GivenNamespace()
	switch {
	case from.Repo != "":
		answers, err = from.openEnvironment(ctx)
	case from.Offline:
		answers, err = from.Load(ctx, from.Read(from.Paths, from.Kustomizations), files.Reading{}, from.FileNamespace())
	default:
		answers, namespace, err = from.connect()
	}
	if from.AllNamespaces {
		namespace = metav1.NamespaceAll
	}
	return answers, namespace, err
}

// Read reads files, and builds Kustomize folders.
func (from *Source) Read(paths, kustomizations []string) files.Reading {
	loader := files.Loader{Stdin: from.stdin, Shallow: !from.Offline && !from.recursive, Exclude: from.Exclude}
	read := loader.Load(paths, kustomizations)
	from.Tell(read)
	return read
}

// Tell passes on what a reading skipped or assumed.
func (from *Source) Tell(read files.Reading) {
	from.notes.AddAll(read.Notes)
	from.TellNotes()
	for _, warning := range read.Warnings() {
		from.warn(warning)
	}
}

// TellNotes says those that have gathered.
func (from *Source) TellNotes() {
	for _, line := range from.notes.Lines() {
		from.Note(from.reworded(line))
	}
	from.notes = words.Notes{}
}

func (from *Source) reworded(message string) string {
	if from.Reword == nil {
		return message
	}
	return from.Reword(message)
}

// warn says each thing once, however many environments it holds for.
func (from *Source) warn(message string) {
	if from.warned == nil {
		from.warned = map[string]bool{}
	}
	if message = from.reworded(message); !from.warned[message] {
		from.Err.Warn(message)
	}
	from.warned[message] = true
}

// Place gives each document its namespace on a control plane.
func (s *Session) Place(
	catalog *kinds.Catalog, documents []*files.Document, namespace string,
) ([]*files.Document, error) {
	var noted words.Notes
	placed, err := catalog.Place(documents, namespace, &noted)
	for _, line := range noted.Lines() {
		s.Note(line)
	}
	return placed, err
}

// FileNamespace is that of objects in files that name none. Offline ignores the
// kubeconfig, so that the same files give everyone the same answer.
func (from *Source) FileNamespace() string {
	return cmp.Or(from.GivenNamespace(), metav1.NamespaceDefault)
}

// Load answers from files. It fails for the errors in reading them, and adds those that it finds itself.
func (from *Source) Load(ctx context.Context, base, change files.Reading, namespace string) (*connect.Client, error) {
	defer from.TellNotes()
	return from.load(ctx, offline.Input{Base: base, Change: change, Namespace: namespace, Flags: from.Flags})
}

func (from *Source) load(ctx context.Context, in offline.Input) (*connect.Client, error) {
	in.ForCheck, in.Notes, in.Warn = from.ForCheck, &from.notes, from.warn
	answers, read, err := offline.Load(ctx, in)
	if err != nil {
		return nil, err
	}
	from.Files = *read
	return answers, nil
}

// AddMemberSource is AddSource for the commands that are about member clusters, and so cannot work offline.
func AddMemberSource(s *Session, command *cobra.Command) *Source {
	from, flags := AddSource(s, command, "The objects"), command.Flags()
	flags.BoolVarP(&from.AllNamespaces, "all-namespaces", "A", false,
		"Cover every namespace, and cluster-scoped objects.")
	flags.Lookup("recursive").Usage = "Read subfolders too."
	for _, name := range []string{"offline", "repo", "env"} {
		flags.Lookup(name).Hidden = true
	}
	from.Flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	return from
}

// AddSelector gives a command -l.
func AddSelector(command *cobra.Command) *string {
	return command.Flags().StringP("selector", "l", "", "Cover only objects with these labels, such as app=web.")
}
