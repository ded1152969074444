package manifest

import (
	"fmt"
	"strconv"

	"github.com/kamend/kamend/kubeops/text"
)

// The limits on one file. The API server stores at most 1.5 MiB an object.
const (
	// MaxBytes is the size of a file.
	MaxBytes = 32 << 20
	// maxDocuments is the number of documents, empty ones included.
	maxDocuments = 100_000
	// maxValues is the number of keys and values, which decides the memory that
	// parsing takes. A document is judged by its punctuation before it is parsed.
	// A value counts once more for each 16 levels that it is nested, as its
	// indentation and its path cost that much more to show.
	maxValues = 1_500_000
	// MaxDepth is how deep maps and lists may nest.
	MaxDepth = 200
	// maxAliasValues is the number of keys and values that aliases may add.
	// Their text may add MaxBytes.
	maxAliasValues = 250_000
)

// Error is a fault in a manifest. It never quotes a value, which may be a Secret's.
type Error struct {
	File string
	// Line counts from 1, and is 0 for a fault of the whole file.
	Line    int
	Message string
	// Limit is set when the file is past one of the limits.
	Limit bool
}

func (e *Error) Error() string {
	place := text.Safe(e.File)
	switch {
	case e.Line > 0 && place == "":
		place = "line " + strconv.Itoa(e.Line)
	case e.Line > 0:
		place += ":" + strconv.Itoa(e.Line)
	case place == "":
		return e.Message
	}
	return place + ": " + e.Message
}

// in returns e with the name of its file.
func (e *Error) in(file string) error {
	e.File = file
	return e
}

func fault(line int, format string, args ...any) *Error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

func pastLimit(line int, format string, args ...any) *Error {
	e := fault(line, format, args...)
	e.Limit = true
	return e
}

func tooLarge() *Error {
	return pastLimit(0, "the file is larger than the limit of %d MiB; split it", MaxBytes>>20)
}

func tooManyValues(line int) *Error {
	return pastLimit(line, "the file has more than the limit of about %d keys and values; split it", maxValues)
}

func tooManyDocuments(line int) *Error {
	return pastLimit(line, "the file has more than the limit of %d documents; split it", maxDocuments)
}

func tooDeep(line int) *Error {
	return pastLimit(line, "maps and lists nest deeper than the limit of %d levels", MaxDepth)
}
