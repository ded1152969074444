package store

import "syscall"

func isMemoryBacked(dir string) bool {
	const tmpfs, ramfs = 0x01021994, 0x858458f6
	var fs syscall.Statfs_t
	return syscall.Statfs(dir, &fs) == nil && (fs.Type == tmpfs || uint32(fs.Type) == ramfs)
}
