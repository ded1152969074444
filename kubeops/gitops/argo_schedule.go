package gitops

import (
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/kamend/kamend/kubeops/object"
)

// windowsBlock reports whether a project's sync windows keep an application from
// syncing by itself: a deny window is open, or it has allow windows and none is.
func windowsBlock(project, app object.Object, now time.Time) bool {
	var hasAllow, allowed bool
	for _, w := range object.Maps(project, "spec", "syncWindows") {
		switch {
		case !windowCovers(w, app):
		case w["kind"] == "deny" && windowIsOpen(w, now):
			return true
		case w["kind"] == "allow":
			hasAllow, allowed = true, allowed || windowIsOpen(w, now)
		}
	}
	return hasAllow && !allowed
}

func windowCovers(w, app object.Object) bool {
	to := object.Map(app, "spec", "destination")
	var given, matched int
	for field, values := range map[string][]string{
		"applications": {object.RefOf(app).Name}, "namespaces": {object.String(to, "namespace")}, "clusters": {object.String(to, "server"), object.String(to, "name")},
	} {
		patterns := texts(object.List(w, field))
		given += min(len(patterns), 1)
		if slices.ContainsFunc(patterns, func(p string) bool {
			return slices.ContainsFunc(values, func(v string) bool { return v != "" && glob(p, v) })
		}) {
			matched++
		}
	}
	return matched > 0 && (w["andOperator"] != true || matched == given)
}

func windowIsOpen(w object.Object, now time.Time) bool {
	// The parser panics at a time zone with nothing after it.
	schedule, err := cron.ParseStandard(object.String(w, "schedule") + " ")
	if err != nil {
		return false
	}
	length, _ := time.ParseDuration(object.String(w, "duration"))
	zone, err := time.LoadLocation(object.String(w, "timeZone"))
	if err != nil {
		zone = time.UTC
	}
	opens := schedule.Next(now.Add(-length).In(zone))
	return !opens.IsZero() && opens.Before(now)
}
