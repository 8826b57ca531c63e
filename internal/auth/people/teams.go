package people

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

type teamRow struct {
	Name string `gorm:"primaryKey"`
}

func (teamRow) TableName() string { return "teams" }

type memberRow struct{ Team, UserID string }

func (memberRow) TableName() string { return "team_members" }

// Team is a group of users that can own pools.
type Team struct {
	Name    string   `json:"name"`
	Members []string `json:"members" nullable:"false"`
}

// Teams lists the teams by name.
func (d *Directory) Teams() []Team {
	now, all := d.view.Load(), []Team{}
	for _, name := range now.teams {
		all = append(all, now.team(name))
	}
	return all
}

// CheckTeam refuses a name that is no team's.
func (d *Directory) CheckTeam(name string) error { return d.view.Load().checkTeams([]string{name}) }

func (v *view) team(name string) Team {
	team := Team{Name: name, Members: []string{}}
	for _, user := range v.users {
		if slices.Contains(user.Teams, name) {
			team.Members = append(team.Members, user.Name)
		}
	}
	slices.Sort(team.Members)
	return team
}

// AddTeam makes a team, unless it exists.
func (d *Directory) AddTeam(ctx context.Context, name string) (Team, error) {
	if err := auth.CheckName("team", name); err != nil {
		return Team{}, err
	}
	next, err := d.change(ctx, func(tx *gorm.DB, now *view) error { return now.addTeam(tx, auth.From(ctx), name) })
	if err != nil {
		return Team{}, err
	}
	return next.team(name), nil
}

func (v *view) addTeam(tx *gorm.DB, by auth.Actor, name string) error {
	if slices.Contains(v.teams, name) {
		return nil
	}
	if err := tx.Create(&teamRow{name}).Error; err != nil {
		return err
	}
	return audit.Record(tx, by, "team.create", name, "")
}

// RemoveTeam deletes a team that no user or token is in.
func (d *Directory) RemoveTeam(ctx context.Context, name string) error {
	_, err := d.change(ctx, func(tx *gorm.DB, now *view) error {
		if !slices.Contains(now.teams, name) {
			return fault.NotFound("there is no team %.110q", name)
		}
		members := now.team(name).Members
		for _, token := range now.tokens {
			if slices.Contains(token.Teams, name) {
				members = append(members, token.title())
			}
		}
		if len(members) > 0 {
			return fault.Conflict("the team %q still has members: %.500s", name, strings.Join(members, ", "))
		}
		if err := tx.Delete(&teamRow{name}).Error; err != nil {
			return err
		}
		return audit.Record(tx, auth.From(ctx), "team.delete", name, "")
	})
	return err
}

func setTeams(tx *gorm.DB, userID string, teams []string) error {
	if err := tx.Where("user_id = ?", userID).Delete(&memberRow{}).Error; err != nil {
		return err
	}
	for _, team := range teams {
		if err := tx.Create(&memberRow{team, userID}).Error; err != nil {
			return err
		}
	}
	return nil
}
