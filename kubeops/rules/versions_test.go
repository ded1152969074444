package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/cases"
)

// versionCase is an edit on one version of the server.
type versionCase struct {
	Update
	name    string
	verdict cases.Verdict
}

// versionCases are for versions that the sandbox does not run. The verdicts are
// those of Kubernetes' validation, with its default feature gates.
func versionCases() (all []versionCase) {
	const (
		set  = "{apiVersion: apps/v1, kind: StatefulSet, spec: {revisionHistoryLimit: %d}}"
		node = "{apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: a, %s}]}}"
		job  = "{apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: {spec: {%s}}}, status: {%s}}"

		one, two = "containers: [{name: a, resources: {limits: {cpu: 1}}}]", "containers: [{name: a, resources: {limits: {cpu: 2}}}]"
		started  = "startTime: '2025-01-01T00:00:00Z', conditions: [{type: Suspended, status: 'True'}]"
		never    = 99
	)
	f := fmt.Sprintf
	for name, c := range map[string]struct {
		live, desired string
		acceptedFrom  int
	}{
		"a StatefulSet's history":     {f(set, 10), f(set, 3), 33},
		"a CSINode's allocatable":     {f(node, "allocatable: {count: 1}"), f(node, "allocatable: {count: 2}"), 35},
		"a CSINode's node ID":         {f(node, "nodeID: a"), f(node, "nodeID: b"), never},
		"a suspended Job's resources": {f(job, one, ""), f(job, two, ""), 36},
		"a suspended Job's image":     {f(job, "containers: [{name: a, image: a}]", ""), f(job, "containers: [{name: a, image: b}]", ""), never},
		"the node of a new Job":       {f(job, one, ""), f(job, one+", nodeSelector: {a: b}", ""), 0},
		"the node of a Job that ran":  {f(job, one, started), f(job, one+", nodeSelector: {a: b}", started), 36},
		"a Job whose Pods still run":  {f(job, one, started+", active: 1"), f(job, two, started+", active: 1"), never},
		"a Pod's resources":           {ownedPod, strings.Replace(ownedPod, "cpu: 1", "cpu: 2", 1), never},
		"a trust bundle's signer": {
			"{apiVersion: certificates.k8s.io/v1, kind: ClusterTrustBundle, spec: {signerName: a.b/c}}",
			"{apiVersion: certificates.k8s.io/v1, kind: ClusterTrustBundle, spec: {signerName: a.b/d}}", never,
		},
		"a Pod's certificate request": {
			"{apiVersion: certificates.k8s.io/v1, kind: PodCertificateRequest, spec: {podName: a}}",
			"{apiVersion: certificates.k8s.io/v1, kind: PodCertificateRequest, spec: {podName: b}}", never,
		},
	} {
		for minor := 30; minor <= 37; minor++ {
			verdict := cases.Immutable
			if minor >= c.acceptedFrom {
				verdict = cases.Accepted
			}
			all = append(all, versionCase{Update{Live: parse(c.live), Desired: parse(c.desired), Minor: minor}, name, verdict})
		}
	}
	return all
}

func TestRulesFollowTheServersVersion(t *testing.T) {
	for _, c := range versionCases() {
		if found := Check(c.Update); (c.verdict == cases.Accepted) != (len(found) == 0) {
			t.Errorf("%s on 1.%d: got %v, want %s", c.name, c.Minor, found, c.verdict)
		}
	}
}

func TestResizeIsAdvisedOnlyWhereItExists(t *testing.T) {
	live, desired := parse(ownedPod), parse(strings.Replace(ownedPod, "cpu: 1", "cpu: 2", 1))
	for minor, advised := range map[int]bool{32: false, 33: true} {
		found := Check(Update{Live: live, Desired: desired, Minor: minor})
		if len(found) != 1 || strings.Contains(found[0].Message, "resize") != advised {
			t.Errorf("on 1.%d: got %v", minor, found)
		}
	}
}
