// Package shop holds the demo's sample objects, one file for each way in which
// they reach the cluster.
package shop

import "embed"

const (
	// Namespace is where the shop lives.
	Namespace = "shop"
	// Staging has a second copy of what Flux deploys.
	Staging = "staging"
	// Crashing is the Deployment of the incident: its BANK_TIMEOUT has no unit.
	Crashing = "payments"
)

var (
	// Platform is what the cluster has before the shop arrives.
	//go:embed platform.yaml
	Platform []byte
	// Helm is the release "storefront", which Helm 4 applies server-side.
	//go:embed helm.yaml
	Helm []byte
	// GitOps is applied server-side by Argo CD.
	//go:embed gitops.yaml
	GitOps []byte
	// Kubectl is applied client-side by kubectl.
	//go:embed kubectl.yaml
	Kubectl []byte
	// Flux has Flux deploy Checkout, from the folder that $CHECKOUT stands for.
	//go:embed flux.yaml
	Flux string
	// Checkout is the source of Crashing, in the folder "checkout".
	//go:embed checkout
	Checkout embed.FS
)
