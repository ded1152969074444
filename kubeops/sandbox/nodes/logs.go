package nodes

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The variables that a container obeys.
const (
	// logVariable is the whole log.
	logVariable = "SANDBOX_LOG"
	// crashVariable, if not empty, is the last line before a crash.
	crashVariable = "SANDBOX_CRASH"
	// timeoutSuffix ends the name of a variable that must be a duration.
	timeoutSuffix = "_TIMEOUT"
)

// complaint is the last line of a container that cannot start with these variables, or else empty.
func complaint(env map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		_, err := time.ParseDuration(env[name])
		if err != nil && strings.HasSuffix(name, timeoutSuffix) {
			return fmt.Sprintf("FATAL %s is %q, but must be a duration such as 30s", name, env[name])
		}
	}
	return env[crashVariable]
}

// logText is what a container has written by the time it is in state.
func logText(name, image string, env map[string]string, state corev1.ContainerState) string {
	text, given := env[logVariable]
	if !given {
		text = fmt.Sprintf("INFO  starting %s from %s\nINFO  reading the configuration\nINFO  connecting to the database\n", name, image)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	switch exit := state.Terminated; {
	case complaint(env) != "":
		return text + complaint(env) + "\n"
	case given:
		return text
	case exit == nil:
		return text + "INFO  listening on :8080\n"
	case exit.Reason == "OOMKilled": // the kernel leaves no time for last words
		return text + "INFO  loading 2400000 rows into the cache\n"
	case exit.ExitCode != 0:
		return text + "ERROR the schema is at version 41, and this build needs 42\nFATAL cannot start: the database is not migrated\n"
	}
	return text + "INFO  done\n"
}

// logHandler answers the API server's requests for logs. A followed log ends
// at once, as nothing more is ever written.
func (k *kubelet) logHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod, err := k.core.Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, fmt.Sprintf("pod %q does not exist", r.PathValue("pod")), http.StatusNotFound)
			return
		}
		text, err := k.logOf(pod, r.PathValue("container"), r.URL.Query().Get("previous") == "true")
		if err != nil {
			// The API server passes the body on as its message, so it has no line end.
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, err.Error())
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, excerpt(text, r.URL.Query(), pod.CreationTimestamp.Time))
	})
	return mux
}

// logOf goes by the status on the server, so it also serves one that a test wrote.
func (k *kubelet) logOf(pod *corev1.Pod, name string, previous bool) (string, error) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name })
	if i < 0 {
		return "", fmt.Errorf("container %q in pod %q is not available", name, pod.Name)
	}
	status := statuses[i]
	state, id := status.State, status.ContainerID
	if previous || state.Running == nil && state.Terminated == nil {
		state = status.LastTerminationState
	}
	switch {
	case state.Terminated != nil:
		id = state.Terminated.ContainerID
	case previous:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", name, pod.Name)
	case status.State.Waiting != nil:
		reason := status.State.Waiting.Reason
		plain := map[string]string{"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
		return "", fmt.Errorf("container %q in pod %q is waiting to start: %s", name, pod.Name, cmp.Or(plain[reason], reason))
	}
	if text, ok := k.logs.Load(id); ok {
		return text.(string), nil
	}
	return logText(name, status.Image, literalEnvironment(pod, name), state), nil
}

func literalEnvironment(pod *corev1.Pod, container string) map[string]string {
	env := map[string]string{}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range c.Env {
			if c.Name == container {
				env[variable.Name] = variable.Value
			}
		}
	}
	return env
}

// excerpt applies the request's tailLines, timestamps and limitBytes, which the
// API server has validated.
func excerpt(text string, query url.Values, written time.Time) string {
	lines := slices.Collect(strings.Lines(text))
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(0, len(lines)-tail):]
	}
	if query.Get("timestamps") == "true" {
		for i, line := range lines {
			lines[i] = written.UTC().Format("2006-01-02T15:04:05.000000000Z ") + line
		}
	}
	text = strings.Join(lines, "")
	if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil && limit > 0 {
		text = text[:min(limit, len(text))]
	}
	return text
}
