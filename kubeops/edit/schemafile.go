package edit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/explain"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

const (
	// modelineStart begins the comment by which a YAML language server finds the
	// schema of one document. Only kamend's own end in schemaSuffix.
	modelineStart = "# yaml-language-server: $schema="
	schemaSuffix  = ".kamend.json"
	// schemaFormat changes when the same document would give another file.
	schemaFormat = "1"
	// anySchema stands in until the file is written, as a missing one shows as an error.
	anySchema = "{}"
	// firstSchemaWait is how long the editor may wait for a file that was never written.
	firstSchemaWait = 250 * time.Millisecond
)

// schemaFiles keeps a JSON Schema in the cache for each kind in a buffer. It only
// helps, so its failures are silent.
type schemaFiles struct {
	client *cluster.Client
	ctx    context.Context
	cancel context.CancelFunc
	// modelines holds "" for a kind that can have no file.
	modelines map[runtimeschema.GroupVersionKind]string
	// writing has all files that are being brought up to date, and unwritten tells of the new ones.
	writing   sync.WaitGroup
	unwritten []chan struct{}
}

func newSchemaFiles(c *cluster.Client) *schemaFiles {
	ctx, cancel := context.WithCancel(context.Background())
	return &schemaFiles{client: c, ctx: ctx, cancel: cancel, modelines: map[runtimeschema.GroupVersionKind]string{}}
}

// modeline returns the line that names a kind's file, or "". The first call for a
// kind starts to bring that file up to date.
func (f *schemaFiles) modeline(kind object.Ref) string {
	line, known := f.modelines[kind.GVK()]
	if known {
		return line
	}
	name := schemaFileName(kind)
	path := f.client.CachePath(name)
	start := startOf(path)
	if path != "" && (start != "" || f.client.WriteCached(name, []byte(anySchema))) {
		line = modelineStart + schemaAddress(path) + "\n"
		done := make(chan struct{})
		if start == "" || start == anySchema {
			f.unwritten = append(f.unwritten, done)
		}
		f.writing.Go(func() {
			defer close(done)
			f.update(kind, name, start)
		})
	}
	f.modelines[kind.GVK()] = line
	return line
}

func (f *schemaFiles) update(kind object.Ref, name, start string) {
	tag, err := f.client.SchemaTag(f.ctx, kind.GVK())
	source := fmt.Sprintf("%x", sha256.Sum256([]byte(schemaFormat+tag)))
	if err != nil || strings.Contains(start, source) {
		return
	}
	if manual, err := f.client.Manual(f.ctx, kind.GVK()); err == nil {
		f.client.WriteCached(name, explain.Root(manual, kind).JSONSchema(source))
	}
}

// await gives new files a moment to be written, since a language server reads each only once.
func (f *schemaFiles) await() {
	late := time.After(firstSchemaWait)
	unwritten := f.unwritten
	f.unwritten = nil
	for _, done := range unwritten {
		select {
		case <-done:
		case <-late:
			return
		}
	}
}

// close leaves no file half written.
func (f *schemaFiles) close() {
	f.cancel()
	f.writing.Wait()
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// schemaFileName is safe whatever a manifest gives as its kind, and the hash keeps it unique.
func schemaFileName(kind object.Ref) string {
	const longest = 40
	word := notInFileName.ReplaceAllString(strings.ToLower(kind.Kind), "")
	sum := sha256.Sum256([]byte(kind.APIVersion + " " + kind.Kind))
	return fmt.Sprintf("%s%x%s", word[:min(len(word), longest)]+"_", sum[:4], schemaSuffix)
}

// schemaAddress is the path itself where it needs no escapes, as a modeline ends at a space.
func schemaAddress(path string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if address.EscapedPath() == path {
		return path
	}
	return address.String()
}

// startOf returns enough of a schema file to hold its comment, or "".
func startOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 128))
	return string(start)
}

func isOwnModeline(line []byte) bool {
	return bytes.HasPrefix(line, []byte(modelineStart)) && bytes.HasSuffix(line, []byte(schemaSuffix))
}

// firstModeline returns the one for the header, which serves the first document.
// It returns "" if the user's file names a schema of its own.
func (s *Session) firstModeline(text []byte) string {
	b := s.buffer
	firstDocument, _, _ := bytes.Cut(text, []byte("\n---"))
	if len(b.Objects) == 0 || b.Subresource == "scale" || bytes.Contains(firstDocument, []byte("yaml-language-server:")) {
		return ""
	}
	return s.schemas.modeline(b.Objects[0])
}

// withModelines gives the documents of a file their modelines, but for the first of a buffer.
func (s *Session) withModelines(text []byte, docs []*manifest.Document, startsBuffer bool) []byte {
	if bytes.Contains(text, []byte("yaml-language-server:")) {
		return text
	}
	starts := map[int]object.Ref{}
	for i, doc := range docs {
		if i > 0 || !startsBuffer {
			starts[doc.Start()] = doc.Ref()
		}
	}
	var out []byte
	number := 0
	for line := range bytes.Lines(text) {
		number++
		// The items of a List, and JSON, start otherwise.
		if kind, ok := starts[number]; ok && line[0] >= 'a' && line[0] <= 'z' {
			out = append(out, s.schemas.modeline(kind)...)
		}
		out = append(out, line...)
	}
	return out
}
