// Command karmada-prism is Prism's aggregated API server.
package main

import (
	"os"

	"k8s.io/component-base/cli"
	_ "k8s.io/component-base/logs/json/register"          // --logging-format=json
	_ "k8s.io/component-base/metrics/prometheus/clientgo" // rest_client_* and leader election metrics

	"github.com/karmada-prism/prism/pkg/gateway"
	"github.com/karmada-prism/prism/pkg/install"
	"github.com/karmada-prism/prism/pkg/server"
)

func main() {
	command := server.NewCommand()
	command.AddCommand(gateway.NewDashboardCommand(), install.NewCommand())
	os.Exit(cli.Run(command))
}
