package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build. Any other build has what Go recorded.
var version string

func describeBuild() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		recorded = info.Main.Version
	}
	return fmt.Sprintf("kamend %s (%s, %s/%s)", cmp.Or(version, recorded, "development build"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  kamend version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Println(describeBuild()) },
	}
}

// addVersionFlag stands in for cobra's own flag, whose text can be set only by
// a template. Linking text/template stops the linker from dropping unused
// methods, which costs 12 MB.
func addVersionFlag(root *cobra.Command) {
	asked, run := root.Flags().BoolP("version", "v", false, "version for kamend"), root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if !*asked {
			return run(cmd, args)
		}
		fmt.Println(describeBuild())
		return nil
	}
}
