// Command release builds what a release of Prism consists of, and pushes its image. Run it from the repository's top
// folder, through `make release` and `make push`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/mod/semver"
)

const module = "github.com/karmada-prism/prism"

// release is one version, built from the source in root into the folder out.
type release struct {
	root, out string
	version   string
	time      time.Time
	platforms []v1.Platform
	image     name.Repository
	url       string
	helm      string
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func run(ctx context.Context, args []string) error {
	var r release
	flags := flag.NewFlagSet("release", flag.ContinueOnError)
	flags.StringVar(&r.root, "root", ".", "The repository's top folder.")
	flags.StringVar(&r.out, "out", "dist", "The folder of the release. For build, it must not exist.")
	flags.StringVar(&r.version, "version", "", "The version, such as v1.2.3.")
	flags.StringVar(&r.url, "url", "", "The address that the release's files will be under, for the krew manifest.")
	flags.StringVar(&r.helm, "helm", "helm", "The Helm program.")
	image := flags.String("image", "", "The image's name, without a tag.")
	platforms := flags.String("platforms", "", "OS/ARCH pairs, separated by spaces. The image gets those of Linux.")
	seconds := flags.Int64("time", 0, "The time of the files in archives and the image, in Unix seconds.")
	if err := flags.Parse(args); err != nil {
		return err
	}
	r.time = time.Unix(*seconds, 0).UTC()

	var err error
	if r.image, err = name.NewRepository(*image); err != nil {
		return fmt.Errorf("IMAGE must be a name without a tag: %w", err)
	}
	switch flags.Arg(0) {
	case "build":
		if r.platforms, err = parsePlatforms(*platforms); err != nil {
			return err
		}
		return r.build(ctx)
	case "push":
		return r.pushImage(ctx)
	default:
		return errors.New("give the command build or push after the flags")
	}
}

func parsePlatforms(list string) ([]v1.Platform, error) {
	var platforms []v1.Platform
	hasLinux := false
	for pair := range strings.FieldsSeq(list) {
		system, architecture, _ := strings.Cut(pair, "/")
		if system == "" || architecture == "" || strings.ContainsAny(architecture, "/,") {
			return nil, fmt.Errorf("PLATFORMS: %q is not an OS/ARCH pair such as linux/amd64", pair)
		}
		platforms = append(platforms, v1.Platform{OS: system, Architecture: architecture})
		hasLinux = hasLinux || system == "linux"
	}
	if !hasLinux {
		return nil, errors.New("PLATFORMS needs one of Linux, for the image")
	}
	return platforms, nil
}

func (r *release) build(ctx context.Context) error {
	// Helm and krew want all three numbers, and an image's tag cannot hold build metadata.
	if r.version == "" || semver.Canonical(r.version) != r.version {
		return fmt.Errorf("VERSION must be like v1.2.3 or v1.2.3-rc.1, not %q", r.version)
	}
	if err := os.Mkdir(r.out, 0o755); err != nil {
		return err
	}
	if err := r.packageChart(ctx); err != nil {
		return fmt.Errorf("packaging the chart: %w", err)
	}
	if err := r.buildImage(ctx); err != nil {
		return fmt.Errorf("building the image: %w", err)
	}
	for _, platform := range r.platforms {
		if err := r.buildPlugin(ctx, platform); err != nil {
			return fmt.Errorf("building the plugin for %s: %w", platform, err)
		}
	}
	if err := r.writeKrewManifest(); err != nil {
		return fmt.Errorf("writing the krew manifest: %w", err)
	}
	return r.writeChecksums()
}

func (r *release) ldflags() []string {
	return []string{"-s", "-w", "-X", module + "/pkg/version.release=" + r.version}
}
