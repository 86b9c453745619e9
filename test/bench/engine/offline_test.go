package engine_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/karmada-prism/prism/pkg/cli"
	"github.com/karmada-prism/prism/pkg/model"
)

// shapes are repositories of n workloads, on which a careless check is quadratic.
var shapes = []struct {
	name   string
	sizes  []int
	policy func(i int, key model.Key) string
}{
	{"own-policy", []int{1_000, 10_000}, func(_ int, key model.Key) string {
		return repositoryPolicy("PropagationPolicy", key.Namespace, key.Name, `"name":"`+key.Name+`"`)
	}},
	{"cluster-wide-policy-per-namespace", []int{1_000, 10_000}, func(i int, key model.Key) string {
		if i%perTeam != 0 {
			return ""
		}
		return repositoryPolicy("ClusterPropagationPolicy", "", key.Namespace, `"namespace":"`+key.Namespace+`"`)
	}},
	{"rivals", []int{200, 2_000}, func(i int, key model.Key) string {
		if i%perTeam != 0 {
			return ""
		}
		return repositoryPolicy("ClusterPropagationPolicy", "", key.Namespace, `"namespace":""`)
	}},
}

const perTeam = 5

func repositoryPolicy(kind, namespace, name, selector string) string {
	return fmt.Sprintf(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":%q,"metadata":{"namespace":%q,"name":%q},
		"spec":{"resourceSelectors":[{"apiVersion":"apps/v1","kind":"Deployment",%s}],"propagateDeps":true,"placement":{}}}`,
		kind, namespace, name, selector)
}

// BenchmarkCheck runs kubectl prism check --offline, and reports its CPU time. The peak
// memory is that of the process so far, as Linux counts it.
func BenchmarkCheck(b *testing.B) {
	for _, shape := range shapes {
		for _, size := range shape.sizes {
			b.Run(fmt.Sprintf("shape=%s/workloads=%d", shape.name, size), func(b *testing.B) {
				documents := []string{fmt.Sprintf(clusterJSON, 1, 1), fmt.Sprintf(clusterJSON, 2, 2)}
				for i := range size {
					key := model.Key{Namespace: namespaceName(i / perTeam), Name: fmt.Sprint("app-", i)}
					documents = append(documents, shape.policy(i, key),
						fmt.Sprintf(deploymentJSON, key.Namespace, key.Name), fmt.Sprintf(configMapJSON, key.Namespace, key.Name))
				}
				input := "---\n" + strings.ReplaceAll(strings.Join(documents, "\n---\n"), "\t", " ")
				var before, after syscall.Rusage
				_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before) // It fails only for a bad argument.
				for b.Loop() {
					var out strings.Builder
					streams := genericiooptions.IOStreams{In: strings.NewReader(input), Out: &out, ErrOut: &out}
					if cli.Run(b.Context(), []string{"check", "--offline", "-f", "-"}, streams) != 0 {
						b.Fatal(out.String())
					}
				}
				_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
				used := after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano()
				b.ReportMetric(time.Duration(used).Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(float64(after.Maxrss)/1024, "peak-MiB")
			})
		}
	}
}
