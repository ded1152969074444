package tidy_test

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/tidy"
)

// await returns o once it has a value under keys.
func (s *server) await(t *testing.T, o object.Object, keys ...string) (live object.Object) {
	t.Helper()
	sandboxtest.Eventually(t, object.Fields(keys...).String(), func() error {
		if live = s.Get(t, o); object.At(live, keys...) == nil {
			return errors.New("it is not set")
		}
		return nil
	})
	return live
}

func expectClean(t *testing.T, live object.Object, manifest string) {
	t.Helper()
	expect(t, "clean view", object.Without(tidy.Show(live, tidy.Clean, nil), "metadata", "namespace"), parse(t, manifest))
}

func TestWhatControllersAndAdmissionAddIsHidden(t *testing.T) {
	env := sandboxtest.Start(t, sandbox.Options{Controllers: true})

	t.Run("a bound claim of the default class", func(t *testing.T) {
		s := newServer(t, env)
		s.Create(t, "", `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk,
			metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`)
		const volume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk},
			spec: {storageClassName: usual, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}`
		const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
		disk := s.Create(t, "", volume)
		live := s.await(t, s.Create(t, s.namespace, claim), "spec", "volumeName")
		expectClean(t, live, claim)
		expectClean(t, s.await(t, disk, "spec", "claimRef"), volume)

		want := changed(t, parse(t, claim), "spec.storageClassName = usual; metadata.namespace = "+s.namespace)
		expect(t, "recreated", tidy.Fresh(live, nil, false), want)
		s.CreateObject(t, "", tidy.Fresh(renamed(live), nil, true))
	})

	t.Run("a Deployment and its scheduled Pod", func(t *testing.T) {
		s := newServer(t, env)
		const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {app: web}},
			template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`
		expectClean(t, s.await(t, s.Create(t, s.namespace, deployment), "metadata", "annotations"), deployment)

		pods, name := s.Client.CoreV1().Pods(s.namespace), ""
		sandboxtest.Eventually(t, "a Pod", func() error {
			list, err := pods.List(t.Context(), metav1.ListOptions{})
			if err != nil || len(list.Items) == 0 {
				return errors.Join(err, errors.New("there is none"))
			}
			name = list.Items[0].Name
			return nil
		})
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: name}, Target: corev1.ObjectReference{Name: "node-1"}}
		must(t, pods.Bind(t.Context(), binding, metav1.CreateOptions{}))
		pod := s.await(t, parse(t, "{apiVersion: v1, kind: Pod, metadata: {name: "+name+", namespace: "+s.namespace+"}}"), "spec", "nodeName")

		spec := parse(t, "containers: [{name: app, image: app}]")
		clean, twin := tidy.Show(pod, tidy.Clean, nil), tidy.Fresh(renamed(pod), nil, true)
		expect(t, "clean spec", clean["spec"], spec)
		expect(t, "owners shown", len(object.List(clean, "metadata", "ownerReferences")), 1)
		expect(t, "the copy's spec", twin["spec"], spec)
		expect(t, "the copy's owners", object.At(twin, "metadata", "ownerReferences"), nil)
		expect(t, "the copy's labels", object.At(twin, "metadata", "labels"), parse(t, "app: web"))
		s.CreateObject(t, "", twin)
	})

	t.Run("a Pod under a LimitRange and an account with pull secrets", func(t *testing.T) {
		s := newServer(t, env)
		s.Create(t, s.namespace, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}, imagePullSecrets: [{name: registry}]}`)
		s.Create(t, s.namespace, `{apiVersion: v1, kind: LimitRange, metadata: {name: usual},
			spec: {limits: [{type: Container, default: {cpu: "1", memory: 1Gi}, defaultRequest: {cpu: 100m, memory: 1Mi}}]}}`)
		const pod = `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {serviceAccountName: runner,
			initContainers: [{name: setup, image: app}], containers: [{name: app, image: app, resources: {requests: {cpu: 200m}}}]}}`
		// Admission reads both from a cache.
		sandboxtest.Eventually(t, "admission to add both", func() error {
			live := s.Create(t, s.namespace, pod)
			defer s.Purge(t, live)
			if object.At(live, "metadata", "annotations") == nil || object.At(live, "spec", "imagePullSecrets") == nil {
				return errors.New("not yet")
			}
			expectClean(t, live, pod)
			return nil
		})
	})

	t.Run("an aggregated role", func(t *testing.T) {
		s := newServer(t, env)
		const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
			aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}}`
		expectClean(t, s.await(t, s.Create(t, "", role), "rules"), role)
	})
}

func TestAChosenAddressIsShownAndKeptByARecreateOnly(t *testing.T) {
	s := newServer(t, sandboxtest.Shared(t))
	manifest := parse(t, `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, targetPort: 8080}]}}`)
	first := s.create(t, manifest)
	ip := object.At(first, "spec", "clusterIP")
	s.Purge(t, first)

	manifest = object.With(manifest, ip, "spec", "clusterIP")
	for _, how := range []way{created, clientSide, serverSide} {
		live := s.send(t, how, manifest)
		expect(t, "clean", tidy.Show(live, tidy.Clean, nil)["spec"], manifest["spec"])
		expect(t, "recreated", tidy.Fresh(live, nil, false)["spec"], manifest["spec"])
		expect(t, "copied", tidy.Fresh(live, nil, true)["spec"], object.Without(manifest, "spec", "clusterIP")["spec"])
		expect(t, "bare", object.At(tidy.Bare(live, nil), "spec", "clusterIP"), nil)
		s.Purge(t, live)
	}
}

func TestCustomResourceLosesItsSchemaDefaults(t *testing.T) {
	s := newServer(t, sandboxtest.Shared(t))
	s.Create(t, "", `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.tidy.example.com}
spec:
  group: tidy.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              mode: {type: string, default: fast}
              limit: {type: integer, nullable: true, default: 5}
              tls: {type: object, properties: {verify: {type: boolean, default: true}}}
              retry: {type: object, default: {}, properties: {times: {type: integer, default: 3}, wait: {type: number, default: 0.5}}}
              owner: {type: object, default: {team: red}, properties: {team: {type: string}, role: {type: string, default: lead}}}
              weights: {type: object, additionalProperties: {type: integer, default: 1}}
              links:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [host, scheme]
                items:
                  type: object
                  required: [host]
                  properties: {host: {type: string}, scheme: {type: string, default: https}, weight: {type: integer, default: 1}}
`)
	const head = "{apiVersion: tidy.example.com/v1, kind: Widget, metadata: {name: one}, spec: "
	plain := []string{"{}", "{limit: null, tls: {}, retry: {times: 4}, owner: {}, weights: {a: 1}, links: [{host: a}, {host: a, scheme: ftp}]}"}
	spelled := append([]string{"{mode: fast, retry: {times: 3}, links: [{host: a}, {host: b, weight: 1, scheme: https}]}"}, plain...)
	for how, specs := range map[way][]string{created: plain, clientSide: spelled, serverSide: spelled} {
		for _, spec := range specs {
			manifest := parse(t, head+spec+"}")
			live := s.send(t, how, manifest)
			clean := tidy.Show(live, tidy.Clean, s.schema(t, live))
			expect(t, string(how), clean["spec"], manifest["spec"])
			expect(t, "without a schema", tidy.Show(live, tidy.Clean, nil)["spec"], live["spec"])
			s.Purge(t, live)
			again := s.create(t, clean)
			expectSameObject(t, "made from the clean view, it", again, live)
			s.Purge(t, again)
		}
	}
}
