package views

import "strings"

// clipImages fits a cell of image names, with commas between them, to width. A
// tag says the most, so digests go first, then registries, then the names' starts.
func clipImages(style Style, cell string, width int) Line {
	images := strings.Split(cell, ",")
	joined := func() Line { return Text(style, strings.Join(images, ",")) }
	for _, shorten := range []func(string) string{withoutDigest, withoutRegistry} {
		if joined().Width() <= width {
			return joined()
		}
		for i, image := range images {
			images[i] = shorten(image)
		}
	}
	if len(images) > 1 && joined().Width() > width && width > 4 {
		return clipStart(Text(style, images[0]), width-2).Add(style, ",…")
	}
	return clipStart(joined(), width)
}

func withoutDigest(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	if pinned {
		return name + "@…"
	}
	return image
}

func withoutRegistry(image string) string {
	if i := strings.LastIndexByte(image, '/'); i > 0 {
		return "…" + image[i:]
	}
	return image
}
