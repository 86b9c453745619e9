//go:build packaging

package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
)

// image is the released image for this machine, unpacked.
type image struct {
	root       string
	tag        string
	user       string
	entrypoint []string
	env        []string
}

func blobPath(digest gjson.Result) string {
	return filepath.Join(dist, "image", "blobs", strings.Replace(digest.String(), ":", "/", 1))
}

func readJSON(path string) gjson.Result {
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return gjson.ParseBytes(content)
}

func unpackImage(root string) *image {
	entry := readJSON(filepath.Join(dist, "image", "index.json")).Get("manifests.0")
	index := readJSON(blobPath(entry.Get("digest")))
	digest := index.Get(fmt.Sprintf("manifests.#(platform.architecture==%q).digest", runtime.GOARCH))
	Expect(digest.Exists()).To(BeTrue(), "the release has no image for linux/%s", runtime.GOARCH)
	manifest := readJSON(blobPath(digest))
	for _, layer := range manifest.Get("layers.#.digest").Array() {
		run(exec.Command("tar", "--extract", "--no-same-owner", "--file", blobPath(layer), "--directory", root))
	}
	var config struct {
		User            string
		Entrypoint, Env []string
	}
	raw := readJSON(blobPath(manifest.Get("config.digest"))).Get("config").Raw
	Expect(json.Unmarshal([]byte(raw), &config)).To(Succeed())
	return &image{
		root: root, tag: entry.Get(`annotations.org\.opencontainers\.image\.ref\.name`).String(),
		user: config.User, entrypoint: config.Entrypoint, env: config.Env,
	}
}
