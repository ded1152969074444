package tidy_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// server puts objects in one namespace and takes them away again, so that
// cluster-scoped names and node ports can be used many times.
type server struct {
	*sandboxtest.Env
	namespace string
	schemas   map[string]schema.Kinds
}

func newServer(t *testing.T, env *sandboxtest.Env) *server {
	return &server{env, env.Namespace(t), map[string]schema.Kinds{}}
}

func (s *server) namespaceFor(o object.Object) string {
	if own := object.RefOf(o).Namespace; own != "" {
		return own
	}
	return s.namespace
}

func (s *server) create(t *testing.T, o object.Object) object.Object {
	t.Helper()
	return s.stored(t, s.CreateObject(t, s.namespaceFor(o), o))
}

func (s *server) apply(t *testing.T, o object.Object) object.Object {
	t.Helper()
	return s.stored(t, s.Apply(t, s.namespaceFor(o), "author", spell(o)))
}

// stored reads o back, as some defaults are only filled in on the way out.
func (s *server) stored(t *testing.T, o object.Object) object.Object {
	t.Cleanup(func() { s.Purge(t, o) })
	return s.Get(t, o)
}

func (s *server) schema(t *testing.T, o object.Object) *schema.Schema {
	t.Helper()
	ref := object.RefOf(o)
	if s.schemas[ref.APIVersion] == nil {
		root := "apis"
		if ref.APIVersion == "v1" {
			root = "api"
		}
		data, err := s.Client.Discovery().RESTClient().Get().AbsPath("/openapi/v3", root, ref.APIVersion).DoRaw(t.Context())
		must(t, err)
		s.schemas[ref.APIVersion], err = schema.Parse(data)
		must(t, err)
	}
	found := s.schemas[ref.APIVersion][ref.GVK()]
	if found == nil {
		t.Fatalf("no schema for %s", ref.Type())
	}
	return found
}

var tokenVolume = regexp.MustCompile(`kube-api-access-\w+`)

// essence returns o less what differs between any two objects that are created
// from one manifest. It owes nothing to the package under test.
func essence(t *testing.T, o object.Object) object.Object {
	uid := object.String(o, "metadata", "uid")
	o = object.Without(object.Without(o, "status"), "metadata", "annotations", object.LastApplied)
	for _, key := range []string{"resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		o = object.Without(o, "metadata", key)
	}
	text := strings.ReplaceAll(spell(object.Without(o, "spec", "healthCheckNodePort")), uid, "UID")
	if ip := object.String(o, "spec", "clusterIP"); ip != "" && ip != "None" {
		text = strings.ReplaceAll(text, `"`+ip+`"`, `"IP"`)
	}
	return parse(t, tokenVolume.ReplaceAllString(text, "TOKEN"))
}

func expectSameObject(t *testing.T, what string, got, want object.Object) {
	t.Helper()
	got, want = essence(t, got), essence(t, want)
	for _, l := range lacking(want, got) {
		t.Errorf("%s lacks %s: %v", what, l.path, l.value)
	}
	for _, l := range lacking(got, want) {
		t.Errorf("%s gains %s: %v", what, l.path, l.value)
	}
}

func TestCorpusHasEveryStableKind(t *testing.T) {
	env := sandboxtest.Shared(t)
	count := map[string]int{}
	for _, o := range corpus(t, env.Minor) {
		count[object.RefOf(o).Type()]++
	}
	_, lists, err := env.Client.Discovery().ServerGroupsAndResources()
	// The corpus's APIServices, which nothing serves, linger in discovery.
	if !discovery.IsGroupDiscoveryFailedError(err) {
		must(t, err)
	}
	stable, checked := regexp.MustCompile(`^(\w+/|[\w.]+\.k8s\.io/)?v\d+$`), 0
	for _, list := range lists {
		for _, r := range list.APIResources {
			if !stable.MatchString(list.GroupVersion) || strings.Contains(r.Name, "/") ||
				!slices.Contains(r.Verbs, "create") || !slices.Contains(r.Verbs, "get") {
				continue
			}
			checked++
			if kind := (object.Ref{APIVersion: list.GroupVersion, Kind: r.Kind}).Type(); count[kind] < 2 {
				t.Errorf("the corpus has %d manifests of %s, and needs a minimal and a rich one", count[kind], kind)
			}
		}
	}
	if checked < 45 {
		t.Errorf("the server lists only %d stable kinds", checked)
	}
}

// way is how a manifest gets to the server.
type way string

const (
	created    way = "created"
	clientSide way = "client-side"
	serverSide way = "server-side"
)

func (s *server) send(t *testing.T, how way, manifest object.Object) object.Object {
	switch how {
	case clientSide:
		return s.create(t, withLastApplied(manifest, manifest))
	case serverSide:
		return s.apply(t, manifest)
	}
	return s.create(t, manifest)
}

