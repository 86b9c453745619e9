package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var repositoryLine = regexp.MustCompile(`(?m)^  repository: .*$`)

// packageChart packages a copy of the chart whose default image is this release's.
func (r *release) packageChart(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "chart")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := copyFiles(dir, os.DirFS(filepath.Join(r.root, "artifacts", "chart"))); err != nil {
		return err
	}
	path := filepath.Join(dir, "values.yaml")
	values, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(repositoryLine.FindAll(values, -1)) != 1 {
		return errors.New("values.yaml must have one line for image.repository")
	}
	values = repositoryLine.ReplaceAllLiteral(values, []byte("  repository: "+r.image.Name()))
	if err := os.WriteFile(path, values, 0o644); err != nil {
		return err
	}
	helm := exec.CommandContext(ctx, r.helm, "package", dir, "--destination", r.out,
		"--version", strings.TrimPrefix(r.version, "v"), "--app-version", r.version)
	helm.Stdout, helm.Stderr = os.Stdout, os.Stderr
	return helm.Run()
}

// copyFiles copies what a link points to, where os.CopyFS would copy the link.
func copyFiles(dir string, source fs.FS) error {
	return fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, path), 0o755)
		}
		content, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path), content, 0o644)
	})
}
