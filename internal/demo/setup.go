package demo

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/goccy/go-yaml"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/tags"
)

//go:embed setup.yaml
var setupYAML []byte

type object = map[string]any

type setup struct {
	Teams []string
	Users []object
	Pools []struct {
		Name  string
		Ago   *int
		Draft bool
		Body  object
	}
	Promotion object
	Views     []object
}

// step is something that the staff do once. An interruption may have it taken again.
type step struct {
	what string
	ago  int // it follows the first build that is at most this many days before today
	take func(context.Context) error
}

const atOnce = math.MaxInt

func (k *Keeper) steps(today tags.Date) ([]step, error) {
	var s setup
	if err := yaml.Unmarshal(setupYAML, &s); err != nil {
		return nil, fmt.Errorf("read the demo's setup: %w", err)
	}
	steps := []step{{"users", atOnce, func(ctx context.Context) error { return k.addStaff(ctx, s) }}}
	for _, p := range s.Pools {
		ago := atOnce
		if p.Ago != nil {
			ago = *p.Ago
		}
		steps = append(steps, step{"pool " + p.Name, ago, func(ctx context.Context) error {
			if err := k.API.Send(ctx, http.MethodPut, "/pools/"+p.Name, p.Body, nil); err != nil || p.Draft {
				return err
			}
			return k.publish(ctx, p.Name)
		}})
	}
	return append(steps,
		step{"promotion", 0, func(ctx context.Context) error { return k.openPromotion(ctx, s, today) }},
		step{"views", 0, func(ctx context.Context) error { return k.create(ctx, "/views", s.Views, "shared", true) }},
	), nil
}

// addStaff gives the users a password that nobody learns. The demo's admin can set another.
func (k *Keeper) addStaff(ctx context.Context, s setup) error {
	for _, team := range s.Teams {
		if err := k.API.Send(ctx, http.MethodPut, "/teams/"+team, nil, nil); err != nil {
			return err
		}
	}
	return k.create(ctx, "/users", s.Users, "password", rand.Text())
}

// create posts each body with one more field, and passes over those that exist.
func (k *Keeper) create(ctx context.Context, path string, bodies []object, field string, value any) error {
	for _, body := range bodies {
		body[field] = value
		err := k.API.Do(ctx, path, body, nil)
		if problem, ok := errors.AsType[*client.Problem](err); err != nil && (!ok || problem.Status != http.StatusConflict) {
			return err
		}
	}
	return nil
}

func (k *Keeper) publish(ctx context.Context, pool string) error {
	return k.API.Do(ctx, "/pools/"+pool+"/publish", object{"force": true}, nil)
}