func eachKind(t *testing.T, s *server, test func(t *testing.T, manifest object.Object)) {
	for _, manifest := range corpus(t, s.Minor) {
		ref := object.RefOf(manifest)
		t.Run(path.Join(ref.Type(), ref.Name), func(t *testing.T) { test(t, manifest) })
	}
}

func TestEveryKindOpensAsItsManifestAndCanBeMadeAgain(t *testing.T) {
	s := newServer(t, sandboxtest.Shared(t))
	for _, how := range []way{created, clientSide, serverSide} {
		t.Run(string(how), func(t *testing.T) {
			written, added := 0, 0
			eachKind(t, s, func(t *testing.T, manifest object.Object) {
				live := s.send(t, how, manifest)
				kind, clean := s.schema(t, live), tidy.Show(live, tidy.Clean, nil)
				expect(t, "with a schema", tidy.Show(live, tidy.Clean, kind), clean)
				written += len(leaves(nil, manifest))
				added += expectOpensAs(t, how, manifest, object.Without(clean, "metadata", "namespace"), kind)

				switch how {
				case created:
					expectHeals(t, manifest, live)
				case clientSide:
					expectCopiesAndComesBack(t, s, manifest, live)
					return
				}
				s.Purge(t, live)
				expectSameObject(t, "made from the clean view, it", s.create(t, clean), live)
			})
			t.Logf("%d fields written, %d more shown", written, added)
			if added*10 > written {
				t.Error("that is more than a tenth")
			}
		})
	}
}

// expectOpensAs allows only the three additions that people come to edit, and
// returns how many there are.
func expectOpensAs(t *testing.T, how way, manifest, clean object.Object, kind *schema.Schema) (added int) {
	t.Helper()
	manifest = object.Without(manifest, "metadata", "namespace")
	for _, l := range lacking(clean, manifest) {
		if _, ok := l.path.Get(manifest); ok && how == created && object.IsEmpty(l.value) {
			continue
		}
		added++
		if !slices.Contains([]string{"replicas", "targetPort", "nodePort"}, l.path[len(l.path)-1].Field) {
			t.Errorf("shows %s: %v, which was not written", l.path, l.value)
		}
	}
	for _, l := range lacking(manifest, clean) {
		// A default that was spelled out can be shown only where it is on record.
		if how == clientSide || how == serverSide && !insideAtomic(kind, l.path) {
			t.Errorf("lacks %s: %v", l.path, l.value)
		}
	}
	return added
}

func insideAtomic(s *schema.Schema, p object.Path) bool {
	for i := range p {
		if at := s.At(p[:i]); at != nil && (at.Atomic || at.Is(schema.Array) && !at.Keyed() && !at.Set) {
			return true
		}
	}
	return false
}

// renamed returns o under another name that its kind allows.
func renamed(o object.Object) object.Object {
	name := object.RefOf(o).Name
	switch o["kind"] {
	case "CustomResourceDefinition", "APIService":
		o = object.With(o, "copy."+object.String(o, "spec", "group"), "spec", "group")
		name = strings.Replace(name, ".", ".copy.", 1)
	case "IPAddress":
		name += "0"
	default:
		name += "-copy"
	}
	return object.With(o, name, "metadata", "name")
}

func expectCopiesAndComesBack(t *testing.T, s *server, manifest, live object.Object) {
	twin := s.create(t, tidy.Fresh(renamed(live), nil, true))
	if _, ok := tidy.LastApplied(twin); ok {
		t.Error("the copy has the original's last-applied")
	}

	s.Purge(t, live)
	again := s.create(t, tidy.Fresh(live, nil, false))
	expectSameObject(t, "recreated, it", again, live)
	applied, _ := tidy.LastApplied(again)
	expect(t, "last-applied", applied, manifest)

	s.Purge(t, again)
	restored := s.create(t, tidy.Restorable(live))
	expectSameObject(t, "restored, it", restored, live)
	expect(t, "restored address", object.At(restored, "spec", "clusterIP"), object.At(live, "spec", "clusterIP"))
}

func expectHeals(t *testing.T, manifest, live object.Object) {
	poisoned := withLastApplied(live, object.Without(live, "metadata", "managedFields"))
	if !tidy.Poisoned(poisoned) {
		t.Fatal("an export in last-applied is not seen as poison")
	}
	expect(t, "clean view", tidy.Show(poisoned, tidy.Clean, nil), tidy.Show(live, tidy.Clean, nil))
	healed := tidy.Healed(poisoned, nil)
	if added := expectOpensAs(t, created, manifest, object.Without(healed, "metadata", "namespace"), nil); added > 0 {
		t.Errorf("healed has %d defaults: %s", added, spell(healed))
	}
	for _, l := range lacking(tidy.Bare(live, nil), healed) {
		if !object.IsEmpty(l.value) {
			t.Errorf("healed lacks %s", l.path)
		}
	}
}
