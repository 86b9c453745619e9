package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

func (r *release) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(r.out, name), content, 0o644)
}

func (r *release) checksum(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(r.out, name))
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

// writeChecksums lists the files in the format of sha256sum. The image's folder holds its own digests.
func (r *release) writeChecksums() error {
	entries, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	var list []byte
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		sum, err := r.checksum(entry.Name())
		if err != nil {
			return err
		}
		list = fmt.Appendf(list, "%s  %s\n", sum, entry.Name())
	}
	return r.write("checksums.txt", list)
}
