package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"strings"
	"time"

	spdxjson "github.com/spdx/tools-golang/json"
	"github.com/spdx/tools-golang/spdx"
	"github.com/spdx/tools-golang/spdx/v2/common"
)

// writeSBOM lists the modules that are linked into a program, as ko does for the image.
func (r *release) writeSBOM(name string, program []byte) error {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(program))
	document := &spdx.Document{
		SPDXVersion: spdx.Version, DataLicense: spdx.DataLicense, SPDXIdentifier: "DOCUMENT",
		DocumentName: name, DocumentNamespace: fmt.Sprintf("https://%s/spdx/%s", module, digest),
		CreationInfo: &spdx.CreationInfo{
			Created:  r.time.Format(time.RFC3339),
			Creators: []common.Creator{{CreatorType: "Tool", Creator: "prism-release-" + r.version}},
		},
	}
	add := func(parent common.ElementID, relationship, path, version string) *spdx.Package {
		added := &spdx.Package{
			PackageName: path, PackageVersion: version, PackageDownloadLocation: "NOASSERTION",
			PackageSPDXIdentifier:     common.ElementID(fmt.Sprintf("Package-%d", len(document.Packages))),
			IsFilesAnalyzedTagPresent: true,
			PackageExternalReferences: []*spdx.PackageExternalReference{{
				Category: common.CategoryPackageManager, RefType: common.TypePackageManagerPURL,
				Locator: fmt.Sprintf("pkg:golang/%s@%s", path, strings.ReplaceAll(version, "+", "%2B")),
			}},
		}
		document.Packages = append(document.Packages, added)
		document.Relationships = append(document.Relationships, &spdx.Relationship{
			RefA:         common.DocElementID{ElementRefID: parent},
			RefB:         common.DocElementID{ElementRefID: added.PackageSPDXIdentifier},
			Relationship: relationship,
		})
		return added
	}
	top := add(document.SPDXIdentifier, common.TypeRelationshipDescribe, module, r.version)
	top.PackageChecksums = []common.Checksum{{Algorithm: common.SHA256, Value: digest}}
	add(top.PackageSPDXIdentifier, common.TypeRelationshipDependsOn, "stdlib", strings.TrimPrefix(info.GoVersion, "go"))
	for _, dependency := range info.Deps {
		add(top.PackageSPDXIdentifier, common.TypeRelationshipDependsOn, dependency.Path, dependency.Version)
	}
	var content bytes.Buffer
	if err := spdxjson.Write(document, &content, spdxjson.Indent("  ")); err != nil {
		return err
	}
	return r.write(name+".spdx.json", content.Bytes())
}
