package gitops

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// release is what Helm has on record for one object. If that could not be read, it has only unread.
type release struct {
	secret object.Ref
	// manifest is exactly what the chart sets.
	manifest object.Object
	// method is "ssa" or "csa", and "" before Helm 4.
	method string
	chart  chartMetadata
	// template is the chart's file that makes the object.
	template string
	unread   unread
}

type chartMetadata struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// storedRelease is the part of a release's Secret that is of use here.
type storedRelease struct {
	Manifest string `json:"manifest"`
	Method   string `json:"apply_method"`
	Chart    struct {
		Metadata chartMetadata `json:"metadata"`
	} `json:"chart"`
}

func (r reader) releaseOf(live object.Object, storage string) release {
	name, namespace := object.Annotation(live, "meta.helm.sh/release-name"), object.Annotation(live, "meta.helm.sh/release-namespace")
	selector, err := labels.ValidatedSelectorFromSet(labels.Set{"owner": "helm", "name": name, "status": "deployed"})
	if err != nil || name == "" || cmp.Or(storage, namespace) == "" {
		return release{unread: whyUnread(errUnnamed)}
	}
	secrets, err := r.list(kind{resource: "secrets"}, cluster.Query{Namespace: cmp.Or(storage, namespace), Labels: selector.String()})
	if err != nil {
		return release{unread: whyUnread(err)}
	}
	if len(secrets) == 0 {
		return release{unread: elsewhere}
	}
	version := func(o object.Object) int {
		n, _ := strconv.Atoi(object.Label(o, "version"))
		return n
	}
	latest := slices.MaxFunc(secrets, func(a, b object.Object) int { return cmp.Compare(version(a), version(b)) })
	stored := r.finder.decodeRelease(latest)
	found := release{secret: object.RefOf(latest), method: stored.Method, chart: stored.Chart.Metadata}
	found.manifest, found.template = documentOf(stored.Manifest, object.RefOf(live))
	return found
}

// decodeRelease does its work once for all the objects of a release.
func (f *Finder) decodeRelease(secret object.Object) storedRelease {
	key := object.UID(secret) + object.Version(secret)
	if known, ok := f.releases.Load(key); ok {
		return known.(storedRelease)
	}
	const mostBytes = 64 << 20
	var stored storedRelease
	// The Secret's base64 holds Helm's own.
	encoded := base64.NewDecoder(base64.StdEncoding, strings.NewReader(object.String(secret, "data", "release")))
	zipped, _ := io.ReadAll(base64.NewDecoder(base64.StdEncoding, encoded))
	if plain, err := gzip.NewReader(bytes.NewReader(zipped)); err == nil {
		_ = json.NewDecoder(io.LimitReader(plain, mostBytes)).Decode(&stored) // without it, the verdicts say "may"
	}
	f.releases.Store(key, stored)
	return stored
}

var (
	documentStart = regexp.MustCompile(`(?m)^---`)
	sourceLine    = regexp.MustCompile(`(?m)^# Source: (.+)$`)
)

func documentOf(manifests string, ref object.Ref) (content object.Object, template string) {
	for _, document := range documentStart.Split(manifests, -1) {
		if !strings.Contains(document, ref.Name) || !strings.Contains(document, ref.Kind) {
			continue
		}
		var o object.Object
		data, err := yaml.YAMLToJSON([]byte(document))
		if err != nil || utiljson.Unmarshal(data, &o) != nil {
			continue
		}
		found := object.RefOf(o)
		found.Namespace = cmp.Or(found.Namespace, ref.Namespace)
		if !found.Same(ref) {
			continue
		}
		if line := sourceLine.FindStringSubmatch(document); line != nil {
			template = line[1]
		}
		return o, template
	}
	return nil, ""
}

func (r release) isServerSide(e Edit, manager string) bool {
	return r.method == "ssa" || r.method == "" && owners.Applies(e.Live, manager, "")
}

// upgradeReverts is false for a custom resource under client-side Helm, which patches
// it with the difference of two charts, and never looks at the live object.
func (r release) upgradeReverts(e Edit, manager string) bool {
	group := object.RefOf(e.Live).GVK().Group
	isCustom := !cluster.BuiltIn(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io" // as Helm sees them
	return r.isServerSide(e, manager) || !isCustom || e.deletes()
}

// HelmManager is the field manager of the helm command.
const HelmManager = "helm"

// helm is a release that people install with the helm command.
type helm struct {
	name string
	release
}

func findHelm(r reader, live object.Object) keeper {
	name := object.Annotation(live, "meta.helm.sh/release-name")
	if !writtenBy(live, HelmManager) && (name == "" || isDerived(live)) || object.Label(live, helmGroup+"/name") != "" {
		return nil
	}
	return helm{name, r.releaseOf(live, "")}
}

// writesAs is empty, since Helm does not force, and what holds for any such manager holds for it.
func (helm) writesAs() []string { return nil }

func (h helm) judge(e Edit) []Verdict {
	upgradeReverts, serverSide := h.upgradeReverts(e, HelmManager), h.isServerSide(e, HelmManager)
	asHelm := e.Applies && e.Manager == HelmManager
	e.bySpelling = serverSide && !asHelm
	declared, who := e.declaredBy([]string{HelmManager}, h.manifest), strings.TrimSpace("Helm release "+h.name)
	return e.each(func(op change.Op) (v Verdict) {
		switch sure := declared(op); {
		case !upgradeReverts, sure == no:
			return Verdict{}
		// Nobody owns what is removed, so there is no conflict, unless it was a part of an atomic value.
		case !serverSide, asKnown(op).Removed && len(e.index.Unit(op.Path)) == len(op.Path), asHelm:
			v = reverts(sure, who, h.secret, finding.NextSync, "at its next upgrade or rollback")
		case sure == maybe:
			v.Message = "The next helm upgrade may fail with a conflict, if its chart sets this."
		default:
			v.Conflicts = true
		}
		v.Fate, v.By, v.ByHelm = finding.NextSync, h.secret, true
		return v
	})
}
