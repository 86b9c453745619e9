package session

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/karmada-prism/prism/pkg/cli/display"
)

// Folder is the target of --output-dir. It starts empty, so that it neither
// overwrites a user's file nor keeps one from an earlier run.
type Folder struct {
	root  string
	taken map[string]bool
}

// NewFolder makes the folder, and refuses one that has files.
func NewFolder(root string) (*Folder, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty; remove it, or name a new folder", root)
	}
	return &Folder{root, map[string]bool{}}, os.MkdirAll(root, 0o750)
}

// Write makes a file, numbering its name if another came out the same.
func (f *Folder) Write(name, extension string, fill func(*display.Printer)) error {
	unique := name
	for n := 2; f.taken[unique]; n++ {
		unique = name + "." + strconv.Itoa(n)
	}
	f.taken[unique] = true
	var content bytes.Buffer
	printer := &display.Printer{Out: &content}
	if fill(printer); printer.Err() != nil {
		return printer.Err()
	}
	path := filepath.Join(f.root, filepath.FromSlash(unique+extension))
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o600)
}

var unportable = regexp.MustCompile(`[^a-z0-9._-]|^\.`)

// FileName joins parts into one name that every file system takes.
func FileName(parts ...string) string {
	const longest = 200
	name := unportable.ReplaceAllString(strings.ToLower(strings.TrimPrefix(strings.Join(parts, "_"), "_")), "-")
	return name[:min(len(name), longest)]
}
