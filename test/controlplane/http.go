package controlplane

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/client-go/rest"
)

func get(ctx context.Context, config *rest.Config, path string) ([]byte, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, config.Host+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", path, response.Status, body)
	}
	return body, err
}

// httpsCheck passes when the process answers the path with 200, under the control plane's certificate.
func (c *ControlPlane) httpsCheck(process *Process, path string) step {
	return func(ctx context.Context) error {
		config := &rest.Config{Host: "https://" + process.address(), TLSClientConfig: rest.TLSClientConfig{CAData: c.ca.certPEM}}
		_, err := get(ctx, config, path)
		return err
	}
}

// Metrics is one scrape of a program's /metrics.
type Metrics map[string]*dto.MetricFamily

func scrape(ctx context.Context, config *rest.Config) (Metrics, error) {
	body, err := get(ctx, config, "/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(body))
}

// Sum adds up a gauge's or counter's series, or a histogram's counts. Labels, as name and value in turn, narrow
// it. The second result is false if no series matches.
func (m Metrics) Sum(name string, labels ...string) (sum float64, found bool) {
	for _, series := range m[name].GetMetric() {
		values := map[string]string{}
		for _, label := range series.GetLabel() {
			values[label.GetName()] = label.GetValue()
		}
		matches := true
		for i := 0; i+1 < len(labels); i += 2 {
			matches = matches && values[labels[i]] == labels[i+1]
		}
		if matches {
			sum += series.GetGauge().GetValue() + series.GetCounter().GetValue() + float64(series.GetHistogram().GetSampleCount())
			found = true
		}
	}
	return sum, found
}
