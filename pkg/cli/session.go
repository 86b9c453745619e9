package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// session is what all commands share.
type session struct {
	// lifetime ends with the command.
	lifetime    context.Context
	config      *genericclioptions.ConfigFlags
	direct      bool
	host        settings.Host
	stdin       io.Reader
	out, errOut *display.Printer
}

// source holds the flags that say where answers come from.
type source struct {
	*session
	offline        bool
	paths          []string
	kustomizations []string
	exclude        []string
	recursive      bool
	allNamespaces  bool
	settings       *connect.Settings
	// files is set by load, and otherwise empty.
	files connect.Files
	// keepGoing is set by a command that answers for the objects without mistakes.
	keepGoing bool
	// findingsOnly is set by a command that needs no more than findings and their positions.
	findingsOnly bool
}

func addSource(s *session, command *cobra.Command, filesAre string) *source {
	from := &source{session: s, settings: connect.NewSettings()}
	flags := command.Flags()
	flags.BoolVar(&from.offline, "offline", false, "Work on files alone, with no server.")
	flags.StringArrayVarP(&from.paths, "filename", "f", nil, filesAre+": a file, a folder, or - for standard input.")
	flags.StringArrayVarP(&from.kustomizations, "kustomize", "k", nil, "Like -f, for a folder to build with Kustomize.")
	flags.StringArrayVar(&from.exclude, "exclude", nil, "Leave out the files and folders that match this glob.")
	flags.BoolVarP(&from.recursive, "recursive", "R", false, "Read subfolders too. Offline, they always are.")
	from.settings.Flags.VisitAll(func(flag *pflag.Flag) {
		flag.Usage = "With --offline or --direct: " + strings.ToLower(flag.Usage[:1]) + flag.Usage[1:]
		flags.AddFlag(flag)
	})
	completeFlag(command, "reconcile", cobra.FixedCompletions([]string{"observe", "assist", "full"}, cobra.ShellCompDirectiveNoFileComp))
	return from
}

// addQuerySource is addSource for the commands that read the current state.
func addQuerySource(s *session, command *cobra.Command) *source {
	from := addSource(s, command, "With --offline, the objects")
	command.Flags().BoolVarP(&from.allNamespaces, "all-namespaces", "A", false, "Cover every namespace, and cluster-scoped objects. Offline, this is the default unless -n is given.")
	return from
}

// open returns the backend and the namespace in view, which is empty for all.
func (from *source) open(ctx context.Context) (connect.Backend, string, error) {
	hasFiles := len(from.paths)+len(from.kustomizations) > 0
	if from.offline != hasFiles {
		return nil, "", errors.New("--offline and -f or -k go together; to see what files would change on a live control plane, use diff")
	}
	if len(from.exclude) > 0 && len(from.paths) == 0 {
		return nil, "", errors.New("--exclude needs -f: it leaves out files and folders")
	}
	var answers connect.Backend
	var err error
	namespace := *from.config.Namespace
	if from.offline {
		answers, err = from.load(ctx, from.read(from.paths, from.kustomizations), reading{}, from.fileNamespace())
	} else {
		answers, namespace, err = from.connect()
	}
	if from.allNamespaces {
		namespace = metav1.NamespaceAll
	}
	return answers, namespace, err
}

// reading is what files hold. With mistakes, it still has the objects that could be read.
type reading struct {
	documents []*files.Document
	omitted   []files.Omission
	mistakes  error
}

func (from *source) read(paths, kustomizations []string) (read reading) {
	if len(paths)+len(kustomizations) == 0 {
		return read
	}
	loader := files.Loader{
		Stdin: from.stdin, Shallow: !from.offline && !from.recursive, Exclude: from.exclude,
		Note: from.note, Warn: from.errOut.Warn, Omit: func(o files.Omission) { read.omitted = append(read.omitted, o) },
	}
	read.documents, read.mistakes = loader.Load(paths, kustomizations)
	return read
}

// place gives each document its namespace on a live control plane.
func (s *session) place(catalog *kinds.Catalog, documents []*files.Document, namespace string) ([]*files.Document, error) {
	var noted words.Notes
	placed, err := catalog.Place(documents, namespace, &noted)
	for _, line := range noted.Lines() {
		s.note(line)
	}
	return placed, err
}

// note tells of something that was assumed or passed over, and is no fault.
func (s *session) note(message string) { s.errOut.Say("Note: " + message) }

// fileNamespace is that of objects in files that name none. Offline ignores the
// kubeconfig, so that the same files give everyone the same answer.
func (from *source) fileNamespace() string {
	return cmp.Or(*from.config.Namespace, metav1.NamespaceDefault)
}

// load fails if reading the files found mistakes, and adds those that it finds itself.
func (from *source) load(ctx context.Context, base, change reading, namespace string) (connect.Backend, error) {
	answers, read, err := connect.Load(ctx, connect.Input{
		Documents: base.documents, Omitted: base.omitted, Change: change.documents, ChangeOmitted: change.omitted,
		Mistakes: files.Join([]error{change.mistakes, base.mistakes}), KeepGoing: from.keepGoing, FindingsOnly: from.findingsOnly,
		Namespace: namespace, Settings: from.settings, Note: from.note, Warn: from.errOut.Warn,
	})
	if err != nil {
		return nil, err
	}
	from.files = *read
	return answers, nil
}
