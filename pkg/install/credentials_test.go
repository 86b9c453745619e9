package install

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestATokenIsRenewedEarlyInItsLifeAndAtAnyTimeAfter(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	secret := func(kubeconfig, account string, age, lifetime time.Duration) map[string][]byte {
		claims := fmt.Appendf(nil, `{"iat":%d,"exp":%d,"kubernetes.io":{"serviceaccount":{"uid":%q}}}`,
			now.Add(-age).Unix(), now.Add(lifetime-age).Unix(), account)
		token := "header." + base64.RawURLEncoding.EncodeToString(claims) + ".signature"
		return map[string][]byte{"kubeconfig": []byte(kubeconfig), tokenKey: []byte(token)}
	}
	const day = 24 * time.Hour
	for name, test := range map[string]struct {
		stored map[string][]byte
		due    bool
	}{
		"young":                    {secret("current", "uid", 59*time.Minute, day), false},
		"an hour old":              {secret("current", "uid", time.Hour, day), true},
		"long expired":             {secret("current", "uid", 30*day, day), true},
		"cut short by the server":  {secret("current", "uid", 3*time.Minute, time.Hour), true},
		"made to last for years":   {secret("current", "uid", time.Hour, 3650*day), true},
		"of a deleted account":     {secret("current", "former", 0, day), true},
		"beside a former CA":       {secret("former", "uid", 0, day), true},
		"missing":                  {nil, true},
		"no token":                 {map[string][]byte{"kubeconfig": []byte("current"), tokenKey: []byte("?")}, true},
		"someone's own kubeconfig": {map[string][]byte{"kubeconfig": []byte("own")}, false},
	} {
		c := credential{data: map[string][]byte{"kubeconfig": []byte("current")}}
		NewWithT(t).Expect(c.due(test.stored, "uid", now)).To(Equal(test.due), name)
	}
}
