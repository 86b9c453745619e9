package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const plugin = "kubectl-prism"

func programName(platform v1.Platform) string {
	if platform.OS == "windows" {
		return plugin + ".exe"
	}
	return plugin
}

// archiveName has no version, so that a link to the latest release stays the same.
func archiveName(platform v1.Platform) string {
	if platform.OS == "windows" {
		return pluginName(platform) + ".zip"
	}
	return pluginName(platform) + ".tar.gz"
}

func pluginName(platform v1.Platform) string {
	return fmt.Sprintf("%s-%s-%s", plugin, platform.OS, platform.Architecture)
}

// buildPlugin writes the plugin's archive for a platform, and its SBOM.
func (r *release) buildPlugin(ctx context.Context, platform v1.Platform) error {
	log.Printf("Building %s for %s", plugin, platform)
	program, err := r.compilePlugin(ctx, platform)
	if err != nil {
		return err
	}
	license, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return err
	}
	pack := packTar
	if platform.OS == "windows" {
		pack = packZip
	}
	archive, err := pack(fstest.MapFS{
		programName(platform): {Data: program, Mode: 0o755, ModTime: r.time},
		"LICENSE":             {Data: license, Mode: 0o644, ModTime: r.time},
	})
	if err != nil {
		return err
	}
	if err := r.write(archiveName(platform), archive); err != nil {
		return err
	}
	return r.writeSBOM(pluginName(platform), program)
}

func (r *release) compilePlugin(ctx context.Context, platform v1.Platform) ([]byte, error) {
	dir, err := os.MkdirTemp("", plugin)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, plugin)
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", strings.Join(r.ldflags(), " "),
		"-o", program, "./cmd/"+plugin)
	build.Dir, build.Stderr = r.root, os.Stderr
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture)
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

func packTar(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressor)
	err := errors.Join(writer.AddFS(files), writer.Close(), compressor.Close())
	return archive.Bytes(), err
}

func packZip(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	err := errors.Join(writer.AddFS(files), writer.Close())
	return archive.Bytes(), err
}
