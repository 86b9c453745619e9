package main

import (
	"archive/zip"
	"crypto/x509"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"
	spdxjson "github.com/spdx/tools-golang/json"
	"github.com/spdx/tools-golang/spdxlib"
)

// smallRepository has Prism's chart and version package, with programs that compile quickly.
func smallRepository(t *testing.T) string {
	g, root := NewWithT(t), t.TempDir()
	for _, dir := range []string{"artifacts/chart", "pkg/version"} {
		g.Expect(copyFiles(filepath.Join(root, dir), os.DirFS(filepath.Join("../..", dir)))).To(Succeed())
	}
	program := `package main; import "` + module + `/pkg/version"; func main() { println(version.Get()) }`
	for path, content := range map[string]string{
		"go.mod": "module " + module + "\ngo 1.25", "LICENSE": "terms",
		"cmd/" + server + "/main.go": program, "cmd/" + plugin + "/main.go": program,
	} {
		path = filepath.Join(root, path)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
	}
	return root
}

func output(g Gomega, input io.Reader, program string, args ...string) string {
	cmd := exec.Command(program, args...)
	cmd.Stdin = input
	out, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", out)
	return string(out)
}

func TestAReleaseIsBuiltAndPushed(t *testing.T) {
	g := NewWithT(t)
	local := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer local.Close()
	image, out := local.Listener.Addr().String()+"/prism", filepath.Join(t.TempDir(), "dist")
	flags := []string{
		"--root", smallRepository(t), "--out", out, "--image", image, "--helm", os.Getenv("HELM"),
		"--version=v1.2.3", "--platforms=linux/amd64 linux/arm64 windows/amd64",
	}
	g.Expect(run(t.Context(), append(flags, "build"))).To(Succeed())
	g.Expect(run(t.Context(), append(flags, "push"))).To(Succeed())

	g.Expect(output(g, nil, os.Getenv("HELM"), "template", filepath.Join(out, "karmada-prism-1.2.3.tgz"))).
		To(ContainSubstring(`image: "` + image + `:v1.2.3"`))

	tag, err := name.NewTag(image + ":v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	index, err := remote.Index(tag)
	g.Expect(err).NotTo(HaveOccurred())
	manifest, err := index.IndexManifest()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(manifest.Manifests).To(ConsistOf(
		HaveField("Platform.Architecture", "amd64"), HaveField("Platform.Architecture", "arm64")))
	for _, entry := range manifest.Manifests {
		pulled, err := index.Image(entry.Digest)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(pulled.ConfigFile()).To(HaveField("Config.User", "65532:65532"))
		authorities := output(g, mutate.Extract(pulled), "tar", "-xO", "etc/ssl/certs/ca-certificates.crt")
		g.Expect(x509.NewCertPool().AppendCertsFromPEM([]byte(authorities))).To(BeTrue())
	}

	archive, err := zip.OpenReader(filepath.Join(out, "kubectl-prism-windows-amd64.zip"))
	g.Expect(err).NotTo(HaveOccurred())
	defer archive.Close()
	g.Expect(archive.File).To(ConsistOf(HaveField("Name", "LICENSE"), HaveField("Name", "kubectl-prism.exe")))

	if runtime.GOOS == "linux" {
		dir := t.TempDir()
		output(g, nil, "tar", "-xf", filepath.Join(out, "kubectl-prism-linux-"+runtime.GOARCH+".tar.gz"), "-C", dir)
		g.Expect(output(g, nil, filepath.Join(dir, plugin))).To(Equal("v1.2.3\n"))
	}

	content, err := os.ReadFile(filepath.Join(out, "kubectl-prism-linux-arm64.spdx.json"))
	g.Expect(err).NotTo(HaveOccurred())
	sbom, err := spdxjson.Read(strings.NewReader(string(content)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(spdxlib.ValidateDocument(sbom)).To(Succeed())
	g.Expect(sbom.Packages).To(ConsistOf(HaveField("PackageName", module), HaveField("PackageName", "stdlib")))
}

func TestBadArgumentsAreRefusedWithTheirCause(t *testing.T) {
	for flag, cause := range map[string]string{
		"--version=1.2.3":            "VERSION must be like",
		"--version=v1.2":             "VERSION must be like",
		"--version=v1.2.3+build":     "VERSION must be like",
		"--image=localhost/prism:v1": "without a tag",
		"--platforms=linux":          "not an OS/ARCH pair",
		"--platforms=darwin/arm64":   "needs one of Linux",
		"--out=" + t.TempDir():       "exists",
	} {
		good := []string{
			"--version=v1.2.3", "--image=localhost/prism", "--platforms=linux/amd64", "--out=" + t.TempDir() + "/dist",
		}
		NewWithT(t).Expect(run(t.Context(), append(good, flag, "build"))).To(MatchError(ContainSubstring(cause)), flag)
	}
}
