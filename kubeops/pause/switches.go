package pause

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// The fields that a pause may change.
var (
	FluxSwitch     = object.Fields("metadata", "annotations", "kustomize.toolkit.fluxcd.io/reconcile")
	FluxSuspend    = object.Fields("spec", "suspend")
	KEDASwitch     = object.Fields("metadata", "annotations", "autoscaling.keda.sh/paused")
	ArgoAutomated  = object.Fields("spec", "syncPolicy", "automated")
	ArgoEnabled    = ArgoAutomated.Field("enabled")
	ArgoOptions    = object.Fields("spec", "syncPolicy", "syncOptions")
	ArgoIgnores    = object.Fields("spec", "ignoreDifferences")
	ArgoSetIgnores = object.Fields("spec", "ignoreApplicationDifferences")
)

const (
	application    = "Application.argoproj.io"
	applicationSet = "ApplicationSet.argoproj.io"
	kustomization  = "Kustomization.kustomize.toolkit.fluxcd.io"
	helmRelease    = "HelmRelease.helm.toolkit.fluxcd.io"
	scaledObject   = "ScaledObject.keda.sh"
)

// IsTool reports whether an object is a tool's own, of a kind that a pause changes.
func IsTool(ref object.Ref) bool { return deploys(ref) || ref.Type() == scaledObject }

func deploys(ref object.Ref) bool {
	return slices.Contains([]string{application, applicationSet, kustomization, helmRelease}, ref.Type())
}

// isKnown reports whether kamend makes such an edit. Whoever may annotate an object can
// write a record, and must not get to change other things through whoever lifts it.
func (e Edit) isKnown() bool {
	on := e.Object.Type()
	_, addsRule := e.Item.(object.Object)
	_, wasText := e.From.(string)
	_, wasMap := e.From.(object.Object)
	wasNoItems := e.To == nil && (e.From == nil || object.Equal(e.From, []any{}))
	switch e.Path.String() {
	case FluxSwitch.String():
		return e.To == "disabled" && (e.From == nil || wasText)
	case KEDASwitch.String():
		return on == scaledObject && e.To == "true" && (e.From == nil || wasText)
	case FluxSuspend.String():
		return (on == kustomization || on == helmRelease) && e.To == true && (e.From == nil || e.From == false)
	case ArgoEnabled.String():
		return on == application && e.To == false && (e.From == nil || e.From == true)
	case ArgoAutomated.String():
		return on == application && e.To == nil && e.Item == nil && wasMap
	case ArgoOptions.String():
		return on == application && e.Item == "RespectIgnoreDifferences=true" && wasNoItems
	case ArgoIgnores.String():
		return on == application && addsRule && wasNoItems
	case ArgoSetIgnores.String():
		return on == applicationSet && addsRule && wasNoItems
	}
	return false
}

// StopsAll reports whether the edit stops a tool for all its objects.
func (e Edit) StopsAll() bool { return e.Path.Under(ArgoAutomated) || e.Path.Under(FluxSuspend) }
