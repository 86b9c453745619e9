package cli

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestALargeLiftNamesEveryObjectWithinTheLimitOnAnnotations(t *testing.T) {
	g := NewWithT(t)
	var names, named []string
	for i := range 20000 {
		names = append(names, fmt.Sprint("shop/deployment.apps:web-", i))
	}
	for _, request := range liftRequests(names) {
		var some []string
		g.Expect(json.Unmarshal([]byte(request), &some)).To(Succeed())
		g.Expect(len(request)).To(BeNumerically("<", 256<<10))
		named = append(named, some...)
	}
	g.Expect(named).To(Equal(names))
}
