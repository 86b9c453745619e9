package cluster

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Left to run, the calls about the old content would take 200 s, far beyond what the test waits.
func TestAChangedTemplateDropsItsCalls(t *testing.T) {
	const count = 200
	putAll := func(s *server, data string) {
		for i := range count {
			s.put(configMaps, fmt.Sprint("c", i), "", `,"data":`+data)
		}
	}
	f := start(t, func(s *server) {
		s.put(customizations, "loop", "", `,"spec":{"target":{"apiVersion":"v1","kind":"ConfigMap"},"customizations":`+
			`{"replicaResource":{"luaScript":"function GetReplicas(o) while o.data.loop do end return 2 end"}}}`)
		putAll(s, `{"loop":"yes"}`)
	})
	f.Eventually(f.source.Fresh).Should(BeTrue())
	replicas := func(i int) (int32, error) {
		key := model.Key{Kind: "ConfigMap", Name: fmt.Sprint("c", i)}
		template := read(f, func(r *store.Reader) *model.Template { return r.Get(key).(*model.Template) })()
		n, _, err := f.source.Interpreter().Replicas(template)
		return n, err
	}
	for i := range count {
		f.Expect(replicas(i)).Error().To(HaveOccurred())
	}
	f.edit(func() { putAll(f.server, `{"done":"yes"}`) })
	f.Eventually(replicas).WithArguments(count - 1).Should(BeEquivalentTo(2))
}
