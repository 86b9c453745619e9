package controlplane

import "context"

// UpgradeKarmada moves a control plane to the Karmada that Prism links, as Karmada's own guide does: first
// the CRDs, then one program after another. Prism keeps running.
func (c *ControlPlane) UpgradeKarmada(ctx context.Context) (err error) {
	c.options.KarmadaVersion = ""
	c.KarmadaModule, c.Version, err = findKarmadaModule(c.Root, "")
	if err != nil {
		return err
	}
	if err := c.installCRDs(ctx); err != nil {
		return err
	}
	for _, name := range []string{AggregatedAPIServer, Webhook, ControllerManager, Scheduler} {
		process := c.Component(name)
		process.Kill()
		process.program = c.Program(name)
		if err := process.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}
