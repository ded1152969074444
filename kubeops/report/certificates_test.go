package report

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/certificate/certificatetest"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

func changeOfValue(kind, before, after string) Change {
	holding := func(value string) object.Object {
		if kind == "Secret" {
			value = base64.StdEncoding.EncodeToString([]byte(value))
		}
		return object.Object{"apiVersion": "v1", "kind": kind, "metadata": object.Object{"name": "a"}, "data": object.Object{"pem": value}}
	}
	live := holding(before)
	return Change{State: intent.State{Subject: intent.Subject{Ref: object.RefOf(live)}, Live: live}, Action: intent.Updating, View: tidy.Clean, Result: holding(after)}
}

func TestCertificatesAreDescribed(t *testing.T) {
	start := time.Date(2030, 1, 2, 3, 4, 0, 0, time.UTC)
	one, oneKey := certificatetest.New(t, "shop", start, false)
	twin, twinKey := certificatetest.New(t, "shop", start, false)

	c := changeOfValue("Secret", one+oneKey, twin+twinKey)
	d := c.Diff(false)
	got := object.String(d.After, secret.StringData, "pem")
	const head = "(certificate)\nsubject: CN=shop\nnames:   www.shop\nsha256:  "
	const tail = "…\nissuer:  CN=shop\nvalid:   2030-01-02 03:04 UTC to 2031-01-02 03:04 UTC\n(hidden, changed)\n"
	if !strings.HasPrefix(got, head) || !strings.HasSuffix(got, tail) || strings.Count(got, "\n") != 7 {
		t.Errorf("the diff shows %q", got)
	}
	if len(d.Changes) != 1 || d.Changes[0].From != secret.Masked || d.Changes[0].To != secret.MaskedNew {
		t.Errorf("the changes are %v", d.Changes)
	}
	if got := object.String(c.Diff(true).After, secret.StringData, "pem"); got != twin+twinKey {
		t.Errorf("revealed, it shows %q", got)
	}

	c = changeOfValue("ConfigMap", "", one)
	c.Live = nil
	if file, _ := c.PatchFile(false); !strings.Contains(string(file), "BEGIN CERTIFICATE") {
		t.Errorf("the manifest of a new object is %s", file)
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(one))
	if got := describeText(encoded); !strings.HasPrefix(got, "(in base64)\n"+head) {
		t.Errorf("a caBundle shows as %q", got)
	}

	values := []string{
		one, twin, one + twin, twin + one, one + oneKey, one + twinKey, oneKey + one, oneKey + one + twinKey, twinKey + one + oneKey,
		strings.TrimSpace(one), strings.ReplaceAll(one, "\n", "\r\n"), strings.Replace(one, "MI", "M\nI", 1), encoded, describeText(one),
	}
	for _, kind := range []string{"Secret", "ConfigMap"} {
		for i, before := range values {
			for j, after := range values {
				d := changeOfValue(kind, before, after).Diff(false)
				if object.Equal(d.Before, d.After) != (i == j) {
					t.Errorf("%s: values %d and %d show as %v and %v", kind, i, j, d.Before, d.After)
				}
				if kind == "Secret" && strings.Contains(fmt.Sprint(d), "PRIVATE") {
					t.Errorf("values %d and %d show a key", i, j)
				}
			}
		}
	}
}
