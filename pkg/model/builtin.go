package model

import (
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// BuiltinTypes are those of Kubernetes. Libraries add to client-go's own scheme, which would make the plugin's
// answers differ from the server's.
var BuiltinTypes = func() *runtime.Scheme {
	types := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(types))
	return types
}()
