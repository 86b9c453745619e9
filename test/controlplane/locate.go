package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// findRoot returns the repository's top folder, at or above the working directory.
func findRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "hack", "controlplane", "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("the local control plane must be started from inside Prism's repository")
		}
		dir = parent
	}
}

// findKarmadaModule returns the folder of Karmada's Go module, which holds its CRDs, webhook rules and samples.
func findKarmadaModule(root, otherKarmada string) (dir, minorVersion string, err error) {
	cmd := exec.Command("go", "mod", "download", "-json", strings.TrimSuffix("github.com/karmada-io/karmada@"+otherKarmada, "@"))
	cmd.Dir = root
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", "", fmt.Errorf("locate Karmada's module: %w: %s%s", err, out, &stderr)
	}
	var module struct{ Dir, Version string }
	err = json.Unmarshal(out, &module)
	return module.Dir, strings.TrimSuffix(module.Version, filepath.Ext(module.Version)), err
}

// Program is the path of a program in bin/.
func (c *ControlPlane) Program(name string) string {
	if strings.HasPrefix(name, "karmada-") && name != prismName {
		return filepath.Join(c.Root, "bin", c.options.KarmadaVersion, name)
	}
	return filepath.Join(c.Root, "bin", name)
}

func (c *ControlPlane) requirePrograms(makeTarget string, names ...string) error {
	for _, name := range names {
		if _, err := os.Stat(c.Program(name)); err != nil {
			return fmt.Errorf("%s is missing; run `make %s`: %w", name, makeTarget, err)
		}
	}
	return nil
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.Dir, name) }
