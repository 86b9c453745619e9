package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const stdinName = "<stdin>"

// Loader reads objects from files, folders and Kustomize builds.
type Loader struct {
	Stdin io.Reader
	// Shallow leaves subfolders unread.
	Shallow bool
	// Warn is told of each document and subfolder that a folder's walk passes over.
	Warn func(message string)
}

// Load reads paths, each a file, a folder or Stdin, and then builds each
// kustomization. It reports the mistakes of all of them together.
func (l Loader) Load(paths, kustomizations []string) ([]*Document, error) {
	run := loading{Loader: l, seen: map[string]bool{}}
	for _, path := range paths {
		run.path(path)
	}
	for _, folder := range kustomizations {
		run.kustomize(folder)
	}
	if err := Join(append(run.mistakes, run.foreign...)); err != nil {
		return nil, err
	}
	return run.documents, nil
}

type loading struct {
	Loader
	parser
	// seen holds real paths, so that a file is read once and links cannot loop.
	seen map[string]bool
}

func (l *loading) path(path string) {
	if path == Stdin {
		l.read(stdinName, l.Stdin)
		return
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		l.failOn(path, err)
	case !l.firstVisit(path):
	case info.IsDir():
		l.folder(path)
	default:
		l.file(path, info)
	}
}

func (l *loading) firstVisit(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	seen := l.seen[path]
	l.seen[path] = true
	return !seen
}

func (l *loading) folder(folder string) {
	entries, err := os.ReadDir(folder)
	if l.failOn(folder, err) {
		return
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
		info, err := os.Stat(path)
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()):
			l.Warn(fmt.Sprintf("%s is not applied; to build it, pass -k %s", path, folder))
		case err != nil:
			if isManifest {
				l.failOn(path, err)
			}
		case info.IsDir() && l.Shallow:
			l.Warn(fmt.Sprintf("skipped the subfolder %s; to read it, pass -R", path))
		case info.IsDir():
			l.path(path)
		case isManifest && info.Mode().IsRegular() && l.firstVisit(path):
			l.fileInFolder(path, info)
		}
	}
}

func (l *loading) fileInFolder(path string, info fs.FileInfo) {
	before := len(l.foreign)
	l.file(path, info)
	if len(l.foreign) > before {
		l.Warn("skipped " + l.foreign[before].Error())
		l.foreign = l.foreign[:before]
	}
}

func (l *loading) file(path string, info fs.FileInfo) {
	if info.Size() > MaxBytes {
		l.fail(&Error{path, 0, tooLarge})
		return
	}
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the point.
	if l.failOn(path, err) {
		return
	}
	l.read(path, file)
	l.failOn(path, file.Close())
}

func (l *loading) read(name string, reader io.Reader) {
	data, err := io.ReadAll(io.LimitReader(reader, MaxBytes+1))
	switch {
	case l.failOn(name, err):
	case len(data) > 0:
		l.parse(name, data)
	case name == stdinName:
		l.fail(&Error{name, 0, "it is empty; did the command before the pipe fail?"})
	default:
		l.Warn(name + " is empty")
	}
}

func (l *loading) kustomize(folder string) {
	// Kustomize would take any other argument for a repository to clone.
	if _, err := os.Stat(folder); l.failOn(folder, err) {
		return
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	if l.failOn(folder, err) {
		return
	}
	built, err := resources.AsYaml()
	if !l.failOn(folder, err) {
		l.parse("<kustomize "+folder+">", built)
	}
}

func (l *loading) failOn(path string, err error) bool {
	if err == nil {
		return false
	}
	if bare, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one is about another path.
		err = errors.Unwrap(bare)
	}
	return l.fail(&Error{path, 0, err.Error()})
}
