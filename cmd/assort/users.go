package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/client"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) usersCommand() *cobra.Command {
	cmd := listing(c, "users", "List, add, change and disable users", "/users", func(list *webapi.UserList) { c.printUsers(list.Users...) })
	disabling := func(disabled bool) func(*cobra.Command) (people.UserChange, error) {
		return func(*cobra.Command) (people.UserChange, error) { return people.UserChange{Disabled: &disabled}, nil }
	}
	cmd.AddCommand(c.addUserCommand(), c.setUserCommand(),
		c.changingUser("disable", "End a user's sessions, and stop their password and tokens", disabling(true)),
		c.changingUser("enable", "Let a disabled user in again", disabling(false)),
		c.changingUser("password", "Give a user a new password, typed or from standard input", func(cmd *cobra.Command) (people.UserChange, error) {
			password, err := c.readPassword(cmd)
			return people.UserChange{Password: &password}, err
		}))
	return cmd
}

func (c *cli) printUsers(users ...people.User) {
	rows := make([][]any, len(users))
	for i, user := range users {
		state := "active"
		if user.Disabled {
			state = "disabled"
		} else if user.Role == "" {
			state = "not admitted"
		}
		rows[i] = []any{user.Name, string(user.Role), state, strings.Join(user.Teams, ", ")}
	}
	printTable(c.out, []string{"name", "role", "state", "teams"}, rows)
}

func (c *cli) printUser(user *people.User) { c.printUsers(*user) }

func userFlags(cmd *cobra.Command, role *auth.Role, teams *[]string) {
	cmd.Flags().StringVar((*string)(role), "role", "", "the `ROLE`: merchant, viewer, operator, approver or admin")
	cmd.Flags().StringSliceVar(teams, "teams", nil, "all the `TEAMS` that the user is in")
}

func (c *cli) addUserCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add NAME", Short: "Add a user (default a viewer), with a password typed or from standard input", Args: cobra.ExactArgs(1)}
	var user people.NewUser
	userFlags(cmd, &user.Role, &user.Teams)
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) (err error) {
		user.Name = args[0]
		if user.Password, err = c.readPassword(cmd); err != nil {
			return err
		}
		return showChange(ctx, c, api, http.MethodPost, "/users", user, c.printUser)
	})
	return cmd
}

func (c *cli) setUserCommand() *cobra.Command {
	var role auth.Role
	var teams []string
	cmd := c.changingUser("set", "Change a user's role or teams", func(cmd *cobra.Command) (change people.UserChange, err error) {
		if cmd.Flags().Changed("role") {
			change.Role = &role
		}
		if cmd.Flags().Changed("teams") {
			change.Teams = &teams
		}
		return change, nil
	})
	userFlags(cmd, &role, &teams)
	cmd.MarkFlagsOneRequired("role", "teams")
	return cmd
}

func (c *cli) changingUser(verb, short string, describe func(*cobra.Command) (people.UserChange, error)) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		change, err := describe(cmd)
		if err != nil {
			return err
		}
		return showChange(ctx, c, api, http.MethodPatch, "/users/"+url.PathEscape(args[0]), change, c.printUser)
	})
	return cmd
}

// readPassword takes none from a flag, where a list of processes would show it.
func (c *cli) readPassword(cmd *cobra.Command) (string, error) {
	in := cmd.InOrStdin()
	keyboard, _ := in.(*os.File)
	if keyboard == nil || !term.IsTerminal(int(keyboard.Fd())) {
		lines := bufio.NewScanner(in)
		lines.Scan()
		return lines.Text(), lines.Err()
	}
	// A raw terminal reports Ctrl-C to the prompt, so that the echo is always restored.
	before, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(keyboard.Fd()), before) }()
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard, c.progress}, "")
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		if typed[i], err = screen.ReadPassword(prompt); err != nil {
			return "", fmt.Errorf("read the password: %w", err)
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ; nothing was changed")
	}
	return typed[0], nil
}

func (c *cli) teamsCommand() *cobra.Command {
	cmd := listing(c, "teams", "List, add and remove teams", "/teams", func(list *webapi.TeamList) {
		rows := make([][]any, len(list.Teams))
		for i, team := range list.Teams {
			rows[i] = []any{team.Name, strings.Join(team.Members, ", ")}
		}
		printTable(c.out, []string{"name", "members"}, rows)
	})
	changing := func(verb, short, method, done string) *cobra.Command {
		return &cobra.Command{
			Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1),
			RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
				return showChange(ctx, c, api, method, "/teams/"+url.PathEscape(args[0]), nil, func(*struct{}) { say(c.out, done, args[0]) })
			}),
		}
	}
	cmd.AddCommand(changing("add", "Add a team", http.MethodPut, "The team %s is ready for members"),
		changing("remove", "Remove a team that has no members or pools", http.MethodDelete, "Removed the team %s"))
	return cmd
}
