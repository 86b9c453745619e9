package display

import (
	"cmp"
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Shares returns an object's clusters, each with its replicas.
func Shares(shares []prism.Share) string {
	var names []string
	for _, share := range shares {
		name := share.Cluster
		if share.Replicas != nil {
			name += fmt.Sprintf(" (%d)", *share.Replicas)
		}
		names = append(names, name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
