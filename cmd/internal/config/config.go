// Package config reads the optional config file.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/views"
)

const maxSize = 64 << 10

var settings = []string{"keys", "theme", "strategy", "fieldManager", "protectedContexts"}

// Config is the user's settings. The zero Config has none.
type Config struct {
	Keys keymap.Map
	// Strategy and FieldManager are "" unless the file sets them.
	Strategy     string
	FieldManager string

	theme     string
	protected []*regexp.Regexp
}

// Load reads $XDG_CONFIG_HOME/kamend/config.yaml, if there is one.
func Load() (Config, error) {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		home, _ := os.UserHomeDir()
		if home == "" {
			return Config{}, nil
		}
		dir = filepath.Join(home, ".config")
	}
	path := filepath.Join(dir, "kamend", "config.yaml")
	data, err := read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Config{}, nil
	} else if err != nil {
		return Config{}, fmt.Errorf("cannot read the config: %w", err)
	}
	var c Config
	if err := c.parse(data); err != nil {
		if at := new(lineError); errors.As(err, &at) {
			return Config{}, fmt.Errorf("%s:%d: %w", path, at.line, err)
		}
		return Config{}, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return c, nil
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, maxSize+1))
}

// Protects reports whether a context matches one of protectedContexts.
func (c Config) Protects(context string) bool {
	return slices.ContainsFunc(c.protected, func(p *regexp.Regexp) bool { return p.MatchString(context) })
}

// Theme returns the chosen theme, fitted to the terminal that the environment describes.
func (c Config) Theme() views.Theme {
	theme, _ := views.NewTheme(c.theme, os.Getenv) // Load has checked the name
	return theme
}

func (c *Config) parse(data []byte) error {
	if len(data) > maxSize {
		return fmt.Errorf("the file is larger than %d KiB", maxSize>>10)
	}
	decoder, seen := yaml.NewDecoder(bytes.NewReader(data)), false
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		root := document.Content[0]
		if isEmpty(root) {
			continue
		}
		if seen {
			return errorAt(root, "a second document; keep all settings in one")
		}
		seen = true
		if err := eachEntry(root, "setting", settings, c.set); err != nil {
			return err
		}
	}
}

func (c *Config) set(name, value *yaml.Node) (err error) {
	if isEmpty(value) {
		return nil
	}
	switch name.Value {
	case "keys":
		err = c.setKeys(value)
	case "theme":
		c.theme, err = oneOf(value, "theme", views.Themes)
	case "strategy":
		c.Strategy, err = oneOf(value, "strategy", strategy.Names())
	case "fieldManager":
		c.FieldManager = value.Value
		if value.Kind != yaml.ScalarNode || len(value.Value) > 128 || strings.ContainsFunc(value.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
			err = errorAt(value, "fieldManager must be a name of at most 128 printable characters")
		}
	case "protectedContexts":
		err = c.setProtected(value)
	}
	return err
}

func (c *Config) setKeys(node *yaml.Node) error {
	overrides, places := map[keymap.Action][]string{}, map[keymap.Action]*yaml.Node{}
	err := eachEntry(node, "action", keymap.Actions(), func(name, value *yaml.Node) (err error) {
		action := keymap.Action(name.Value)
		places[action] = name
		overrides[action], err = words(value, "keys."+name.Value)
		return err
	})
	if err != nil {
		return err
	}
	c.Keys, err = keymap.New(overrides)
	if fault := new(keymap.Error); errors.As(err, &fault) {
		return errorAt(places[fault.Action], "%v", err)
	}
	return err
}

// setProtected compiles patterns in which * is any text and ? one character.
// Unlike a path's, they cross the slashes and colons of generated context names.
func (c *Config) setProtected(node *yaml.Node) error {
	patterns, err := words(node, "protectedContexts")
	for _, pattern := range patterns {
		// Taken literally, such a pattern would protect nothing, in silence.
		if strings.ContainsAny(pattern, "[]{}^$|") {
			return errorAt(node, "protectedContexts: %q looks like a regular expression; a pattern has only * and ?", pattern)
		}
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		c.protected = append(c.protected, regexp.MustCompile("(?s)^"+expression+"$"))
	}
	return err
}
