"""The resources of `agentguard.dev/v1alpha1`. A laptop and a cluster read the same YAML."""
