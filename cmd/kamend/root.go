package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/cmd/internal/config"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/strategy"
)

// cli is one run of the program: its flags, and what has come of them.
type cli struct {
	// args is the command line, less the program.
	args []string

	connection *genericclioptions.ConfigFlags
	kuberc     string
	write      writeFlags
	waiting    waitFlags
	selection  selectionFlags
	files      fileFlags

	config  config.Config
	client  *cluster.Client
	options strategy.Options
	// status is the exit status, unless an error makes it worse.
	status int
}

func newCLI() *cli {
	c := &cli{connection: genericclioptions.NewConfigFlags(true)}
	c.connection.CacheDir = new(string)
	return c
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kamend [TYPE | TYPE/NAME...]",
		Short: "Edit live Kubernetes objects, and see what will change before it does",
		Long: `kamend lists a cluster's resources, opens one in your editor with the clutter
stripped, and shows what each way of pushing it would do. The cluster changes by
exactly what the diff showed, or you are told why not before anything is written.

Every connection flag of kubectl works, also those that are not listed here.`,
		Example: `  kamend                          browse Deployments
  kamend pods -A                  browse Pods in all namespaces
  kamend deploy/web -n shop       edit, review, push
  kamend undo                     take the last push back`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: c.completer(c.objects),
		SilenceUsage:      true,
		SilenceErrors:     true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && strings.Contains(args[0], "/") {
				return c.edit(cmd.Context(), args)
			}
			if c.meantForKubectl(cmd.Context(), args) {
				return c.referToKubectl(args)
			}
			return c.browse(cmd.Context(), args)
		},
	}
	c.connection.AddFlags(root.PersistentFlags())
	root.PersistentFlags().StringVar(&c.kuberc, "kuberc", "", "")
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) {
		usage, listed := map[string]string{
			"kubeconfig": "the kubeconfig `FILE`", "context": "the kubeconfig's context `NAME`", "namespace": "the namespace `NAME`",
			"as": "impersonate this `USER`", "request-timeout": "give up on a request after this `TIME`, such as 10s",
		}[f.Name]
		f.Usage, f.Hidden, f.DefValue = usage, !listed, ""
	})
	c.addWriteFlags(root)
	c.addSelectionFlags(root)
	c.addViewFlags(root)
	// They work here for the short forms, and are listed under list and edit.
	root.Flags().VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"all-namespaces", "selector", "read-only"}, f.Name)
	})
	addVersionFlag(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if args := cmd.Flags().Args(); cmd == root && isKubectlCommand(args) {
			return c.referToKubectl(args)
		}
		return explainFlag(cmd, err)
	})
	c.addCommands(root)
	root.CompletionOptions.DisableDefaultCmd = true
	c.completeFlags(root)
	return root
}

// addCommands groups the commands by what the user wants to do, in the order of a hotfix's life.
func (c *cli) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Look", c.listCommand(), c.statusCommand(), c.findCommand(), c.getCommand(), c.explainCommand())
	group("Change", c.editCommand(), c.setCommand(), c.restartCommand(), c.newCommand(), c.deleteCommand(), c.applyCommand(), c.diffCommand())
	group("Undo, or resume", c.undoCommand(), c.rollbackCommand(), c.historyCommand(), c.resumeCommand(), c.draftsCommand())
	group("Carry a fix elsewhere", c.replayCommand(), c.compareCommand(), c.backportCommand())
	group("Clean up after a hotfix", c.pausesCommand(), c.unpauseCommand(), c.ownersCommand(), c.releaseCommand(), c.repairCommand())
	root.AddCommand(completionCommand(), versionCommand())
}
