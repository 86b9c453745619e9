package members

import (
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestOnlyTheMembersNotFoundMeansMissing(t *testing.T) {
	g := NewWithT(t)
	g.Expect(isAbsent(apierrors.NewNotFound(schema.GroupResource{Resource: "services"}, "web"), "web")).To(BeTrue())
	secrets, clusters := schema.ParseGroupResource("secrets"), schema.ParseGroupResource("clusters.cluster.karmada.io")
	g.Expect(isAbsent(apierrors.NewNotFound(secrets, "paris-token"), "web")).To(BeFalse())
	g.Expect(isAbsent(apierrors.NewNotFound(clusters, "web"), "web")).To(BeFalse())
}
