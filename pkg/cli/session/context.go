package session

// CurrentContext returns the kubeconfig's, which is empty if there is none.
func (s *Session) CurrentContext() string {
	raw, _ := s.config.ToRawKubeConfigLoader().RawConfig() // Connecting reports a bad one.
	return raw.CurrentContext
}
