// Package shop holds the demo's sample objects, one file for each way in which
// they reach the cluster.
package shop

import _ "embed"

// Namespace is where the shop lives.
const Namespace = "shop"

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
)
