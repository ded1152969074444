package cluster

import (
	"cmp"
	"os"
	"path/filepath"
	"time"
)

// diskCache is one cluster's folder of discovery and schema documents. It only
// saves time, so its failures are misses.
type diskCache struct{ dir string }

func newDiskCache(root, cluster string) diskCache {
	root = cmp.Or(root, os.Getenv("XDG_CACHE_HOME"))
	if root == "" {
		var err error
		if root, err = os.UserCacheDir(); err != nil {
			return diskCache{}
		}
	}
	return diskCache{filepath.Join(root, "kamend", fingerprint(cluster))}
}

func (c diskCache) read(key string, maxAge time.Duration) []byte {
	path := filepath.Join(c.dir, fingerprint(key))
	if info, err := os.Stat(path); c.dir == "" || err != nil || time.Since(info.ModTime()) > maxAge {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

func (c diskCache) write(key string, data []byte) { c.writeFile(fingerprint(key), data) }

func (c diskCache) writeFile(name string, data []byte) (written bool) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o700) != nil {
		return false
	}
	f, err := os.CreateTemp(c.dir, "new-")
	if err != nil {
		return false
	}
	_, err = f.Write(data)
	if f.Close() != nil || err != nil || os.Rename(f.Name(), filepath.Join(c.dir, name)) != nil {
		_ = os.Remove(f.Name())
		return false
	}
	return true
}
