package main

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	ko "github.com/google/ko/pkg/build"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	server = "karmada-prism"
	// tagAnnotation names an image within an OCI layout.
	tagAnnotation = "org.opencontainers.image.ref.name"
)

func (r *release) layoutPath() string { return filepath.Join(r.out, "image") }

// buildImage calls ko as a library, since its command can take a base image only from a registry or a daemon.
func (r *release) buildImage(ctx context.Context) error {
	base, err := r.baseImage()
	if err != nil {
		return err
	}
	builder, err := ko.NewGo(ctx, r.root,
		ko.WithBaseImages(func(context.Context, string) (name.Reference, ko.Result, error) {
			return r.image.Tag("base"), base, nil
		}),
		ko.WithPlatforms("all"), ko.WithJobs(1), ko.WithTrimpath(true), ko.WithDefaultLdflags(r.ldflags()),
		ko.WithUser("65532:65532"), ko.WithCreationTime(v1.Time{Time: r.time}),
		ko.WithLabel("org.opencontainers.image.version", r.version),
		ko.WithLabel("org.opencontainers.image.source", "https://"+module),
		ko.WithLabel("org.opencontainers.image.licenses", "Apache-2.0"),
		ko.WithSPDX("(library)"), ko.WithSBOMDir(r.out))
	if err != nil {
		return err
	}
	result, err := builder.Build(ctx, ko.StrictScheme+module+"/cmd/"+server)
	if err != nil {
		return err
	}
	// For a single platform ko makes no index.
	index, isIndex := result.(v1.ImageIndex)
	if !isIndex {
		if index, err = indexOf(result.(v1.Image)); err != nil {
			return err
		}
	}
	path, err := layout.Write(r.layoutPath(), empty.Index)
	if err != nil {
		return err
	}
	return path.AppendIndex(index, layout.WithAnnotations(map[string]string{tagAnnotation: r.version}))
}

// baseImage has one layer, which is the same on every platform.
func (r *release) baseImage() (v1.ImageIndex, error) {
	layer, err := r.baseLayer()
	if err != nil {
		return nil, err
	}
	blank := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	var images []v1.Image
	for _, platform := range r.platforms {
		if platform.OS != "linux" {
			continue
		}
		config := &v1.ConfigFile{OS: "linux", Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"}}
		image, err := mutate.ConfigFile(blank, config)
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, layer); err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	return indexOf(images...)
}

// baseLayer holds Mozilla's authorities, for interpreter webhooks whose certificates are publicly signed.
func (r *release) baseLayer() (v1.Layer, error) {
	var authorities []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that an authority is trusted only in part.
		if root.Constraint == nil {
			block := &pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate}
			authorities = append(authorities, pem.EncodeToMemory(block)...)
		}
	}
	var content bytes.Buffer
	writer := tar.NewWriter(&content)
	for _, header := range []tar.Header{
		// Manifests may name the program by this path.
		{Name: server, Typeflag: tar.TypeSymlink, Linkname: "ko-app/" + server, Mode: 0o777},
		{Name: "etc", Typeflag: tar.TypeDir, Mode: 0o755},
		{Name: "etc/ssl", Typeflag: tar.TypeDir, Mode: 0o755},
		{Name: "etc/ssl/certs", Typeflag: tar.TypeDir, Mode: 0o755},
		{Name: "etc/ssl/certs/ca-certificates.crt", Mode: 0o644, Size: int64(len(authorities))},
	} {
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
	}
	if _, err := writer.Write(authorities); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
}

func indexOf(images ...v1.Image) (v1.ImageIndex, error) {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()},
		})
	}
	return index, nil
}

// pushImage pushes the layout under the version that it was built as, with the credentials of `docker login`.
func (r *release) pushImage(ctx context.Context) error {
	contents, err := layout.ImageIndexFromPath(r.layoutPath())
	if err != nil {
		return fmt.Errorf("run `make release` first: %w", err)
	}
	manifest, err := contents.IndexManifest()
	if err != nil {
		return err
	}
	for _, entry := range manifest.Manifests {
		index, err := contents.ImageIndex(entry.Digest)
		if err != nil {
			return err
		}
		tag := r.image.Tag(entry.Annotations[tagAnnotation])
		err = remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
		if err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
		log.Printf("Pushed %s@%s", tag, entry.Digest)
	}
	return nil
}
