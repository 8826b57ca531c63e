// Command assort builds a product catalogue into its engines, and selects from it.
//
// Each command turns flags into a call of the API and prints the answer.
// Finding or starting the process that answers is the job of package app.
package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
)

// version is set by the linker in a release.
var version string

const (
	defaultConfig     = "assort.yaml"
	interruptedStatus = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	err := newRoot(os.Stdout, os.Stderr).ExecuteContext(ctx)
	if err == nil {
		return
	}
	say(os.Stderr, "assort: %v", err)
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Excerpt != "" {
		say(os.Stderr, "%s", problem.Excerpt)
	}
	if ctx.Err() != nil {
		os.Exit(interruptedStatus)
	}
	os.Exit(1)
}

// cli is what all commands share.
type cli struct {
	options  app.Options
	json     bool
	out      io.Writer // results
	progress *progress
}

func newRoot(out, notes io.Writer) *cobra.Command {
	c := &cli{out: out, progress: &progress{out: notes}}
	c.options.Version = currentVersion()
	c.options.Log = slog.New(&noteHandler{out: c.progress})
	slog.SetDefault(c.options.Log)
	root := &cobra.Command{
		Use:   "assort",
		Short: "Select products by rules over their tags",
		Example: `  assort demo                      see it work on a sample shop
  assort init products.csv         describe your own files
  assort build
  assort select "price < 20 and in_stock"`,
		Version:       c.options.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(out)
	root.SetErr(c.progress)
	flags := root.PersistentFlags()
	flags.StringVar(&c.options.Config, "config", defaultConfig, "the configuration `FILE`")
	flags.StringVar(&c.options.Data, "data", "", "the `DIR` for assort's own data (default .assort beside the config)")
	flags.BoolVar(&c.json, "json", false, "print the API's answer")
	addGroup(root, "Starting", c.demoCommand(), c.initCommand(), c.buildCommand(), c.serveCommand(), c.schemaCommand())
	addGroup(root, "Selecting", c.selectCommand(), c.tagsCommand(), c.similarCommand(), c.targetCommand(), c.poolsCommand(), c.proposalsCommand())
	addGroup(root, "Analysing", c.queryCommand(), c.sourcesCommand(), c.viewsCommand(), c.rollupsCommand(), c.adviseCommand())
	addGroup(root, "Feeding", c.liveCommand(), c.streamsCommand())
	addGroup(root, "Operating", c.buildsCommand(), c.doctorCommand(), c.serversCommand(), c.clustersCommand(), c.backupCommand(), c.restoreBackupCommand(), c.webhooksCommand(), c.benchCommand())
	addGroup(root, "Access", c.tokenCommand(), c.tokensCommand(), c.usersCommand(), c.teamsCommand(), c.auditCommand())
	addExamples(root)
	c.addCompletions(root)
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		parent.AddCommand(command)
	}
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

var plainWord = regexp.MustCompile(`^[\w./@:+-]+$`)

// shellWord quotes text for a suggested command.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// placeFlags returns the flags that lead a suggested command to the same files.
func (c *cli) placeFlags() (flags string) {
	add := func(flag, value string) { flags += " --" + flag + " " + shellWord(value) }
	if c.options.Config != defaultConfig {
		add("config", c.options.Config)
	}
	if c.options.Data != "" {
		add("data", c.options.Data)
	}
	return flags
}
