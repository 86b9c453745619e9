// Command go-client shows Prism's typed client and an informer. It lists the
// objects that no policy holds, then follows every object's state.
//
//	go run ./artifacts/go-client --kubeconfig=karmada.config --namespace=shop
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/generated/clientset/versioned"
	"github.com/karmada-prism/prism/generated/informers/externalversions"
)

func main() {
	kubeconfig := flag.String("kubeconfig", os.Getenv("KUBECONFIG"), "the kubeconfig of the Karmada API server")
	namespace := flag.String("namespace", "default", "the namespace to follow")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := follow(ctx, *kubeconfig, *namespace, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func follow(ctx context.Context, kubeconfig, namespace string, out io.Writer) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	client, err := versioned.NewForConfig(config)
	if err != nil {
		return err
	}

	unmatched, err := client.PrismV1alpha1().EffectiveBindings(namespace).List(ctx, metav1.ListOptions{FieldSelector: "status.state=Unmatched"})
	if err != nil {
		return err
	}
	for _, view := range unmatched.Items {
		fmt.Fprintf(out, "no policy holds %s\n", view.Name)
	}

	factory := externalversions.NewSharedInformerFactoryWithOptions(client, 0, externalversions.WithNamespace(namespace))
	report := func(object any) {
		view := object.(*prism.EffectiveBinding)
		fmt.Fprintf(out, "%s is %s\n", view.Name, view.Status.State)
	}
	_, err = factory.Prism().V1alpha1().EffectiveBindings().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    report,
		UpdateFunc: func(_, object any) { report(object) },
	})
	if err != nil {
		return err
	}
	factory.Start(ctx.Done())
	<-ctx.Done()
	factory.Shutdown()
	return nil
}
