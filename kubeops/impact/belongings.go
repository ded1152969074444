package impact

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/object"
)

// Belongings are the objects that hang on one that is to be deleted.
type Belongings struct {
	// Objects are what a Namespace holds, a definition's resources, or else what the
	// object owns, directly or not. Only their metadata is known.
	Objects []object.Object
	// Unread are the types that could not be listed in full, and may have more.
	Unread []string
	// Unsought is set if nothing was looked for, as it could be anywhere in the cluster.
	Unsought bool
	// Volume is that of a claim, or nil if there is none or it cannot be read.
	Volume object.Object
}

// holdData reports whether a claim is among them.
func (b Belongings) holdData() bool { return slices.ContainsFunc(b.Objects, LosesData) }

var (
	volumes = cluster.Type{Version: "v1", Resource: "persistentvolumes", Kind: "PersistentVolume"}

	ownedClaims = cluster.Type{Version: "v1", Resource: "persistentvolumeclaims", Kind: claimType, Namespaced: true}

	// usuallyOwned spares the kinds that are deleted most a look at every type.
	usuallyOwned = map[string][]cluster.Type{
		"Deployment.apps":       {cluster.ReplicaSets, cluster.Pods},
		"StatefulSet.apps":      {cluster.Pods, ownedClaims},
		"CronJob.batch":         {cluster.Jobs, cluster.Pods},
		"ReplicaSet.apps":       {cluster.Pods},
		"DaemonSet.apps":        {cluster.Pods},
		"Job.batch":             {cluster.Pods},
		"ReplicationController": {cluster.Pods},
		"Pod":                   {ownedClaims},
	}
)

// Belongings looks up what hangs on live.
func (l *Lookups) Belongings(ctx context.Context, live object.Object) Belongings {
	ref := object.RefOf(live)
	switch {
	case ref.Type() == "Namespace":
		return l.inventoryOf(ctx, ref.Name, nil)
	case ref.Type() == crd.Type:
		return l.resourcesOf(ctx, live)
	case ref.Namespace == "":
		return Belongings{Unsought: true}
	}
	b := l.inventoryOf(ctx, ref.Namespace, usuallyOwned[ref.Type()])
	b.Objects = ownedBy(object.UID(live), b.Objects)
	if name := object.String(live, "spec", "volumeName"); name != "" && ref.Type() == claimType {
		found, err := l.fetch(ctx, cluster.Target{Type: volumes, Name: name})
		if err == nil {
			b.Volume = found[0]
		}
	}
	return b
}

func (l *Lookups) resourcesOf(ctx context.Context, definition object.Object) Belongings {
	t := cluster.Type{
		Group: object.String(definition, "spec", "group"), Resource: crd.Plural(definition),
		Kind: object.String(definition, "spec", "names", "kind"),
	}
	for _, v := range object.Maps(definition, "spec", "versions") {
		if v["served"] == true && (t.Version == "" || v["storage"] == true) {
			t.Version = object.String(v, "name")
		}
	}
	return l.inventoryOf(ctx, "", []cluster.Type{t})
}

// inventoryOf lists some types in a namespace, or with none given all that it can hold.
func (l *Lookups) inventoryOf(ctx context.Context, namespace string, types []cluster.Type) Belongings {
	wait := l.inventories.Start(ctx, namespace+fmt.Sprint(types), func(ctx context.Context) Belongings {
		ctx, cancel := context.WithTimeout(ctx, inventoryPatience)
		defer cancel()
		return l.takeInventory(ctx, namespace, types)
	})
	b, err := wait()
	if err != nil {
		return Belongings{Unsought: true}
	}
	return b
}

const (
	// inventoryPatience keeps an aggregated API that hangs from holding up a review.
	inventoryPatience = 15 * time.Second
	mostOfOneType     = 5000
)

func (l *Lookups) takeInventory(ctx context.Context, namespace string, types []cluster.Type) (b Belongings) {
	if types == nil {
		all, err := l.client.Types(ctx)
		if err != nil {
			return Belongings{Unsought: true}
		}
		types = slices.DeleteFunc(all, func(t cluster.Type) bool {
			return !t.Namespaced || !slices.Contains(t.Verbs, "delete") || t.Kind == "Event"
		})
	}
	lists, short := make([][]object.Object, len(types)), make([]bool, len(types))
	var wg sync.WaitGroup
	for i, t := range types {
		wg.Go(func() {
			objects, more, err := l.client.FirstMetadata(ctx, t, cluster.Query{Namespace: namespace}, mostOfOneType)
			lists[i], short[i] = objects, more || err != nil
		})
	}
	wg.Wait()
	for i, t := range types {
		if b.Objects = append(b.Objects, lists[i]...); short[i] {
			b.Unread = append(b.Unread, t.Resource)
		}
	}
	return b
}

// ownedBy returns what the garbage collector deletes after an object: each that has no other owner left.
func ownedBy(uid string, objects []object.Object) (owned []object.Object) {
	gone := map[string]bool{uid: true}
	remains := func(owner any) bool {
		ref, _ := owner.(object.Object)
		return !gone[object.String(ref, "uid")]
	}
	for found := true; found; {
		found = false
		for _, o := range objects {
			owners := object.List(o, "metadata", "ownerReferences")
			if len(owners) > 0 && !gone[object.UID(o)] && !slices.ContainsFunc(owners, remains) {
				gone[object.UID(o)], owned, found = true, append(owned, o), true
			}
		}
	}
	return owned
}
